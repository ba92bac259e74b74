"""Where runs are carried out: this machine's cores, or a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import joblib

from charrec import _core
from charrec.errors import OptionError, import_extra
from charrec.experiments.runs import Outcome, Run, Source, perform

Executor = Callable[[Sequence[Run], Source], Iterator[Outcome]]
"""Yields each outcome as it ends."""
_CONNECT_SECONDS, _WORKER_SECONDS = 5, 60


@contextmanager
def executor(scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        yield _locally
        return
    distributed = import_extra("distributed", "dask", "`scheduler`")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"`scheduler` {scheduler} cannot be reached ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise OptionError(f"`scheduler` {scheduler} has no workers") from None
        yield partial(_on_cluster, distributed, client)


def _locally(runs: Sequence[Run], source: Source) -> Iterator[Outcome]:
    jobs = max(1, min(_core.threads(), len(runs)))
    with joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1) as parallel:
        yield from parallel(joblib.delayed(perform)(run, source) for run in runs)


def _on_cluster(
    distributed: Any, client: Any, runs: Sequence[Run], source: Source
) -> Iterator[Outcome]:
    # A task, not scattered data, so that the scheduler can make it again if its worker dies.
    shared = client.submit(partial(_unchanged, source), pure=False)
    keys = {client.submit(partial(perform, run), shared, pure=False): run.key for run in runs}
    for future in distributed.as_completed(keys, loop=client.loop):
        if future.status == "cancelled":
            raise OptionError("the scheduler was lost; the same command resumes the sweep")
        error = future.exception()
        yield {"key": keys[future], "error": repr(error)} if error else future.result()


def _unchanged(source: Source) -> Source:
    return source
