"""Scores as text, as JSON and as rows."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from charrec import image
from charrec.arrays import Rows
from charrec.cli import output
from charrec.experiments.examples import Example
from charrec.model import Classification, Regression

_MOST_IN_MATRIX, _MOST_CONFUSIONS, _MOST_PICTURE_ROWS = 27, 15, 20
_SHADES = " \u2591\u2592\u2593\u2588"


def show(result: Classification | Regression) -> None:
    if isinstance(result, Regression):
        mark = "training " * result.on_training_data
        scores = zip(result.targets, result.rmse, result.r2, strict=True)
        output.table(
            [("target", f"{mark}RMSE", "R2"), *((t, f"{e:.4g}", f"{r:.4f}") for t, e, r in scores)]
        )
        return
    if not (result.on_training_data and not len(result.mistakes)):
        _show_classes(result)
    if blanks := int(result.predictions.blank.sum()):
        output.result(f"blank images, counted as wrong: {blanks:,}")
    if unfamiliar := int(result.predictions.unfamiliar.sum()):
        output.result(f"flagged as unfamiliar: {unfamiliar:,}")
    output.result(repr(result))


def _show_classes(result: Classification) -> None:
    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}"

    classes = [
        (one.label, one.samples, percent(one.recall), percent(one.precision))
        for one in result.per_class
    ]
    output.table([("class", "samples", "recall", "precision"), *classes])
    print()
    labels, counts = [label or "blank" for label in result.labels], result.confusion
    if len(labels) <= _MOST_IN_MATRIX:
        body = (
            (label, *(count or "." for count in row))
            for label, row in zip(labels, counts, strict=True)
        )
        output.table([("truth\\answer", *labels), *body])
    else:
        np.fill_diagonal(counts, 0)
        pairs = sorted(np.argwhere(counts).tolist(), key=lambda at: -counts[*at])[:_MOST_CONFUSIONS]
        output.table(
            [
                ("truth", "answer", "times"),
                *((labels[t], labels[a], counts[t, a]) for t, a in pairs),
            ]
        )
    print()


def show_curve(rows: Sequence[tuple[Any, ...]]) -> None:
    names = list(dict.fromkeys(row[1] for row in rows))
    body = (
        (
            f"{level:.2f}",
            *(
                f"{100 * e:.2f} " + f"({100 * low:.1f}-{100 * high:.1f})".rjust(11)
                for _, _, e, low, high, _ in own
            ),
        )
        for level, own in groupby(rows, lambda row: row[0])
    )
    output.result("Error in %, with its 95% interval")
    output.table([("noise", *names), *body])


def show_example(one: Example) -> None:
    left, right = _shaded(one.noisy), _shaded(one.answer_picture)
    heads = (
        f"{one.label} at noise {one.noise.level:g}",
        f"answer: {one.answer or 'blank'} ({one.confidence:.0%})",
    )
    width = max(len(heads[0]), len(left[0]))
    for first, second in [heads, *zip(left, right, strict=False)]:
        output.result(f"{first:<{width}}    {second}".rstrip())


def _shaded(picture: Rows) -> list[str]:
    """Two characters to a pixel, which makes it about square."""
    picture = picture.clip(0, 1)
    if (shrink := max(picture.shape) / _MOST_PICTURE_ROWS) > 1:
        height, width = (max(1, round(side / shrink)) for side in picture.shape)
        picture = image.scale(picture, width, height) / 255
    levels = (picture * (len(_SHADES) - 1)).round().astype(int)
    return ["".join(2 * _SHADES[level] for level in row) for row in levels]
