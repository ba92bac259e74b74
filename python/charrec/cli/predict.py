"""charrec predict"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from charrec.cli import output, shared
from charrec.data import archives, folders
from charrec.data.arrays import as_samples
from charrec.data.pictures import has_image_suffix, read_characters
from charrec.data.sources import is_pack
from charrec.errors import CharrecError, listing, naming
from charrec.model import Model
from charrec.model.predictions import allowed_classes
from charrec.text import printable
from charrec.threads import limit_threads

EPILOG = "Example: charrec predict drawing.png"
_FILES_AT_ONCE, _ROWS_AT_ONCE = 256, 20_000
Answer = dict[str, Any]


def command(
    inputs: Annotated[
        list[Path],
        typer.Argument(help="images of one character each, folders, or tables", metavar="INPUT..."),
    ],
    model: shared.ModelFile = None,
    alphabet: shared.Alphabet = None,
    csv: shared.Csv = None,
    json: shared.Json = False,
    threads: shared.Threads = None,
) -> None:
    """Give one answer for each character image or table row."""
    loaded, path = shared.open_model(model)
    if alphabet is not None:
        allowed_classes(loaded.labels, alphabet)
    sources = folders.expand(inputs, has_image_suffix)
    shared.check_csv(csv, json)
    if len(loaded.table_schema.targets) > 1 and not (json or csv):
        output.note(f"Columns: {listing(_header(loaded))}")
    shared.check_outputs([path, *sources], csv)
    failed = answered = 0
    with limit_threads(threads), output.csv_writer(csv) as write:
        write([_header(loaded)])
        for batch in _batches(loaded, sources):
            if isinstance(batch, CharrecError):
                output.fault(batch)
                failed += 1
                continue
            answers = _answers(loaded, *batch, alphabet)
            answered += len(answers)
            write(map(_row, answers))
            for answer in answers:
                if json:
                    output.as_json(answer)
                elif csv is None:
                    print(_line(answer))
        if not answered:
            raise typer.Exit(2)
    shared.exit_for_faults(failed, answered)


def _batches(
    model: Model, sources: list[Path]
) -> Iterator[tuple[Sequence[str], Any] | CharrecError]:
    """The names and samples of a few at a time, or what is wrong with one file."""

    def is_image(path: Path) -> bool:
        holds_many = is_pack(path) or path.suffix.lower() == ".mat"
        return has_image_suffix(path) or (model.takes_images and not holds_many)

    for are_images, run in groupby(sources, is_image):
        paths = list(run)
        if are_images:
            yield from _image_batches(paths)
            continue
        for path in paths:
            try:
                samples = _many_samples(model, path)
            except CharrecError as error:
                yield error
                continue
            for start in range(0, len(samples), _ROWS_AT_ONCE):
                some = samples[start : start + _ROWS_AT_ONCE]
                yield [f"{path}[{start + index}]" for index in range(len(some))], some


def _image_batches(paths: list[Path]) -> Iterator[tuple[Sequence[str], Any] | CharrecError]:
    for start in range(0, len(paths), _FILES_AT_ONCE):
        some = paths[start : start + _FILES_AT_ONCE]
        read = list(zip(map(str, some), read_characters(some), strict=True))
        yield from (image for _, image in read if isinstance(image, CharrecError))
        if good := [pair for pair in read if not isinstance(pair[1], CharrecError)]:
            yield [name for name, _ in good], [image for _, image in good]


def _many_samples(model: Model, path: Path) -> Any:
    with naming(path):
        if archives.is_idx(path):
            return as_samples(archives.read_idx(path))
        if path.suffix.lower() == ".npz":
            return as_samples(archives.read_npz(path, "test")[0])
    return model.table_rows(path)


def _answers(
    model: Model, names: Sequence[str], samples: Any, alphabet: str | None
) -> list[Answer]:
    if not model.labels:
        targets, values = model.table_schema.targets, model.predict(samples).reshape(len(names), -1)
        return [
            {"input": name, "values": dict(zip(targets, row, strict=True))}
            for name, row in zip(names, values.tolist(), strict=True)
        ]
    predictions = model.judge(samples, alphabet)
    columns = (
        predictions.labels,
        predictions.confidence,
        predictions.blank,
        predictions.unfamiliar,
    )
    return [
        {
            "input": name,
            "label": None if blank else label,
            "confidence": round(confidence, 4),
            "runners_up": [
                {"label": other, "confidence": round(score, 4)}
                for other, score in predictions.runners_up(index)
            ],
            "blank": blank,
            "unfamiliar": unfamiliar,
        }
        for index, (name, label, confidence, blank, unfamiliar) in enumerate(
            zip(names, *(column.tolist() for column in columns), strict=True)
        )
    ]


def _header(model: Model) -> list[str]:
    if not model.labels:
        return ["input", *model.table_schema.targets]
    return ["input", "label", "confidence", "runner_up", "blank", "unfamiliar"]


def _row(answer: Answer) -> list[object]:
    if "values" in answer:
        return [answer["input"], *answer["values"].values()]
    second = answer["runners_up"][0]["label"] if answer["runners_up"] else None
    return [
        answer["input"],
        answer["label"],
        answer["confidence"],
        second,
        answer["blank"],
        answer["unfamiliar"],
    ]


def _line(answer: Answer) -> str:
    if "values" in answer:
        cells = [f"{value:.6g}" for value in answer["values"].values()]
    elif answer["blank"]:
        cells = ["(blank)"]
    else:
        others = ", ".join(
            f"{one['label']} {one['confidence']:.1%}" for one in answer["runners_up"]
        )
        cells = [answer["label"], f"{answer['confidence']:.1%}", f"then {others}" if others else ""]
        cells += ["unfamiliar"] * answer["unfamiliar"]
        cells += ["perhaps not one character: try read"] * (answer["confidence"] < 0.02)
    return "\t".join(map(printable, [answer["input"], *cells]))
