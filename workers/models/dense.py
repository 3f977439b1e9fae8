"""Linear models and dense networks, on design columns that each follow from one feature."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from workers.arrays import Floats, Integers
from workers.models.links import logistic

Activation = Literal["identity", "relu", "tanh", "logistic"]

ACTIVATIONS: dict[Activation, Callable[[Floats], Floats]] = {
    "identity": lambda x: x,
    "relu": lambda x: np.maximum(x, 0.0),
    "tanh": np.tanh,
    "logistic": logistic,
}


@dataclass(frozen=True)
class Design:
    """A column is `(x - center) * factor`, or `at_gap` at a gap. For a category, x is 1 at `level`, else 0."""

    source: Integers
    """The feature behind each column. A feature may have any number of columns, in any order."""
    level: Floats
    """NaN for a number."""
    center: Floats
    factor: Floats
    at_gap: Floats

    def apply(self, values: Floats) -> Floats:
        """Shape (columns, rows), from `values` of shape (features, rows)."""
        return self._encode(values[self.source], np.arange(len(self.source)))

    def of_feature(self, feature: int, points: Floats) -> tuple[Integers, Floats]:
        """One feature's columns, and their values at `points`, shape (columns, points)."""
        columns = np.flatnonzero(self.source == feature)
        return columns, self._encode(np.tile(points, (len(columns), 1)), columns)

    def _encode(self, raw: Floats, columns: Integers) -> Floats:
        gaps, level = np.isnan(raw), self.level[columns]
        indicators = ~np.isnan(level)
        raw[indicators] = raw[indicators] == level[indicators, None]
        raw -= self.center[columns, None]
        raw *= self.factor[columns, None]
        np.copyto(raw, self.at_gap[columns, None], where=gaps)
        return raw


@dataclass(frozen=True)
class Linear:
    """The margins are `weights @ design + intercept`."""

    design: Design
    weights: Floats
    """Shape (outputs, columns)."""
    intercept: Floats

    @property
    def outputs(self) -> int:
        return len(self.intercept)

    def margins(self, values: Floats) -> Floats:
        return self.weights @ self.design.apply(values) + self.intercept[:, None]

    def keep_outputs(self, outputs: list[int]) -> Self:
        return replace(self, weights=self.weights[outputs], intercept=self.intercept[outputs])

    def rescaled(self, factor: float, shift: float = 0.0) -> Self:
        return replace(self, weights=self.weights * factor, intercept=self.intercept * factor + shift)


@dataclass(frozen=True)
class Network:
    """Each layer is `weights @ inputs + biases`. All but the last, which gives the margins, have an activation."""

    design: Design
    weights: list[Floats]
    """For each of two or more layers, shape (units, inputs)."""
    biases: list[Floats]
    activations: list[Activation]

    @property
    def outputs(self) -> int:
        return len(self.biases[-1])

    def margins(self, values: Floats) -> Floats:
        units = self.weights[0] @ self.design.apply(values) + self.biases[0][:, None]
        for activation, weights, biases in zip(self.activations, self.weights[1:], self.biases[1:], strict=True):
            units = weights @ ACTIVATIONS[activation](units) + biases[:, None]
        return units

    def keep_outputs(self, outputs: list[int]) -> Self:
        return self._ending_in(self.weights[-1][outputs], self.biases[-1][outputs])

    def rescaled(self, factor: float, shift: float = 0.0) -> Self:
        return self._ending_in(self.weights[-1] * factor, self.biases[-1] * factor + shift)

    def _ending_in(self, weights: Floats, biases: Floats) -> Self:
        return replace(self, weights=[*self.weights[:-1], weights], biases=[*self.biases[:-1], biases])
