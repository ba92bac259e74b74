"""The drawing pad and the grid of letters: answers, stages, and models made from drawings."""

import base64
import io
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import charrec
from charrec import files, image
from charrec.data import builtin
from charrec.data.images.pages import only_page
from charrec.data.images.pictures import character_pixels
from charrec.data.noise import Noise
from charrec.errors import CharrecError, DataError
from charrec.model import Model, Predictions, load_predictor
from charrec.serve.settings import version_of
from charrec.serve.teacher import Teacher
from charrec.serve.workspace import Workspace


@lru_cache(4)
def _model(path: Path | None, version: int) -> Model:
    return load_predictor(path)


def models_in(workspace: Workspace) -> list[str]:
    """Those that can name a drawing; a reader of pages cannot."""
    return [
        name
        for name, path in workspace.choices.models().items()
        if _takes_drawings(path, version_of(path))
    ]


@cache
def _takes_drawings(path: Path, version: int) -> bool:
    try:
        return load_predictor(path).takes_images
    except (CharrecError, OSError):
        return False


def answer(drawing: bytes, model: Path | None) -> dict[str, Any]:
    grey = character_pixels(only_page(drawing, "").picture)
    ink = image.ink(grey)
    normalised = image.normalise(ink)
    stages = {
        "ink": image.crop(ink),
        "normalised": normalised,
        "skeleton": image.thin(normalised > 127),
    }
    return {
        "answers": _ranked(_model(model, version_of(model)).judge([grey])),
        "stages": {name: _data_url(pixels) for name, pixels in stages.items() if ink.any()},
    }


def labels_in(workspace: Workspace) -> dict[str, int]:
    return Counter(_label(path) for path in workspace.folder.glob("drawings/*.txt"))


def keep(workspace: Workspace, drawing: bytes, label: str) -> None:
    grey = character_pixels(only_page(drawing, "").picture)
    if not (label.strip() and image.ink(grey).any()):
        raise DataError("draw something, and give it a label")
    path = workspace.new_path("drawings/{}.png")
    with files.replacing(path) as file:
        Image.fromarray(grey).save(file, "PNG")
    files.write(path.with_suffix(".txt"), label.strip().encode())


def train(workspace: Workspace, teacher: Teacher) -> Path:
    texts = sorted(workspace.folder.glob("drawings/*.txt"))
    if len(labels_in(workspace)) < 2:
        raise DataError("keep drawings of at least two labels first")
    data = [path.with_suffix(".png") for path in texts], list(map(_label, texts))
    model = teacher.run(lambda watch: charrec.train(data=data, progress=watch))
    model.save(path := workspace.new_path("models/drawings-{}.charrec"))
    return path


def alphabet() -> dict[str, list[float]]:
    letters = builtin.letters()
    return dict(zip(letters.labels.tolist(), np.asarray(letters.samples).tolist(), strict=True))


def answer_grid(cells: list[float], noise: float, seed: int) -> dict[str, Any]:
    noisy = Noise("gaussian", noise).features(
        np.array([cells], float), None, np.random.default_rng(seed)
    )
    return {
        "answers": _ranked(_letters_model().judge(noisy)),
        "noisy": noisy[0].clip(0, 1).tolist(),
    }


@cache
def _letters_model() -> Model:
    model: Model = charrec.train(task="letters", noise=(0.1, 0.2))
    return model


def _label(path: Path) -> str:
    return path.read_text("utf-8").strip()


def _ranked(found: Predictions) -> list[tuple[str, float]]:
    return (
        []
        if found.blank[0]
        else [(str(found.labels[0]), float(found.confidence[0])), *found.runners_up(0, 3)]
    )


def _data_url(ink: np.ndarray) -> str:
    content = io.BytesIO()
    Image.fromarray(
        (255 - 255 * (ink / max(float(ink.max()), 1e-6)).clip(0)).astype(np.uint8)
    ).save(content, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
