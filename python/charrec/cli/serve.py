"""charrec serve"""

import os
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from charrec.checks import checked, whole
from charrec.cli import output, shared

EPILOG = "Example: charrec serve scans/"


def command(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="photos, scans, PDFs, or folders of them", metavar="FILE...", show_default=False
        ),
    ] = None,
    port: Annotated[int, shared.option("else a free one", "N")] = 0,
    no_browser: Annotated[
        bool, shared.option("only print the address", None, "--no-browser")
    ] = False,
    folder: Annotated[Path, shared.option("for the work; else charrec-work", "PATH")] = Path(
        "charrec-work"
    ),
) -> None:
    """Read, check, correct and teach on a page in your browser."""
    from charrec.reading.work_folders import files_to_read
    from charrec.serve import Server

    server = Server(folder, files_to_read(files or []), checked("--port", whole(0, 65535), port))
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
