"""The options that several commands take, and where their files go by default."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from charrec import files, outputs
from charrec.checks import several
from charrec.cli import output
from charrec.data import TableUse
from charrec.errors import OptionError, listing
from charrec.model import Model, load_predictor
from charrec.model.loading import is_bundled

MODELS, PLOTS = Path("models"), Path("plots")
_PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


def option(meaning: str, metavar: str | None = None, *names: str, group: str = "Options") -> object:
    return typer.Option(
        *names, help=meaning, metavar=metavar, show_default=False, rich_help_panel=group
    )


ModelFile = Annotated[
    str | None, option("a file, or bundled; else the newest in models/, else bundled", "FILE")
]
Alphabet = Annotated[str | None, option("digits, capitals, or the characters: 0123AB", "SET")]
Json = Annotated[bool, option("print JSON", None, "--json", group="Output")]
Csv = Annotated[Path | None, option("write the rows as CSV; - is stdout", "FILE", group="Output")]
Plot = Annotated[Path | None, option("where to save the picture", "FILE", group="Output")]
Sheet = Annotated[
    str | None, option("the sheet of a workbook; else the fullest", "NAME", group="Tables")
]
Header = Annotated[
    bool | None,
    option("whether the first row names the columns", None, "--header/--no-header", group="Tables"),
]
Inputs = Annotated[
    str | None, option("the columns that stand for the model's inputs", "NAMES", group="Tables")
]
Target = Annotated[
    str | None, option("the columns that stand for its targets", "NAMES", group="Tables")
]
Threads = Annotated[int | None, option("use at most so many cores", "N")]


def model_path(given: str | None, *, newest: bool = True) -> Path | None:
    """Says which model is taken. The path of a bundled one is None."""
    path = None if is_bundled(given) else Path(str(given))
    if given is None and newest:
        saved = MODELS.glob("[!.]*.charrec")
        path = max(saved, key=lambda one: one.stat().st_mtime_ns, default=None)
    output.note(f"Model: {path or 'the bundled one'}")
    return path


def open_model(given: str | None) -> tuple[Model, Path | None]:
    path = model_path(given)
    return load_predictor(path), path


def table_use(
    sheet: str | None, header: bool | None, inputs: str | None, target: str | None = None
) -> TableUse:
    targets, columns = (
        None if names is None else several(str, ",")(names) for names in (target, inputs)
    )
    return TableUse(targets, columns, sheet=sheet, header=header)


def new_model_path(name: str) -> Path:
    """The random part keeps apart two runs that start in the same second."""
    return MODELS / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.charrec"


def default_plot_path(subject: Path | None, kind: str) -> Path:
    return PLOTS / f"{subject.stem[:100] if subject else 'bundled'}-{kind}.png"


def check_outputs(
    inputs: Iterable[files.PathLike | None],
    *,
    csv: Path | None = None,
    plot: Path | None = None,
    other: Iterable[tuple[Path | None, outputs.Kind]] = (),
) -> None:
    """Before any work: that each can be written, and replaces only a file of its own kind."""
    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise OptionError(f"{plot}: a picture's name must end in {listing(_PLOT_SUFFIXES)}")
    table = None if output.is_stdout(csv) else csv
    outputs.check([*other, (table, outputs.CSV), (plot, outputs.PICTURE)], inputs)


def check_csv(csv: Path | None, json: bool) -> None:
    if json and output.is_stdout(csv):
        raise OptionError("--json and --csv - both want stdout; give --csv a file")
    if csv and csv.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise OptionError(f"--csv {csv}: it writes CSV, so end the name in .csv")


def exit_for_faults(failed: int, succeeded: int) -> None:
    """1 if some inputs could not be read, and 2 if none could."""
    if failed:
        raise typer.Exit(1 if succeeded else 2)
