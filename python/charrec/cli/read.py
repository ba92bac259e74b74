"""charrec read"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Protocol

import typer

from charrec import files, outputs
from charrec.cli import output, reading_options, shared
from charrec.cli.progress import progress_bar
from charrec.document.export import (
    CsvExporter,
    Exporter,
    HocrExporter,
    JsonExporter,
    TextExporter,
    WorkbookExporter,
    fed,
)
from charrec.errors import CharrecError, OptionError
from charrec.reading import open_reader
from charrec.reading.job import Job
from charrec.reading.page_reader import PageReader
from charrec.threads import limit_threads

EPILOG = (
    "Examples: charrec read photo.jpg\n\n"
    "charrec read meters/ --pattern number --largest --csv readings.csv\n\n"
    "charrec read scans/ --table --stack --xlsx survey.xlsx"
)
_STDIN = "-"


def command(
    images: Annotated[
        list[Path],
        typer.Argument(
            help="photos, scans, PDFs, or folders of them; - is stdin", metavar="IMAGE..."
        ),
    ],
    model: reading_options.Model = None,
    alphabet: shared.Alphabet = None,
    pattern: reading_options.Pattern = None,
    largest: reading_options.Largest = False,
    pixels: reading_options.Pixels = False,
    table: reading_options.Table = False,
    stack: reading_options.Stack = False,
    form: reading_options.Form = None,
    annotate: Annotated[
        Path | None,
        shared.option("draw the answers, to a file or into a folder", "PATH", group="Output"),
    ] = None,
    csv: shared.Csv = None,
    xlsx: Annotated[
        Path | None, shared.option("write the rows as a workbook", "FILE", group="Output")
    ] = None,
    pdf: Annotated[
        Path | None, shared.option("write the pages as a searchable PDF", "FILE", group="Output")
    ] = None,
    hocr: Annotated[
        Path | None, shared.option("write the words and boxes as hOCR", "FILE", group="Output")
    ] = None,
    json: Annotated[
        bool, shared.option("print a JSON line a page", None, "--json", group="Output")
    ] = False,
    threads: shared.Threads = None,
) -> None:
    """Find and read the numbers and text in photos, scans and drawings."""
    model_path = shared.model_path(model, newest=False)
    line_reader = open_reader(model_path, alphabet, pattern, largest, pixels)
    reader = PageReader(line_reader, table, form, stack)
    sources = [sys.stdin.buffer if str(path) == _STDIN else path for path in images]
    job = Job(sources, reader, annotate)
    shared.check_csv(csv, json)
    if xlsx and xlsx.suffix.lower() != ".xlsx":
        raise OptionError(f"--xlsx {xlsx}: end the name in .xlsx")
    if pdf and pdf.suffix.lower() != ".pdf":
        raise OptionError(f"--pdf {pdf}: end the name in .pdf")
    other = [(xlsx, outputs.WORKBOOK), (pdf, outputs.PDF), (hocr, outputs.HOCR)]
    shared.check_outputs([model_path, *job.files], csv=csv, other=other)

    is_batch = len(job.sources) > 1
    whole_files, faults = _whole_files(xlsx, pdf, is_batch), _Faults()
    with limit_threads(threads), output.text_writer(csv) as write_csv, ExitStack() as closing:
        exporters: list[Exporter] = [*whole_files.values()]
        if hocr:
            exporters.append(closing.enter_context(_hocr_file(hocr)))
        if csv:
            exporters.append(CsvExporter(write_csv, is_batch))
        if json or not exporters:
            exporters.append((JsonExporter if json else TextExporter)(_print, is_batch))
        done = (_export_stacks if reader.is_stacking else _export_pages)(job, exporters, faults)
        if not done:
            raise typer.Exit(2)
    for file, exporter in whole_files.items():
        files.write(file, exporter.content())
    for path in filter(None, (xlsx, pdf, hocr, annotate)):
        output.note(f"Wrote {path}")
    shared.exit_for_faults(faults.count, done)


class _WholeFile(Exporter, Protocol):
    def content(self) -> bytes: ...


def _whole_files(xlsx: Path | None, pdf: Path | None, is_batch: bool) -> dict[Path, _WholeFile]:
    """Those that can be written only once all pages are read."""
    exporters: dict[Path, _WholeFile] = {xlsx: WorkbookExporter(is_batch)} if xlsx else {}
    if pdf:
        # Only a PDF pays for loading PDFium and fontTools.
        from charrec.document.export.searchable import PdfExporter

        exporters[pdf] = PdfExporter()
    return exporters


@contextmanager
def _hocr_file(path: Path) -> Iterator[Exporter]:
    with files.replacing(path) as file:
        exporter = HocrExporter(lambda text: file.write(text.encode()))
        yield exporter
        exporter.close()


class _Faults:
    """Names each page that fails, and counts them."""

    count = 0

    def __call__(self, fault: CharrecError) -> None:
        self.count += 1
        output.fault(fault)


def _export_pages(job: Job, exporters: Sequence[Exporter], faults: _Faults) -> int:
    """Each as soon as it is read. Returns how many there were."""
    done = 0
    with progress_bar("pages") as progress:
        for page in fed(exporters, job.pages(progress, faults)):
            done += len(page.fields.sources) or 1
            for note in (*page.notes, *page.content.doubt_notes()):
                output.note(f"{page.title}: {note}")
    return done


def _export_stacks(job: Job, exporters: Sequence[Exporter], faults: _Faults) -> int:
    """Once all pages are read. Returns how many there were."""
    with progress_bar("pages") as progress:
        document = job.document(progress, faults)
    if not document.pages or document.stacks is None:
        return 0
    for exporter in exporters:
        exporter.add_stacks(document.pages, document.stacks)
    for page in document.pages:
        for note in page.notes:
            output.note(f"{page.title}: {note}")
    for note in document.stacks.doubt_notes():
        output.note(note)
    return len(document.pages)


def _print(text: str) -> None:
    # While it shows, the progress bar stands in for `sys.stdout`.
    print(text, end="")
