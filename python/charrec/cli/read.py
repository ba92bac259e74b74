"""charrec read"""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from charrec.cli import output, shared
from charrec.cli.progress import counter
from charrec.data.images import folders
from charrec.errors import (
    CharrecError,
    OptionError,
    naming,
)
from charrec.reading import Page, Reading, open_reader
from charrec.reading.batch import Place, each_page
from charrec.reading.pages import is_page_file, open_document
from charrec.reading.results import LineRow
from charrec.threads import limit_threads

EPILOG = (
    "Examples: charrec read photo.jpg\n\ncharrec read scans/ --alphabet digits --csv numbers.csv"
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
    annotate: Annotated[
        Path | None,
        shared.option("draw the answers, to a file or into a folder", "PATH", group="Output"),
    ] = None,
    csv: shared.Csv = None,
    json: Annotated[
        bool, shared.option("print a JSON line a page", None, "--json", group="Output")
    ] = False,
    threads: shared.Threads = None,
) -> None:
    """Find and read the numbers and text in photos, scans and drawings."""
    model_path = shared.model_path(model, newest=False)
    reader, paths = open_reader(model_path, alphabet), folders.expand(images, is_page_file)
    shared.check_csv(csv, json)
    shared.check_outputs([model_path, *paths], csv=csv)
    picture_path = _picture_paths(annotate, paths, images)
    sources = [sys.stdin.buffer if str(path) == _STDIN else path for path in paths]

    def read(place: Place, page: Page) -> Reading:
        reading = reader.read(page)
        if picture_path:
            from charrec.reading import drawing

            shared.check_outputs([], plot=picture_path(place))
            drawing.save_picture(drawing.annotated(page, reading), picture_path(place))
        return reading

    failed = done = 0
    with (
        limit_threads(threads),
        output.csv_writer(csv) as write,
        counter(len(paths), "files") as update,
    ):
        write([("file", "page", *LineRow._fields)])
        for place, result in each_page(sources, read):
            update(place.source)
            if isinstance(result, CharrecError):
                failed += 1
                output.fault(result)
                continue
            done += 1
            # A page without text still has a row.
            rows: Sequence[Sequence[object]] = result.rows() or [[None] * len(LineRow._fields)]
            write((place.name, place.page, *row) for row in rows)
            if json:
                output.as_json({"file": place.name, "page": place.page, **result.to_dict()})
            elif csv is None:
                _print(place, result, named=len(paths) > 1 or place.pages > 1)
            _remark(place, result)
        if not done:
            raise typer.Exit(2)
    if annotate:
        output.note(f"Wrote {annotate}")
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


def _print(place: Place, reading: Reading, named: bool) -> None:
    if named:
        output.result(f"==> {place} <==")
    for line in reading.lines:
        output.result(line)


def _remark(place: Place, reading: Reading) -> None:
    for note in reading.notes():
        output.note(f"{place}: {note}")
