"""Finds the header and the rows among the cells of a sheet, whatever stands around them."""

import logging
import re
from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from charrec.arrays import Indices
from charrec.data.images.pictures import has_image_suffix
from charrec.data.tables.table import Table, distinct
from charrec.errors import DataError, listing

log = logging.getLogger("charrec")
HEAD = 50
"""The header is looked for among so many rows."""
_NUMBER = re.compile(r"[-+−]?[\d.,]*\d[.,]?([eE][-+]?\d+)?")
# A number with a unit or a currency. It is no name, though it is no plain number either.
_AMOUNT = re.compile(rf"[$€£¥]? ?{_NUMBER.pattern} ?[^\d\s]{{0,5}}")
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|median|min(imum)?|max(imum)?|std|st\.? ?dev\.?):?",
    re.IGNORECASE,
)

Row = tuple[Any, ...]


def find_body(
    cells: pl.DataFrame, numbers: Indices, header: bool | None, lengths: Indices | None = None
) -> Table:
    """`numbers` are those of the rows in the file. In text, `lengths` counts each row's cells."""
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    filled = np.flatnonzero(cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series())
    if not len(filled):
        raise DataError("it is empty")
    head = cells[filled[:HEAD]].rows()
    first, usual = _first_row(head)
    has_header = _is_header(head[first], head[first + 1 :]) if header is None else header
    while not has_header and first and all(_is_number(cell) for cell in head[first - 1] if cell):
        first -= 1
    start, rows = filled[first] + has_header, filled[first + has_header :]
    names = head[first] if has_header else (None,) * cells.width
    if has_header and lengths is not None:
        _refuse_stray_cells(cells[rows], numbers[rows], int(lengths[filled[first]]))
    rows = _without_footers(cells, rows, numbers, names, usual)
    if not len(rows):
        raise DataError("it has a header but no rows")
    is_unbroken = rows[-1] - rows[0] + 1 == len(rows)
    body = cells.slice(rows[0], len(rows)) if is_unbroken else cells[rows]
    empty = np.setdiff1d(np.arange(start, rows[-1]), filled, assume_unique=True)
    frame = _named(body, names, has_header)
    return Table(
        frame, numbers[rows], rows - start, has_header, empty_rows=tuple(numbers[empty].tolist())
    )


def _first_row(head: list[Row]) -> tuple[int, int]:
    """The first that is no title, and the usual number of filled cells."""
    widths = [sum(cell is not None for cell in row) for row in head]
    usual = Counter(widths[::-1]).most_common(1)[0][0]

    def is_first(index: int) -> bool:
        # A row of names may lack a few, and then the row below it is no header.
        is_nearly_full = widths[index] > max(1, usual / 2)
        is_last = index + 1 == len(head)
        return widths[index] >= usual or (
            is_nearly_full and (is_last or not _has_names(head[index + 1], head[index + 2 :]))
        )

    return next(filter(is_first, range(len(head)))), usual


def _is_number(cell: str | None) -> bool:
    return bool(cell and _NUMBER.fullmatch(cell))


def _is_header(row: Row, below: list[Row]) -> bool:
    return _has_names(row, below) or _has_numbered_columns(row, below)


def _has_names(row: Row, below: list[Row]) -> bool:
    names = [cell for cell in row if cell is not None]
    if len(names) > 2 and names[:-1] == [str(index) for index in range(len(names) - 1)]:
        return True
    columns = list(zip(row, *below, strict=True))
    above_numbers = [top for top, *rest in columns if 2 * sum(map(_is_number, rest)) > len(rest)]
    if not above_numbers:
        recurs = any(top in rest for top, *rest in columns if top)
        return not (
            recurs or any(map(_AMOUNT.fullmatch, names)) or any(map(has_image_suffix, names))
        )
    words = sum(top is not None and not _is_number(top) for top in above_numbers)
    return 2 * words >= sum(top is not None for top in above_numbers) and words > 0


def _has_numbered_columns(row: Row, below: list[Row]) -> bool:
    """Years or wavelengths: they run one way, and are unlike the values below them."""
    columns = [column for column in zip(row, *below, strict=True) if _is_number(column[0])]
    try:
        tops = np.array([column[0].replace(",", ".") for column in columns], float)
        rests = [
            np.array([cell.replace(",", ".") for cell in column[1:] if _is_number(cell)], float)
            for column in columns
        ]
    except ValueError:
        return False
    steps = np.diff(tops)
    if len(tops) < 2 or min(map(len, rests)) < 4 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    is_unlike = [
        not rest.min() - np.ptp(rest) <= top <= rest.max() + np.ptp(rest)
        for top, rest in zip(tops, rests, strict=True)
    ]
    are_years = bool(
        ((tops >= 1800) & (tops <= 2200) & (tops % 1 == 0)).all() and (np.abs(steps) <= 10).all()
    )
    if all(is_unlike) and (
        are_years or (len(tops) > 3 and np.allclose(steps, steps[0], rtol=0.05))
    ):
        log.info(
            "Took the first row, %s, for a header.", listing((column[0] for column in columns), 4)
        )
        return True
    if are_years or 2 * sum(is_unlike) > len(tops):
        raise DataError(
            f"its first row, {listing((column[0] for column in columns), 4)}, may be a header or a "
            "sample; say which with `header` or `header=False`"
        )
    return False


def _refuse_stray_cells(body: pl.DataFrame, numbers: Indices, header_length: int) -> None:
    """A row that is longer than the header has shifted, so none of its cells can be trusted."""
    for index in range(header_length, body.width):
        for row in body.to_series(index).is_not_null().arg_true()[:1]:
            raise DataError(
                f"row {numbers[row]} has a cell in column {index + 1}, which the header does not "
                "name; name it, or look for a stray delimiter or a decimal comma"
            )


def _without_footers(
    cells: pl.DataFrame, rows: Indices, numbers: Indices, names: Row, usual: int
) -> Indices:
    """Remarks and rows of totals. "average" is a category if other rows have it too."""
    first_named = next((place for place, name in enumerate(names) if name), 0)
    end = len(rows)
    while end:
        row = cells.row(int(rows[end - 1]))
        (place, first), *others = (pair for pair in enumerate(row) if pair[1] is not None)
        is_remark = not others and usual > 2 and not _is_number(first)
        # A caption in the margin, left of the header.
        is_captioned = place < first_named and 2 * cells.to_series(place).count() < len(rows)
        is_named_so = is_remark or is_captioned or bool(_SUMMARY.fullmatch(first))
        if not (is_named_so and (cells.to_series(place).gather(rows) == first).sum() == 1):
            break
        end -= 1
    if end < len(rows):
        log.warning("left out row %s as a footer", listing(numbers[rows[end:]]))
    return rows[:end]


def _named(body: pl.DataFrame, names: Row, has_header: bool) -> pl.DataFrame:
    """Under a header, a column without a name is a row index or a note in the margin."""
    columns = [
        (name, cells) for name, cells in zip(names, body, strict=True) if name or cells.count()
    ]
    if has_header:
        unnamed = [
            body.columns.index(cells.name) + 1 for name, cells in columns[1:] if name is None
        ]
        if unnamed:
            log.info("Left out column %s, which the header does not name.", listing(unnamed))
        columns = [(name, cells) for name, cells in columns if name]
    given = [name or f"column_{number}" for number, (name, _) in enumerate(columns, 1)]
    unique = distinct(given)
    if renamed := [new for old, new in zip(given, unique, strict=True) if old != new]:
        log.info("Columns of one name are told apart by a number: %s.", listing(renamed))
    return pl.DataFrame(
        [cells.alias(name) for name, (_, cells) in zip(unique, columns, strict=True)]
    )
