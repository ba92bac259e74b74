"""charrec inspect"""

from pathlib import Path
from typing import Annotated

import typer

from charrec.cli import output, shared
from charrec.data.images.pages import PageImage, open_document
from charrec.data.images.pictures import character_pixels
from charrec.errors import OptionError, naming
from charrec.layout.reading_order import text_in
from charrec.model import Model, ReaderModel, load
from charrec.reading import Reader
from charrec.threads import limit_threads

EPILOG = "Example: charrec inspect drawing.png"


def command(
    image: Annotated[Path, typer.Argument(help="one character, or a page", metavar="IMAGE")],
    model: shared.ModelFile = None,
    alphabet: shared.Alphabet = None,
    page: Annotated[
        bool | None,
        shared.option("what it shows; else by what is found", None, "--page/--character"),
    ] = None,
    plot: shared.Plot = None,
    json: shared.Json = False,
    threads: shared.Threads = None,
) -> None:
    """Draw every stage between an image and its answer."""
    path = shared.model_path(model)
    loaded = load(path)
    if isinstance(loaded, Model) and loaded.preparation is None:
        raise OptionError(f"{path} does not take images; name a model that does with --model")
    plot = plot or shared.default_plot_path(image, "stages")
    shared.check_outputs([path, image], plot=plot)
    if image.suffix.lower() == ".pdf":
        page = True
    with limit_threads(threads), naming(image), open_document(image) as document:
        facts = []
        for index in range(len(document)):
            own = plot if len(document) == 1 else plot.with_stem(f"{plot.stem}-{index + 1}")
            shared.check_outputs([path, image], plot=own)
            facts.append(_inspect(loaded, path is None, document.page(index), page, alphabet, own))
    for one in facts:
        if json:
            output.as_json(one)
        else:
            for line in str(one["text"] or "(blank)").split("\n"):
                output.result(line)
        if one.get("unfamiliar"):
            output.note("It is unfamiliar: like nothing that the model was taught.")
        output.note(f"Wrote {one['plot']}")


def _inspect(
    model: Model | ReaderModel,
    is_bundled: bool,
    page: PageImage,
    as_page: bool | None,
    alphabet: str | None,
    plot: Path,
) -> dict[str, object]:
    """Unless told which, an image with fewer than two characters is one character."""
    from charrec.experiments.plots.page import page_stages

    if as_page is not False or isinstance(model, ReaderModel):
        reader = Reader(None if is_bundled else model, alphabet)
        analysis = reader.analyse(page)
        reading = text_in(reader, analysis)
        if as_page or len(reading.characters) > 1 or isinstance(model, ReaderModel):
            page_stages(reader, analysis, reading, plot)
            return {
                "kind": "page",
                "text": reading.text,
                "turned": reading.turned,
                "plot": str(plot),
            }
    return _character(model, page, alphabet, plot) | {"plot": str(plot)}


def _character(
    model: Model, page: PageImage, alphabet: str | None, plot: Path
) -> dict[str, object]:
    from charrec.experiments.plots.character import character_stages

    grey = character_pixels(page.picture)
    predictions = model.judge([grey], alphabet)
    character_stages(model, grey, predictions, plot)
    scores = {
        label: float(score)
        for label, score in zip(model.labels, predictions.scores[0], strict=True)
    }
    return {
        "kind": "character",
        "text": str(predictions.labels[0]),
        "unfamiliar": bool(predictions.unfamiliar[0]),
        "scores": None if predictions.blank[0] else scores,
    }
