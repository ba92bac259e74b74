"""Character recognition from a few examples, on MATLAB's solvers made fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from charrec import features as features
    from charrec import image as image
    from charrec import matlab as matlab
    from charrec import onnx as onnx
    from charrec.document import Document as Document
    from charrec.errors import CharrecError as CharrecError
    from charrec.errors import DataError as DataError
    from charrec.errors import FileError as FileError
    from charrec.errors import LimitError as LimitError
    from charrec.errors import ModelError as ModelError
    from charrec.errors import OptionError as OptionError
    from charrec.errors import TrainingError as TrainingError
    from charrec.estimators import BPClassifier as BPClassifier
    from charrec.estimators import BPRegressor as BPRegressor
    from charrec.experiments.curves import misrate_curve as misrate_curve
    from charrec.experiments.evaluation import evaluate as evaluate
    from charrec.experiments.sweeps import sweep as sweep
    from charrec.model import Model as Model
    from charrec.model import ReaderModel as ReaderModel
    from charrec.model import load as load
    from charrec.network import Network as Network
    from charrec.reading import Reading as Reading
    from charrec.reading import read as read
    from charrec.reading import read_document as read_document
    from charrec.reading import read_form as read_form
    from charrec.reading import read_pages as read_pages
    from charrec.reading import read_tables as read_tables
    from charrec.threads import limit_threads as limit_threads
    from charrec.training import train as train

# Names load on first use, so that no command pays for what it does not need.
_MODULES = ("features", "image", "matlab", "onnx")
_HOMES = {
    "BPClassifier": "estimators",
    "BPRegressor": "estimators",
    "CharrecError": "errors",
    "DataError": "errors",
    "Document": "document",
    "FileError": "errors",
    "LimitError": "errors",
    "ModelError": "errors",
    "OptionError": "errors",
    "TrainingError": "errors",
    "Model": "model",
    "Network": "network",
    "ReaderModel": "model",
    "Reading": "reading",
    "evaluate": "experiments.evaluation",
    "limit_threads": "threads",
    "load": "model",
    "misrate_curve": "experiments.curves",
    "read": "reading",
    "read_document": "reading",
    "read_form": "reading",
    "read_pages": "reading",
    "read_tables": "reading",
    "sweep": "experiments.sweeps",
    "train": "training",
}
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("charrec._core").VERSION
    if name in _MODULES:
        return import_module(f"charrec.{name}")
    if name in _HOMES:
        return getattr(import_module(f"charrec.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'charrec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
