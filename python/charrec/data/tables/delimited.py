"""CSV and other delimited text. polars cuts it into cells, all of them text."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from charrec.data.tables.headers import HEAD, find_body
from charrec.data.tables.table import Table
from charrec.errors import DataError, LimitError
from charrec.files import check_file_size

MAX_COLUMNS = 100_000
_DELIMITERS = ("\t", ";", "|", ",", " ")
_QUOTED = r'"(?:[^"]|"")*"'
# Stands for a quote within a plain cell, as in 5" pipe, while polars reads. It is no character.
_INCHES = "\uffff"


def read_delimited(text: str, header: bool | None) -> Table:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = [
        line for line in text.split("\n", HEAD)[:HEAD] if line.strip() and not line.startswith("# ")
    ]
    delimiter, usual = _delimiter(head)
    records = _without_comments(_records(text, delimiter, usual), delimiter, usual)
    if delimiter == " ":
        records = records.str.extract_all(rf"{_QUOTED}|[^ \t]+").list.join(" ")
    counts = (records.str.replace_all(_QUOTED, "") if '"' in text else records).str.count_matches(
        delimiter, literal=True
    ).to_numpy() + 1
    width = int(counts.max())
    if width > MAX_COLUMNS:
        raise LimitError(f"it is over the limit of {MAX_COLUMNS:,} columns")
    check_file_size(width * len(records))
    # An empty line is no row, unless that is how a lone column shows a missing value.
    numbers = np.flatnonzero((records.str.strip_chars(" ") != "").to_numpy() | (width == 1))
    names = pl.Series([delimiter.join(map(str, range(width)))])
    content = pl.concat([names, records.gather(numbers)]).str.join("\n").item()
    cells = pl.read_csv(f"{content}\n".encode(), separator=delimiter, infer_schema=False)
    if _INCHES in content:
        cells = cells.select(pl.all().str.replace_all(_INCHES, '"', literal=True))
    return replace(find_body(cells, numbers + 1, header, counts[numbers]), delimiter=delimiter)


def _delimiter(lines: list[str]) -> tuple[str, int]:
    """The one that cuts the most lines into the same number of cells, and that number."""

    def agreement(delimiter: str) -> tuple[int, int]:
        counts = Counter(_cell_count(line, delimiter) for line in lines)
        return max(((lines, count) for count, lines in counts.items() if count > 1), default=(0, 1))

    scores = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS}
    # Decimal commas and padding also line up, so an earlier choice wins if it is nearly as good.
    best = max(lines for lines, _ in scores.values())
    return next(
        ((mark, count) for mark, (lines, count) in scores.items() if lines > 0.6 * best), (",", 1)
    )


def _cell_count(line: str, delimiter: str) -> int:
    plain = re.sub(r'"[^"]*"', "x", line)
    return len(plain.split()) if delimiter == " " else plain.count(delimiter) + 1


def _records(text: str, delimiter: str, usual: int) -> pl.Series:
    """A line each, or several lines where a quoted cell holds a line break."""
    lines: pl.Series = pl.Series([text]).str.split("\n")[0]
    mark = rf"\x{ord(delimiter):02x}"
    cell = rf'(?:{_QUOTED}|[^"{mark}]*)'
    if '"' not in text or lines.str.contains(rf"^{cell}(?:{mark}{cell})*$").all():
        return lines

    def tidied(found: re.Match[str]) -> str:
        if found["plain"]:
            return found["plain"].replace('"', _INCHES)
        inner = (found["quoted"] or "").split("\n")
        # Whole rows within one cell mean that two stray quotes have paired up.
        are_rows = all(_cell_count(line, delimiter) == usual for line in inner[1:])
        if found["open"] or (are_rows and delimiter != " " and (len(inner) - 1) * (usual - 1) > 1):
            number = text.count("\n", 0, found.start()) + 1
            raise DataError(
                f'line {number} opens a quote (") that is not closed; close it, or delete it'
            )
        return "\0".join(inner)

    start, end = rf"(?<![^\n{mark}])", rf"(?![^\n{mark}])"
    padding = "" if delimiter == " " else " *"
    quoted = rf"{padding}(?P<quoted>{_QUOTED}){padding}{end}"
    unclosed = rf'{padding}(?P<open>")(?![^\n{mark}]*")'
    pattern = rf'{start}(?:{quoted}|{unclosed}|(?P<plain>[^\n{mark}"]*"[^\n{mark}]*))'
    return pl.Series(re.sub(pattern, tidied, text).split("\n")).str.replace_all(
        "\0", "\n", literal=True
    )


def _without_comments(records: pl.Series, delimiter: str, usual: int) -> pl.Series:
    """NumPy writes the header as a comment, just above the rows. Other comments become empty."""
    comments = records.str.starts_with("# ").arg_true().to_list()
    if not comments:
        return records
    leading = sum(index == place for place, index in enumerate(comments))
    kept = []
    for index in comments:
        text = records[index][2:]
        fits = _cell_count(text, delimiter) == usual
        is_last = index == leading - 1 and index + 1 < len(records)
        is_header = fits and is_last and re.search(r"\d", records[index + 1])
        kept.append(text if is_header else "")
    return records.clone().scatter(comments, kept)
