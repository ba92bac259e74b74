"""What a model got right and wrong."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import SubFigure

from charrec.data.images.pages import only_page
from charrec.evaluation.transcripts import Transcription
from charrec.experiments.examples import Example
from charrec.experiments.plots.canvas import BLUE, GREY, draw_pixels, figure, shown
from charrec.files import PathLike
from charrec.model import Classification, Regression

_MOST_CLASSES, _MOST_MISTAKES, _MOST_POINTS, _MOST_TARGETS = 40, 36, 5000, 12


def classification(result: Classification, path: PathLike) -> None:
    """The confusion matrix and, for images, the mistakes of which the model was surest."""
    mistakes = result.mistakes if result.dataset.has_images else result.mistakes[:0]
    side = min(9.0, 4 + 0.16 * len(result.labels))
    with figure(path, side + 7 * bool(len(mistakes)), side + 0.5) as drawing:
        drawing.suptitle(repr(result), fontsize=9)
        if len(mistakes):
            left, right = drawing.subfigures(1, 2, False, width_ratios=[side, 7]).flat
            _mistakes(right, result)
        else:
            left = drawing.subfigures()
        _confusion(left, result)


def _confusion(part: SubFigure, result: Classification) -> None:
    counts, labels = result.confusion, result.labels
    errors = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    kept = np.sort(np.argsort(-errors, kind="stable")[:_MOST_CLASSES])
    counts, names = counts[np.ix_(kept, kept)], [shown(labels[index], 12) for index in kept]
    # The root makes a few mistakes visible beside a heavy diagonal.
    shade = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))
    axes = part.subplots()
    axes.imshow(shade, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=90 * (max(map(len, names)) > 2))
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="answer", ylabel="truth")
    if len(kept) < len(labels):
        axes.set_title(f"the {len(kept)} most confused classes")
    for row, column in np.argwhere(counts):
        colour = "white" if shade[row, column] > 0.6 else "black"
        size = 8 if len(names) < 15 else 5.5
        axes.text(
            column, row, counts[row, column], ha="center", va="center", color=colour, size=size
        )


def _mistakes(part: SubFigure, result: Classification) -> None:
    dataset, mistakes = result.dataset, result.mistakes
    answers, confidence = result.predictions.labels, result.predictions.confidence
    surest = mistakes[np.argsort(-confidence[mistakes], kind="stable")]
    # The classes take turns, so that one confusion does not fill the picture.
    seen: dict[str, Iterator[int]] = defaultdict(itertools.count)
    turns = [next(seen[label]) for label in dataset.labels[surest].tolist()]
    chosen = surest[np.argsort(turns, kind="stable")][:_MOST_MISTAKES]
    part.suptitle(f"{len(chosen)} of {len(mistakes):,} mistakes: truth \u2192 answer", fontsize=10)
    columns = max(3, math.ceil(math.sqrt(1.5 * len(chosen))))
    for place, index in enumerate(chosen.tolist(), 1):
        axes = part.add_subplot(max(2, math.ceil(len(chosen) / columns)), columns, place)
        draw_pixels(axes, dataset.images[index], "", cmap="gray", vmin=0, vmax=255)
        verdict = f"{shown(dataset.labels[index], 8)} \u2192 {shown(answers[index], 8)}"
        axes.set_title(f"{verdict}  {confidence[index]:.0%}", size=8, pad=2)
        axes.set_xlabel(shown(Path(dataset.name(index)).name, 16), size=6, color=GREY, labelpad=1)


def transcription(result: Transcription, path: PathLike) -> None:
    """Mistakes that were made without doubt come first."""
    chosen = sorted(result.mistakes, key=lambda pair: pair[1].doubtful)[:_MOST_MISTAKES]
    rows = math.ceil(len(chosen) / 4)
    with figure(path, 12, 0.6 + 1.5 * rows) as drawing:
        drawing.suptitle(
            f"{result!r}\n{len(chosen)} of {len(result.mistakes):,} mistakes: "
            "truth \u2192 answer; ? is doubt",
            fontsize=10,
        )
        for place, (sample, (_, answer, doubtful)) in enumerate(chosen, 1):
            axes = drawing.add_subplot(rows, 4, place)
            draw_pixels(
                axes,
                np.asarray(only_page(sample.image, "").within(600).picture),
                "",
                cmap="gray",
                vmin=0,
                vmax=255,
            )
            texts = (shown(text.replace("\n", " | "), 18) for text in (sample.text, answer))
            axes.set_title(" \u2192 ".join(texts) + "  ?" * doubtful, size=9, pad=2)
            axes.set_xlabel(shown(Path(sample.name).name, 30), size=6, color=GREY, labelpad=1)


def regression(result: Regression, path: PathLike) -> None:
    targets = result.targets[:_MOST_TARGETS]
    columns, some = min(3, len(targets)), slice(None, None, 1 + len(result.true) // _MOST_POINTS)
    rows = math.ceil(len(targets) / columns)
    with figure(path, 4.8 * columns, 4.8 * rows) as drawing:
        for index, name in enumerate(targets):
            axes = drawing.add_subplot(rows, columns, index + 1)
            true, predicted = result.true[some, index], result.predicted[some, index]
            axes.scatter(true, predicted, s=10, color=BLUE, alpha=0.5, linewidths=0)
            axes.axline((true[0], true[0]), slope=1, color=GREY, linewidth=1)
            scores = f"RMSE {result.rmse[index]:.4g}, R2 {result.r2[index]:.3f}"
            title = f"{shown(name)}\n{'training ' * result.on_training_data}{scores}"
            axes.set(title=title, xlabel="true", ylabel="predicted")


def example(one: Example, path: PathLike) -> None:
    with figure(path, 6, 4) as drawing:
        noisy, answer = drawing.subplots(1, 2)
        title = f"{shown(one.label)} with {one.noise.kind} noise {one.noise.level:g}"
        draw_pixels(noisy, one.noisy, title, vmin=0, vmax=1)
        title = f"answer: {shown(one.answer)} ({one.confidence:.0%})"
        draw_pixels(answer, one.answer_picture, title, vmin=0, vmax=1)
