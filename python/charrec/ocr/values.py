"""A word, a cell or a field as it was read: its text, its rivals, and the evidence for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from charrec.ocr.decoding import Candidates, Decoded
from charrec.ocr.tokens import Token, spaced

MAYBE_CUT = 0.5
"""The probability that a value is intact, where something shows that it may well not be."""


@dataclass(frozen=True)
class Value:
    """It holds probabilities. Only `calibration` makes a confidence of them."""

    text: str
    tokens: Sequence[Token]
    candidates: Candidates
    source: Decoded | None = None
    """The line that it was read in."""
    separation: float = 1.0
    """The probability that the spaces which part it from its neighbours are really there."""
    intact: float = 1.0
    """The probability that it is all that is written in its place, and belongs there."""
    unweighed: float | None = None
    """The probability that its text had before `weighed`."""

    @classmethod
    def of(cls, tokens: Sequence[Token], candidates: Candidates, separation: float = 1.0) -> Self:
        return cls(spaced(tokens), tokens, candidates, tokens[0].source, separation)

    @classmethod
    def empty(cls, probability: float) -> Self:
        """A place where nothing was read, and where nothing is written with this probability."""
        return cls("", (), {"": probability})

    @classmethod
    def unread(cls) -> Self:
        """Something is written there, or may be, and could not be read."""
        return cls.empty(0).if_intact(0)

    @property
    def probability(self) -> float:
        return self.candidates.get(self.text, 0.0)

    @property
    def is_exact(self) -> bool:
        """Whether a PDF gave it as text, just so."""
        return bool(self.tokens) and self.probability == 1 and all(t.is_exact for t in self.tokens)

    def if_intact(self, probability: float) -> Self:
        """For a text that may be read right, and yet be cut short or belong to another place."""
        return replace(self, intact=self.intact * probability)

    def weighed(self, weight: Callable[[str], float], unlisted: float) -> Self:
        """Under a further prior, such as a check digit or the formats of a column.

        `unlisted` is the weight of the texts that are not among the candidates. The likeliest
        candidate becomes its text.
        """
        products = {text: own * weight(text) for text, own in self.candidates.items()}
        rest = max(0.0, 1 - sum(self.candidates.values())) * unlisted
        total = sum(products.values()) + rest or 1
        ranked = sorted(products, key=products.__getitem__, reverse=True)
        return replace(
            self,
            text=ranked[0],
            tokens=self._respelt(ranked[0]),
            candidates={text: products[text] / total for text in ranked},
            unweighed=self.candidates[ranked[0]],
        )

    def _respelt(self, text: str) -> Sequence[Token]:
        """A character that changes or is new takes the box of the token in or near its place."""
        if text == self.text or not self.tokens:
            return self.tokens
        # A plain read should not pay for loading it.
        from rapidfuzz.distance import Levenshtein

        old, new = [one.text for one in self.tokens], text.replace(" ", "")
        starts_word = [
            not index or text[index - 1] == " " for index, one in enumerate(text) if one != " "
        ]
        tokens: list[Token] = []
        for change in Levenshtein.opcodes(old, list(new)):
            for step, index in enumerate(range(change.dest_start, change.dest_end)):
                token = self.tokens[min(change.src_start + step, len(old) - 1)]
                if change.tag != "equal":
                    probability = self.candidates[text]
                    own = (new[index], round(probability, 4))
                    others = [pair for pair in token.alternatives if pair[0] != new[index]]
                    token = token._replace(
                        text=new[index], probability=probability, alternatives=(own, *others)
                    )
                tokens.append(token._replace(after_space=starts_word[index]))
        return tokens
