"""The rules and the shades of a generated table."""

from itertools import groupby, pairwise
from typing import NamedTuple

from charrec.synth.ledgers.draft import Draft, Line, Manner


class Plan(NamedTuple):
    rules_rows: bool
    rules_columns: bool
    has_outside: bool
    """Whether a header, labels or totals may lie outside the rules."""
    has_frame: bool

    @classmethod
    def of(cls, draft: Draft) -> "Plan":
        weights = (
            (2, 2.5, 0.5, 5)
            if draft.is_notebook
            else (7, 2, 0.7, 0.3)
            if draft.hand
            else (4, 1.5, 1.5, 4)
        )
        kinds = [(True, True), (False, True), (True, False), (False, False)]
        rows, columns = draft.random.choices(kinds, weights)[0]
        has_outside = rows and columns and draft.random.chance(0.2)
        has_frame = has_outside or draft.random.chance(0.3 if draft.is_notebook else 0.75)
        return cls(rows, columns, has_outside, has_frame)

    @property
    def is_grid(self) -> bool:
        return self.rules_rows and self.rules_columns and not self.has_outside


def rule(
    draft: Draft,
    plan: Plan,
    xs: list[float],
    ys: list[float],
    spans: dict[tuple[int, int], tuple[int, int]],
    margins: tuple[int, bool],
) -> tuple[set[int], set[int]]:
    """Gives the vertical and the horizontal separators that it drew.

    `margins` has the number of header rows, and whether the last row is a total.
    """
    random, (headers, has_total) = draft.random, margins
    rows, columns = range(len(ys)), range(len(xs))
    if plan.has_outside:
        top, left = random.choice([0, headers, headers]), int(random.chance(0.4) and len(xs) > 3)
        rows = rows[top : len(ys) - (has_total and random.chance(0.7))]
        columns = columns[left : len(xs) - (random.chance(0.25) and len(xs) > 3 + left)]
    main = {rows[0], headers, rows[-1] - has_total, rows[-1]}
    horizontal = set(rows) if plan.rules_rows else set()
    if not plan.rules_rows and random.chance(0.75):
        horizontal = {row for row in main if random.chance(0.85 if row == headers else 0.6)}
        horizontal |= {row for row in rows if random.chance(0.03)}
    vertical = set(columns) if plan.rules_columns else {1} if random.chance(0.12) else set()
    if not plan.has_frame:
        vertical -= {columns[0], columns[-1]}
        horizontal -= {rows[0], rows[-1]} if random.chance(0.5) else set()
    elif not plan.rules_columns and random.chance(0.15):
        vertical |= {columns[0], columns[-1]}
        horizontal |= {rows[0], rows[-1]}
    across = Manner.of_rules(random, draft.is_notebook)
    down = across if random.chance(0.6) else Manner.of_rules(random, draft.is_notebook)
    if not draft.is_notebook and random.chance(0.12):
        across = across._replace(depth=random.uniform(0.5, 1), dot_pitch=random.uniform(0.2, 0.5))
    bold = Manner(random.uniform(0.6, 1), random.uniform(0.1, 0.3))
    boldness = 0 if draft.is_notebook else random.choice([0, 0, 1])
    hidden = {
        (axis, row + down_by, column + right_by)
        for (row, column), size in spans.items()
        for down_by in range(size[0])
        for right_by in range(size[1])
        for axis, step in enumerate((right_by, down_by))
        if step
    }
    for row in horizontal:
        drawn = [n for n in columns[:-1] if (1, row, n) not in hidden]
        manner = bold if row in main and random.chance(boldness) else across
        for start, end in _stretches(drawn, xs):
            _add(draft, (start, ys[row]), (end, ys[row]), manner)
    for column in vertical:
        drawn = [n for n in rows[:-1] if (0, n, column) not in hidden]
        is_bold = random.chance(boldness * (1 if column in (0, len(xs) - 1) else 0.15))
        for start, end in _stretches(drawn, ys):
            _add(draft, (xs[column], start), (xs[column], end), bold if is_bold else down)
    if not plan.rules_rows and not plan.rules_columns and random.chance(0.25):
        for row in {headers, len(ys) - 2, random.choice(rows)} - {0}:
            for start, end in pairwise(xs[1:]):
                _add(draft, (start + 0.6, ys[row]), (end - 0.3, ys[row]), across)
    if not draft.is_notebook and random.chance(0.3):
        _shade(draft, xs, ys)
    return vertical, horizontal


def _stretches(bands: list[int], edges: list[float]) -> list[tuple[float, float]]:
    runs = (
        [n for _, n in run] for _, run in groupby(enumerate(bands), lambda one: one[1] - one[0])
    )
    return [(edges[run[0]], edges[run[-1] + 1]) for run in runs]


def _add(
    draft: Draft, start: tuple[float, float], end: tuple[float, float], manner: Manner
) -> None:
    """A rule may be fainter than its fellows, or double. One by hand is askew, and overshoots."""
    random, (x0, y0), (x1, y1) = draft.random, start, end
    if draft.is_notebook:
        along, aside = 0.7, random.choice([0.02, 0.15])
        x, y = (along, aside) if y0 == y1 else (aside, along)
        x0, x1, y0, y1 = (random.gauss(*one) for one in ((x0, x), (x1, x), (y0, y), (y1, y)))
    fading = random.log_uniform(0.1, 1) if random.chance(0.04) else random.factor(0.15)
    manner = manner._replace(depth=min(1, manner.depth * fading))
    draft.lines.append(Line((x0, y0), (x1, y1), manner))
    if random.chance(0.04):
        step = random.uniform(0.2, 0.6)
        x, y = (0, step) if start[1] == end[1] else (step, 0)
        draft.lines.append(Line((x0 + x, y0 + y), (x1 + x, y1 + y), manner))


def _shade(draft: Draft, xs: list[float], ys: list[float]) -> None:
    random, bands = draft.random, list(pairwise(ys))
    depth, right = random.uniform(0.05, 0.5), random.choice([xs[-1], xs[-1], random.choice(xs[1:])])
    some = [band for band in bands if random.chance(0.4)]
    for top, bottom in random.choice([bands[:1], bands[::2], some]):
        draft.shades.append((xs[0], top, right, bottom, depth))
