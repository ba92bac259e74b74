"""The command line. Each command parses, calls the library and prints."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

from charrec import _core
from charrec.cli import output
from charrec.errors import CharrecError

COMMANDS = ("read", "serve", "train", "eval", "predict", "inspect", "sweep", "convert")
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_EXAMPLES = "Try: charrec read photo.jpg\n\nOr:  charrec train --data my_digits/"


def main(arguments: list[str] | None = None) -> None:
    # Before NumPy loads: its idle threads spin, on the cores that charrec's own need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and pages make many small objects and few cycles, so the search for cycles is made
    # rarer, and is skipped on the way out.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("charrec")
    log.handlers, log.propagate = [output.Notes()], False
    log.setLevel(logging.INFO)
    # Pillow warns of sizes below charrec's own limit, and of oddities that it has coped with.
    warnings.filterwarnings("ignore", module="PIL")
    try:
        # Typer expands wildcards on Windows only if it takes the arguments from sys.argv itself.
        _application(sys.argv[1:] if arguments is None else arguments)(
            arguments, prog_name="charrec"
        )
    except (CharrecError, OSError) as error:
        output.fault(error)
        sys.exit(2)
    except MemoryError:
        output.fault("out of memory; try fewer samples or copies, or a smaller network")
        sys.exit(2)
    except (KeyboardInterrupt, SystemExit) as ending:
        if getattr(ending, "code", _INTERRUPTED) != _INTERRUPTED:
            raise
        # LIBSVM may still be running, and would crash if Python freed its arrays on the way out.
        sys.stdout.flush()
        os._exit(_INTERRUPTED)


def _application(arguments: list[str]) -> typer.Typer:
    """With only the command that was named, which saves importing the others."""
    app = typer.Typer(
        help="Read numbers and text from images, and teach it new characters from a few examples.",
        epilog=_EXAMPLES,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_root)
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        module = import_module(f"charrec.cli.{name}")
        app.command(name, epilog=module.EPILOG)(module.command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"charrec {_core.VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass
