"""Finds the features and the prediction of an ONNX model, and checks that it is a function of one row."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import onnx
from google.protobuf.message import DecodeError, Message  # type: ignore[import-untyped]

from schemas.data import Label
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.models.assembly import Damaged, Unsupported
from workers.models.formats.imported import Imported, class_numbers, placeholders, renamed
from workers.models.formats.onnx_lifting import attributes, lift
from workers.models.formats.sample import differing
from workers.models.graph import Graph, Input
from workers.models.model import Model

PROBE_ROWS = 16

_FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)
_TREE_STEPS = 10


def read_onnx(content: bytes) -> Imported:
    proto = _parsed(content)
    classes = _classes(proto.graph)
    inputs, names, named = _inputs(proto.graph)
    result = _expose_result(proto.graph)
    one_row = any(_shape(entry)[0] == 1 for entry in _fed(proto.graph))
    graph = Graph(proto.SerializeToString(), inputs, result, [0], _operations(proto), one_row)
    values, labels = _probes(proto.graph, inputs)
    outcome = _outcome(graph, values, labels)
    classes = _checked_classes(classes, outcome, proto.graph)
    model = Model(
        features=names,
        body=replace(graph, columns=list(range(len(outcome)))[-1 if len(classes) == 2 else 0 :]),
        classes=classes,
        levels={names[index]: [] for index in labels},
        needs_value=[names[index] for index in _refusing_gaps(graph, values[:, :1], labels)],
    )
    imported = Imported(lift(proto.graph, model) or model, "onnx", named)
    stated = {entry.key: entry.value for entry in proto.metadata_props}.get("features")
    return renamed(imported, json.loads(stated)) if stated else imported


def _parsed(content: bytes) -> onnx.ModelProto:
    try:
        proto: onnx.ModelProto = onnx.ModelProto.FromString(content)
    except DecodeError:
        raise Damaged("it is not whole ONNX") from None
    for part in _messages(proto):
        if isinstance(part, onnx.TensorProto) and (part.data_location == part.EXTERNAL or part.external_data):
            raise InvalidInput(
                "The ONNX file refers to external data, which is never opened. Export it as one file, with "
                "`external_data=False` in PyTorch."
            )
        if isinstance(part, onnx.NodeProto) and part.op_type == "EPContext":
            raise Unsupported("a graph compiled for one device", "Upload the graph as it was exported.")
    return proto


def _messages(message: Message) -> Iterator[Message]:
    """Every part, also inside subgraphs, attributes and functions."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _messages(part)


def _fed(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    constants = {tensor.name for tensor in graph.initializer}
    return [entry for entry in graph.input if entry.name not in constants]


def _shape(entry: onnx.ValueInfoProto) -> list[int]:
    """0 stands for any size."""
    return [max(dimension.dim_value, 0) for dimension in entry.type.tensor_type.shape.dim]


def _inputs(graph: onnx.GraphProto) -> tuple[list[Input], list[str], bool]:
    """The inputs, the features' names, and whether those are real: they are where each feature is an input."""
    inputs: list[Input] = []
    count = 0
    for entry in _fed(graph):
        shape = _shape(entry)
        if len(shape) not in (1, 2) or shape[0] > 1 or 0 in shape[1:]:
            raise Unsupported(
                f"the input `{entry.name}` of shape {[size or 'any' for size in shape]}",
                "Export it for a table: any number of rows (a dynamic first axis) by a fixed number of features.",
            )
        dtype = onnx.helper.tensor_dtype_to_np_dtype(entry.type.tensor_type.elem_type).name
        first, count = count, len(placeholders("x", count + (shape[1] if len(shape) == 2 else 1)))
        inputs.append(Input(entry.name, dtype, list(range(first, count)), flat=len(shape) == 1))
    if not inputs:
        raise Damaged("it has no input")
    named = count == len(inputs) > 1
    return inputs, [entry.name for entry in inputs] if named else placeholders("x", count), named


def _classes(graph: onnx.GraphProto) -> list[Label]:
    for node in reversed(graph.node):
        for name, labels in attributes(node).items():
            if name.startswith("classlabels_"):
                return [label.decode() if isinstance(label, bytes) else label for label in labels]
    return []


def _expose_result(graph: onnx.GraphProto) -> str:
    """The name of the one output that holds numbers. A ZipMap's dictionaries are replaced by the table behind them."""
    outputs = {entry.name: entry for entry in graph.output}
    for node in [node for node in graph.node if node.op_type == "ZipMap" and node.output[0] in outputs]:
        graph.node.remove(node)
        outputs[node.output[0]].CopyFrom(
            onnx.helper.make_tensor_value_info(node.input[0], onnx.TensorProto.FLOAT, None)
        )
    numeric = [entry.name for entry in graph.output if entry.type.tensor_type.elem_type in _FLOATS]
    if len(numeric) != 1:
        raise Unsupported(
            f"{len(numeric)} numeric outputs", "Export it with one: the prediction, or the probabilities."
        )
    return str(numeric[0])


def _operations(proto: onnx.ModelProto) -> int:
    trees = sum(len(set(attributes(node).get("nodes_treeids", ()))) for node in proto.graph.node)
    return _TREE_STEPS * trees or proto.ByteSize() // 40


def _probes(graph: onnx.GraphProto, inputs: list[Input]) -> tuple[Floats, dict[int, list[str]]]:
    """Rows that nearly any model accepts, and the labels of the text features."""
    values = np.random.default_rng(0).uniform(0.1, 1, (inputs[-1].features[-1] + 1, PROBE_ROWS))
    labels: dict[int, list[str]] = {}
    for entry in inputs:
        level = _first_level(graph, entry.name)
        if entry.dtype == "object":
            labels |= {index: [level.decode() if isinstance(level, bytes) else ""] for index in entry.features}
            values[entry.features] = 0
        elif not entry.dtype.startswith("float") or (isinstance(level, int) and len(entry.features) == 1):
            values[entry.features] = level if isinstance(level, int) else 1
    return values, labels


def _first_level(graph: onnx.GraphProto, name: str) -> bytes | int | None:
    """A level that the first encoder after this input knows, since it may refuse any other."""
    reached = {name}
    for node in graph.node:
        if reached.intersection(node.input) and node.op_type != "Concat":
            reached.update(node.output)
            for key, levels in attributes(node).items():
                if key in ("cats_strings", "cats_int64s"):
                    return next(iter(levels), None)
    return None


def _outcome(graph: Graph, values: Floats, labels: dict[int, list[str]]) -> Floats:
    together, apart = graph.run(values, labels), replace(graph, one_row=True).run(values, labels)
    if not together.size or not np.isfinite(together).all():
        raise Damaged("it predicts no number for features between 0 and 1")
    if together.shape != apart.shape or differing(apart, together).any():
        raise Unsupported("randomness, or other rows, in a row's prediction", "Export it in evaluation mode.")
    return together


def _refusing_gaps(graph: Graph, row: Floats, labels: dict[int, list[str]]) -> Iterator[int]:
    """The features whose type has no gap, or whose gap makes the prediction NaN."""
    for entry in graph.inputs:
        for index in entry.features:
            with_gap = np.where(np.arange(len(row))[:, None] == index, np.nan, row)
            try:
                takes_gap = entry.dtype.startswith("float") and np.isfinite(graph.run(with_gap, labels)).all()
            except InvalidInput:
                takes_gap = False
            if not takes_gap:
                yield index


def _checked_classes(classes: list[Label], outcome: Floats, graph: onnx.GraphProto) -> list[Label]:
    if len(outcome) == 1:
        last = next(
            node.op_type for node in reversed(graph.node) if node.op_type not in ("Reshape", "Squeeze", "Identity")
        )
        return [*class_numbers(1)] if last == "Sigmoid" else []
    if outcome.min() < -1e-5 or np.abs(outcome.sum(axis=0) - 1).max() > 1e-4:
        raise Unsupported(
            f"{len(outcome)} outputs that are not probabilities",
            "Export one target at a time, or end a classifier with its softmax.",
        )
    return classes if len(classes) == len(outcome) else [*class_numbers(len(outcome))]
