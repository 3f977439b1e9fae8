"""Networks on grids. The first layer is computed once for the rows; a grid point only shifts it."""

from functools import cache

import numba
import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.fingerprint.evaluators import Sums
from workers.fingerprint.grids import Grid
from workers.fingerprint.responses import LINKS, weighted_response
from workers.kernels import kernel, reads, step, writes
from workers.models.dense import Linear, Network
from workers.models.exponential import exp
from workers.models.links import AnyLink
from workers.tables.feature_matrix import Features

_ACTIVATIONS = ("identity", "relu", "tanh", "logistic")
_IDENTITY, _RELU, _TANH, _LOGISTIC = range(len(_ACTIVATIONS))


class Layers:
    def __init__(self, body: Network | Linear, link: AnyLink, features: Features) -> None:
        network = body if isinstance(body, Network) else _as_network(body)
        self._design, self._first, self._bias = network.design, network.weights[0], network.biases[0]
        self._widths = np.array([len(bias) for bias in network.biases])
        self._activations = np.array([_ACTIVATIONS.index(name) for name in network.activations])
        self._weights = np.concatenate([weights.ravel() for weights in network.weights[1:]])
        self._biases = np.concatenate(network.biases[1:])
        self._link, self._values = LINKS.index(link), features.values
        self._shifts = cache(self._shifts_at)

    def coordinates(self, feature: int, values: Floats) -> Floats:
        return values

    def on(self, rows: Positions, weight: Floats) -> Sums:
        design = self._design.apply(self._values[:, rows])
        units, weight = self._first @ design + self._bias[:, None], np.ascontiguousarray(weight)
        room = np.empty((2, self._widths.max() + 1, len(rows)))

        def sums(grids: tuple[Grid, ...]) -> Floats:
            moved = np.concatenate([np.flatnonzero(self._design.source == grid.feature) for grid in grids])
            rest = units - self._first[:, moved] @ design[moved]
            first, second = [*map(self._shifts, grids), np.zeros((1, len(units)))][:2]
            totals = np.empty((len(first), len(second)))
            layers = self._widths, self._activations, self._weights, self._biases
            _forward(rest, first, second, *layers, self._link, weight, room, np.empty(len(units)), totals)
            return totals.reshape([len(grid) for grid in grids])

        return sums

    def _shifts_at(self, grid: Grid) -> Floats:
        """What the feature adds to the first layer, shape (points, units)."""
        columns, design = self._design.of_feature(grid.feature, grid.points)
        return np.ascontiguousarray((self._first[:, columns] @ design).T)


def _as_network(linear: Linear) -> Network:
    weights, biases = [linear.weights, np.eye(linear.outputs)], [linear.intercept, np.zeros(linear.outputs)]
    return Network(linear.design, weights, biases, ["identity"])


@step
def _activate(activation: int, inputs: Floats, unit: int, bias: float, outputs: Floats, at: int) -> None:
    if activation in (_IDENTITY, _RELU):
        floor = 0.0 if activation == _RELU else -np.inf
        for row in range(inputs.shape[1]):
            value = inputs[unit, row] + bias
            outputs[at, row] = value if value > floor else floor
    else:
        # tanh(x) = 2 logistic(2x) - 1
        stretch = 2.0 if activation == _TANH else 1.0
        for row in range(inputs.shape[1]):
            outputs[at, row] = stretch / (1.0 + exp(-stretch * (inputs[unit, row] + bias))) + (1.0 - stretch)


@kernel(
    *[reads("float64", 2)] * 3, *[reads("int64")] * 2, *[reads("float64")] * 2, numba.int64, reads("float64"),
    writes("float64", 3), writes("float64"), writes("float64", 2), fast_math=True,
)  # fmt: skip
def _forward(
    rest: Floats, first: Floats, second: Floats, widths: Integers, activations: Integers, weights: Floats,
    biases: Floats, link: int, weight: Floats, room: Floats, shift: Floats, totals: Floats,
) -> None:  # fmt: skip
    """`rest` is the first layer without the moved features, shape (units, rows). Later layers come flattened."""
    active, summed = room[0], room[1]
    margins = active[1 : 1 + widths[-1]]
    for i in range(len(first)):
        for j in range(len(second)):
            for unit in range(len(shift)):
                shift[unit] = first[i, unit] + second[j, unit]
            inputs, bias, weight_at, bias_at = rest, shift, 0, 0
            for layer in range(len(widths) - 2):
                width, next_width = widths[layer], widths[layer + 1]
                for unit in range(width):
                    _activate(activations[layer], inputs, unit, bias[unit], active, unit)
                matrix = weights[weight_at : weight_at + width * next_width].reshape(next_width, width)
                np.dot(matrix, active[:width], summed[:next_width])
                inputs, bias = summed, biases[bias_at:]
                weight_at, bias_at = weight_at + width * next_width, bias_at + next_width
            # The last layer has few outputs, so each unit is added to them while it is in the cache.
            for output in range(len(margins)):
                for row in range(len(weight)):
                    margins[output, row] = biases[bias_at + output]
            for unit in range(widths[-2]):
                _activate(activations[-1], inputs, unit, bias[unit], active, 0)
                for output in range(len(margins)):
                    factor = weights[weight_at + output * widths[-2] + unit]
                    for row in range(len(weight)):
                        margins[output, row] += factor * active[0, row]
            totals[i, j] = weighted_response(link, margins, weight)
