"""Runs training away from the requests, so that the server can stop without waiting for it."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from charrec.errors import TrainingError

T = TypeVar("T")
Watch = Callable[[object], None]


class Teacher:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._stopped: Future[Any] = Future()
        self.was_interrupted = False

    def run(self, train: Callable[[Watch], T]) -> T:
        """Raises as soon as `stop` is called. `train` ends when it next reports its progress."""
        lesson = self._worker.submit(train, self._check)
        wait([lesson, self._stopped], return_when=FIRST_COMPLETED)
        if self._stopped.done():
            self.was_interrupted = True
            lesson.cancel()
        self._check(None)
        return lesson.result()

    def stop(self) -> None:
        self._stopped.set_result(None)

    def _check(self, progress: object) -> None:
        if self._stopped.done():
            raise TrainingError("charrec was stopped, so no model was made. Your work is saved.")
