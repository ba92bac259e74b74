from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final, Self, final

import numpy as np
from numpy.typing import NDArray

from charrec.arrays import Counts, Flags, Floats, Grey, Images, Indices, Rows, Singles

__all__ = [
    "CELL",
    "COLUMN_WIDTH",
    "DIGITS",
    "LETTERS",
    "STRIP_TEXT_HEIGHT",
    "TEMPLATES",
    "VERSION",
    "Decoder",
    "Ngrams",
    "Pattern",
    "Pool",
    "Pyramid",
    "QuantisedNetwork",
    "conv_initial",
    "conv_predict",
    "conv_train",
    "conv_weight_count",
    "count_dark",
    "crossing_lines",
    "extract",
    "find_lines",
    "finer_parts",
    "merge_overlapping",
    "predict",
    "ridge",
    "rows",
    "set_process_pool",
    "set_thread_pool",
    "thread_pool",
    "threads",
    "train",
    "transform",
    "turn_votes",
]

_Settings = Mapping[str, object]
_Part = tuple[int, int, int, int]
_Region = tuple[Singles, tuple[int, int], int]

VERSION: Final[str]
CELL: Final[int]
COLUMN_WIDTH: Final[int]
STRIP_TEXT_HEIGHT: Final[float]
LETTERS: Final[str]
TEMPLATES: Final[str]
DIGITS: Final[str]

@final
class Pool:
    def __new__(cls, threads: int) -> Self: ...

def set_process_pool(pool: Pool | None) -> None: ...
def set_thread_pool(pool: Pool | None) -> None: ...
def thread_pool() -> Pool | None: ...
def threads() -> int: ...
def predict(shape: _Settings, weights: Floats, inputs: Rows) -> Rows: ...
def ridge(
    shape: _Settings, weights: Singles, inputs: Singles, classes: Counts, penalty: float
) -> Floats: ...
def train(
    shape: _Settings,
    weights: Floats,
    data: tuple[Rows, Rows],
    validation: tuple[Rows, Rows] | None,
    plan: _Settings,
    progress: Callable[[dict[str, Any]], object] | None,
) -> dict[str, Any]: ...
def transform(images: Images, operation: _Settings) -> Images: ...
def count_dark(images: Images) -> int: ...
def extract(images: Images, preparation: _Settings, copies: _Settings) -> tuple[Singles, Flags]: ...
def crossing_lines() -> list[list[tuple[int, int]]]: ...
def conv_weight_count(layers: Sequence[_Settings]) -> int: ...
def conv_initial(layers: Sequence[_Settings], seed: int) -> Singles: ...
def conv_predict(
    layers: Sequence[_Settings], weights: Singles, images: Sequence[Singles]
) -> list[Singles]: ...
def conv_train(
    layers: Sequence[_Settings],
    weights: Singles,
    images: Sequence[Singles],
    targets: Sequence[tuple[Counts, Singles]] | tuple[Sequence[Singles], Sequence[_Settings]],
    plan: _Settings,
    moments: tuple[Singles, Singles, int],
    progress: Callable[[dict[str, Any]], object] | None,
) -> dict[str, Any]: ...

@final
class QuantisedNetwork:
    def __new__(cls, layers: Sequence[_Settings], weights: Singles) -> Self: ...
    def __call__(self, images: Sequence[Singles]) -> list[Singles]: ...

@final
class Pyramid:
    def __new__(cls, grey: Grey) -> Self: ...
    def sizes(self) -> list[tuple[int, int]]: ...
    def tile(self, level: int, part: _Part) -> Singles: ...
    def strips(self, lines: Sequence[_Settings]) -> list[Singles]: ...
    def patches(self, sides: Sequence[float], height: float, light: bool) -> list[list[float]]: ...
    def strays(self, answers: Sequence[Sequence[float]]) -> list[dict[str, Any]]: ...
    def inks(
        self, boxes: Sequence[tuple[Sequence[float], float, bool]]
    ) -> list[tuple[list[float], Grey] | None]: ...

@final
class Pattern:
    def __new__(cls, expression: str) -> Self: ...
    def fits(self, text: str) -> bool: ...
    def search(
        self,
        classes: Sequence[str],
        probabilities: Singles,
        after_space: Flags,
        is_one_value: bool,
        ends_early: bool,
    ) -> list[tuple[int, int, float, bool, bool, bool]]: ...

def finer_parts(regions: Sequence[_Region]) -> list[_Part]: ...
def merge_overlapping(parts: Sequence[_Part]) -> list[_Part]: ...
def turn_votes(regions: Sequence[_Region]) -> list[list[float]]: ...
def find_lines(regions: Sequence[_Region]) -> list[dict[str, Any]]: ...
def rows(spans: Sequence[_Settings]) -> list[list[int]]: ...

_Expected = tuple[Pattern, float, float]

@final
class Ngrams:
    def __new__(cls, entries: NDArray[np.uint64]) -> Self: ...
    @staticmethod
    def pack(ngrams: Sequence[tuple[str, float, float]]) -> NDArray[np.uint64]: ...

@final
class Decoder:
    def __new__(
        cls,
        classes: Sequence[str],
        weights: Sequence[float],
        language: tuple[Ngrams, _Settings] | None,
    ) -> Self: ...
    def decode(
        self, outputs: Sequence[Singles], lines: Sequence[_Settings], expected: _Expected | None
    ) -> list[tuple[Singles, Indices, Singles, Singles, Indices, Flags, Singles]]: ...
    def candidates(
        self, stretches: Sequence[Singles], expected: _Expected | None
    ) -> list[list[tuple[str, float]]]: ...
