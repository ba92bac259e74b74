"""Opens a model file of either kind, or a bundled model."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from charrec import _core
from charrec.arrays import Rows
from charrec.errors import ModelError, naming, parsing
from charrec.files import PathLike
from charrec.model import schema
from charrec.model.model import Model
from charrec.model.reader import UNKNOWN, ReaderModel
from charrec.model.storage import SavedModel

BUNDLED = "bundled"
"""Stands for the bundled reader or the bundled character model, whichever the work needs."""
CHARACTERS_FILE = Path(__file__).with_name("bundled") / "characters.charrec"
READER_FILE = CHARACTERS_FILE.with_name("reader.charrec")
LANGUAGE_FILE = CHARACTERS_FILE.with_name("language.npy")
GRID_FILE = CHARACTERS_FILE.with_name("grid.safetensors")
# A file that is no safetensors, JSON that is not of the schema, or arrays that do not fit it.
_SIGNS_OF_DAMAGE = (SafetensorError, ValueError, LookupError, TypeError, ArithmeticError)


def load(path: PathLike | None = None) -> Model | ReaderModel:
    """A saved model, or the bundled one for single characters."""
    path = CHARACTERS_FILE if is_bundled(path) else Path(str(path))
    with naming(path), parsing("a charrec model", *_SIGNS_OF_DAMAGE, kind=ModelError):
        saved = SavedModel(path)
        if isinstance(saved.content, schema.Reader):
            return _checked_reader(saved.build(saved.content, ReaderModel))
        return _checked_predictor(Model.from_saved(saved))


def load_predictor(path: PathLike | None = None) -> Model:
    model = load(path)
    if isinstance(model, ReaderModel):
        raise ModelError(f"{path} is a reader of pages; use it with read")
    return model


@cache
def bundled_reader() -> ReaderModel:
    model = load(READER_FILE)
    assert isinstance(model, ReaderModel)
    return model


@cache
def bundled_ngrams() -> _core.Ngrams:
    """The language model, which serves every reader."""
    return _core.Ngrams(np.load(LANGUAGE_FILE))


def is_bundled(path: object) -> bool:
    """A file of that name is reached as ./bundled."""
    return path is None or path == BUNDLED


def _checked_predictor(model: Model) -> Model:
    """Parts that are each well formed may still not fit together."""
    if model.network is None and model.svm is None:
        raise ModelError("damaged: it has neither a network nor an SVM")
    rows: Rows = np.zeros((1, model.inputs))
    if model.preparation:
        rows = model.features([np.eye(8)])[0]
    if model.labels and model.rank(rows)[1].shape[1] != len(model.labels):
        raise ModelError("damaged: its labels do not match its outputs")
    model.predict(rows)
    return model


def _checked_reader(model: ReaderModel) -> ReaderModel:
    has_classes = model.recogniser.layers[-1].channels == 1 + len(model.characters) + 4
    if not (has_classes and {" ", UNKNOWN} <= set(model.characters)):
        raise ModelError("damaged: its characters do not match its outputs")
    return model
