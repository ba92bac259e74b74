"""Chooses among proposed separators, each of which is judged between its neighbours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from charrec.arrays import Flags, Floats, Indices

# Proposals below this probability all go at once. The others go singly, since two may be rivals.
_HOPELESS = 0.02
# The choice has nearly always settled in half as many rounds. What still wavers then is in doubt.
_MAX_ROUNDS = 16
# In heights of the text: a separator this near to a voted one is that one.
_VOTE_REACH = 1.0
# What the other pages of a series multiply a separator's odds by, or divide them by.
_VOTE_ODDS = 1000


class Choice(NamedTuple):
    places: Floats
    """Of all proposals, in order."""
    is_kept: Flags
    probabilities: Floats
    """That each is a separator, given the other ones that are kept."""

    @property
    def kept(self) -> Floats:
        return self.places[self.is_kept]


def choose(places: Floats, judge: Callable[[Flags], Floats]) -> Choice:
    """Drops the least likely proposals until all are likely, and then takes back any that now are.

    `judge` gives the probability of each, when told which are kept.
    """
    is_kept = np.ones(len(places), bool)
    probabilities = judge(is_kept)
    for _ in range(_MAX_ROUNDS):
        changes = _dropped(is_kept, probabilities) or _taken_back(is_kept, probabilities)
        if not changes:
            break
        is_kept = is_kept.copy()
        is_kept[changes] = ~is_kept[changes]
        probabilities = judge(is_kept)
    return Choice(places, is_kept, probabilities)


def _dropped(is_kept: Flags, probabilities: Floats) -> list[int]:
    own = probabilities[is_kept]
    beside = np.pad(own, 1, constant_values=1)
    is_worst = (own < 1 / 2) & (own <= beside[:-2]) & (own < beside[2:])
    return list(np.flatnonzero(is_kept)[is_worst | (own < _HOPELESS)])


def _taken_back(is_kept: Flags, probabilities: Floats) -> list[int]:
    """The best between each two that are kept."""
    bands, likely = is_kept.cumsum(), np.flatnonzero(~is_kept & (probabilities > 1 / 2))
    return list({bands[n]: n for n in likely[probabilities[likely].argsort()]}.values())


def with_vote(choice: Choice, vote: Floats) -> Choice:
    """Weighed by where the other pages of a series have their separators, from 0 to 1.

    A page that agrees with half of them or fewer has another layout, and stays as it is.
    """
    voted = max(_alignments(choice.kept, vote), key=lambda one: _agreement(choice.kept, one))
    if _agreement(choice.kept, voted) <= len(vote) / 2:
        return choice
    # A separator that nothing proposed is in doubt, however the vote goes.
    missing = voted[np.abs(voted[:, None] - choice.places).min(axis=1) > _VOTE_REACH]
    places = np.append(choice.places, missing)
    own = np.append(choice.probabilities, np.zeros(len(missing)))
    is_kept = np.append(choice.is_kept, np.zeros(len(missing), bool))
    distances = np.abs(voted[:, None] - places)
    # In a wide gap a separator may lie anywhere, so it stands for the nearest voted one.
    is_own = is_kept & (distances == distances.min(axis=0))
    is_own &= distances < np.gradient(voted)[:, None] / 2
    merits = np.where(is_own | (distances <= _VOTE_REACH), is_own + own, -np.inf)
    is_voted = np.isin(np.arange(len(places)), merits.argmax(axis=1))
    own = own.clip(1 / _VOTE_ODDS, 1 - 1 / _VOTE_ODDS**2)
    odds = own / (1 - own) * np.where(is_voted, 2 * _VOTE_ODDS, 1 / _VOTE_ODDS)
    order = places.argsort()
    return Choice(places[order], odds[order] > 1, (odds / (1 + odds))[order])


def _alignments(kept: Floats, vote: Floats) -> list[Floats]:
    """The vote laid over a page, which may have an outer separator too many or too few."""
    ends = [(0, -1), (1, -1), (0, -2), (1, -2)]
    return [
        kept[a] + (vote - vote[c]) * (kept[b] - kept[a]) / (vote[d] - vote[c])
        for a, b in ends
        for c, d in ends
        if kept[a] < kept[b] and vote[c] < vote[d]
    ]


def _agreement(kept: Floats, voted: Floats) -> float:
    """How many voted separators the page has. A near miss counts for less."""
    distances = np.abs(voted[:, None] - kept).min(axis=1) / np.gradient(voted)
    return float((1 - 2 * distances).clip(0).sum())


def intact(choice: Choice, weights: Indices, moves_all_after: bool) -> Floats:
    """For each band between two kept separators, the probability that no mistake has moved it.

    A mistake spoils the bands that it touches. Within the table it also shifts one side against
    the other: the side with the lesser `weights`, and with `moves_all_after` the later side too.
    """
    bands = np.arange(len(weights))
    last = choice.is_kept.cumsum()[:, None] - 1
    first = last - choice.is_kept[:, None]
    is_inner = (first >= 0) & (last < len(bands))
    is_before, is_after = bands < first, bands > last
    is_less_before = (is_before @ weights < is_after @ weights)[:, None]
    is_shifted = (is_before & is_less_before) | (is_after & (~is_less_before | moves_all_after))
    is_touched = (bands >= first.clip(max=bands[-1])) & (bands <= last.clip(0))
    right = np.where(choice.is_kept, choice.probabilities, 1 - choice.probabilities)
    # Mistakes come together, so the least sure decision stands for all.
    return np.asarray(np.where(is_touched | (is_inner & is_shifted), right[:, None], 1).min(axis=0))
