"""How many cores the core may use."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from charrec import _core
from charrec.checks import checked, whole

_process_pools: list[_core.Pool] = []
"""One for each `limit_threads` block that is running. The latest counts."""
_lock = threading.Lock()


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    """Within the block, this process computes on at most so many threads. None changes nothing."""
    if threads is None:
        yield
        return
    pool = _core.Pool(checked("`threads`", whole(1), threads))
    with _lock:
        _process_pools.append(pool)
        _core.set_process_pool(pool)
    try:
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
    before = _core.thread_pool()
    _core.set_thread_pool(_core.Pool(checked("`threads`", whole(1), threads)))
    try:
        yield
    finally:
        _core.set_thread_pool(before)


def executor() -> ThreadPoolExecutor:
    """As many Python threads as the caller may use, which share the caller's workers."""
    return ThreadPoolExecutor(
        _core.threads(), "charrec", _core.set_thread_pool, (_core.thread_pool(),)
    )
