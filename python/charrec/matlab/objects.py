"""`network` objects, as toolbox versions 6 to 8 save them in .mat files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from charrec.data.matfiles import is_hdf5, read_mat
from charrec.errors import DataError, listing, suggestion
from charrec.matlab.assembly import DELAYS, SEVERAL_PORTS, Layer, Settings, assemble
from charrec.network import Network
from charrec.network.solvers import SOLVERS, STOPPING

_MAX_NESTING = 3


def read_object(path: Path, name: str | None, initial: bool) -> Network:
    if is_hdf5(path):
        raise DataError(
            "the network of a v7.3 file is not read; in MATLAB, save it again with '-v7'"
        )
    net = _fields(_choose(read_mat(path), name))
    _require_plain(net)
    stored = _fields(net["revert"]) if initial else net
    layers = [_layer(net, stored, index) for index in range(net["numLayers"].item())]
    network = assemble(
        layers, _processing(net["inputs"].flat[0]), _processing(net["outputs"].flat[-1])
    )
    network.solver = _text(net["trainFcn"]) or network.solver
    network.parameters = _parameters(net, network)
    return network


def _choose(variables: dict[str, Any], name: str | None) -> Any:
    found = dict(pair for key, value in variables.items() for pair in _networks(key, value, 0))
    if not found:
        raise DataError(
            f"it holds no shallow network, only {listing(variables) or 'nothing'}; "
            "a deep-learning network leaves MATLAB through exportONNXNetwork"
        )
    if name is None and len(found) > 1:
        raise DataError(f"it holds several networks; name one of {listing(found)} (`name`)")
    if name is not None and name not in found:
        raise DataError(f"it has no network {name!r}; {suggestion(name, found)}")
    return found[name or next(iter(found))]


def _networks(name: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """Also those within structs and cells, named as MATLAB would reach them."""
    if getattr(value, "classname", None) == "network":
        yield name, value
    elif isinstance(value, np.ndarray) and depth < _MAX_NESTING:
        for field, inner in _fields(value).items():
            yield from _networks(f"{name}.{field}", inner, depth + 1)
        for number, inner in enumerate(value.ravel("F") if value.dtype == object else (), 1):
            yield from _networks(f"{name}{{{number}}}", inner, depth + 1)


def _fields(struct: Any) -> dict[str, Any]:
    """An empty struct comes back from SciPy as a cell."""
    names = struct.dtype.names if struct.size else None
    return {name: struct.flat[0][name] for name in names or ()}


def _text(value: Any) -> str:
    return "".join(value.flat) if value.dtype.kind == "U" else ""


def _require_plain(net: Settings) -> None:
    if net["numInputDelays"].any() or net["numLayerDelays"].any():
        raise DataError(DELAYS)
    outputs = net["outputConnect"].ravel()
    if net["numInputs"].item() != 1 or outputs.sum() != 1 or not outputs[-1]:
        raise DataError(SEVERAL_PORTS)
    for group, field, plain in (
        ("layers", "netInputFcn", "netsum"),
        ("inputWeights", "weightFcn", "dotprod"),
        ("layerWeights", "weightFcn", "dotprod"),
    ):
        for part in filter(None, map(_fields, net[group].flat)):
            if (function := _text(part[field])) != plain:
                raise DataError(
                    f"its {field} is {function}, and charrec has only {plain}; "
                    "train a fitnet or a patternnet on the same data"
                )


def _layer(net: Settings, stored: Settings, index: int) -> Layer:
    matrices = [stored["IW"][index, 0], *stored["LW"][index]]
    connected = [net["inputConnect"][index, 0], *net["layerConnect"][index]]
    links = {
        signal: matrices[signal].astype(np.float64) for signal in np.flatnonzero(connected).tolist()
    }
    if not all(matrix.size for matrix in links.values()):
        raise DataError("these weights were not saved: the network was never configured")
    bias = stored["b"].flat[index].astype(np.float64) if net["biasConnect"].flat[index] else None
    return Layer(_text(_fields(net["layers"].flat[index])["transferFcn"]), bias, links)


def _processing(port: Any) -> list[tuple[str, Settings]]:
    fields = _fields(port)
    if "processFcns" not in fields:
        return []
    names, settings = fields["processFcns"].flat, fields["processSettings"].flat
    return [(_text(name), _fields(one)) for name, one in zip(names, settings, strict=True)]


def _parameters(net: Settings, network: Network) -> dict[str, Any]:
    """MATLAB stores, and ignores, parameters of other solvers; they are dropped here."""
    solver = SOLVERS.get(network.solver)
    known = solver.defaults if solver else STOPPING
    stored = {
        name.replace("lambda", "lambda_"): v for name, v in _fields(net["trainParam"]).items()
    }
    parameters = {
        name: value.item() for name, value in stored.items() if name in known and value.size == 1
    }
    parameters["performance"] = _text(net["performFcn"]) or "mse"
    of_loss = _fields(net["performParam"])
    if "normalization" in of_loss and _text(of_loss["normalization"]) in ("standard", "percent"):
        parameters["normalization"] = _text(of_loss["normalization"])
    share = float(of_loss["regularization"].item()) if "regularization" in of_loss else 0.0
    if 0 < share < 1 and not (solver and solver.finds_decay):
        parameters["regularization"] = share
    return parameters
