"""Scores a model of either kind."""

from typing import Any

from charrec import model as models
from charrec.data.images.transcripts import load_transcripts
from charrec.evaluation.transcripts import score_reader
from charrec.model import Model, ReaderModel
from charrec.reading import Reader


def evaluate(model: Model | ReaderModel, data: Any, alphabet: str | None = None) -> Any:
    """A `Classification`, a `Regression` or, for a reader, a `Transcription`.

    Of data in two parts, it scores the test part.
    """
    if isinstance(model, ReaderModel):
        return score_reader(Reader(model, alphabet), load_transcripts(data, "test"))
    return models.evaluate(model, data, alphabet)
