"""What the fingerprint needs to know of a model, however it is computed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from workers.arrays import Floats
from workers.tables.feature_matrix import Features

FeaturePair = tuple[int, int]


@dataclass(frozen=True)
class Table:
    """The rows to explain. Only the first `known` may have a weight or shape a grid; the rest are the future."""

    features: Features
    weight: Floats
    known: int

    @cached_property
    def share(self) -> Floats:
        scaled = self.weight / self.weight.max()
        return np.asarray(scaled / scaled[: self.known].sum())

    @property
    def has_future(self) -> bool:
        return self.known < len(self.weight)

    def mean(self, values: Floats) -> float:
        """Measured from the first row, so that equal values have exactly that mean."""
        return float(values[0] + self.share[: self.known] @ (values[: self.known] - values[0]))

    def is_category(self, feature: int) -> bool:
        return self.features.names[feature] in self.features.levels


@dataclass(frozen=True)
class Interaction:
    effect: float
    at_rows: Floats
    """g(i, i) less the mean of g over all combinations of rows."""


@dataclass(frozen=True)
class Accuracy:
    error: float
    grid: int
    background_rows: int


class Dependence(Protocol):
    """The partial dependence of one model on one table."""

    def curve(self, feature: int, values: Floats | None = None) -> Floats:
        """f_k at each row, or at some of the feature's observed `values`."""

    def interacting(self, pairs: list[FeaturePair]) -> list[FeaturePair]:
        """Those of the pairs whose interaction is not known to be nil."""

    def interaction(self, pair: FeaturePair) -> Interaction: ...

    def surface(self, pair: FeaturePair, first: Floats, second: Floats) -> tuple[Floats, float]:
        """At each combination of some observed values, g plus the mean prediction; and that surface's mean."""

    def accuracy(self) -> Accuracy | None:
        """None where everything given so far was exact."""
