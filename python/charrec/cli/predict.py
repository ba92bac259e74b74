"""charrec predict"""

from pathlib import Path
from typing import Annotated, Any

import typer

from charrec.cli import output, shared
from charrec.data.images import folders
from charrec.data.images.pictures import has_image_suffix
from charrec.errors import CharrecError, listing
from charrec.model.answers import answer_files, header_of
from charrec.model.predictions import allowed_classes
from charrec.text import csv_text, printable
from charrec.threads import limit_threads

EPILOG = "Example: charrec predict drawing.png"


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(help="images of one character each, folders, or tables", metavar="INPUT..."),
    ],
    model: shared.ModelFile = None,
    alphabet: shared.Alphabet = None,
    inputs: shared.Inputs = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
    csv: shared.Csv = None,
    json: shared.Json = False,
    threads: shared.Threads = None,
) -> None:
    """Give one answer for each character image or table row."""
    loaded, path = shared.open_model(model)
    if alphabet is not None:
        allowed_classes(loaded.labels, alphabet)
    sources = folders.expand(paths, has_image_suffix)
    shared.check_csv(csv, json)
    if len(loaded.table_schema.targets) > 1 and not (json or csv):
        output.note(f"Columns: {listing(header_of(loaded))}")
    shared.check_outputs([path, *sources], csv=csv)
    failed = answered = 0
    with limit_threads(threads), output.text_writer(csv) as write:
        write(csv_text([header_of(loaded)]))
        for answers in answer_files(
            loaded, sources, alphabet, shared.table_use(sheet, header, inputs)
        ):
            if isinstance(answers, CharrecError):
                output.fault(answers)
                failed += 1
                continue
            answered += len(answers)
            if csv:
                write(answers.to_csv())
            if json:
                for answer in answers.to_dicts():
                    output.as_json(answer)
            elif csv is None:
                print("\n".join(map(_line, answers.to_dicts())))
        if not answered:
            raise typer.Exit(2)
    shared.exit_for_faults(failed, answered)


def _line(answer: dict[str, Any]) -> str:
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
