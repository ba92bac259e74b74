"""Every stage between the image of one character and its answer."""

import numpy as np
from matplotlib.axes import Axes

from charrec import _core, features, image
from charrec.arrays import Flags, Grey
from charrec.experiments.plots.canvas import BLUE, GREEN, GREY, ORANGE, draw_pixels, figure, shown
from charrec.features import Preparation
from charrec.files import PathLike
from charrec.model import Model, Predictions

_MOST_CLASSES = 10


def character_stages(model: Model, grey: Grey, predictions: Predictions, path: PathLike) -> None:
    preparation = model.preparation
    assert preparation is not None
    ink = image.ink(grey, preparation.polarity)
    smoothed = image.smooth(ink, preparation.smooth or "median")
    binary = (
        ~image.threshold(
            255 - (smoothed if preparation.smooth else ink), preparation.threshold or "otsu"
        )
        & ink.any()
    )
    used = (
        255 * binary.astype(np.uint8)
        if preparation.threshold
        else smoothed
        if preparation.smooth
        else ink
    )
    with figure(path, 12, 6.8) as drawing:
        panels = drawing.subplots(2, 4).ravel()
        draw_pixels(panels[0], grey, "image", cmap="gray", vmin=0, vmax=255)
        draw_pixels(panels[1], ink, "ink", vmin=0, vmax=255)
        draw_pixels(panels[2], smoothed, _title("smoothed", preparation.smooth), vmin=0, vmax=255)
        draw_pixels(panels[3], binary, _title("binary", preparation.threshold), vmin=0, vmax=1)
        draw_pixels(panels[4], image.normalise(used), "normalised", vmin=0, vmax=255)
        _features(panels[5], preparation, used)
        _skeleton(panels[6], image.skeleton(used), features.extract(used, "structural")[0].tolist())
        if "structural" not in preparation.features:
            panels[6].set_title(_title("skeleton", None))
        _scores(panels[7], predictions)


def _title(stage: str, method: str | None) -> str:
    return f"{stage} ({method or 'not used by this model'})"


def _features(axes: Axes, preparation: Preparation, ink: Grey) -> None:
    if "direction" not in preparation.features:
        pixels = image.scale(image.crop(ink), *preparation.grid)
        draw_pixels(axes, pixels, "scaled to {}x{}".format(*preparation.grid), vmin=0, vmax=255)
        return
    strengths = features.extract(ink, "direction").reshape(8, 5, 5)
    draw_pixels(axes, np.zeros((5, 5)), "direction features", vmin=0, vmax=1)
    direction, y, x = np.indices(strengths.shape).reshape(3, -1)
    reach = (
        0.48 * strengths.ravel() / max(strengths.max(), 1e-6) * np.exp(1j * np.pi * direction / 4)
    )
    axes.plot([x, x + reach.real], [y, y + reach.imag], color=BLUE, linewidth=1.2)


def _skeleton(axes: Axes, skeleton: Flags, counts: list[float]) -> None:
    draw_pixels(axes, skeleton, "skeleton, crossing lines, ends", vmin=0, vmax=1.6)
    for line, colour in zip(
        _core.crossing_lines(), [BLUE] * 3 + [GREEN] * 3 + [GREY] * 2, strict=True
    ):
        axes.plot(*zip(line[0], line[-1], strict=True), color=colour, linewidth=1)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(skeleton, 1), (3, 3))
    y, x = np.nonzero(skeleton & (windows.sum(axis=(2, 3)) == 2))
    axes.scatter(x, y, s=70, color=ORANGE, zorder=3)
    axes.set_xlabel(
        "{:.0f} {:.0f} {:.0f} | {:.0f} {:.0f} {:.0f} | {:.0f} {:.0f} | {:.0f} ends".format(*counts)
    )


def _scores(axes: Axes, predictions: Predictions) -> None:
    if predictions.blank[0]:
        axes.set(title="answer: blank", xticks=[], yticks=[])
        return
    scores = predictions.scores[0]
    best = np.argsort(-scores, kind="stable")[:_MOST_CLASSES]
    bars = axes.barh(range(len(best)), scores[best], color=BLUE)
    axes.bar_label(bars, [f"{score:.1%}" for score in scores[best]], padding=3, fontsize=8)
    axes.set_yticks(
        range(len(best)), [shown(predictions.classes[index] or "none", 12) for index in best]
    )
    doubt = ", but unfamiliar" * bool(predictions.unfamiliar[0])
    axes.set(xlim=(0, 1.2), xticks=[], title=f"answer: {shown(predictions.labels[0])}{doubt}")
    axes.invert_yaxis()
