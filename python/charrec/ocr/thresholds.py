"""The numbers by which the stages decide. They were chosen on validation data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    doubtful_below: float = 0.9
    """A word, a cell or a field with a lower confidence is doubtful."""
    taught_doubtful_below: float = 0.7
    """The same for each character of a taught model, which from a few samples is seldom as sure."""
    taught_least_confidence: float = 0.3
    """A taught model's word with a lower confidence is doubtful, whatever its characters have."""

    min_presence: float = 0.35
    """A line is kept if it is text with this probability."""
    character_log_odds: float = 1.5
    """A sure character adds this to the log-odds that its line is text. A guess takes it off."""
    max_overlap: float = 0.5
    """Two characters claim the same ink if they share more than this of the smaller box."""

    reread_below: float = 0.95
    """A short line is read again, at two more heights, if its text has a lower probability."""
    search_below: float = 0.8
    """A line's height and polarity are sought afresh if its mean probability is lower."""

    upright_above: float = 0.72
    """No other turn of a page is tried if its letters and digits have a higher mean score."""
    turn_gain: float = 0.45
    """Turn a page only if its score gains this times sqrt(characters + 1); less is noise."""

    outside_letter: float = 0.02
    """The weight of a letter or a digit that is not in the alphabet."""
    outside_sign: float = 0.1
    """The weight of such a sign. It is higher, since to read one as a digit joins two numbers."""
    misfit: float = 0.05
    """The weight of a value that does not fit its pattern."""
    closed_space: float = 0.3
    """The weight of leaving a space out of a match in running text. In a field it is 1."""

    language_power: float = 0.5
    """A word's weight is (1 + e^ratio) to this power."""
    language_letter_cost: float = 2.8
    """In nats: what each letter adds to the ratio, before the n-gram model takes off its cost."""


THRESHOLDS = Thresholds()
