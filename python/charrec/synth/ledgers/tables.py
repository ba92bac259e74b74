"""Lays out one table of a draft: its cells, and then its rules."""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from charrec.synth.ledgers import contents
from charrec.synth.ledgers.contents import Content
from charrec.synth.ledgers.draft import Draft, Pen, Run, TrueTable
from charrec.synth.ledgers.ruling import Plan, rule


class _Column(NamedTuple):
    content: Content
    pen: Pen
    align: float
    """0 aligns left, 0.5 centres and 1 aligns right."""
    emptiness: float
    wraps: float
    """The share of its cells that have several lines."""
    length: int = 0
    """Of a full line of such a cell, in characters."""


@dataclass
class _Cell:
    lines: list[str]
    pen: Pen
    align: float
    sign: str = ""
    indent: float = 0
    may_spill: bool = False

    def width(self) -> float:
        return self.indent + max(self.pen.width(self.sign * 2 + line) for line in self.lines)


class Table:
    def __init__(self, draft: Draft, max_columns: int = 26, is_framed: bool = False) -> None:
        self._draft, self._random = draft, draft.random
        random = draft.random
        self._plan = plan = Plan(True, True, False, True) if is_framed else Plan.of(draft)
        self._is_dense = plan.rules_columns and not draft.is_notebook and random.chance(0.35)
        """Whether its columns are many and narrow, under short headings."""
        count = round(random.log_uniform(*((4, 26) if self._is_dense else (1.8, 9))))
        count = 1 if plan.is_grid and random.chance(0.04) else min(count, max_columns)
        most = 50 if random.chance(0.5 if self._is_dense else 0.2) else 18
        rows = min(round(random.log_uniform(random.choice([2, 4, 4]), most)), 600 // count)
        self._is_boxes = plan.is_grid and random.chance(0.12)
        self._columns = self._chosen_columns(count)
        self._rows: list[list[_Cell | None]] = []
        self._spans: dict[tuple[int, int], tuple[int, int]] = {}
        self._breaks: set[int] = set()
        """The rows that have a blank before them."""
        if random.chance(0.25 if self._is_boxes else 0.75):
            self._add_header()
        self._headers = len(self._rows)
        self._add_body(1 if self._headers and count > 2 and random.chance(0.04) else rows)
        self._has_total = (
            rows > 2 and not self._is_boxes and random.chance(0.5 if plan.has_outside else 0.3)
        )
        if self._has_total:
            self._add_total()
        self._fill_empty_bands()

    def draw(self, left: float, top: float) -> tuple[float, float]:
        """Gives the right and the bottom."""
        random, draft = self._random, self._draft
        widths, self._padding = self._widths()
        heights, blanks, self._leading = self._heights()
        if self._is_boxes:
            side = max(*widths, *heights)
            widths, heights = (
                [side * random.choice([1, 1, 1.4])] * len(widths),
                [side] * len(heights),
            )
        if pitch := draft.paper_pitch if draft.is_notebook else 0:
            top = pitch * (top // pitch + 1)
            heights = [pitch * max(1, round(one / pitch + 0.2)) for one in heights]
            blanks = [pitch * round(one / pitch) for one in blanks]
            if draft.is_squared:
                left, widths = (
                    pitch * (left // pitch + 1),
                    [pitch * (w // pitch + 1) for w in widths],
                )
        xs = list(accumulate(widths, initial=left))
        ys = list(accumulate(map(sum, zip(heights, blanks, strict=True)), initial=top))
        self._write(xs, ys, blanks)
        ruled = rule(draft, self._plan, xs, ys, self._spans, (self._headers, self._has_total))
        draft.tables.append(TrueTable(np.dstack(np.meshgrid(xs, ys)), self._spans, ruled))
        return xs[-1], ys[-1]

    def _chosen_columns(self, count: int) -> list[_Column]:
        random, draft, plan = self._random, self._draft, self._plan
        filled_in = draft.hand or draft.printed
        if self._is_boxes:
            digit = Content(lambda: contents.digits(random, 1, 1))
            return [_Column(digit, filled_in, 0.5, random.choice([0, 0.2, 0.65]), 0)] * count
        values = contents.short_values if self._is_dense and random.chance(0.8) else contents.values
        usual, sameness = values(random), random.choice([0, 0, 0.5, 1])
        align, emptiness = random.choice([0, 0.5, 0.5, 1, 1]), random.choice([0, 0, 0, 0.1, 0.3])
        preprinted = random.choice([0, 1, 1, 1, 2, 3])
        unused = (
            random.randint(2, count) if count > 2 and plan.is_grid and random.chance(0.4) else count
        )
        columns = []
        for index in range(count):
            content = usual if random.chance(sameness) else values(random)
            if count > 1 and random.chance({0: 0.5, 1: 0.1}.get(index, 0) / (1 + self._is_dense)):
                content = contents.label(random)
            own = random.choice([emptiness] * 6 + [0, 0.5, 0.85]) if index else 0
            wraps = random.maybe(random.uniform(0.2, 0.9), 0.35) if content.is_words else 0
            pen = draft.pen if index < min(preprinted, count - 1) else filled_in
            if index and random.chance(0.04):
                pen = pen._replace(misreading=0.5)
            columns.append(
                _Column(
                    content,
                    pen,
                    random.maybe(0.5, 0.15) if content.is_words else random.maybe(align, 0.85, 0.5),
                    random.choice([1, 0.95]) if index >= unused else own,
                    0 if draft.is_notebook or pen.unsteadiness else wraps,
                    max(random.choice([0, 12, 22]), *(len(content.text()) for _ in range(4))),
                )
            )
        return columns

    def _add_header(self) -> None:
        random, count, pen = self._random, len(self._columns), self._draft.pen
        pen = pen._replace(size=pen.size * random.choice([1, 1, 1, 0.8, 1.1]))
        if self._plan.is_grid and count > 1 and random.chance(0.1):
            self._spans[0, 0] = 1, count
            self._rows.append([_Cell([contents.words(random, 2)], pen, 0.5), *[None] * (count - 1)])
        if count > 2 and not self._draft.is_notebook and random.chance(0.2):
            self._add_groups(pen)
        wraps, is_numbered = random.choice([0, 0, 0, 0.3, 0.7]), random.choice([0] * 5 + [2, 4])
        is_centred, row = random.chance(0.4), list[_Cell | None]()
        for index, column in enumerate(self._columns):
            lines = [contents.heading(random)[: 4 if self._is_dense else None].strip()]
            if is_numbered and index:
                lines = [contents.digits(random, is_numbered // 2 * 2 - 1, is_numbered)]
            elif random.chance(wraps) and not self._draft.is_notebook:
                more = (
                    random.choice([contents.word(random), contents.heading(random)]) for _ in "12"
                )
                lines += list(more)[: random.choice([1, 1, 1, 2])]
            is_blank = not index and count > 2 and random.chance(0.2)
            row.append(None if is_blank else _Cell(lines, pen, 0.5 if is_centred else column.align))
        self._rows.append(row)
        if count > 2 and random.chance(0.06):
            self._rows.append([None, *(_Cell(["Aaa."], pen, 0.5) for _ in range(count - 1))])

    def _add_groups(self, pen: Pen) -> None:
        """A row of headings that each stand over several columns."""
        random, count = self._random, len(self._columns)
        row: list[_Cell | None] = [None] * count
        start = random.choice([0, 1, 1])
        while start < count - 1:
            size = random.randint(2, count - start)
            self._spans[len(self._rows), start] = 1, size
            row[start] = _Cell([contents.words(random, random.randint(1, size))], pen, 0.5)
            start += size
        self._rows.append(row)

    def _add_body(self, count: int) -> None:
        random, plan, columns = self._random, self._plan, self._columns
        has_sections = columns[0].content.is_words and len(columns) > 1 and random.chance(0.3)
        group = random.choice([0] * 7 + [3, 5]) if not plan.rules_rows else 0
        used = random.randint(1, count) if plan.is_grid and random.chance(0.3) else count
        dash, dashes = random.one_of("- - — --"), random.choice([0, 0, 0, 0.1, 0.5])
        sign_share, has_notes = random.choice([0.15, 1, 1]), plan.is_grid and random.chance(0.3)
        indent = random.maybe(random.uniform(0.7, 2), 0.7) if has_sections else 0
        keeps_labels = random.chance(0.6)
        for number in range(count):
            if group and number and number % group == 0:
                self._breaks.add(len(self._rows))
            if has_sections and random.chance(0.2 if number else 0.7):
                self._add_section()
            row: list[_Cell | None] = []
            for index, column in enumerate(columns):
                is_unused = number >= used and (index > 0 or not keeps_labels)
                cell = None if is_unused or random.chance(column.emptiness) else self._cell(column)
                if cell and index and random.chance(dashes):
                    cell.lines = [dash]
                elif cell and column.content.sign:
                    share = 0.4 if column.content.sign == "-" else max(sign_share, number == 0)
                    cell.sign = random.maybe_text(column.content.sign, share)
                    cell.align = 1
                elif cell and not index:
                    cell.indent = indent
                elif not cell and has_notes and column.pen.unsteadiness and random.chance(0.04):
                    note = contents.words(random, random.randint(1, 3), False)
                    cell = _Cell([note], column.pen, 0, may_spill=True)
                row.append(cell)
            self._rows.append(row)
        if plan.is_grid and len(columns) > 2 and not has_sections and random.chance(0.1):
            self._merge_in_body()

    def _cell(self, column: _Column) -> _Cell:
        random, lines = self._random, [column.content.text()]
        if random.chance(column.wraps):
            count = random.choice([2, 2, 2, 3, 4])
            length = column.length
            text = contents.words(random, 12 * count).split()
            lines = []
            for _ in range(count):
                line = text.pop(0)
                while len(line) + len(text[0]) < length * (1 if len(lines) < count - 1 else 0.6):
                    line += " " + text.pop(0)
                    text.append(contents.word(random))
                lines.append(line)
        return _Cell(lines, column.pen, column.align)

    def _add_section(self) -> None:
        random = self._random
        text = contents.words(random, random.choice([1, 1, 2, 3, 4, 6, 9]))
        text += random.maybe_text(":", 0.4)
        if not self._plan.rules_rows and random.chance(0.5):
            self._breaks.add(len(self._rows))
        if self._plan.is_grid and random.chance(0.5):
            self._spans[len(self._rows), 0] = 1, len(self._columns)
        cell = _Cell([text.upper() if random.chance(0.4) else text], self._draft.pen, 0)
        self._rows.append([cell, *[None] * (len(self._columns) - 1)])

    def _merge_in_body(self) -> None:
        random, row = self._random, self._headers
        size = random.choice([(2, 1), (3, 1), (1, 2), (1, len(self._columns) - 1)])
        while row + size[0] <= len(self._rows):
            if random.chance(0.35):
                self._spans[row, 0] = size
                for own in self._rows[row : row + size[0]]:
                    own[: size[1]] = [None] * size[1]
                self._rows[row][0] = _Cell([contents.words(random, size[1])], self._draft.pen, 0.5)
            row += size[0]

    def _add_total(self) -> None:
        random, share = self._random, self._random.choice([0, 0.5, 1, 1])
        row = [self._cell(one) if random.chance(share) else None for one in self._columns]
        row[-1] = self._cell(self._columns[-1]._replace(wraps=0))
        row[0] = _Cell(["Aaaaa"], self._draft.pen, 0) if random.chance(0.8) else None
        if not self._plan.rules_rows and random.chance(0.5):
            self._breaks.add(len(self._rows))
        self._rows.append(row)

    def _fill_empty_bands(self) -> None:
        """Without rules, an empty row or column could not be seen."""
        body, plan = self._rows[self._headers :], self._plan
        for index, column in enumerate(self._columns):
            is_outer = index in (0, len(self._columns) - 1)
            if (not plan.rules_columns or (is_outer and plan.has_outside)) and not self._spans:
                for row in self._random.sample(
                    body, max(len(body[:2]), len(body) * is_outer * 3 // 4)
                ):
                    row[index] = row[index] or self._cell(column)
        for row in body[-1:] if plan.rules_rows else body:
            if not any(row) and (not plan.rules_rows or plan.has_outside):
                row[-1] = self._cell(self._columns[-1])
        if not any(map(any, self._rows)):
            body[0][0] = self._cell(self._columns[0])

    def _widths(self) -> tuple[list[float], float]:
        random, hand = self._random, self._draft.hand
        widest = max(column.pen.space * column.pen.size for column in self._columns)
        least = (0.05 if hand else 0.3) if self._plan.rules_columns else 1.3 * widest + 0.4
        least += 0.7 if hand and not self._plan.rules_columns else 0
        padding = random.log_uniform(least + 0.2, least + (2 if self._is_dense else 9)) - 0.2
        spread, widths = random.choice([0, 0.3, 0.7]), []
        for index in range(len(self._columns)):
            cells = [
                cell
                for number, row in enumerate(self._rows)
                if (cell := row[index]) and not cell.may_spill
                if self._spans.get((number, index), (1, 1))[1] == 1
            ]
            content = max((cell.width() for cell in cells), default=random.log_uniform(1.5, 6))
            content *= random.maybe(random.uniform(2, 5), 0.1 if self._is_dense else 0, 1)
            widths.append(content + max(least, padding * random.factor(spread)))
        if random.chance(0.3) and len(widths) > 1 and max(widths[1:]) < 12:
            widths[1:] = [max(widths[1:])] * (len(widths) - 1)
        for (row, index), (_, size) in self._spans.items():
            if cell := self._rows[row][index]:
                widths[index] += max(0, cell.width() + least - sum(widths[index : index + size]))
        return widths, padding

    def _heights(self) -> tuple[list[float], list[float], float]:
        random, hand = self._random, self._draft.hand
        size = hand.size if hand else 1
        least = 1.0 if hand and self._plan.rules_rows else 1.25
        pitch = max(1.3, size * random.log_uniform(least, random.choice([2.2, 3, 3, 4.5])))
        if self._plan.is_grid and random.chance(0.06):
            pitch *= 2
        leading = min(pitch, random.uniform(1.3, 1.9))
        unevenness = 0.08 if self._draft.is_notebook else random.maybe(0.15, 0.1)
        counts = [max((len(cell.lines) for cell in row if cell), default=1) for row in self._rows]
        heights = [max(1.2, pitch * random.factor(unevenness)) + leading * (n - 1) for n in counts]
        if self._plan.rules_rows and random.chance(0.3):
            heights = [max(heights)] * len(heights)
        blank = pitch * random.choice([0.4, 0.7, 1, 1, random.uniform(1, 2)])
        if len(self._breaks) == 1 and random.chance(0.5):
            blank = pitch * random.uniform(1, 4.5)
        blanks = [blank if row in self._breaks else 0 for row in range(len(heights))]
        if self._headers and random.chance(0.4):
            heights[self._headers - 1] += random.uniform(0, 1.5)
            blanks[self._headers] += 0 if self._plan.rules_rows else random.uniform(0, 1.5)
        return heights, blanks, leading

    def _write(self, xs: list[float], ys: list[float], blanks: list[float]) -> None:
        random, draft = self._random, self._draft
        body_align, header_align = random.choice([0, 0, 0.5, 1]), random.choice([0, 0.5, 1, 1])
        sinking, stray = random.uniform(-0.1, 0.9), random.choice([0.1, 0.2, 0.4])
        leader = random.choice([".", ". ", "...  "]) if random.chance(0.2) else ""
        inset = min(self._padding / 2, random.choice([random.uniform(0.1, 0.6), self._padding]))
        remarks = random.maybe(0.08, 0.3)
        drifts = [random.gauss(0, 0.04) if draft.is_notebook else 0 for _ in xs]
        sags = [random.gauss(0, 0 if self._plan.rules_rows else 0.12) for _ in xs]
        if not self._plan.rules_columns:
            inset = max(inset, min(self._padding / 2, 0.45))
        for number, row in enumerate(self._rows):
            most = max((len(cell.lines) for cell in row if cell), default=1)
            for index, cell in enumerate(row):
                if not cell:
                    continue
                rows, columns = self._spans.get((number, index), (1, 1))
                left, right = xs[index] + inset, xs[index + columns] - inset
                top, bottom, pen = ys[number] + blanks[number], ys[number + rows], cell.pen
                align = header_align if number < self._headers else body_align
                level = (top + bottom) / 2 + self._leading * (
                    align * (most - len(cell.lines)) - (most - 1) / 2
                )
                if pen.unsteadiness:
                    room = min(bottom - top - pen.size, 1.5) / 2
                    level += sinking * room + sags[index] + random.gauss(0, pen.unsteadiness)
                    left += random.gauss(0, stray)
                    left += 0 if self._plan.rules_columns else drifts[index] * min(number, 15)
                place = len(draft.tables), number, index
                if cell.sign:
                    draft.runs.append(Run(cell.sign, left, level, pen, place))
                for count, line in enumerate(cell.lines):
                    slack = right - xs[index] - inset - pen.width(line) - cell.indent
                    start = left + cell.indent + cell.align * slack
                    if leader and not index and number >= self._headers and not pen.unsteadiness:
                        line += leader * int((1 - cell.align) * slack / pen.width(leader))
                    draft.runs.append(Run(line, start, level + count * self._leading, pen, place))
            if draft.hand and random.chance(remarks):
                remark = random.choice(
                    [contents.word(random), "✓", "*", contents.digits(random, 1, 5)]
                )
                gap, level = random.uniform(0, 2), (ys[number] + ys[number + 1]) / 2
                left = random.choice([xs[-1] + gap, xs[0] - gap - draft.hand.width(remark)])
                draft.runs.append(Run(remark, left, level, draft.hand))
