"""Each fold's features as design columns, encoded once and shared by every fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.context import Context
from workers.models.encoding import Encoding
from workers.selection.study import Study
from workers.tables.feature_matrix import Features
from workers.tables.folds import Fold
from workers.tables.observations import Observations


@dataclass(frozen=True)
class FoldDesign:
    """Holds nothing of the target, so that reruns on another target can share it."""

    fold: Fold
    encoding: Encoding
    train: Floats
    """Shape (columns, rows), with weighted mean 0."""
    validation: Floats
    weight: Floats
    """Of the training rows, with mean 1."""
    edges: Integers
    """Feature f owns the columns from `edges[f]` to `edges[f + 1]`."""

    def columns(self, features: Sequence[int]) -> Positions:
        if len(self.edges) - 1 == len(self.train):
            return np.array(features, dtype=np.int64)
        return np.array([j for feature in features for j in range(*self.edges[feature : feature + 2])], dtype=np.int64)


def encode(rows: Observations, fold: Fold) -> FoldDesign:
    train, weight = _window(rows.features, fold.train), rows.weight[fold.train] / rows.weight[fold.train].mean()
    if fold.scale_rows is None:
        encoding = Encoding.learn(train, weight)
    else:
        encoding = Encoding.learn(rows.features.take(fold.scale_rows), rows.weight[fold.scale_rows])
    design, validation = encoding.apply(train), encoding.apply(_window(rows.features, fold.validation))
    if fold.scale_rows is not None:
        center = (design @ weight / len(weight))[:, None]
        design, validation = design - center, validation - center
    edges = np.searchsorted(encoding.source, np.arange(len(train.names) + 1))
    return FoldDesign(fold, encoding, design, validation, weight, edges)


def encode_all(study: Study, context: Context) -> list[FoldDesign]:
    """The folds' designs, and last the final one."""
    return context.map(lambda fold: encode(study.rows, fold), [*study.folds, study.final])


def _window(features: Features, rows: Positions) -> Features:
    """Consecutive rows, which is the usual case, need no copy."""
    if len(rows) and (np.diff(rows) == 1).all():
        return Features(features.names, features.values[:, rows[0] : rows[-1] + 1], features.levels)
    return features.take(rows)
