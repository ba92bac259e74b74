"""Character accuracy on real pages, whose labels do not all keep their spaces."""

from charrec.evaluation.alignment import best_stretch
from charrec.evaluation.scores import Outcome, Score

# On these, only the main reading is labelled, so the best-matching stretch of the output counts.
PARTLY_LABELLED = ("display", "plate")
_AS_LABELLED = str.maketrans({"×": "x", "½": "1/2", "|": " ", ";": " "})


def words_of(text):
    return text.translate(_AS_LABELLED).split()


def squeezed(text):
    return "".join(words_of(text))


def character_score(pairs, partial=False):
    """Pooled over pairs of what was read and the truth."""
    pairs = ((squeezed(read), squeezed(truth)) for read, truth in pairs)
    return Score.of(
        Outcome(truth, read[best_stretch(read, truth)] if partial else read)
        for read, truth in pairs
    )


def accuracy(pairs, partial=False):
    return 100 * (1 - character_score(pairs, partial).character_error)
