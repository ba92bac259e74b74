"""Which parts of an answer match the truth."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def are_right(answers: Sequence[str], truth: Sequence[str]) -> list[bool]:
    """For each character or word, whether the best alignment with the truth keeps it."""
    right = [False] * len(answers)
    for block in Levenshtein.opcodes(answers, truth):
        if block.tag == "equal":
            right[block.src_start : block.src_end] = [True] * (block.src_end - block.src_start)
    return right


def best_stretch(answer: str, truth: str) -> slice:
    """The part of an answer that is nearest to the truth, for images that are labelled in part."""
    stretches = (
        slice(start, end)
        for start in range(len(answer) + 1)
        for end in range(start, min(len(answer), start + 2 * len(truth)) + 1)
    )
    return min(stretches, key=lambda stretch: Levenshtein.distance(answer[stretch], truth))
