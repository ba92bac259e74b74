"""Lines: the course of training, the misrate curve and a sweep."""

import textwrap

import numpy as np
import polars as pl
from matplotlib import ticker
from matplotlib.axes import Axes

from charrec.arrays import Rows
from charrec.experiments.curves import BEST, IDEAL, MEANINGS, NOISE_MEANINGS, NOISY
from charrec.experiments.plots.canvas import BLUE, GREEN, GREY, ORANGE, figure, shown
from charrec.files import PathLike
from charrec.model import Model, Stage
from charrec.network import Record

_MISRATE_STYLES = {IDEAL: (ORANGE, "--"), NOISY: (BLUE, "-"), BEST: (GREY, ":")}
_MOST_BARS, _MOST_LINES = 30, 6
# In characters: about half the width of the misrate plot.
_LEGEND_WIDTH = 48


def training_curve(model: Model, path: PathLike) -> None:
    """A panel a stage, because their errors are over different samples."""
    plan, passes = model.recipe.network, model.history.passes
    if plan is None:
        _left_out_answers(model.history.left_out, path)
        return
    by_stage = [
        (stage, [one.record for one in passes if one.stage == stage.name]) for stage in plan.stages
    ]
    idle = [stage.name for stage, records in by_stage if not any(one.epochs for one in records)]
    shown_stages = [pair for pair in by_stage if pair[0].name not in idle] or by_stage
    with figure(path, 3.4 + 3.2 * len(shown_stages), 4) as drawing:
        panels = drawing.subplots(1, len(shown_stages), squeeze=False)[0]
        for axes, (stage, records) in zip(panels, shown_stages, strict=True):
            _stage_curve(axes, stage, records)
        if idle and len(idle) < len(by_stage):
            drawing.supxlabel(
                f"The stage {' and '.join(map(repr, idle))} had nothing to do.", size=10, color=GREY
            )


def _left_out_answers(answers: Rows | None, path: PathLike) -> None:
    """For a network that was solved in one step, and so has no curve."""
    confidence, is_right = (np.zeros((0, 2)) if answers is None else answers).T
    with figure(path, 6.6, 4) as drawing:
        axes = drawing.subplots()
        parts = [confidence[is_right > 0], confidence[is_right == 0]]
        names = [f"right: {len(parts[0])}", f"wrong: {len(parts[1])}"]
        axes.hist(parts, 10, range=(0, 1), color=[BLUE, ORANGE], label=names)
        title = "Samples left out in turn" if len(confidence) else "No sample could be left out"
        axes.set(title=title, xlabel="confidence", ylabel="answers", xlim=(0, 1))
        axes.set_ylim(0, max(1, axes.get_ylim()[1]))
        axes.yaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        axes.legend()


def _stage_curve(axes: Axes, stage: Stage, records: list[Record]) -> None:
    """The passes of one network follow one another. Separate networks each start at epoch 0."""
    members, start = len(records) // stage.passes, 0
    has_decay = any(
        len(one.objective) and (one.objective != one.performance).any() for one in records
    )
    for number, record in enumerate(records):
        member, turn = divmod(number, stage.passes)
        start = start if turn else 0
        epochs, dot = start + np.arange(record.epochs + 1), "." if record.epochs < 30 else ""
        name = f"network {member + 1}" if members > 1 else "training"
        colour = f"C{member}" if members > 1 else BLUE
        minimised = record.objective if len(record.objective) else record.performance
        axes.plot(epochs, minimised, color=colour, marker=dot, label=None if turn else name)
        if len(record.validation):
            own = colour if members > 1 else ORANGE
            axes.plot(
                epochs, record.validation, "--", color=own, label=None if number else "validation"
            )
            axes.axvline(
                start + record.best_epoch,
                color=GREEN,
                linestyle=":",
                label=None if number else "kept",
            )
        start += record.epochs
    copies = f", {stage.passes} sets of copies" if stage.passes > 1 else ""
    measure = stage.performance + " + weight decay" * has_decay
    axes.set(title=f"{stage.name} ({stage.solver}{copies})", xlabel="epoch", ylabel=measure)
    _log_scale(axes)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    if len(axes.get_legend_handles_labels()[0]) > 1:
        axes.legend()


def misrate_curve(frame: pl.DataFrame, kind: str, path: PathLike) -> None:
    with figure(path, 7, 4.5) as drawing:
        axes = drawing.subplots()
        for (name,), rows in frame.group_by("classifier", maintain_order=True):
            colour, dashes = _MISRATE_STYLES[name]
            label = textwrap.fill(f"{name}: {MEANINGS[name]}", _LEGEND_WIDTH)
            axes.plot(rows["noise"], rows["error"], dashes, color=colour, marker=".", label=label)
            axes.fill_between(
                rows["noise"], rows["low"], rows["high"], color=colour, alpha=0.15, linewidth=0
            )
        axes.set(
            title="Wrong answers against noise; the bands are 95% intervals",
            xlabel=f"noise: {NOISE_MEANINGS[kind]}",
            ylabel="wrong answers",
        )
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.grid(alpha=0.25)
        axes.legend()


def sweep_scores(ranking: pl.DataFrame, varied: list[str], measure: str, path: PathLike) -> None:
    """Lines along a numeric option if there is one; otherwise the recipes in order of rank."""
    numeric = [n for n in varied if ranking[n].dtype.is_numeric() and not ranking[n].null_count()]
    along = max(numeric, key=lambda name: ranking[name].n_unique(), default=None)
    others = [name for name in varied if name != along]
    if along and others and ranking.select(others).n_unique() > _MOST_LINES:
        along = None
    parts = ["validation", "test"] if ranking["test"].count() else ["validation"]
    height = 4.8 if along else 1.8 + 0.3 * min(ranking["rank"].n_unique(), _MOST_BARS)
    with figure(path, 3.5 + 4 * len(parts), height) as drawing:
        panels = drawing.subplots(1, len(parts), squeeze=False, sharex=True, sharey=True)[0]
        for axes, part in zip(panels, parts, strict=True):
            if along:
                _lines(axes, ranking, along, others, part)
            else:
                _dots(axes, ranking.filter(pl.col("rank") <= _MOST_BARS), varied, part)
            axes.set_title(f"{part} {measure}: mean and standard deviation")
            if measure == "accuracy":
                _as_shares(axes, vertical=along is not None)
            axes.grid(alpha=0.25)
        handles, names = panels[0].get_legend_handles_labels()
        if len(handles) > 1:
            drawing.legend(handles, names, loc="outside right center", fontsize=8, handlelength=4)


def _as_shares(axes: Axes, vertical: bool) -> None:
    """A band of one standard deviation may pass 100%, and the axis should not."""
    axis, limits = (axes.yaxis, axes.set_ylim) if vertical else (axes.xaxis, axes.set_xlim)
    low, high = axis.get_view_interval()
    limits(low, min(high, 1 + 0.02 * (1 - low)))
    axis.set_major_formatter(ticker.PercentFormatter(1))


def _lines(axes: Axes, ranking: pl.DataFrame, along: str, others: list[str], part: str) -> None:
    levels = ranking["test_noise"].unique().sort().to_list()
    ordered = ranking.drop_nulls(part).sort(*others, "test_noise", along)
    kinds = list(dict.fromkeys(ordered.select(*others, pl.col(along) * 0).rows()))
    for (*values, level), rows in ordered.group_by(*others, "test_noise", maintain_order=True):
        kind, shade = kinds.index((*values, 0)), levels.index(level)
        colour, dashes = (shade, kind) if len(levels) > 1 else (kind, 0)
        name = _name([*others, "noise"], [*values, level if len(levels) > 1 else None])
        mean, spread = rows[part], rows[f"{part}_spread"].fill_null(0)
        style = ["-", "--", ":", "-."][dashes % 4]
        axes.plot(rows[along], mean, style, color=f"C{colour}", marker=".", label=name)
        axes.fill_between(
            rows[along], mean - spread, mean + spread, color=f"C{colour}", alpha=0.08, linewidth=0
        )
    axes.set_xlabel(along)
    steps = ranking[along].unique().sort()
    if steps[0] > 0 and steps[-1] > 30 * steps[0]:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    ticks = steps[:: 1 + len(steps) // 12]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])


def _dots(axes: Axes, ranking: pl.DataFrame, varied: list[str], part: str) -> None:
    for (level,), rows in ranking.drop_nulls(part).group_by("test_noise", maintain_order=True):
        spread = rows[f"{part}_spread"].fill_null(0)
        axes.errorbar(rows[part], rows["rank"], xerr=spread, fmt="o", label=f"noise {level:g}")
    recipes = ranking.unique("rank", maintain_order=True)
    names = [_name(varied, [row[name] for name in varied]) for row in recipes.rows(named=True)]
    axes.set_yticks(recipes["rank"], names)
    axes.set_ylim(len(recipes) + 0.5, 0.5)


def _name(options: list[str], values: list[object]) -> str:
    pairs = zip(options, values, strict=True)
    return shown(
        ", ".join(f"{name} {value}" for name, value in pairs if value is not None) or "default", 70
    )


def _log_scale(axes: Axes) -> None:
    """With plain numbers: the usual labels are mathematics, which is switched off."""
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    low, high = axes.get_ylim()
    minor = ticker.StrMethodFormatter("{x:.3g}") if high < 12 * low else ticker.NullFormatter()
    axes.yaxis.set_minor_formatter(minor)
