"""Networks on grids. The first layer is computed once for the rows; a grid point only shifts it."""

from functools import cache, partial

import numba
import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.fingerprint.evaluators import Sums
from workers.fingerprint.grids import Grid
from workers.fingerprint.responses import LINKS, weighted_response
from workers.kernels import bare_step, kernel, reads, writes
from workers.models.dense import Linear, Network
from workers.models.exponential import exp
from workers.models.links import AnyLink
from workers.tables.feature_matrix import Features

_ACTIVATIONS = ("identity", "relu", "tanh", "logistic")
_IDENTITY, _RELU, _TANH, _LOGISTIC = range(len(_ACTIVATIONS))


class Layers:
    # So that the layers stay in the cache.
    chunk_rows = 256

    def __init__(self, body: Network | Linear, link: AnyLink, features: Features) -> None:
        network = body if isinstance(body, Network) else _as_network(body)
        self._design, self._first, self._bias = network.design, network.weights[0], network.biases[0]
        self._widths = np.array([len(bias) for bias in network.biases])
        self._activations = np.array([_ACTIVATIONS.index(name) for name in network.activations])
        self._weights = np.concatenate([weights.ravel() for weights in network.weights[1:]])
        self._biases = np.concatenate(network.biases[1:])
        self._link, self._values = LINKS.index(link), features.values
        self._shifts = cache(partial(_shifts, network))

    def coordinates(self, feature: int, values: Floats) -> Floats:
        return values

    def on(self, rows: Positions, weight: Floats, *, exact: bool) -> Sums:
        design = self._design.apply(self._values[:, rows])
        units, weight = self._first @ design + self._bias[:, None], np.ascontiguousarray(weight)
        # Single precision is twice as fast, and its error is far below that of a grid or a sample.
        precision = "float64" if exact else "float32"
        layers = self._widths, self._activations, self._weights.astype(precision), self._biases
        room = np.empty((2, self._widths.max() + 1, len(rows)), precision), np.empty((self._widths[-1], len(rows)))

        def sums(grids: tuple[Grid, ...]) -> Floats:
            moved = np.concatenate([np.flatnonzero(self._design.source == grid.feature) for grid in grids])
            rest = (units - self._first[:, moved] @ design[moved]).astype(precision, copy=False)
            first, second = [*map(self._shifts, grids), np.zeros((1, len(units)))][:2]
            totals = np.empty((len(first), len(second)))
            _FORWARD[precision](rest, first, second, *layers, self._link, weight, *room, totals)
            return totals.reshape([len(grid) for grid in grids])

        return sums


def _shifts(network: Network, grid: Grid) -> Floats:
    """What the feature adds to the first layer, shape (points, units)."""
    columns, design = network.design.of_feature(grid.feature, grid.points)
    return np.ascontiguousarray((network.weights[0][:, columns] @ design).T)


def _as_network(linear: Linear) -> Network:
    weights, biases = [linear.weights, np.eye(linear.outputs)], [linear.intercept, np.zeros(linear.outputs)]
    return Network(linear.design, weights, biases, ["identity"])


@bare_step
def _activate(activation: int, inputs: Floats, unit: int, bias: float, outputs: Floats, at: int) -> None:
    if activation == _RELU:
        zero = outputs.dtype.type(0)
        for row in range(inputs.shape[1]):
            value = inputs[unit, row] + bias
            outputs[at, row] = value if value > zero else zero
    elif activation == _IDENTITY:
        for row in range(inputs.shape[1]):
            outputs[at, row] = inputs[unit, row] + bias
    else:
        # tanh(x) = 2 logistic(2x) - 1
        stretch = 2.0 if activation == _TANH else 1.0
        for row in range(inputs.shape[1]):
            outputs[at, row] = stretch / (1.0 + exp(-stretch * (inputs[unit, row] + bias))) + (1.0 - stretch)


@bare_step
def _last_layer(
    activation: int, inputs: Floats, bias: Floats, weights: Floats, intercepts: Floats, room: Floats, margins: Floats
) -> None:
    """It has few outputs, so each unit is added to their sums, in `room`, while it is in the cache."""
    outputs, rows = margins.shape
    room[1 : 1 + outputs].fill(0)
    for unit in range(len(bias)):
        _activate(activation, inputs, unit, bias[unit], room, 0)
        for output in range(outputs):
            factor = weights[output * len(bias) + unit]
            for row in range(rows):
                room[1 + output, row] += factor * room[0, row]
    for output in range(outputs):
        for row in range(rows):
            margins[output, row] = intercepts[output] + room[1 + output, row]


def _forward(
    rest: Floats, first: Floats, second: Floats, widths: Integers, activations: Integers, weights: Floats,
    biases: Floats, link: int, weight: Floats, room: Floats, margins: Floats, totals: Floats,
) -> None:  # fmt: skip
    """`rest` is the first layer without the moved features, shape (units, rows). Later layers come flattened."""
    active, summed, bias = room[0], room[1], np.empty(room.shape[1], room.dtype)
    for i in range(len(first)):
        for j in range(len(second)):
            for unit in range(widths[0]):
                bias[unit] = first[i, unit] + second[j, unit]
            inputs, weight_at, bias_at = rest, 0, 0
            for layer in range(len(widths) - 2):
                width, next_width = widths[layer], widths[layer + 1]
                for unit in range(width):
                    _activate(activations[layer], inputs, unit, bias[unit], active, unit)
                matrix = weights[weight_at : weight_at + width * next_width].reshape(next_width, width)
                np.dot(matrix, active[:width], summed[:next_width])
                for unit in range(next_width):
                    bias[unit] = biases[bias_at + unit]
                inputs, weight_at, bias_at = summed, weight_at + width * next_width, bias_at + next_width
            _last_layer(
                activations[-1], inputs, bias[: widths[-2]], weights[weight_at:], biases[bias_at:], active, margins
            )
            totals[i, j] = weighted_response(link, margins, weight)


_FORWARD = {
    precision: kernel(
        reads(precision, 2), *[reads("float64", 2)] * 2, *[reads("int64")] * 2, reads(precision), reads("float64"),
        numba.int64, reads("float64"), writes(precision, 3), *[writes("float64", 2)] * 2, fast_math=True,
    )(_forward)
    for precision in ("float32", "float64")
}  # fmt: skip
