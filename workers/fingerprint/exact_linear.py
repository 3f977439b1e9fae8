"""Exact partial dependence of a linear model: each feature's own term, and no interactions."""

import numpy as np

from workers.arrays import Floats
from workers.fingerprint.dependence import FeaturePair, Interaction, Table
from workers.models.dense import Linear


class ExactLinear:
    def __init__(self, linear: Linear, table: Table, mean_prediction: float) -> None:
        self._linear, self._table, self._mean = linear, table, mean_prediction

    def curve(self, feature: int, values: Floats | None = None) -> Floats:
        at_rows = self._term(feature, self._table.features.values[feature])
        return (at_rows if values is None else self._term(feature, values)) - self._table.mean(at_rows) + self._mean

    def interacting(self, pairs: list[FeaturePair]) -> list[FeaturePair]:
        return []

    def interaction(self, pair: FeaturePair) -> Interaction:
        return Interaction(0.0, np.zeros(len(self._table.weight)))

    def surface(self, pair: FeaturePair, first: Floats, second: Floats) -> tuple[Floats, float]:
        return np.zeros((len(first), len(second))), 0.0

    def accuracy(self) -> None:
        return None

    def _term(self, feature: int, values: Floats) -> Floats:
        if self._table.is_category(feature):
            # One indicator for each level and row would be far larger than the table.
            values, level = np.unique(values, return_inverse=True)
        columns, design = self._linear.design.of_feature(feature, values)
        term = self._linear.weights[0, columns] @ design
        return np.asarray(term[level] if self._table.is_category(feature) else term)
