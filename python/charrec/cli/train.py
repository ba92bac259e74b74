"""charrec train"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from charrec import outputs
from charrec.cli import output, reports, shared
from charrec.cli.flags import other_flags, with_training_flags
from charrec.cli.progress import status_line
from charrec.data import Dataset
from charrec.data.sources import has_test_part
from charrec.document.drawing import save_picture
from charrec.errors import OptionError, counted
from charrec.model import Model, evaluate
from charrec.threads import limit_threads
from charrec.training import Options, Progress, check_options, drawn, fit, training_data
from charrec.training.adapting import adapt, adapts_reader, transcripts_of
from charrec.training.sheet import SheetError
from charrec.training.tasks import sources

_SHOWN = {
    "data": "PATH",
    "task": "NAME",
    "text": "ABC",
    "target": "COLUMN",
    "start": "MODEL",
    "classic": "",
    "seed": "N",
    "classifier": "NAME",
    "noise": "LEVELS",
    "validation": "SHARE",
    "features": "NAMES",
    "hidden": "UNITS",
    "solver": "NAME",
}
EPILOG = f"{other_flags(_SHOWN)}\n\nExample: charrec train --data my_digits/"
_STOPS = {
    "goal": "goal met",
    "epochs": "done",
    "time": "out of time",
    "gradient": "the gradient vanished",
    "mu": "no step helps",
    "validation": "validation stop",
}
_PARTS = {
    "held back": "On samples held back from the solver's steps",
    "validation": "On the validation part",
    "test": "On the test part",
}
_MOST_SCORED = 20_000


@with_training_flags(_SHOWN)
def command(
    out: Annotated[
        Path | None, shared.option("else a new file in models/", "FILE", group="Output")
    ] = None,
    plot: Annotated[
        Path | None, shared.option("draw how training went", "FILE", group="Output")
    ] = None,
    json: shared.Json = False,
    threads: shared.Threads = None,
    **given: Any,
) -> None:
    """Train a model on your images or tables, or on a built-in task."""
    started, options = time.perf_counter(), check_options(given)
    if plot and options.classifier == "svm":
        raise OptionError("--plot does not apply to --classifier svm, which has no epochs")
    out = out or shared.new_model_path(options.task or "model")
    shared.check_outputs(
        [*sources(options.data), options.font], plot=plot, other=[(out, outputs.MODEL)]
    )
    if adapts_reader(options):
        with limit_threads(threads):
            _adapt(options, out, plot, json, started)
        return
    with limit_threads(threads), status_line() as show:
        show("reading the data")
        dataset = _dataset(options)
        shared.check_outputs(dataset.files(), plot=plot, other=[(out, outputs.MODEL)])
        has_test = has_test_part(options.data)
        model = fit(options, dataset, partial(_report, show))
        model.save(out)
        score = _score(model, dataset)
    seconds = time.perf_counter() - started
    plan = model.recipe.network
    if plan and model.recipe.noise and len({bool(stage.noisy) for stage in plan.stages}) > 1:
        reports.explain_stages(plan, model.recipe.noise)
    if json:
        output.as_json(_facts(model, out, score, seconds))
    else:
        samples = counted(model.history.samples, "sample")
        output.result(f"Trained {_describe(model)} on {samples} in {seconds:.1f} s.")
        for line in score.split("\n"):
            output.result(line)
        output.result(f"Saved {out}")
    if plot:
        from charrec.experiments.plots.curves import training_curve

        training_curve(model, plot)
        output.note(f"Wrote {plot}")
    output.suggest(*_next_command(model, options, has_test), "--model", out)
    shared.exit_for_faults(len(dataset.unreadable), len(dataset))


def _adapt(options: Options, out: Path, plot: Path | None, json: bool, started: float) -> None:
    if plot:
        raise OptionError("--plot does not apply to a reader; eval draws its mistakes")
    with status_line() as show:
        adaptation = adapt(options, transcripts_of(options), partial(_report, show))
    adaptation.model.save(out)
    seconds = time.perf_counter() - started
    if json:
        scores = {"before": adaptation.trial.before, "after": adaptation.trial.after}
        facts = {"model": str(out), "samples": adaptation.samples, "seconds": seconds}
        held_back = {name: one.to_dict() if one.samples else None for name, one in scores.items()}
        output.as_json(facts | held_back)
    else:
        output.result(
            f"Adapted the reader on {counted(adaptation.samples, 'image')} in {seconds:.1f} s."
        )
        output.result(adaptation.trial.summary())
        output.result(f"Saved {out}")
    output.suggest("read", "PAGE", "--model", out)
    shared.exit_for_faults(len(adaptation.faults), adaptation.samples)


def _dataset(options: Options) -> Dataset:
    try:
        return drawn(training_data(options), options)
    except SheetError as error:
        save_picture(
            error.picture, path := shared.default_plot_path(Path(sources(options.data)[0]), "found")
        )
        raise OptionError(f"{error}. {path} shows what was found") from None


def _report(show: Callable[[str], None], progress: Progress) -> None:
    stage, now, record = progress
    if record:
        error = record.performance[record.best_epoch]
        if record.stop == "goal" and not record.epochs:
            output.note(f"{stage}: not needed, as its goal was met already (error {error:.3g})")
        else:
            epochs = counted(record.epochs, "epoch")
            output.note(f"{stage}: {epochs}, error {error:.3g}, {_STOPS[record.stop]}")
    elif now:
        values = {"error": now.performance, "gradient": now.gradient, "mu": now.mu, "lr": now.lr}
        figures = "  ".join(
            f"{name} {value:.3g}" for name, value in values.items() if value is not None
        )
        show(f"{stage}  epoch {now.epoch}  {figures}")
    else:
        show(stage)


def _score(model: Model, dataset: Dataset) -> str:
    if scores := model.history.scores:
        parts = division._asdict() if (division := model.history.division) else {}
        sizes = {name: f", {counted(len(part), 'sample')}" for name, part in parts.items()}
        return "\n".join(
            f"{_PARTS[name]}{sizes.get(name, '')}: {score}" for name, score in scores.items()
        )
    some = dataset.at_most(_MOST_SCORED)
    own = f"On its own samples: {replace(evaluate(model, some), on_training_data=True)}"
    answers = model.history.left_out
    if answers is None or not len(answers):
        return own
    right = int(np.count_nonzero(answers[:, 1]))
    return f"{own}\nOn samples left out to calibrate it: {right:,} of {len(answers):,} right"


def _describe(model: Model) -> str:
    if model.network:
        return f"a {'-'.join(map(str, model.network.sizes))} network"
    assert model.svm is not None
    return (
        f"an SVM ({model.svm.kernel} kernel, {counted(len(model.svm.vectors), 'support vector')})"
    )


def _facts(model: Model, path: Path, score: str, seconds: float) -> dict[str, object]:
    division = model.history.division
    return {
        "model": str(path),
        "samples": model.history.samples,
        "labels": model.labels,
        "sizes": model.network and model.network.sizes,
        "score": score,
        "seconds": seconds,
        "division": division and {name: part.tolist() for name, part in division._asdict().items()},
        "stages": [
            {"stage": one.stage, "epochs": one.record.epochs, "stop": one.record.stop}
            | {"performance": one.record.performance[one.record.best_epoch]}
            for one in model.history.passes
        ],
    }


def _next_command(model: Model, options: Options, has_test: bool) -> list[object]:
    if has_test:
        return ["eval", "--data", options.data]
    if options.text:
        return ["read", "PAGE"]
    if model.history.on_own_data and not model.takes_images and model.recipe.noise:
        return ["eval", "--misrate-curve"]
    return ["predict", "IMAGE" if model.preparation else "TABLE"]
