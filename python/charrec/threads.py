"""How many cores the core and OpenCV may use."""

import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from charrec import _core
from charrec.checks import checked, whole

_process_pools: list[_core.Pool] = []
"""One for each `limit_threads` block that is running. The latest counts."""
_lock = threading.Lock()
# OpenCV reads this when it first needs its threads.
_OPENCV_VARIABLE = "OPENCV_FOR_THREADS_NUM"


class _OpenCvLimit:
    """OpenCV has one pool for the process, so the lowest limit of the running blocks counts.

    It is slow to load, so it is never loaded here: one that loads later is held by its variable.
    """

    def __init__(self) -> None:
        self._limits: list[int] = []
        self._variable_before: str | None = None
        self._threads_before: int | None = None

    @contextmanager
    def held_to(self, threads: int) -> Iterator[None]:
        with _lock:
            if not self._limits:
                self._save()
            self._limits.append(threads)
            self._apply()
        try:
            yield
        finally:
            with _lock:
                self._limits.remove(threads)
                if self._limits:
                    self._apply()
                else:
                    self._restore()

    def _save(self) -> None:
        cv2 = _loaded_opencv()
        self._variable_before = os.environ.get(_OPENCV_VARIABLE)
        self._threads_before = cv2.getNumThreads() if cv2 else None

    def _apply(self) -> None:
        os.environ[_OPENCV_VARIABLE] = str(min(self._limits))
        if cv2 := _loaded_opencv():
            cv2.setNumThreads(min(self._limits))

    def _restore(self) -> None:
        del os.environ[_OPENCV_VARIABLE]
        if self._variable_before:
            os.environ[_OPENCV_VARIABLE] = self._variable_before
        if cv2 := _loaded_opencv():
            default = int(self._variable_before or 0) or cv2.getNumberOfCPUs()
            cv2.setNumThreads(self._threads_before or default)


def _loaded_opencv() -> ModuleType | None:
    # Importing it again waits for another thread that is still loading it.
    return import_module("cv2") if "cv2" in sys.modules else None


_opencv = _OpenCvLimit()


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    """Within the block, this process computes on at most so many threads. None changes nothing."""
    if threads is None:
        yield
        return
    threads = checked("`threads`", whole(1), threads)
    pool = _core.Pool(threads)
    with _lock:
        _process_pools.append(pool)
        _core.set_process_pool(pool)
    try:
        with _opencv.held_to(threads):
            yield
    finally:
        # Blocks in different threads may end in any order.
        with _lock:
            _process_pools.remove(pool)
            _core.set_process_pool(_process_pools[-1] if _process_pools else None)


@contextmanager
def own_threads(threads: int | None) -> Iterator[None]:
    """Within the block, the calling thread has workers of its own. None changes nothing."""
    if threads is None:
        yield
        return
    threads, before = checked("`threads`", whole(1), threads), _core.thread_pool()
    _core.set_thread_pool(_core.Pool(threads))
    try:
        with _opencv.held_to(threads):
            yield
    finally:
        _core.set_thread_pool(before)


def executor() -> ThreadPoolExecutor:
    """As many Python threads as the caller may use, which share the caller's workers."""
    return ThreadPoolExecutor(
        _core.threads(), "charrec", _core.set_thread_pool, (_core.thread_pool(),)
    )
