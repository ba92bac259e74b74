"""The rows and columns of each table: from its rules where it has them, and else from its gaps."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from charrec.arrays import Flags
from charrec.layout.tables.grid import Grid, border
from charrec.layout.tables.margins import with_margins
from charrec.layout.tables.rules import Rule
from charrec.layout.tables.text import Text

# All in heights of the text. Rules meet if they come this near; side by side, they are one.
_MEET, _DOUBLE = 0.8, 0.75
# The largest step between two rows of a table without rules.
_MAX_PITCH = 4.5
# A gap is between two columns if no more than this share of the rows reach across it.
_SPANNING = 0.2


def find_grids(level: list[Rule], upright: list[Rule], text: Text) -> list[Grid]:
    """From the top of the page."""
    level, upright = _without_squared_paper(level, upright, text)
    grids = []
    networks = [
        (own_level, own_upright)
        for network in _networks(level, upright, text.height)
        for across, down in _parted(*network, text.height)
        for own_upright, own_level in _parted(down, across, text.height)
    ]
    for own_level, own_upright in networks:
        if own_level and own_upright and (grid := _ruled(own_level, own_upright, text)):
            grids.append(grid)
            text = text.take(~_within(grid.upright, grid.level, text))
    grids, text = with_margins(list(filter(_is_table, grids)), text)
    unruled = filter(_is_table, (_unruled(block, upright) for block in _blocks(text, upright)))
    grids += with_margins(list(unruled), text)[0]
    return sorted(grids, key=lambda grid: grid.level[0].across.mean())


def _is_table(grid: Grid) -> bool:
    return len(grid.upright) > 2 or grid.level[1].depth > 0


def _without_squared_paper(
    level: list[Rule], upright: list[Rule], text: Text
) -> tuple[list[Rule], list[Rule]]:
    """Its lines run through the characters. Those that were drawn on it are darker."""
    (x, y), widths = text.middles.T, text.sides[:, 2] - text.sides[:, 0]
    cutting = [
        rule.depth
        for rule in upright
        if (
            (np.abs(x - rule.at(y)) < 0.35 * widths) & (y > rule.along[0]) & (y < rule.along[-1])
        ).any()
    ]
    places = np.sort([rule.across.mean() for rule in upright])
    is_fine = len(places) > 5 and np.median(np.diff(places)) < 2 * text.height
    if not is_fine or len(cutting) < max(2, 0.25 * ((places > x.min()) & (places < x.max())).sum()):
        return level, upright
    faintest = 1.6 * float(np.median(cutting))
    return [rule for rule in level if rule.depth > faintest], [
        rule for rule in upright if rule.depth > faintest
    ]


def _networks(
    level: list[Rule], upright: list[Rule], height: float
) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of rules that cross one another, the largest first."""
    if not (level and upright):
        return []

    def reaches(rules: list[Rule], others: list[Rule]) -> Flags:
        places = np.array(
            [other.at(np.array([rule.across.mean() for rule in rules])) for other in others]
        ).T
        ends = np.array([rule.along[[0, -1]] for rule in rules])
        return np.asarray(
            (places > ends[:, :1] - _MEET * height) & (places < ends[:, 1:] + _MEET * height)
        )

    meets, found = reaches(level, upright) & reaches(upright, level).T, []
    while meets.any():
        rows = np.arange(len(level)) == meets.sum(axis=1).argmax()
        while (more := meets[:, meets[rows].any(axis=0)].any(axis=1)).sum() > rows.sum():
            rows = more
        columns = meets[rows].any(axis=0)
        found.append(
            (
                [level[n] for n in np.flatnonzero(rows)],
                [upright[n] for n in np.flatnonzero(columns)],
            )
        )
        meets[rows] = False
    return found


def _parted(
    rules: list[Rule], crossing: list[Rule], height: float
) -> list[tuple[list[Rule], list[Rule]]]:
    """Tables in line are apart where no crossing rule, not even a frame, has ink."""
    places = np.sort([rule.across.mean() for rule in rules])
    is_framed = (
        len(crossing) > 2
        and len(rules) > 3
        and np.median([one.cover(places[0], places[-1]) for one in crossing]) > 0.5
    )
    for start, end in pairwise(places[1:-1] if is_framed else ()):
        inner = (start + 0.3 * height, end - 0.3 * height)
        if end - start > 1.5 * height and all(one.cover(*inner) < 0.05 for one in crossing):
            cut = (start + end) / 2
            return [
                part
                for low, high in ((-np.inf, cut), (cut, np.inf))
                for part in _parted(
                    [rule for rule in rules if low < rule.across.mean() < high],
                    list(filter(None, (one.between(low, high) for one in crossing))),
                    height,
                )
            ]
    return [(rules, crossing)]


def _ruled(level: list[Rule], upright: list[Rule], text: Text) -> Grid | None:
    across, down = _distinct(level, text.height), _distinct(upright, text.height)
    if len(across) + len(down) < 3:
        return None
    columns, rows = _closed(down, across, text), _closed(across, down, text)
    if min(len(columns), len(rows)) < 2 or max(len(columns), len(rows)) < 3:
        return None
    inside = text.take(_within(columns, rows, text))
    columns, rows = _trimmed(columns, across, inside, 0), _trimmed(rows, down, inside, 1)
    if not len(inside) or min(len(columns), len(rows)) < 2 or max(len(columns), len(rows)) < 3:
        return None
    inside = text.take(_within(columns, rows, text))
    if len(columns) == 2:
        columns[1:1] = map(
            border, _gaps([row.phrases() for row in inside.rows()], 1.3 * text.height)
        )
    for top, bottom in list(pairwise(rows)):
        # The points of the row above may lie just below its rule.
        is_clear = np.array(
            [one.probability > 0.5 and one.text not in ".,_" for one in inside.characters], bool
        )
        band = inside.take(_within(columns, [top, bottom], inside) & is_clear)
        rows += map(border, _steps_between(band.rows(), columns))
    return Grid(columns, sorted(rows, key=lambda rule: rule.across.mean()), inside)


def _distinct(rules: list[Rule], height: float) -> list[Rule]:
    """In order. Double rules, and the parts of a broken one, become one; short strokes go."""
    groups: list[list[Rule]] = []
    for rule in sorted(rules, key=lambda rule: rule.across.mean()):
        middle = rule.along.mean()
        is_same = groups and abs(rule.at(middle) - groups[-1][-1].at(middle)) < _DOUBLE * height
        groups += [[]] * (not is_same)
        groups[-1] = [*groups[-1], rule]
    merged = [_merged(group) for group in groups]
    longest = max(np.diff(rule.along.reshape(-1, 2)).sum() for rule in merged)
    return [rule for rule in merged if np.diff(rule.along.reshape(-1, 2)).sum() > 0.2 * longest]


def _merged(group: list[Rule]) -> Rule:
    along = np.concatenate([rule.along for rule in group]).reshape(-1, 2)
    across = np.concatenate([rule.across for rule in group]).reshape(-1, 2)
    order = np.argsort(along[:, 0])
    return Rule(
        np.maximum.accumulate(along[order].ravel()),
        across[order].ravel(),
        max(rule.depth for rule in group),
    )


def _closed(rules: list[Rule], crossing: list[Rule], text: Text) -> list[Rule]:
    """A table without a frame, or cut off by the picture, ends where its crossing rules do."""
    start, end = (float(np.median([rule.along[side] for rule in crossing])) for side in (0, -1))
    places = [rule.across.mean() for rule in rules]
    before, after = places[0] - start > 0.6 * text.height, end - places[-1] > 0.6 * text.height
    return (
        [border(start - 0.2 * text.height)] * int(before)
        + rules
        + [border(end + 0.2 * text.height)] * int(after)
    )


def _trimmed(rules: list[Rule], crossing: list[Rule], text: Text, axis: int) -> list[Rule]:
    """Without an outer row or column that is empty, and either narrow or hardly ruled."""
    sizes = np.diff([rule.across.mean() for rule in rules])
    places = text.middles[
        np.array([one.probability > 0.5 and one.text.isalnum() for one in text.characters], bool)
    ]

    def is_stub(outer: int, inner: int) -> bool:
        low, high = sorted(float(rules[n].across.mean()) for n in (outer, inner))
        has_text = bool(((places[:, axis] > low) & (places[:, axis] < high)).any())
        is_narrow = high - low < (0.6 if rules[outer].depth else 0.85) * np.median(sizes)
        is_unruled = np.median([rule.cover(low, high) for rule in crossing]) < 0.4
        return bool(not has_text and (is_narrow or is_unruled))

    return rules[int(is_stub(0, 1)) : len(rules) - int(is_stub(-1, -2))]


def _within(upright: Sequence[Rule], level: Sequence[Rule], text: Text) -> Flags:
    x, y = text.middles.T
    return np.asarray(
        (x > upright[0].at(y))
        & (x < upright[-1].at(y))
        & (y > level[0].at(x))
        & (y < level[-1].at(x))
    )


def _gaps(rows: list[list[Text]], least: float) -> list[float]:
    """The places that lie between two phrases in some rows, and within a phrase in hardly any."""
    spans = np.array(
        [(one.sides[:, 0].min(), one.sides[:, 2].max()) for row in rows for one in row]
    )
    if sum(len(row) > 1 for row in rows) < 2:
        return []
    edges = np.unique(spans)
    middles = (edges[1:] + edges[:-1]) / 2
    covered = np.searchsorted(np.sort(spans[:, 0]), middles) - np.searchsorted(
        np.sort(spans[:, 1]), middles
    )
    is_gap = covered <= int(_SPANNING * len(rows))
    found: list[float] = []
    for run in np.split(np.arange(len(middles)), np.flatnonzero(np.diff(is_gap)) + 1)[
        int(is_gap[0]) :
    ]:
        if not is_gap[run[0]] or (run[-1] == len(middles) - 1 and covered[run].all()):
            continue
        # A sparse column lies between two stretches that are quite empty.
        clearest = run[covered[run] == covered[run].min()]
        for part in np.split(clearest, np.flatnonzero(np.diff(clearest) > 1) + 1):
            left, right = edges[part[0]], edges[part[-1] + 1]
            if right - left > least and (
                covered[part[0]] == 0 or not found or left - found[-1] > 3 * least
            ):
                found.append(float(left + right) / 2)
    first_run = np.flatnonzero(~is_gap)[0] if not is_gap.all() else len(middles)
    return sorted(
        {
            *found,
            *middles[:first_run][
                (covered[:first_run] == 0) & (np.diff(edges)[:first_run] > least)
            ].tolist(),
        }
    )


def _steps_between(rows: list[Text], columns: Sequence[Rule]) -> list[float]:
    """The borders between lines of text, but for those that only continue a cell's words."""
    borders = []
    for above, below in pairwise(rows):
        level = below.level()
        places = [float(rule.at(level)) for rule in columns]
        filled = set(np.searchsorted(places, below.middles[:, 0]).tolist())
        has_words = sum(map(str.isalpha, below.spelt())) > len(below) / 2
        is_sparse = len(filled) <= (len(columns) - 1) / 2 or len(filled) < len(
            set(np.searchsorted(places, above.middles[:, 0]).tolist())
        )
        step = (level - above.level()) / below.height
        continues = (
            has_words and is_sparse and step < 2.1 and (1 not in filled or columns[0].depth > 0)
        )
        if step > 0.8 and not continues:
            borders.append((above.level() + level) / 2)
    return borders


def _blocks(text: Text, upright: list[Rule]) -> list[list[Text]]:
    """Runs of close rows, from one with several phrases to the last that keeps to their columns."""
    blocks: list[list[Text]] = [[]]
    for row in text.rows():
        block, phrases = blocks[-1], row.phrases(upright)
        if block and row.level() - block[-1].level() > _MAX_PITCH * max(
            row.height, 0.4 * _pitch(block)
        ):
            blocks.append(block := [])
        if len(phrases) == 1 and block:
            # Prose reaches across the gap between two columns.
            widest = max((one.phrases(upright) for one in block), key=len)
            left, right = row.sides[:, 0].min(), row.sides[:, 2].max()
            if (
                sum(
                    one.sides[:, 0].min() < right and left < one.sides[:, 2].max() for one in widest
                )
                > 1
            ):
                blocks.append(block := [])
        if block or len(phrases) > 1:
            block.append(row)
    return [block for block in blocks if sum(len(row.phrases(upright)) > 1 for row in block) > 1]


def _pitch(rows: list[Text]) -> float:
    return float(np.median(np.diff([row.level() for row in rows]))) if len(rows) > 1 else 0.0


def _unruled(rows: list[Text], upright: list[Rule]) -> Grid:
    height, sides = rows[0].height, np.vstack([row.sides for row in rows])
    (left, top), (right, bottom) = (
        sides[:, :2].min(axis=0) - height / 2,
        sides[:, 2:].max(axis=0) + height / 2,
    )
    gaps = _gaps([row.phrases(upright) for row in rows], 0.15 * height)
    columns = list(map(border, [left, *gaps, right]))
    text = Text([one for row in rows for one in row.characters], sides, height)
    return Grid(columns, list(map(border, [top, *_steps_between(rows, columns), bottom])), text)
