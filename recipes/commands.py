"""What the trainers' command lines share."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager

from charrec.errors import CharrecError


@contextmanager
def reporting(parser: ArgumentParser) -> Iterator[None]:
    """Missing data or fonts end the command with a message and the exit code 2."""
    try:
        yield
    except CharrecError as error:
        parser.error(str(error))
