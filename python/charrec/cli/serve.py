"""charrec serve"""

import os
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from charrec.checks import checked, whole
from charrec.cli import output, reading_options, shared
from charrec.threads import limit_threads

EPILOG = "Examples: charrec serve scans/\n\ncharrec serve scans/ --table --stack"


def command(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="photos, scans, PDFs, or folders of them", metavar="FILE...", show_default=False
        ),
    ] = None,
    model: reading_options.Model = None,
    alphabet: shared.Alphabet = None,
    pattern: reading_options.Pattern = None,
    largest: reading_options.Largest = False,
    pixels: reading_options.Pixels = False,
    table: reading_options.Table = False,
    stack: reading_options.Stack = False,
    form: reading_options.Form = None,
    port: Annotated[int, shared.option("else a free one", "N")] = 0,
    no_browser: Annotated[
        bool, shared.option("only print the address", None, "--no-browser")
    ] = False,
    folder: Annotated[Path, shared.option("for the work; else charrec-work", "PATH")] = Path(
        "charrec-work"
    ),
    threads: shared.Threads = None,
) -> None:
    """Read, check, correct and teach on a page in your browser."""
    from charrec.reading import open_reader
    from charrec.reading.page_reader import PageReader
    from charrec.reading.work_folders import files_to_read
    from charrec.serve import Server
    from charrec.serve.settings import Settings

    settings = None
    if any((model, alphabet, pattern, largest, pixels, table, stack, form)):
        path = shared.model_path(model, newest=False)
        # It refuses what `read` refuses, before the work folder is made.
        PageReader(open_reader(path, alphabet, pattern, largest), table, form, stack)
        settings = Settings(
            "form" if form else "stack" if stack else "table" if table else "lines",
            str(path.resolve()) if path else "",
            alphabet or "",
            pattern or "",
            largest,
            pixels,
            str(form.resolve()) if form else "",
        )
    port = checked("--port", whole(0, 65535), port)
    with limit_threads(threads):
        server = Server(folder, files_to_read(files or []), port, settings)
        output.result(server.address)
        output.note(f"Your work is saved in {server.workspace.folder}. Ctrl-C stops the page.")
        if not no_browser:
            # A browser in the terminal would hold this thread until it closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()
    for note in server.unfinished():
        output.note(note)
    if server.teacher.was_interrupted:
        # Python would wait for its thread, which notices only at its next report of progress.
        os._exit(0)
