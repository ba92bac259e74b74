"""charrec convert"""

from pathlib import Path
from typing import Annotated

import typer

from charrec import outputs
from charrec.checks import several
from charrec.cli import output, shared
from charrec.errors import OptionError
from charrec.model import load_predictor
from charrec.model.loading import is_bundled

EPILOG = "Examples: charrec convert net.mat m.charrec\n\ncharrec convert m.charrec m.onnx"


def command(
    source: Annotated[Path, typer.Argument(help="a .mat or genFunction .m file, or a model")],
    destination: Annotated[Path, typer.Argument(help="a .charrec or .onnx file")],
    name: Annotated[str | None, shared.option("which network of a .mat file", "VARIABLE")] = None,
    labels: Annotated[str | None, shared.option("the class of each output: A,B,C", "NAMES")] = None,
    json: shared.Json = False,
) -> None:
    """Bring a network in from MATLAB, or send one out as ONNX."""
    kind = destination.suffix.lower()
    if kind not in (".charrec", ".onnx"):
        raise OptionError(f"{destination}: the destination must end in .charrec or .onnx")
    shared.check_outputs(
        [source], other=[(destination, outputs.MODEL if kind == ".charrec" else outputs.ONNX)]
    )
    if source.suffix.lower() in (".mat", ".m"):
        from charrec import matlab

        model = matlab.load_model(
            source, name, None if labels is None else several(str, ",")(labels)
        )
        if not model.labels:
            output.note("It predicts numbers. If its outputs are classes, name them with --labels.")
    elif name is not None or labels is not None:
        raise OptionError("--name and --labels apply only to a source from MATLAB")
    else:
        model = load_predictor(None if is_bundled(str(source)) else source)
    if kind == ".charrec":
        model.save(destination)
    else:
        from charrec import onnx

        onnx.export(model, destination)
        if preparation := model.preparation:
            output.note(
                f"The graph takes {model.inputs} features ({', '.join(preparation.features)}), not "
                "images. charrec.load(...).features(images)[0] computes them."
            )
    if json:
        output.as_json(
            {"destination": str(destination), "inputs": model.inputs, "labels": model.labels}
        )
    else:
        output.result(f"Saved {destination}: {model.network or 'an SVM'}")
