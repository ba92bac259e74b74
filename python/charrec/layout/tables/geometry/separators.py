"""The proposed separators of one axis, and the features by which each is judged."""

import numpy as np

from charrec.arrays import Flags, Floats, Indices, Rows
from charrec.layout.tables.geometry.glyphs import DIGIT, IN_NUMBER, LETTER, STARTS_WORD
from charrec.layout.tables.geometry.judges import FAR, squashed, table_of
from charrec.layout.tables.geometry.lanes import Lanes, Side
from charrec.layout.tables.geometry.proposals import gaps, proposals
from charrec.layout.tables.geometry.rules import RESOLUTION
from charrec.layout.tables.geometry.selection import Choice, choose
from charrec.layout.tables.geometry.sheet import Sheet
from charrec.network import Network

NONE, SEPARATOR, BETTER, BEFORE_GUTTER = range(4)
"""The classes of a proposal. It is `BETTER` if a neighbour stands for the same separator, but less
well. The last closes a table that has another beside it."""
# In heights of the text: how far past the table a rule is followed. Those of the paper go on.
_BEYOND = 3
# In heights of the text: no row or column is narrower.
_NARROWEST = 0.8


class Separators:
    """The ends of the window count as separators too. What lies next to them is in no table."""

    def __init__(self, sheet: Sheet, axis: int, edges: Floats) -> None:
        """`edges` are those of the lanes."""
        self.sheet, self.axis, self.edges = sheet, axis, edges
        self.places = proposals(sheet, axis)
        self._all = np.r_[sheet.window[0, axis], self.places, sheet.window[1, axis]]
        self._lanes = Lanes(sheet, axis, self._all, edges)
        self._rules = self._rule_features()
        crossing = sheet.rulings[1 - axis]
        crossings = crossing.crossings(edges[0] - 1 / 2, edges[-1] + 1 / 2)
        self._most_crossings = max(float(crossings.max()), 1e-9)
        self._crossings = np.append(0, crossings.cumsum()) / self._most_crossings

    @classmethod
    def of_columns(cls, sheet: Sheet) -> "Separators":
        top, bottom = sheet.window[:, 1]
        return cls(sheet, 0, np.r_[top, gaps(sheet.glyphs, 1), bottom])

    def chosen(self, judge: Network) -> Choice:
        return choose(
            self.places,
            lambda is_kept: self.probabilities(judge.predict(self.features(is_kept)), is_kept),
        )

    def features(self, is_kept: Flags) -> Floats:
        """For every proposal, as if it stood between the nearest other ones that are kept."""
        own, kept = np.arange(1, len(self._all) - 1), np.flatnonzero(np.r_[True, is_kept, True])
        previous, following = _neighbours(is_kept)
        before, after = self._lanes.before(own, previous), self._lanes.after(own, following)
        sizes = np.abs(self._all[[previous, following]] - self.places).T
        usual_size = np.median(np.diff(self._all[kept]))
        between = _between(before, after)
        typical = between[is_kept].sum(axis=0) / max(is_kept.sum(), 1)
        return table_of(
            [
                *_one_side(before),
                *_one_side(after),
                between,
                between - typical,
                squashed(sizes),
                squashed(sizes / usual_size),
                squashed(sizes.sum(axis=1) / usual_size),
                squashed(is_kept.cumsum() - is_kept),
                squashed(is_kept.sum() - is_kept.cumsum()),
                squashed(len(self.edges) - 1),
                self._rules[own],
                self._rules[previous, :3],
                self._rules[following, :3],
                np.tile(self._rules[kept, :3].sum(0) / max(is_kept.sum(), 1), (len(own), 1)),
                squashed(self._most_crossings),
                squashed(self._most_crossings / len(self.edges)),
                self._crossed(self._all[previous], self.places),
                self._crossed(self.places, self._all[following]),
                self._crossed(self.places - 1, self.places),
                self._crossed(self.places, self.places + 1),
            ],
            len(own),
        )

    def probabilities(self, classes: Rows, is_kept: Flags) -> Floats:
        """That each kept proposal should stay, and that each other one is missing.

        To leave out a better rival moves no cell. Of two rivals that are both kept, neither passes
        a half, so one goes even if they seem alike. An end of the window is no rival, nor is a
        neighbour with a band of text between; and no separator is missing just beside another.
        """
        own, others = np.arange(1, len(self._all) - 1), _neighbours(is_kept)
        is_separator = (others > 0) & (others < len(self._all) - 1)
        is_rival = is_separator & (self._lanes.filled_share(own, others) < 1 / 2)
        is_close = is_separator & (np.abs(self._all[others] - self.places) < _NARROWEST)
        better = np.where((is_rival | is_close).any(axis=0), classes[:, BETTER], 0)
        needed = 1 - classes[:, NONE] - better
        return np.select([is_kept, is_close.any(axis=0)], [needed + better / 2, 0], needed)

    def _crossed(self, starts: Floats, ends: Floats) -> Floats:
        """How much of the crossing rules is there in each stretch, from 0 to 1."""
        first, last = map(self.sheet.rulings[1 - self.axis].segments, (starts, ends))
        return np.asarray((self._crossings[last] - self._crossings[first]) / (last - first).clip(1))

    def _rule_features(self) -> Floats:
        """What no choice of neighbours changes. The first three are cover and two of depth."""
        ruling, places, (start, end) = self.sheet.rulings[self.axis], self._all, self.edges[[0, -1]]
        cover, depth, visible = (one[:, 0] for one in ruling.means(places, np.array([start, end])))
        cover[[0, -1]] = depth[[0, -1]] = 0
        parts = ruling.means(
            places, np.r_[start - _BEYOND, np.linspace(start, end, 4), end + _BEYOND]
        )
        own, outer = np.arange(len(places)), np.zeros(len(places), np.intp)
        before, after = self._lanes.before(own, outer), self._lanes.after(own, outer - 1)
        cuts = ((before.near < 0) | (after.near < 0)).sum(axis=1)
        is_rule = cover > cover.max() / 2
        rules = np.r_[-np.inf, places[is_rule], np.inf]
        rank = np.searchsorted(rules, places)
        steps = np.abs(rules[[rank - 1, rank + is_rule]] - places).T.clip(0, FAR)
        weights = is_rule / max(is_rule.sum(), 1)
        counts = [side.sums[..., 0].sum(axis=1) for side in (before, after)]
        size = len(ruling.crests) / RESOLUTION
        return table_of(
            [
                cover,
                np.sqrt(depth),
                squashed(depth / max(depth @ weights, 1e-2)),
                depth * cover / max((depth * cover).max(), 1e-9),
                cover / max(cover.max(), 1e-9),
                visible,
                parts[0],
                parts[2][:, [0, -1]],
                squashed(steps),
                squashed(weights @ steps[:, 0]),
                squashed(np.abs(np.diff(steps)[:, 0]) @ weights),
                squashed(is_rule.sum()),
                weights @ (cuts > 0),
                weights @ (cuts > 1),
                weights @ parts[0][:, [0, -1]].max(axis=1),
                cuts / (len(self.edges) - 1),
                *map(squashed, counts),
                counts[0] / (counts[0] + counts[1]).clip(1),
                squashed(np.minimum(places, size - places).clip(0, _BEYOND)),
            ],
            len(places),
        )


def _neighbours(is_kept: Flags) -> Indices:
    """For each proposal, the nearest kept one before it and after it. The window's start is 0."""
    kept, count = np.flatnonzero(np.r_[True, is_kept, True]), is_kept.cumsum()
    return np.array([kept[count - is_kept], kept[count + 1]])


def _one_side(side: Side) -> list[Floats | Flags]:
    filled = side.is_filled.sum(axis=1)
    lanes, sums = filled.clip(1)[:, None], side.sums.sum(axis=1)
    return [
        side.is_filled.mean(axis=1),
        squashed(filled),
        side.is_filled[:, [0, min(1, side.is_filled.shape[1] - 1), -1]],
        side.nearest.sum(axis=1) / lanes,
        squashed(sums[:, [0, -2, -1]] / lanes),
        sums[:, 1:] / sums[:, :1].clip(1),
        (side.near < 0).sum(axis=1, keepdims=True) / lanes,
        *_spread(side.near, side.is_filled),
        *_spread(side.far, side.is_filled),
        *_spread(side.far - side.near, side.is_filled),
    ]


def _between(before: Side, after: Side) -> Floats:
    """Of the lanes that have text on both sides."""
    both = before.is_filled & after.is_filled
    count = both.sum(axis=1)
    alike = before.nearest * after.nearest
    is_joined = both & (after.nearest[..., STARTS_WORD] == 0)
    shares = (is_joined, alike[..., DIGIT], alike[..., LETTER], alike[..., IN_NUMBER])
    return np.column_stack(
        [
            both.mean(axis=1),
            squashed(count),
            *(count / side.is_filled.sum(axis=1).clip(1) for side in (before, after)),
            *(one.sum(axis=1) / count.clip(1) for one in shares),
            alike[..., IN_NUMBER].mean(axis=1),
            *_spread(before.near + after.near, both),
            squashed(_least(before.near, before.is_filled) + _least(after.near, after.is_filled)),
        ]
    )


def _spread(lengths: Floats, counts: Flags) -> list[Floats]:
    """The least, the mean and the mean deviation, over the lanes that count."""
    weights = counts / counts.sum(axis=1, keepdims=True).clip(1)
    values = squashed(lengths)
    mean = (weights * values).sum(axis=1)
    return [
        _least(values, counts),
        mean,
        2 * (weights * np.abs(values - mean[:, None])).sum(axis=1),
    ]


def _least(values: Floats, counts: Flags) -> Floats:
    return np.where(counts.any(axis=1), values.min(axis=1, where=counts, initial=np.inf), 0)
