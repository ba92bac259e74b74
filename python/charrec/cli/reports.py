"""Scores as text, as JSON and as rows."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from charrec import image
from charrec.arrays import Rows
from charrec.cli import output
from charrec.errors import counted, listing
from charrec.experiments.examples import Example
from charrec.model import Classification, NetworkPlan, Regression, Stage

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


def show_curve(rows: Sequence[tuple[Any, ...]], kind: str, samples: int) -> None:
    """The rows of a misrate curve as a table, with a key to its columns."""
    # It loads polars, which the other reports do without.
    from charrec.experiments.curves import MEANINGS, NOISE_MEANINGS

    names = list(dict.fromkeys(row[1] for row in rows))
    body = (
        (f"{level:.2f}", *(_error_cell(error, low, high) for _, _, error, low, high, _ in own))
        for level, own in groupby(rows, lambda row: row[0])
    )
    output.result("Wrong answers in %, with their 95% interval")
    output.table([("noise", *names), *body])
    key = {"noise": NOISE_MEANINGS[kind]} | {name: MEANINGS[name] for name in names}
    if copies := [trials // samples for level, *_, trials in rows if level]:
        key["each noisy row"] = (
            f"{counted(samples, 'sample')}, with fresh noise {counted(copies[0], 'time')} each"
        )
    if any(low == high for *_, low, high, _ in rows):
        key["exact"] = f"without noise only {samples:,} inputs exist, and all were tried"
    print()
    for term, meaning in key.items():
        output.result(f"{term + ':':<{2 + max(map(len, key))}}{meaning}")


def _error_cell(error: float, low: float, high: float) -> str:
    interval = "(exact)" if low == high else f"({100 * low:.1f}-{100 * high:.1f})"
    return f"{100 * error:.2f} {interval:>11}"


def explain_stages(plan: NetworkPlan, noise: Sequence[float]) -> None:
    """Says what each stage learnt from, and why their errors cannot be compared."""
    output.note("The stages:")
    for stage in plan.stages:
        output.note(f"  {stage.name}: {_stage_meaning(stage, noise)}")
    loss = plan.stages[0].performance
    output.note(
        f"A stage's error is its loss ({loss}) on its own samples, not the share that is wrong.\n"
        "It may rise after noise, which leaves the network less sure of the clean samples."
    )


def _stage_meaning(stage: Stage, noise: Sequence[float]) -> str:
    if stage.noisy:
        return f"learns from copies with noise {listing(f'{level:g}' for level in noise)} as well"
    if stage.parameters.get("until_right"):
        return "learns from the clean samples, with the goal that every one is answered right"
    if goal := stage.parameters.get("goal"):
        return f"learns from the clean samples, with the goal of an error of {goal:g}"
    return "learns from the clean samples"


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
