"""charrec read"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from charrec import files, outputs
from charrec.cli import output, shared
from charrec.cli.progress import counter
from charrec.data.images import folders
from charrec.data.images.pages import is_page_file, open_document
from charrec.document.text import doubt_notes
from charrec.errors import CharrecError, OptionError, naming
from charrec.reading import PageImage, open_reader
from charrec.reading.batch import Place, each_page
from charrec.reading.jobs import Report, choose_job
from charrec.reading.sheets import Sheets
from charrec.threads import limit_threads

EPILOG = (
    "Examples: charrec read photo.jpg\n\n"
    "charrec read meters/ --pattern number --largest --csv readings.csv\n\n"
    "charrec read sheet.jpg --table --xlsx sheet.xlsx"
)
_STDIN = "-"


def command(
    images: Annotated[
        list[Path],
        typer.Argument(
            help="photos, scans, PDFs, or folders of them; - is stdin", metavar="IMAGE..."
        ),
    ],
    model: Annotated[
        str | None, shared.option("one trained on images; else the bundled one", "FILE")
    ] = None,
    alphabet: shared.Alphabet = None,
    pattern: Annotated[
        str | None,
        shared.option("read only this: number, integer, date, time or a regular expression", "P"),
    ] = None,
    largest: Annotated[
        bool, shared.option("keep only the largest text, as on a meter", None, "--largest")
    ] = False,
    table: Annotated[bool, shared.option("read tables, cell by cell", None, "--table")] = False,
    form: Annotated[Path | None, shared.option("read the fields that it names", "TOML")] = None,
    annotate: Annotated[
        Path | None,
        shared.option("draw the answers, to a file or into a folder", "PATH", group="Output"),
    ] = None,
    csv: shared.Csv = None,
    xlsx: Annotated[
        Path | None, shared.option("write the rows as a workbook", "FILE", group="Output")
    ] = None,
    json: Annotated[
        bool, shared.option("print a JSON line a page", None, "--json", group="Output")
    ] = False,
    threads: shared.Threads = None,
) -> None:
    """Find and read the numbers and text in photos, scans and drawings."""
    model_path = shared.model_path(model, newest=False)
    job = choose_job(open_reader(model_path, alphabet, pattern, largest), table, form)
    paths = folders.expand(images, is_page_file)
    shared.check_csv(csv, json)
    if xlsx and xlsx.suffix.lower() != ".xlsx":
        raise OptionError(f"--xlsx {xlsx}: end the name in .xlsx")
    inputs = [*job.files, *paths]
    shared.check_outputs([model_path, *inputs], csv=csv, other=[(xlsx, outputs.WORKBOOK)])
    picture_path = _picture_paths(annotate, paths, images)
    sources = [sys.stdin.buffer if str(path) == _STDIN else path for path in paths]

    def read(place: Place, page: PageImage) -> Report:
        report = job(place, page)
        if picture_path:
            from charrec.reading import drawing

            shared.check_outputs(job.files, plot=picture_path(place))
            picture = drawing.annotated(page.turned(report.turned), report.cells, report.outlines)
            drawing.save_picture(picture, picture_path(place))
        return report

    failed = done = 0
    with (
        limit_threads(threads),
        output.csv_writer(csv) as write_csv,
        counter(len(paths), "files") as update,
    ):
        sheets = Sheets(job.header, write_csv, keep=bool(xlsx))
        for place, report in each_page(sources, read):
            update(place.source)
            if isinstance(report, CharrecError):
                failed += 1
                output.fault(report)
                continue
            done += 1
            caption = str(place) if len(paths) > 1 or place.pages > 1 else None
            sheets.add(report.blocks, caption)
            if json:
                output.as_json({"file": place.name, "page": place.page, **report.plain()})
            elif not (csv or xlsx):
                _print(report.lines, caption)
            for note in (*report.notes, *doubt_notes(report.doubts)):
                output.note(f"{place}: {note}")
        if not done:
            raise typer.Exit(2)
    if xlsx:
        with files.replacing(xlsx) as file:
            file.write(sheets.workbook())
    for path in filter(None, (xlsx, annotate)):
        output.note(f"Wrote {path}")
    shared.exit_for_faults(failed, done)


def _picture_paths(
    annotate: Path | None, paths: list[Path], given: list[Path]
) -> Callable[[Place], Path] | None:
    if annotate is None:
        return None
    if annotate.suffix and not annotate.is_dir():
        if annotate.suffix.lower() not in (".png", ".jpg", ".jpeg"):
            raise OptionError(f"--annotate {annotate}: name a .png or .jpg file, or a folder")
        if len(paths) > 1 or (paths[0].is_file() and _page_count(paths[0]) > 1):
            raise OptionError("--annotate must name a folder when there are several pages")
        shared.check_outputs(paths, plot=annotate)
        return lambda place: (
            annotate.with_stem(f"{annotate.stem}.{place.page + 1}") if place.page else annotate
        )
    if any(annotate.resolve().is_relative_to(os.path.realpath(path)) for path in given):
        raise OptionError(
            f"--annotate {annotate} lies among the pages, and would be read next time"
        )
    shared.check_outputs(paths, plot=annotate / "page.read.png")
    are_unique = len({path.name.lower() for path in paths}) == len(paths)

    def path_of(place: Place) -> Path:
        number = "" if are_unique else f"{place.source + 1}-"
        page = f".{place.page + 1}" if place.pages > 1 else ""
        name = "stdin" if str(paths[place.source]) == _STDIN else paths[place.source].name
        return annotate / f"{number}{name}{page}.read.png"

    return path_of


def _page_count(path: Path) -> int:
    with naming(path), open_document(path) as document:
        return len(document)


def _print(lines: list[str], caption: str | None) -> None:
    if caption:
        output.result(f"==> {caption} <==")
    for line in lines:
        output.result(*line.split("\t"))
