"""A network with its scaling and labels, as an ONNX graph."""

import json
from typing import Any

import numpy as np

from charrec import _core, files
from charrec.errors import ModelError, import_extra
from charrec.model import Model, codes
from charrec.network import Network
from charrec.network.processing import Keep, Project, Scale, Step

_OPSET, _IR_VERSION = 17, 8
_OPERATORS = {
    "tansig": "Tanh",
    "logsig": "Sigmoid",
    "poslin": "Relu",
    "softmax": "Softmax",
    "purelin": "Identity",
}


def export(model: Model | Network, path: files.PathLike) -> None:
    """Writes a graph from float32 `inputs` (N, features) to `outputs` and, for classes, `label`.

    It computes in float64. The graph of an image model takes features, not images.
    """
    if isinstance(model, Network):
        model = Model((), model)
    if (network := model.network) is None:
        raise ModelError("only networks convert to ONNX, and this model is an SVM")
    graph = _Graph()
    outputs = _network(graph, network, graph.node("Cast", "inputs", to=graph.types.DOUBLE))
    graph.node("Cast", outputs, to=graph.types.FLOAT, name="outputs")
    results = [graph.port("outputs", graph.types.FLOAT, network.outputs)]
    if model.labels:
        _label(graph, model, outputs)
        results.append(graph.port("label", graph.types.STRING))
    inputs = [graph.port("inputs", graph.types.FLOAT, network.inputs)]
    files.write(path, graph.serialised(inputs, results, _metadata(model)))


def input_names(model: Model) -> list[str]:
    """A text column of a table is one input for each category, named column=category."""
    return [
        column.name if category is None else f"{column.name}={category}"
        for column in model.table_schema.inputs
        for category in column.categories or [None]
    ]


def _metadata(model: Model) -> dict[str, str]:
    facts: dict[str, object] = {"labels": model.labels, "inputs": input_names(model)}
    if model.preparation:
        facts["features"] = model.preparation.features
    return {key: json.dumps(value) for key, value in facts.items()}


class _Graph:
    def __init__(self) -> None:
        self._onnx = import_extra("onnx", "onnx", "writing ONNX")
        self.types = self._onnx.TensorProto
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, operator: str, *operands: Any, name: str = "", **attributes: object) -> str:
        """Operands are the names of values, or constants."""
        names = [one if isinstance(one, str) else self._constant(one) for one in operands]
        name = name or f"{operator.lower()}{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, names, [name], **attributes))
        return name

    def port(self, name: str, kind: int, *width: int) -> Any:
        return self._onnx.helper.make_tensor_value_info(name, kind, ["N", *width])

    def serialised(self, inputs: list[Any], outputs: list[Any], metadata: dict[str, str]) -> bytes:
        helper = self._onnx.helper
        model = helper.make_model(
            helper.make_graph(self._nodes, "charrec", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="charrec",
            producer_version=_core.VERSION,
        )
        helper.set_model_props(model, metadata)
        return bytes(model.SerializeToString())

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(np.array(value, order="C"), name))
        return name


def _network(graph: _Graph, network: Network, value: str) -> str:
    for step in network.input_steps:
        value = _apply(graph, step, value)
    read = value
    for layer, transfer in zip(network.layers(), network.transfers, strict=True):
        net = graph.node("Gemm", read, layer[:, 1:].T, layer[:, 0])
        value = _transfer(graph, transfer, net)
        read = graph.node("Concat", read, value, axis=1) if network.cascade else value
    for step in reversed(network.output_steps):
        value = _reverse(graph, step, value)
    return value


def _transfer(graph: _Graph, transfer: str, net: str) -> str:
    if transfer in _OPERATORS:
        return graph.node(_OPERATORS[transfer], net)
    below = -1.0 if transfer == "hardlims" else 0.0
    return graph.node("Where", graph.node("Less", net, 0.0), below, 1.0)


def _apply(graph: _Graph, step: Step, value: str) -> str:
    match step:
        case Scale(offset, gain, base):
            return graph.node(
                "Add", graph.node("Mul", graph.node("Sub", value, offset), gain), base
            )
        case Keep(kept, _):
            return graph.node("Gather", value, np.flatnonzero(kept), axis=1)
        case Project(axes):
            return graph.node("MatMul", value, axes)


def _reverse(graph: _Graph, step: Step, value: str) -> str:
    """Every step is affine, so its reverse is known from what it does to 0 and to each axis."""
    width = step.apply(np.zeros((1, step.width))).shape[1]
    images = step.reverse(np.eye(width + 1, width))
    return graph.node("Gemm", value, images[:-1] - images[-1], images[-1])


def _label(graph: _Graph, model: Model, outputs: str) -> None:
    """The nearest code word w has the largest 2 w.y - w.w."""
    assert model.network is not None
    words = codes.output_words(model.code, model.labels, model.network.outputs).astype(np.float64)
    offsets = np.where(np.array(model.labels) == "", -np.inf, -(words**2).sum(axis=1))
    nearness = graph.node("Gemm", outputs, 2 * words.T, offsets - offsets.max())
    winner = graph.node("ArgMax", nearness, axis=1, keepdims=0)
    graph.node("Gather", np.array(model.labels, object), winner, name="label")
