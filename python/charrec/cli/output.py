"""Results go to stdout, and notes to stderr. Nothing here lets a label steer the terminal."""

import codecs
import json
import logging
import math
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charrec import files
from charrec.text import RowWriter, csv_text, printable

# Within the quotes of a repr, backticks are part of a name or a label.
_OPTION = re.compile(r"(?<!['\"\w])`([A-Za-z_]+)(?:='?(\w+)'?)?`(?!['\"\w])")


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(
            ("warning: " if record.levelno > logging.INFO else "") + with_flags(record.getMessage())
        )


def result(*columns: object) -> None:
    print(*map(printable, columns), sep="\t")


def note(text: object) -> None:
    sys.stdout.flush()
    print("\n".join(map(printable, str(text).split("\n"))), file=sys.stderr)


def fault(error: object) -> None:
    note(f"error: {with_flags(str(error))}")


def as_flag(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")


def with_flags(message: str) -> str:
    """The library names an option as `hidden` or `task='letters'`; here it is a flag."""

    def flag(found: re.Match[str]) -> str:
        name, value = found.groups()
        if value == "False":
            return as_flag(f"no_{name}")
        return as_flag(name) + (f" {value}" if value else "")

    return _OPTION.sub(flag, message)


def suggest(*words: object) -> None:
    note(f"Next: {shlex.join(['charrec', *map(str, words)])}")


def as_json(value: object) -> None:
    print(json.dumps(_finite(value)))


def table(rows: Sequence[Sequence[object]]) -> None:
    """The first column to the left, the others to the right."""
    from rich.cells import cell_len

    cells = [["" if cell is None else printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        padded = (
            " " * (width - cell_len(cell)) + cell
            for cell, width in zip(rest, widths[1:], strict=True)
        )
        print("  ".join([first + " " * (widths[0] - cell_len(first)), *padded]).rstrip())


@contextmanager
def text_writer(path: Path | None) -> Iterator[Callable[[str], object]]:
    """For CSV: to a file, to stdout for "-", or nowhere for None."""
    if path is None:
        yield lambda _: None
    elif is_stdout(path):
        yield sys.stdout.write
    else:
        with files.replacing(path) as file:
            if not files.is_stream(path):
                # Without a byte-order mark, Excel garbles € and °.
                file.write(codecs.BOM_UTF8)
            yield lambda text: file.write(text.encode(errors="backslashreplace"))
        note(f"Wrote {path}")


@contextmanager
def csv_writer(path: Path | None) -> Iterator[RowWriter]:
    with text_writer(path) as write:
        yield lambda rows: path and write(csv_text(rows))


def is_stdout(path: Path | None) -> bool:
    return path is not None and os.fspath(path) in ("-", "/dev/stdout")


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
