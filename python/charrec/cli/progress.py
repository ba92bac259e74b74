"""Progress on stderr: one live line on a terminal, and a plain line now and then elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from charrec.cli import output

_SECONDS_BETWEEN_LINES = 3.0
_BAR = 24


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")
        # Results pass above the line only if they go to the same terminal.
        console, shares_terminal = Console(stderr=True, soft_wrap=True), sys.stdout.isatty()
        with Live(
            spinner,
            console=console,
            transient=True,
            refresh_per_second=12,
            redirect_stdout=shares_terminal,
        ):
            yield lambda text: spinner.update(text=Text(text))
        return
    last = time.monotonic()

    def now_and_then(text: str) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            output.note(text)

    yield now_and_then


@contextmanager
def progress_bar(things: str) -> Iterator[Callable[[int, int], None]]:
    """Takes the number done so far, and the total. It shows only once there are several."""
    with ExitStack() as stack:
        line = cache(lambda: stack.enter_context(status_line()))

        def update(done: int, total: int) -> None:
            if total > 1:
                filled = _BAR * done // total
                line()(f"[{'#' * filled:.<{_BAR}}] {done:,} of {total:,} {things}")

        yield update


@contextmanager
def counter(total: int, things: str) -> Iterator[Callable[[int], None]]:
    """Takes the number done so far."""
    with progress_bar(things) as update:
        yield lambda done: update(done, total)
