"""A smooth map from a turned, tilted or curled page to one whose rows and columns are straight."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from charrec.arrays import Floats, Indices
from charrec.layout.tables.geometry.glyphs import STARTS_PHRASE, Glyphs

# A line is bent by a polynomial with these powers of the places along and across it.
_ALONG, _ACROSS = np.array([(1, 0), (1, 1), (2, 0), (2, 1), (1, 2), (3, 0), (2, 2), (3, 1)]).T
# The prior deviation of a slope. Each further power makes a term a third as large.
_PRIOR = 0.1 / 3.0 ** (_ALONG + _ACROSS - 1)
# In heights of the text: the deviation of a point of a rule from its straight line.
_RULE_DEVIATION = 0.1
# The same for a point of text.
_TEXT_DEVIATION = 0.3
# Two neighbours are in line if they are half a height apart, and this share of their distance.
_LINK_SLOPE = 0.03
# No more phrases look for a neighbour, which bounds the time on a dense page.
_MAX_LINKS = 400
# Both reweighting and inversion have settled after so many rounds.
_ROUNDS = 6


class Threads(NamedTuple):
    """Groups of points, each of which should lie on one straight row, or on one column."""

    points: Floats
    groups: Indices
    deviation: float

    @classmethod
    def of_rules(cls, points: Floats, pieces: Indices) -> Self:
        return cls(points, pieces, _RULE_DEVIATION)


class Warp(NamedTuple):
    """Both sides are in heights of the text. The page is turned about a centre, and then bent."""

    centre: Floats
    radius: float
    angle: float
    bends: Floats = np.zeros((2, len(_PRIOR)))
    """The polynomials that are added to x and to y."""

    @classmethod
    def turning(cls, glyphs: Glyphs, window: Floats) -> Self:
        """Levels the phrases. `window` has the first and the last corner of the page."""
        first, last = glyphs.runs(STARTS_PHRASE)
        run, rise = (glyphs.middles[last] - glyphs.middles[first]).T
        angles = np.repeat(np.arctan2(rise, run), last - first)
        angle = float(np.median(angles)) if len(angles) else 0.0
        return cls(window.mean(axis=0), float(np.ptp(window, axis=0).max()) / 2, angle)

    def flat(self, points: Floats) -> Floats:
        turned = (points - self.centre) @ self._rotation()
        return turned + self._shifts(turned)

    def on_page(self, points: Floats) -> Floats:
        turned = points
        for _ in range(_ROUNDS if self.bends.any() else 0):
            turned = points - self._shifts(turned)
        return np.asarray(turned @ self._rotation().T + self.centre)

    def fitted(self, threads: Sequence[Sequence[Threads]]) -> Self:
        """With the bends that straighten the vertical and the horizontal threads, once turned."""
        return self._replace(bends=np.array([self._fit(own, n) for n, own in enumerate(threads)]))

    def _rotation(self) -> Floats:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def _terms(self, points: Floats, axis: int) -> Floats:
        unit = (points / self.radius).clip(-1, 1)
        powers = np.stack([np.ones_like(unit), unit, unit * unit, unit * unit * unit], axis=-1)
        return np.asarray(self.radius * powers[..., 1 - axis, _ALONG] * powers[..., axis, _ACROSS])

    def _shifts(self, points: Floats) -> Floats:
        return np.stack([self._terms(points, n) @ self.bends[n] for n in range(2)], axis=-1)

    def _fit(self, threads: Sequence[Threads], axis: int) -> Floats:
        """Least squares with a normal prior, reweighted for Cauchy errors."""
        rows = np.vstack(
            [
                _centred(
                    np.column_stack([self._terms(one.points, axis), one.points[:, axis]]),
                    one.groups,
                )
                / one.deviation
                for one in threads
            ]
        )
        terms, places = rows[:, :-1], rows[:, -1]
        weights = np.ones(len(rows))
        for _ in range(_ROUNDS):
            weighted = terms.T * weights
            bend = np.linalg.solve(weighted @ terms + np.diag(_PRIOR**-2), -weighted @ places)
            weights = 1 / (1 + (places + terms @ bend) ** 2)
        return np.asarray(bend, float)


def text_threads(glyphs: Glyphs) -> tuple[list[Threads], list[Threads]]:
    """Vertical: each phrase and one as wide below it. Horizontal: each phrase, and the next."""
    first, last = glyphs.runs(STARTS_PHRASE)
    starts, ends = glyphs.middles[first], glyphs.middles[last]
    middles, widths = (starts + ends) / 2, (ends - starts)[:, 0]
    own = Threads(glyphs.middles, glyphs.phrases, _TEXT_DEVIATION)
    return [_links(middles, middles, widths, 0)], [own, _links(ends, starts, 0 * widths, 1)]


def _links(sources: Floats, targets: Floats, widths: Floats, axis: int) -> Threads:
    some = np.arange(0, len(sources), 1 + len(sources) // _MAX_LINKS)
    ahead = targets[:, 1 - axis] - sources[some, 1 - axis, None]
    aside = np.abs(targets[:, axis] - sources[some, axis, None])
    fits = (ahead > 1 / 2) & (aside < 1 / 2 + _LINK_SLOPE * ahead)
    fits &= np.abs(widths - widths[some, None]) < 1 / 2
    nearest, is_linked = np.where(fits, ahead, np.inf).argmin(axis=1), fits.any(axis=1)
    points = np.vstack([sources[some[is_linked]], targets[nearest[is_linked]]])
    return Threads(points, np.tile(np.arange(is_linked.sum()), 2), _TEXT_DEVIATION)


def _centred(rows: Floats, groups: Indices) -> Floats:
    """Less the mean of its group."""
    sums = np.column_stack([np.bincount(groups, column) for column in rows.T])
    return np.asarray(rows - sums[groups] / np.bincount(groups)[groups, None])
