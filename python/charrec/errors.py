"""What charrec raises for anything that a user can mend, and the phrases of its messages."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class CharrecError(ValueError):
    """The message names the cause and says what to do."""


class OptionError(CharrecError):
    """An option has a bad value, or does not fit the others."""


class DataError(CharrecError):
    """An image, a table or an array is damaged, ambiguous or unfit for the work."""


class ModelError(CharrecError):
    """A model file is damaged, too new, or of a kind that cannot do the work."""


class FileError(CharrecError):
    """A file cannot be opened or written, or must not be replaced."""


class LimitError(CharrecError):
    """The input is past one of the stated limits."""


class TrainingError(CharrecError):
    """A solver could not go on."""


def quoted(option: str) -> str:
    """How a message names an option. The command line shows it as a flag."""
    return f"`{option}`"


def listing(names: Iterable[object], most: int = 12) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def suggestion(name: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    choices = list(choices)
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    if nearest:
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return f"choose from {listing(choices, 20)}"


def about(subject: object, error: CharrecError | OSError) -> CharrecError:
    """The error, with the name of a file in front."""
    if isinstance(error, OSError):
        return FileError(f"{subject}: {error.strerror or error}")
    error.args = (f"{subject}: {error}",)
    return error


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Puts the name of a file in front of whatever goes wrong with it."""
    try:
        yield
    except (CharrecError, OSError) as error:
        raise about(subject, error) from None


@contextmanager
def parsing(
    expected: str, *signs: type[BaseException], kind: type[CharrecError] = DataError
) -> Iterator[None]:
    """Around a library that decodes a user's file. `signs` are its ways of saying "damaged"."""
    try:
        yield
    except signs as error:
        if isinstance(error, CharrecError) or (isinstance(error, OSError) and error.errno):
            raise
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise kind(f"damaged, or not {expected} ({cause})") from error


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise OptionError(f"{purpose} needs an extra: pip install '.[{extra}]'") from None
