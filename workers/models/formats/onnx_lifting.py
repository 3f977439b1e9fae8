"""Recognises an ONNX graph that is only trees or dense layers, so that it is explained as they are.

The graph must be one chain of known nodes, and what is built from it must predict as onnxruntime does. Otherwise the
graph stays with onnxruntime.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx.numpy_helper import to_array

from schemas.models import Link
from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.models.columns import Columns
from workers.models.dense import Activation, Linear, Network
from workers.models.formats.onnx_trees import read_trees
from workers.models.formats.sample import differing
from workers.models.graph import Graph
from workers.models.links import all_predictions
from workers.models.model import Model
from workers.models.trees import LEAF, Trees

PROBE_ROWS = 256

_ACTIVATIONS: dict[str, Activation] = {"Relu": "relu", "Tanh": "tanh", "Sigmoid": "logistic"}

# What may follow the margins. None of these has a kink that the probes could miss.
_ENDINGS = {
    *("Identity", "Cast", "Reshape", "Squeeze", "Unsqueeze", "Flatten", "Concat", "Constant", "Sub", "Mul"),
    *("Sigmoid", "Softmax", "Exp", "Normalizer", "ArgMax", "ArrayFeatureExtractor"),
}


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {entry.name: onnx.helper.get_attribute_value(entry) for entry in node.attribute}


def lift(graph: onnx.GraphProto, model: Model) -> Model | None:
    assert isinstance(model.body, Graph)
    if len(model.body.inputs) > 1 or model.body.inputs[0].dtype not in ("float32", "float64"):
        return None
    try:
        chain = _follow(graph, model.body.inputs[0].name, _Chain(len(model.features), model.body.inputs[0].dtype))
        if chain is None:
            return None
        body = chain.body()
        unfilled = [] if isinstance(body, Trees) else [model.features[index] for index in chain.columns().unfilled()]
        probes = _probes(body, len(model.features), [name not in unfilled for name in model.features])
        expected = model.body.margins(probes)
    except (InvalidInput, KeyError, ValueError):
        return None
    for candidate, link in _readings(body, len(model.classes)):
        if not differing(all_predictions(link, candidate.margins(probes))[-len(expected) :], expected).any():
            return replace(model, body=candidate, link=link, needs_value=unfilled)
    return None


@dataclass
class _Chain:
    """What the nodes so far compute: stages on each feature, then either trees or layers."""

    width: int
    precision: str
    stages: list[Floats] = field(default_factory=list)
    trees: Trees | None = None
    weights: list[Floats] = field(default_factory=list)
    biases: list[Floats] = field(default_factory=list)
    activations: list[Activation] = field(default_factory=list)

    def absorb(self, node: onnx.NodeProto, operands: list[Floats]) -> bool:
        """Extends the chain by a node whose other inputs are the constants `operands`, if it can."""
        kind, options = node.op_type, attributes(node)
        if kind == "Identity" or (kind == "Cast" and self._is_precision(options["to"])):
            return True
        if self.trees is not None:
            return False
        if kind in ("TreeEnsembleRegressor", "TreeEnsembleClassifier") and not self.weights:
            self.trees = read_trees(options, self.width)
        elif kind in ("LinearRegressor", "LinearClassifier"):
            biases = np.array(options.get("intercepts", [0.0]))
            self._add_layer(np.reshape(options["coefficients"], (len(biases), -1)), biases)
        elif kind in ("MatMul", "Gemm") and not options.get("transA"):
            matrix = np.atleast_2d(operands[0] if options.get("transB") else operands[0].T) * options.get("alpha", 1)
            self._add_layer(matrix, np.ravel(operands[1]) * options.get("beta", 1) if operands[1:] else np.zeros(1))
        elif kind in _ACTIVATIONS and len(self.weights) > len(self.activations):
            self.activations.append(_ACTIVATIONS[kind])
        else:
            return self._absorb_elementwise(kind, options, operands)
        return True

    def columns(self) -> Columns:
        stages = np.stack(self.stages or [np.repeat([[np.nan], [0], [1], [1]], self.width, axis=1)], axis=1)
        if (stages[2:] <= 0).any():
            raise ValueError("a stage reverses the order of a feature")
        return Columns(np.arange(self.width), np.full(self.width, np.nan), stages[0], stages[1], stages[2], stages[3])

    def body(self) -> Trees | Linear | Network:
        if self.trees is not None:
            return replace(self.columns(), precision=self.precision).fold_trees(self.trees, [None] * self.width)
        if self.activations[len(self.weights) - 1 :] not in ([], ["logistic"]):
            raise ValueError("the last activation is no link")
        return self.columns().fold_layers(self.weights, self.biases, self.activations[: len(self.weights) - 1])

    def _is_precision(self, element_type: int) -> bool:
        return onnx.helper.tensor_dtype_to_np_dtype(element_type).name == self.precision

    def _add_layer(self, weights: Floats, biases: Floats) -> None:
        if len(self.weights) > len(self.activations):
            self.activations.append("identity")
        self.weights.append(weights.astype(np.float64))
        self.biases.append(np.zeros(len(weights)) + biases)

    def _absorb_elementwise(self, kind: str, options: dict[str, Any], operands: list[Floats]) -> bool:
        if kind == "Imputer" and not self.weights and np.isnan(options.get("replaced_value_float", 0.0)):
            stage = self._stage(fill=options["imputed_value_floats"])
        elif kind == "Scaler" and not self.weights:
            stage = self._stage(shift=np.negative(options["offset"]), factor=options["scale"])
        elif kind in ("Add", "Sub", "Mul", "Div"):
            part = {"Add": "shift", "Sub": "shift", "Mul": "factor", "Div": "divisor"}[kind]
            stage = self._stage(**{part: np.ravel(operands[0]) * (-1 if kind == "Sub" else 1)})
        else:
            return False
        if not self.weights:
            self.stages.append(stage)
            return True
        if len(self.weights) == len(self.activations):
            self._add_layer(np.eye(len(self.biases[-1])), np.zeros(1))
        _, shift, factor, divisor = stage
        self.weights[-1] *= (factor / divisor)[:, None]
        self.biases[-1] = (self.biases[-1] + shift) * factor / divisor
        return True

    def _stage(
        self, fill: ArrayLike = np.nan, shift: ArrayLike = 0, factor: ArrayLike = 1, divisor: ArrayLike = 1
    ) -> Floats:
        width = len(self.biases[-1]) if self.biases else self.width
        return np.array([np.broadcast_to(part, width) for part in (fill, shift, factor, divisor)], dtype=np.float64)


def _follow(graph: onnx.GraphProto, tensor: str, chain: _Chain) -> _Chain | None:
    constants = {entry.name: entry for entry in graph.initializer}
    constants |= {node.output[0]: attributes(node)["value"] for node in graph.node if node.op_type == "Constant"}
    nodes = [node for node in graph.node if node.op_type != "Constant"]
    while nodes and nodes[0].input[0] == tensor and set(nodes[0].input[1:]) <= constants.keys():
        if not chain.absorb(nodes[0], [to_array(constants[name]) for name in nodes[0].input[1:]]):
            break
        tensor = nodes.pop(0).output[-1]
    complete = (chain.trees is not None or chain.weights) and all(node.op_type in _ENDINGS for node in nodes)
    return chain if complete else None


def _readings(body: Trees | Linear | Network, classes: int) -> Iterator[tuple[Trees | Linear | Network, Link]]:
    """Exporters differ in how they write a link, and in whether two classes have one margin or two."""
    if classes != 2:
        yield from (
            (body, link)
            for link in get_args(Link)
            if body.outputs == max(classes, 1) and (classes or link != "softmax")
        )
        return
    event = body.keep_outputs([body.outputs - 1])
    yield event, "logistic"
    yield event, "identity"
    yield event.rescaled(2), "logistic"
    if body.outputs == 2:
        yield body, "softmax"


def _probes(body: Trees | Linear | Network, width: int, takes_gaps: list[bool]) -> Floats:
    """Rows on and just above the thresholds, or at several distances from the features' centres; some with gaps."""
    random = np.random.default_rng(0)
    values = random.normal(size=(width, PROBE_ROWS)) * np.geomspace(1e-3, 10, PROBE_ROWS)
    if isinstance(body, Trees):
        splits = (body.feature != LEAF) & (np.abs(body.threshold) < np.finfo(np.float32).max)
        for feature in np.unique(body.feature[splits]):
            ties = random.choice(body.threshold[splits & (body.feature == feature)], PROBE_ROWS)
            values[feature] = np.where(random.random(PROBE_ROWS) < 0.5, ties, np.nextafter(ties, np.inf))
    else:
        values = values / body.design.factor[:, None] + body.design.center[:, None]
    values[(random.random(values.shape) < 0.05) & np.array(takes_gaps)[:, None]] = np.nan
    return values
