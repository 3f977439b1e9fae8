"""A model as something to evaluate on grids, and the way that any model can be: by predicting each point."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from workers.arrays import Floats, Positions
from workers.fingerprint.grids import Grid
from workers.models.model import Model
from workers.models.predict import CHUNK_ROWS, predict
from workers.tables.feature_matrix import Features

# Takes one or two grids. Gives the rows' weighted sum of predictions at each point, with an axis for each grid.
Sums = Callable[[tuple[Grid, ...]], Floats]


class Evaluator(Protocol):
    chunk_rows: int
    """The most rows to pass to `on`."""

    def coordinates(self, feature: int, values: Floats) -> Floats:
        """Values in the unit of the feature's grids."""

    def on(self, rows: Positions, weight: Floats, *, exact: bool) -> Sums: ...


class BlackBox:
    chunk_rows = 512

    def __init__(self, model: Model, features: Features) -> None:
        self._model, self._features = model, features

    def coordinates(self, feature: int, values: Floats) -> Floats:
        return values

    def on(self, rows: Positions, weight: Floats, *, exact: bool) -> Sums:
        batch = max(1, CHUNK_ROWS // len(rows))
        copies = np.tile(self._features.values[:, rows], batch)

        def sums(grids: tuple[Grid, ...]) -> Floats:
            points = np.array(np.meshgrid(*(grid.points for grid in grids), indexing="ij")).reshape(len(grids), -1)
            values, totals = copies.copy(), []
            for first in range(0, points.shape[1], batch):
                moved = np.repeat(points[:, first : first + batch], len(rows), axis=1)
                values = values[:, : moved.shape[1]]
                values[[grid.feature for grid in grids]] = moved
                totals.append(
                    predict(self._model, replace(self._features, values=values)).reshape(-1, len(rows)) @ weight
                )
            return np.concatenate(totals).reshape([len(grid) for grid in grids])

        return sums
