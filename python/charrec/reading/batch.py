"""Many pages at once, in order. One that fails does not stop the rest."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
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


class _Pending(NamedTuple):
    place: Place
    load: Callable[[], PageImage]
    closing: ExitStack
    """It closes the page's file."""
    is_last: bool
    """Of that file's pages that are wanted."""


def each_page(
    sources: Sequence[Any],
    work: Callable[[Place, PageImage], T],
    only: Collection[Place] | None = None,
) -> Iterator[Outcome[T]]:
    """Does `work` on every page of some files, or `only` on some, on all of charrec's threads."""
    waiting: deque[tuple[_Pending, Future[T | CharrecError]]] = deque()
    pool, is_interrupted = threads.executor(), False

    def finished() -> Outcome[T]:
        page, future = waiting.popleft()
        outcome = Outcome(page.place, future.result())
        if page.is_last:
            page.closing.close()
        return outcome

    try:
        for page in _pages(sources, only):
            waiting.append((page, pool.submit(_attempt, work, page.place, page.load)))
            if len(waiting) > _AHEAD * _core.threads():
                yield finished()
        while waiting:
            yield finished()
    except KeyboardInterrupt:
        # Ctrl-C waits neither for the pages that are under way, nor for their files to close.
        is_interrupted = True
        waiting.clear()
        raise
    finally:
        pool.shutdown(wait=not is_interrupted, cancel_futures=True)
        for page, _ in waiting:
            page.closing.close()


def _pages(sources: Sequence[Any], only: Collection[Place] | None) -> Iterator[_Pending]:
    for number in range(len(sources)) if only is None else sorted({one.source for one in only}):
        source, closing, lock = sources[number], ExitStack(), Lock()
        name = name_of(source, f"image {number + 1}") if len(sources) > 1 else name_of(source)
        try:
            document = closing.enter_context(open_document(source))
        except (CharrecError, OSError) as error:
            yield _Pending(Place(number, name, 0, 1), partial(_fail, error), closing, True)
            continue
        places = (Place(number, name, index, len(document)) for index in range(len(document)))
        wanted = [place for place in places if only is None or place in only]
        for place in wanted:
            load = partial(_load, document, lock, place.page)
            yield _Pending(place, load, closing, place == wanted[-1])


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
