"""The options that say how to read a page, which `read` and `serve` share."""

from pathlib import Path
from typing import Annotated

from charrec.cli.shared import option

Model = Annotated[str | None, option("one trained on images; else the bundled one", "FILE")]
Pattern = Annotated[
    str | None, option("read only this: number, integer, date, time or a regular expression", "P")
]
Largest = Annotated[bool, option("keep only the largest text, as on a meter", None, "--largest")]
Pixels = Annotated[bool, option("read a PDF as pictures, not its own text", None, "--pixels")]
Table = Annotated[bool, option("read tables, cell by cell", None, "--table")]
Stack = Annotated[bool, option("join the tables of all pages into one", None, "--stack")]
Form = Annotated[Path | None, option("read the fields that it names", "TOML")]
