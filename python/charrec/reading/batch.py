"""Many pages at once, in order. One that fails does not stop the rest."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar

from charrec import _core, threads
from charrec.data.images.pages import PageFile, PageImage, name_of, open_document
from charrec.document.page import page_title
from charrec.errors import CharrecError, about

T = TypeVar("T")
_AHEAD = 4
"""Pages under way for each thread."""


class Place(NamedTuple):
    """Where a page is in a batch."""

    source: int
    name: str
    page: int
    pages: int
    """Of its file."""

    def __str__(self) -> str:
        return page_title(self.name, self.page, self.pages)


class Outcome(NamedTuple, Generic[T]):
    place: Place
    result: T | CharrecError


def each_page(
    sources: Sequence[Any], work: Callable[[Place, PageImage], T]
) -> Iterator[Outcome[T]]:
    """Does `work` on every page of some files, on all the threads that charrec may use."""
    waiting: deque[tuple[Place, Future[T | CharrecError], ExitStack]] = deque()
    pool, is_interrupted = threads.executor(), False

    def finished() -> Outcome[T]:
        place, future, closing = waiting.popleft()
        outcome = Outcome(place, future.result())
        if place.page + 1 == place.pages:
            closing.close()
        return outcome

    try:
        for place, load, closing in _pages(sources):
            waiting.append((place, pool.submit(_attempt, work, place, load), closing))
            if len(waiting) > _AHEAD * _core.threads():
                yield finished()
        while waiting:
            yield finished()
    except KeyboardInterrupt:
        # Ctrl-C does not wait for the pages that are under way, so their files must stay open.
        is_interrupted = True
        waiting.clear()
        raise
    finally:
        pool.shutdown(wait=not is_interrupted, cancel_futures=True)
        for _, _, closing in waiting:
            closing.close()


def _pages(sources: Sequence[Any]) -> Iterator[tuple[Place, Callable[[], PageImage], ExitStack]]:
    """Each page's place, what loads it, and what closes its file."""
    for number, source in enumerate(sources):
        closing, lock = ExitStack(), Lock()
        name = name_of(source, f"image {number + 1}") if len(sources) > 1 else name_of(source)
        try:
            document = closing.enter_context(open_document(source))
        except (CharrecError, OSError) as error:
            yield Place(number, name, 0, 1), partial(_fail, error), closing
            continue
        for index in range(len(document)):
            yield (
                Place(number, name, index, len(document)),
                partial(_load, document, lock, index),
                closing,
            )


def _load(document: PageFile, lock: Lock, index: int) -> PageImage:
    with lock:
        return document.page(index)


def _fail(error: Exception) -> PageImage:
    raise error


def _attempt(
    work: Callable[[Place, PageImage], T], place: Place, load: Callable[[], PageImage]
) -> T | CharrecError:
    try:
        return work(place, load())
    except (CharrecError, OSError) as error:
        return about(place, error)
    except MemoryError:
        return CharrecError(f"{place}: out of memory")
    except BaseException as error:
        # This includes a panic in the core. Hours of a batch must not be lost to one page.
        return CharrecError(f"{place}: charrec failed on this page, which is a bug: {error!r}")
