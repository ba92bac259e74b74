"""Builds a Network from MATLAB's layers and processing settings, whichever file they came from."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from charrec.arrays import Floats
from charrec.errors import DataError, listing
from charrec.network import TRANSFERS, Network
from charrec.network.processing import Keep, Project, Scale, Step

log = logging.getLogger("charrec")
Settings = Mapping[str, Any]
DELAYS = "it has delays; in MATLAB, make each delayed value an input of a plain fitnet"
SEVERAL_PORTS = "it has several inputs or outputs; in MATLAB, stack them into one of each"


class Layer(NamedTuple):
    transfer: str
    bias: Floats | None
    links: dict[int, Floats]
    """The matrix by which it reads each signal: 0 is the input, and n the output of layer n."""


def assemble(
    layers: Sequence[Layer],
    inputs: Sequence[tuple[str, Settings]],
    outputs: Sequence[tuple[str, Settings]],
) -> Network:
    """`inputs` and `outputs` name the processing steps, from the user's side inwards."""
    sizes = [layers[0].links[0].shape[1]]
    for number, layer in enumerate(layers, 1):
        if layer.transfer not in TRANSFERS:
            raise DataError(
                f"layer {number} is {layer.transfer}, which charrec lacks; "
                f"retrain it in MATLAB with one of {listing(TRANSFERS)}"
            )
        if not layer.links or max(layer.links) >= number:
            raise DataError(f"layer {number} is not fed forward from the layers before it")
        sizes.append(len(next(iter(layer.links.values()))))
    cascade = any(set(layer.links) != {index} for index, layer in enumerate(layers))
    weights = [_matrix(layer, sizes[: index + 2], cascade) for index, layer in enumerate(layers)]
    flat = np.concatenate([matrix.ravel(order="F") for matrix in weights])
    network = Network(sizes, [layer.transfer for layer in layers], cascade=cascade, weights=flat)
    network.input_steps = _steps(inputs, sizes[0])
    network.output_steps = _steps(outputs, sizes[-1])
    if not np.isfinite(network.predict(np.zeros((1, network.inputs)))).all():
        raise DataError("its processing settings are incomplete, or not finite numbers")
    return network


def _matrix(layer: Layer, sizes: list[int], cascade: bool) -> Floats:
    units, signals = sizes[-1], range(0 if cascade else len(sizes) - 2, len(sizes) - 1)
    if layer.bias is None or any(signal not in layer.links for signal in signals):
        log.warning("a bias or link that the network lacks is held as zeros, which training moves")
    bias = np.zeros(units) if layer.bias is None else layer.bias.ravel()
    parts = [layer.links.get(signal, np.zeros((units, sizes[signal]))) for signal in signals]
    if any(part.shape != (units, sizes[n]) for n, part in zip(signals, parts, strict=True)):
        raise DataError("the sizes of its weight matrices do not fit together")
    return np.column_stack([bias, *parts])


def _steps(named: Sequence[tuple[str, Settings]], width: int) -> tuple[Step, ...]:
    """From the network outwards, because only there is the width always known."""
    steps: list[Step] = []
    for name, settings in reversed(named):
        if step := _step(name, settings, width):
            if step.apply(np.zeros((1, step.width))).shape != (1, width):
                raise DataError(f"the settings of {name} do not fit the network")
            steps.insert(0, step)
            width = step.width
    return tuple(steps)


def _step(name: str, settings: Settings, width: int) -> Step | None:
    def get(field: str) -> Floats:
        return np.asarray(settings[field], np.float64).ravel()

    def scale(offset: Floats, gain: Floats, base: Floats) -> Scale:
        return Scale(offset, gain, np.full_like(gain, base))

    if "no_change" in settings and get("no_change").any():
        return None
    match name:
        case "mapminmax" | "mapstd" if "gain" in settings:
            return scale(
                get("xoffset"), get("gain"), get("ymin" if name == "mapminmax" else "ymean")
            )
        case "mapminmax":
            span = get("xmax") - get("xmin")
            return scale(
                get("xmin"), (get("ymax") - get("ymin")) / np.where(span, span, 1), get("ymin")
            )
        case "mapstd":
            spread = get("xstd")
            return scale(get("xmean"), get("ystd") / np.where(spread, spread, 1), get("ymean"))
        case "processpca":
            return Project(
                np.asarray(settings["transform"], np.float64).reshape(width, -1).T.copy()
            )
        case "removeconstantrows" | "removerows":
            return _keep(settings)
        case "fixunknowns" if "unknown" in settings and not get("unknown").size:
            return None
    raise DataError(
        f"it uses the step {name}, which charrec cannot reproduce; in MATLAB, "
        "apply that to the data, take it out of processFcns and train again"
    )


def _keep(settings: Settings) -> Keep | None:
    keep = np.ravel(settings["keep" if "keep" in settings else "keep_ind"]).astype(int) - 1
    dropped = np.size(settings.get("remove", settings.get("constants", ())))
    total = int(np.ravel(settings.get("xrows", max(keep.max() + 1, len(keep) + dropped)))[0])
    if not 0 <= keep.min() <= keep.max() < total <= 1_000_000:
        raise DataError("the rows that it keeps are out of range")
    kept = np.isin(np.arange(total), keep)
    constants = np.ravel(settings.get("constants", np.full(total - len(keep), np.nan))).astype(
        float
    )
    return None if kept.all() else Keep(kept, constants)
