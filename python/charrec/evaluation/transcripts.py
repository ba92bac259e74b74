"""How well a model reads images whose text is known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from charrec import threads
from charrec.data.images.pages import PageImage, only_page
from charrec.data.images.transcripts import Transcribed, Transcripts
from charrec.document.text import Reading
from charrec.errors import CharrecError, DataError, counted
from charrec.evaluation.scores import Outcome, Score
from charrec.layout.reading_order import read_text
from charrec.ocr.reader import Reader

T = TypeVar("T")


@dataclass(frozen=True)
class Transcription:
    samples: Sequence[Transcribed]
    outcomes: Sequence[Outcome]
    """One for each sample."""
    faults: Sequence[str] = ()

    @cached_property
    def score(self) -> Score:
        return Score.of(self.outcomes)

    @property
    def error(self) -> float:
        """The edit distance over the length of the truth. Spaces count."""
        return self.score.character_error

    @property
    def accuracy(self) -> float:
        return 1 - self.error

    @property
    def mistakes(self) -> list[tuple[Transcribed, Outcome]]:
        pairs = zip(self.samples, self.outcomes, strict=True)
        return [(sample, outcome) for sample, outcome in pairs if not outcome.is_right]

    def to_dict(self) -> dict[str, object]:
        """Plain values, as `charrec eval --json` prints them."""
        return {
            "character_error": self.error,
            "accuracy": self.accuracy,
            "characters": self.score.characters,
            "samples": self.score.values,
            "exact": self.score.right,
            "flagged": self.score.flagged,
            "wrong_without_doubt": self.score.silent,
        }

    def rows(self) -> Iterator[Sequence[object]]:
        """A header, then a row for each image."""
        yield ["sample", "truth", "answer", "errors", "doubtful"]
        for sample, one in zip(self.samples, self.outcomes, strict=True):
            yield sample.name, one.truth, one.answer, one.errors, one.doubtful

    def __repr__(self) -> str:
        score = self.score
        return (
            f"character error {self.error:.2%} of {score.characters:,} "
            f"({score.right:,} of {counted(score.values, 'image')} exactly right, "
            f"{score.silent:,} wrong without doubt)"
        )


def score_reader(reader: Reader, transcripts: Transcripts) -> Transcription:
    def score(sample: Transcribed, page: PageImage) -> tuple[Transcribed, Outcome]:
        return sample, outcome_of(read_text(reader, page), sample.text)

    scored, faults = each_sample(transcripts, score)
    return Transcription([sample for sample, _ in scored], [one for _, one in scored], faults)


def outcome_of(reading: Reading, truth: str) -> Outcome:
    """All the text of an image, as one value."""
    doubtful = bool(reading.unread) or any(word.doubtful for word in reading.words)
    return Outcome(truth, reading.text, doubtful)


def each_sample(
    transcripts: Transcripts, work: Callable[[Transcribed, PageImage], T]
) -> tuple[list[T], list[str]]:
    """The results, on all threads; and why each of the other samples has none."""

    def attempt(sample: Transcribed) -> T | CharrecError:
        try:
            return work(sample, only_page(sample.image, "each text needs an image of its own"))
        except CharrecError as error:
            return error

    with threads.executor() as pool:
        results = list(pool.map(attempt, transcripts.samples))
    done = [one for one in results if not isinstance(one, CharrecError)]
    faults = [*transcripts.faults, *(str(one) for one in results if isinstance(one, CharrecError))]
    if not done:
        raise DataError(f"no sample can be used. {faults[-1]}")
    return done, faults
