"""How well a model reads images whose text is known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from charrec import threads
from charrec.data.images.transcripts import Transcribed, Transcripts
from charrec.errors import CharrecError, DataError, counted
from charrec.reading.pages import Page, only_page
from charrec.reading.reader import Reader

T = TypeVar("T")


class Scored(NamedTuple):
    sample: Transcribed
    answer: str
    doubtful: bool

    @property
    def length(self) -> int:
        return len(squeezed(self.sample.text))

    @property
    def errors(self) -> int:
        """At most one for each character of the truth."""
        return min(edit_distance(squeezed(self.answer), squeezed(self.sample.text)), self.length)


@dataclass(frozen=True)
class Transcription:
    scored: Sequence[Scored]
    faults: Sequence[str] = ()

    @property
    def error(self) -> float:
        """The edit distance over the length of the truth, without white space."""
        return sum(one.errors for one in self.scored) / sum(one.length for one in self.scored)

    @property
    def accuracy(self) -> float:
        return 1 - self.error

    @property
    def mistakes(self) -> list[Scored]:
        return [one for one in self.scored if one.errors]

    def to_dict(self) -> dict[str, object]:
        """Plain values, as `charrec eval --json` prints them."""
        return {
            "character_error": self.error,
            "accuracy": self.accuracy,
            "samples": len(self.scored),
            "exact": len(self.scored) - len(self.mistakes),
        }

    def rows(self) -> Iterator[Sequence[object]]:
        """A header, then a row for each image."""
        yield ["sample", "truth", "answer", "errors", "doubtful"]
        for one in self.scored:
            yield one.sample.name, one.sample.text, one.answer, one.errors, one.doubtful

    def __repr__(self) -> str:
        exact, images = len(self.scored) - len(self.mistakes), counted(len(self.scored), "image")
        return f"character error {self.error:.2%} ({exact:,} of {images} exactly right)"


def score_reader(reader: Reader, transcripts: Transcripts) -> Transcription:
    def score(sample: Transcribed, page: Page) -> Scored:
        reading = reader.read(page)
        answers = [Scored(sample, reading.text, any(one.doubtful for one in reading.characters))]
        if "\n" not in sample.text:
            # A crop of one line often shows parts of others, or a plate its slogan.
            answers += (Scored(sample, row.text, row.doubtful) for row in reading.rows())
        return min(answers, key=lambda one: one.errors)

    return Transcription(*each_sample(transcripts, score))


def each_sample(
    transcripts: Transcripts, work: Callable[[Transcribed, Page], T]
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


def squeezed(text: str) -> str:
    return "".join(text.split())


def edit_distance(first: str, second: str) -> int:
    """Levenshtein's, a row at a time."""
    steps, letters = np.arange(len(second) + 1), np.array(list(second), str)
    costs = steps
    for count, letter in enumerate(first, 1):
        row = np.minimum(costs[:-1] + (letters != letter), costs[1:] + 1)
        costs = np.minimum.accumulate(np.append(count, row) - steps) + steps
    return int(costs[-1])
