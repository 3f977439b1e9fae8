"""The units that a search may use, and their columns on each fold in the order that the kernels take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workers.arrays import Floats, Integers
from workers.context import Context
from workers.selection.costs import holds_gram
from workers.selection.design import FoldDesign
from workers.selection.kernels.least_squares import Products
from workers.selection.study import Study
from workers.selection.units import FeatureSet, union

# Positions in a pool's units, ascending.
Subset = tuple[int, ...]


@dataclass(frozen=True)
class Pool:
    units: list[FeatureSet]
    """The free units, then the fixed ones."""
    free: int
    fold_units: list[list[FeatureSet]]
    """For each fold, the units that hold the same places after its own filter."""

    def features(self, subset: Subset) -> FeatureSet:
        return union([self.units[unit] for unit in subset])

    def by_fold(self, subset: Subset) -> list[FeatureSet]:
        return [union([units[place] for place in subset]) for units in self.fold_units]


class Columns:
    """Design columns on one set of rows, with their weighted products."""

    def __init__(self, values: Floats, weight: Floats, edges: Integers, *, multiply: bool, keep_gram: bool) -> None:
        self.values, self._weight = values, weight
        if multiply:
            scaled = values if (weight == 1).all() else values * np.sqrt(weight)
            self._gram = scaled @ scaled.T if keep_gram else None
            self._band = _band(scaled, edges)

    def moment(self, target: Floats) -> tuple[Floats, float]:
        weighted = self._weight * target
        return self.values @ weighted, float(target @ weighted)

    def products(self, parents: Integers, edges: Integers, moment: tuple[Floats, float]) -> Products:
        if self._gram is not None:
            return Products(np.arange(len(self.values)), self._gram, self._band, *moment)
        used = [j for unit in np.unique(parents) for j in range(edges[unit], edges[unit + 1])]
        slot = np.full(len(self.values), -1)
        slot[used] = np.arange(len(used))
        return Products(slot, (self.values[used] * self._weight) @ self.values.T, self._band, *moment)


@dataclass(frozen=True)
class Layout:
    """One fold's columns, unit by unit. Like a design, it holds nothing of the target."""

    edges: Integers
    train: Columns
    validation: Columns
    reach: Floats


def unit_columns(design: FoldDesign, units: Sequence[FeatureSet]) -> tuple[Integers, Integers]:
    """The design's columns unit by unit, and the edges between the units."""
    features = [feature for unit in units for feature in unit]
    feature_edges = np.concatenate([[0], np.cumsum(np.diff(design.edges)[features])])
    return design.columns(features), feature_edges[np.cumsum([0, *map(len, units)])]


def lay_out(study: Study, designs: Sequence[FoldDesign], pool: Pool, context: Context) -> list[Layout]:
    """Empty for trees and networks, which read the designs."""

    def of_fold(fold: int) -> Layout:
        design = designs[fold]
        columns, edges = unit_columns(design, pool.fold_units[fold])
        train, validation = design.train[columns], design.validation[columns]
        options = {"multiply": study.model.type != "logistic", "keep_gram": holds_gram(len(designs), len(columns))}
        return Layout(
            edges,
            Columns(train, design.weight, edges, **options),
            Columns(validation, study.rows.weight[design.fold.validation], edges, **options),
            np.max([train.max(axis=1), -train.min(axis=1), np.abs(validation).max(axis=1)], axis=0),
        )

    return context.map(of_fold, range(len(designs))) if study.is_linear else []


def _band(scaled: Floats, edges: Integers) -> Floats:
    band = np.zeros((np.diff(edges).max(), len(scaled)))
    band[0] = np.einsum("ij,ij->i", scaled, scaled)
    for start, stop in pairwise(edges.tolist()) if len(band) > 1 else ():
        if stop - start > 1:
            later, earlier = np.tril_indices(stop - start)
            band[later - earlier, start + later] = (scaled[start:stop] @ scaled[start:stop].T)[later, earlier]
    return band
