"""What samples that a reader has not learnt show: whether it gained, and how far to trust it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from charrec.data.images.transcripts import Transcribed, Transcripts
from charrec.document.text import Reading
from charrec.evaluation.alignment import are_right
from charrec.evaluation.scores import Outcome
from charrec.evaluation.transcripts import Transcription, each_sample, outcome_of
from charrec.layout.reading_order import read_text
from charrec.model import ReaderModel
from charrec.ocr.reader import Reader

# A gain is reported if chance alone would give as much with a lower probability than this.
_SIGNIFICANCE = 0.05
# Adapting makes a reader too sure by about so many log-odds, as measured on validation data.
_USUAL_EXCESS = 1.0
# The standard deviation of that excess from one series to another.
_EXCESS_SPREAD = 0.7
# No confidence counts as nearer to 0 or 1 than this.
_MARGIN = 1e-3
# The excesses that are tried, in log-odds.
_EXCESSES = np.linspace(0, 5, 101)


class Tried(NamedTuple):
    sample: Transcribed
    before: Reading
    after: Reading


def tried(old: ReaderModel, new: ReaderModel, samples: Sequence[Transcribed]) -> list[Tried]:
    if not samples:
        return []
    readers = Reader(old), Reader(new)
    return each_sample(
        Transcripts(samples, ()),
        lambda sample, page: Tried(sample, *(read_text(one, page) for one in readers)),
    )[0]


class Trial:
    def __init__(self, results: Sequence[Tried]) -> None:
        self._results, samples = results, [one.sample for one in results]
        before = [outcome_of(one.before, one.sample.text) for one in results]
        after = [outcome_of(one.after, one.sample.text) for one in results]
        self.before, self.after = Transcription(samples, before), Transcription(samples, after)
        pairs = list(zip(map(_harm, before), map(_harm, after), strict=True))
        self.is_worse = sum(new - old for old, new in pairs) > 0
        self._better = sum(new < old for old, new in pairs)
        self._worse = sum(new > old for old, new in pairs)

    def summary(self, which: str = "held back") -> str:
        """`which` says what the samples are, after their number."""
        if not self._results:
            return "No samples were held back, so the gain is not known."
        sample = f"On {len(self._results):,} {which}"
        errors = f"character error {self.before.error:.1%} before, {self.after.error:.1%} after"
        changes = f"{self._better:,} got better and {self._worse:,} worse"
        if self.is_worse:
            advice = "Adapting made them worse; check the texts, or add more."
            return f"{sample}, {changes}: {errors}. {advice}"
        # SciPy takes a fifth of a second to load, which `charrec --help` should not pay.
        from scipy.special import bdtr

        # The sign test: by chance, each sample that changes is as likely to get worse as better.
        by_chance = bdtr(self._worse, self._better + self._worse, 0.5)
        if by_chance < _SIGNIFICANCE:
            return f"{sample}: {errors}."
        return f"{sample}, {changes}, which may be chance."

    def calibration(self, old: Mapping[str, float]) -> dict[str, float]:
        """With the bias that best fits the new reader's words, given the usual excess.

        It never rises, since the samples say nothing of other pages.
        """
        confidences, rights = [], []
        for sample, _, reading in self._results:
            confidences += [word.confidence for word in reading.words]
            rights += are_right([word.text for word in reading.words], sample.text.split())
        clipped = np.clip(confidences, _MARGIN, 1 - _MARGIN)
        odds = np.log(clipped / (1 - clipped)) - _EXCESSES[:, None]
        fits = -np.logaddexp(0, np.where(rights, -odds, odds)).sum(axis=1)
        priors = -(((_EXCESSES - _USUAL_EXCESS) / _EXCESS_SPREAD) ** 2) / 2
        excess = float(_EXCESSES[np.argmax(fits + priors)])
        return {**old, "bias": round(old.get("bias", 0) - excess, 4)}


def _harm(outcome: Outcome) -> int:
    """Its character errors. Text that is read in an empty cell counts as one."""
    return max(outcome.errors, not outcome.is_right)
