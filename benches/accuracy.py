"""Character accuracy: 1 - edit distance / length, without white space, capped for each page."""

import numpy as np

# On these, only the main reading is labelled, so the best-matching stretch of the output counts.
PARTLY_LABELLED = ("display", "plate")


def squeezed(text):
    return "".join(text.replace("×", "x").replace("|", "").replace(";", "").split())


def alignment(read, truth, partial=False):
    """The edit distance, and for each character read whether it is right.

    If `partial`, characters before and after the best-matching stretch are free, and marked None.
    """
    steps, wanted = np.arange(len(truth) + 1), np.array(list(truth), str)
    costs = np.zeros((len(read) + 1, len(truth) + 1), int)
    costs[0] = steps
    for i, character in enumerate(read, 1):
        row = np.minimum(costs[i - 1, :-1] + (wanted != character), costs[i - 1, 1:] + 1)
        costs[i] = np.minimum.accumulate(np.append(0 if partial else i, row) - steps) + steps
    right = [None if partial else False] * len(read)
    i, j = int(costs[:, -1].argmin()) if partial else len(read), len(truth)
    distance = int(costs[i, j])
    while i and j:
        if costs[i, j] == costs[i - 1, j - 1] + (read[i - 1] != truth[j - 1]):
            i, j = i - 1, j - 1
            right[i] = read[i] == truth[j]
        elif costs[i, j] == costs[i - 1, j] + 1:
            i -= 1
            right[i] = False
        else:
            j -= 1
    return distance, right


def accuracy(pairs, partial=False):
    """Pooled over pairs of what was read and the truth."""
    pairs = [(squeezed(read), squeezed(truth)) for read, truth in pairs]
    errors = sum(min(alignment(read, truth, partial)[0], len(truth)) for read, truth in pairs)
    return 100 * (1 - errors / sum(len(truth) for _, truth in pairs))
