"""The model file: safetensors, with one JSON metadata key that holds all but the arrays."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from charrec import files
from charrec.errors import ModelError
from charrec.model import schema
from charrec.model.migrations import MIGRATIONS
from charrec.network import Network
from charrec.network.conv import ConvNetwork, Convolution
from charrec.network.processing import Step

T = TypeVar("T")
Tensors = dict[str, NDArray[Any]]

VERSION = 3
_KEY = "charrec"


def write(parts: Mapping[str, object], path: files.PathLike) -> None:
    """`parts` are the fields of one kind of `schema.Content`, as the classes that compute."""
    tensors: Tensors = {}
    named: dict[int, tuple[str, object]] = {}

    def encode(value: object) -> object:
        if isinstance(value, Network):
            return {name: getattr(value, name) for name in schema.Network.__struct_fields__}
        if isinstance(value, ConvNetwork):
            return {"layers": [layer._asdict() for layer in value.layers], "weights": value.weights}
        if not isinstance(value, np.ndarray):
            raise NotImplementedError(type(value))
        # The recipe holds the encoder too, whose weights are stored once.
        name, _ = named.setdefault(id(value), (f"tensor{len(tensors)}", value))
        tensors[name] = _narrowed(value)
        return name

    content = msgspec.to_builtins(parts, enc_hook=encode)
    msgspec.convert(content, schema.Content)
    header = {"format": VERSION, "checksum": checksum(content, tensors), "model": content}
    files.write(path, safetensors.numpy.save(tensors, {_KEY: json.dumps(header)}))


class SavedModel:
    """A model file, checked and brought to the present format."""

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            raise ModelError("it is a folder; name a model file")
        files.check_file_size(path.stat().st_size)
        with safetensors.safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
            if _KEY not in metadata:
                raise ModelError("a safetensors file, but not a charrec model")
            header = json.loads(metadata[_KEY])
            if header["format"] > VERSION:
                raise ModelError(
                    f"its format, {header['format']}, is newer than this charrec's, {VERSION}; "
                    "upgrade charrec"
                )
            self._tensors = {name: file.get_tensor(name) for name in names}
        content = header["model"]
        if header["checksum"] != checksum(content, self._tensors):
            raise ModelError("corrupted: its checksum does not match; copy or train it again")
        for version in range(header["format"], VERSION):
            content = MIGRATIONS[version](content)
        self.content: schema.Content = msgspec.convert(content, schema.Content)

    def build(self, part: object, kind: type[T] | Any) -> T:
        """A part of the content, as the class that computes with it."""
        built: T = msgspec.convert(msgspec.to_builtins(part), kind, dec_hook=self._decode)
        return built

    def _decode(self, kind: type, value: Any) -> object:
        if kind is Network:
            return self._network(msgspec.convert(value, schema.Network))
        if kind is ConvNetwork:
            layers = tuple(Convolution(**layer) for layer in value["layers"])
            return ConvNetwork(layers, self._tensors[value["weights"]].astype(np.float32))
        tensor = self._tensors[value]
        return tensor.astype(np.float64) if tensor.dtype.kind == "f" else tensor

    def _network(self, saved: schema.Network) -> Network:
        weights = self._tensors[saved.weights]
        network = Network(saved.sizes, saved.transfers, cascade=saved.cascade, weights=weights)
        network.input_steps = self.build(saved.input_steps, tuple[Step, ...])
        network.output_steps = self.build(saved.output_steps, tuple[Step, ...])
        network.solver, network.parameters = saved.solver, saved.parameters
        return network


def checksum(content: object, tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode())
        digest.update(tensor.data)
    return digest.hexdigest()


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that loses nothing, and in C order, which safetensors assumes."""
    for dtype in (np.float16, np.float32) if array.dtype.kind == "f" else ():
        with np.errstate(over="ignore"):
            narrow = np.ascontiguousarray(array, dtype)
        if np.array_equal(narrow, array):
            return narrow
    return np.ascontiguousarray(array)
