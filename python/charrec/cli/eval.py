"""charrec eval"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from charrec.checks import checked, one_of, several, whole
from charrec.cli import output, reports, shared
from charrec.cli.progress import status_line
from charrec.data import Dataset
from charrec.data.images.transcripts import (
    Transcripts,
    has_text_files,
    is_transcribed,
    load_transcripts,
)
from charrec.data.noise import KINDS, Noise, noise_level
from charrec.errors import OptionError
from charrec.evaluation.transcripts import Transcription, score_reader
from charrec.model import Classification, Model, ReaderModel, Regression, evaluate, load
from charrec.model.scoring import evaluate_noisy
from charrec.reading import Reader
from charrec.threads import limit_threads
from charrec.training.tasks import scoring_data

EPILOG = "Example: charrec eval --data more_digits/"


@dataclass(frozen=True)
class _Outputs:
    json: bool
    csv: Path | None
    plot: Path | None
    model_path: Path | None

    @property
    def text(self) -> bool:
        return not (self.json or output.is_stdout(self.csv))

    def picture(self, kind: str) -> Path:
        return self.plot or shared.default_plot_path(self.model_path, kind)


def command(
    model: shared.ModelFile = None,
    data: Annotated[
        Path | None, shared.option("labelled samples; else the task's own", "PATH")
    ] = None,
    text: Annotated[
        str | None, shared.option("if --data is a sheet, what its lines hold", "ABC")
    ] = None,
    alphabet: shared.Alphabet = None,
    misrate_curve: Annotated[
        bool,
        shared.option("the error at each level of noise", None, "--misrate-curve", group="Noise"),
    ] = False,
    example: Annotated[
        str | None,
        shared.option("draw this character, noisy, beside the answer", "LABEL", group="Noise"),
    ] = None,
    noise: Annotated[
        str | None, shared.option("its level, or the curve's levels", "LEVELS", group="Noise")
    ] = None,
    noise_kind: Annotated[
        str | None, shared.option("gaussian or flip", "KIND", group="Noise")
    ] = None,
    seed: Annotated[int, shared.option("of the noise", "N", group="Noise")] = 0,
    target: shared.Target = None,
    inputs: shared.Inputs = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
    plot: shared.Plot = None,
    csv: shared.Csv = None,
    json: shared.Json = False,
    threads: shared.Threads = None,
) -> None:
    """Score a model on labelled data, or measure what noise costs it."""
    levels = None if noise is None else checked("--noise", several(noise_level), noise)
    if not misrate_curve and len(levels or ()) > 1:
        raise OptionError("several levels of --noise need --misrate-curve")
    if sum((misrate_curve, example is not None, alphabet is not None)) > 1:
        raise OptionError("give only one of --misrate-curve, --example and --alphabet")
    path, use = shared.model_path(model), shared.table_use(sheet, header, inputs, target)
    loaded, outputs = load(path), _Outputs(json, csv, plot, path)
    shared.check_csv(csv, json)
    shared.check_outputs([path, data], csv=csv, plot=plot)
    if isinstance(loaded, ReaderModel) or (
        data and not text and (has_text_files(data) if path else is_transcribed(data, use))
    ):
        if misrate_curve or example or noise or text or data is None:
            raise OptionError("a reader is scored on --data alone: images with their text")
        with limit_threads(threads):
            _score_reader(
                Reader(loaded if path else None, alphabet),
                load_transcripts(data, "test", use),
                outputs,
            )
        return
    kind = checked("--noise-kind", one_of(KINDS), noise_kind or loaded.recipe.noise_kind)
    seed = checked("--seed", whole(), seed)
    with limit_threads(threads):
        dataset = scoring_data(loaded, data, text, use)
        shared.check_outputs(dataset.files(), csv=csv, plot=plot)
        for message in dataset.unreadable:
            output.fault(message)
        output.note(f"Found {dataset.summary()}.")
        if misrate_curve:
            _curve(loaded, dataset, levels, kind, seed, outputs)
        elif example is not None:
            _example(
                loaded, dataset, example, Noise(kind, levels[0] if levels else 0.2), seed, outputs
            )
        else:
            _score(
                loaded, dataset, alphabet, Noise(kind, levels[0]) if levels else None, seed, outputs
            )
    shared.exit_for_faults(len(dataset.unreadable), len(dataset))


def _score(
    model: Model,
    dataset: Dataset,
    alphabet: str | None,
    noise: Noise | None,
    seed: int,
    outputs: _Outputs,
) -> None:
    result = (
        evaluate_noisy(model, dataset, noise, alphabet, seed)
        if noise
        else evaluate(model, dataset, alphabet)
    )
    _write(result, outputs)
    if outputs.text:
        reports.show(result)
    is_classes = isinstance(result, Classification)
    worth_seeing = not is_classes or (result.dataset.has_images and len(result.mistakes))
    if outputs.plot or (outputs.text and worth_seeing):
        from charrec.experiments.plots import scores

        path = outputs.picture("mistakes" if is_classes else "fit")
        (scores.classification if is_classes else scores.regression)(result, path)
        output.note(f"Wrote {path}")


def _score_reader(reader: Reader, transcripts: Transcripts, outputs: _Outputs) -> None:
    shared.check_outputs(transcripts.files(), csv=outputs.csv, plot=outputs.plot)
    result = score_reader(reader, transcripts)
    for fault in result.faults:
        output.fault(fault)
    _write(result, outputs)
    if outputs.text:
        output.result(repr(result))
    if outputs.plot or (outputs.text and result.mistakes):
        from charrec.experiments.plots import scores

        scores.transcription(result, path := outputs.picture("mistakes"))
        output.note(f"Wrote {path}")
    shared.exit_for_faults(len(result.faults), len(result.samples))


def _write(result: Classification | Regression | Transcription, outputs: _Outputs) -> None:
    with output.csv_writer(outputs.csv) as write:
        write(result.rows())
    if outputs.json:
        output.as_json(result.to_dict())


def _curve(
    model: Model,
    dataset: Dataset,
    levels: tuple[float, ...] | None,
    kind: str,
    seed: int,
    outputs: _Outputs,
) -> None:
    from charrec.experiments.curves import misrate_curve
    from charrec.experiments.plots import curves

    with status_line() as show:
        show("adding noise")
        frame = misrate_curve(model, dataset, noise=levels, noise_kind=kind, seed=seed)
    with output.csv_writer(outputs.csv) as write:
        write([frame.columns, *frame.rows()])
    if outputs.json:
        output.as_json({"noise_kind": kind, "curve": frame.to_dicts()})
    if outputs.text:
        reports.show_curve(frame.rows(), kind, len(dataset))
    curves.misrate_curve(frame, kind, path := outputs.picture("misrate"))
    output.note(f"Wrote {path}")


def _example(
    model: Model, dataset: Dataset, label: str, noise: Noise, seed: int, outputs: _Outputs
) -> None:
    from charrec.experiments.examples import noisy_example

    if outputs.csv:
        raise OptionError("--example has no rows for --csv; use --plot or --json")
    one = noisy_example(model, label, noise, dataset, seed)
    if outputs.json:
        facts = {"label": one.label, "answer": one.answer, "confidence": one.confidence}
        output.as_json(facts | {"noise": noise.level, "pixels": one.noisy.tolist()})
    else:
        reports.show_example(one)
    if outputs.plot:
        from charrec.experiments.plots import scores

        scores.example(one, outputs.plot)
        output.note(f"Wrote {outputs.plot}")
