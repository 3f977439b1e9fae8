"""One run of a selection procedure: its rows, its folds and its settings."""

from dataclasses import dataclass

import numpy as np

from schemas.estimators import Estimator
from schemas.selection import Metric, Search
from workers.arrays import Integers, Positions
from workers.selection.units import FeatureSet, Units
from workers.tables.folds import Fold
from workers.tables.observations import Observations

RANK_METRICS = ("auc", "rank_ic")
LINEAR_MODELS = ("logistic", "ridge", "lasso")


@dataclass(frozen=True)
class Study:
    rows: Observations
    """Those with a target."""
    folds: list[Fold]
    final: Fold
    """Trains the chosen model. Its validation rows take no part in the choice."""
    model: Estimator
    metric: Metric
    search: Search
    units: Units
    widths: Integers
    """The most design columns that each feature can take."""
    seed: int

    @property
    def is_linear(self) -> bool:
        return self.model.type in LINEAR_MODELS

    @property
    def narrows(self) -> bool:
        """Whether each fold's own filter or lasso path decides what it fits."""
        return self.search.filter is not None or self.search.method == "lasso_path"

    @property
    def candidates(self) -> int:
        """How many free units the search chooses among."""
        free = len(self.units.free)
        return min(free, self.search.filter.keep) if self.search.filter else free

    @property
    def sizes(self) -> range:
        """How many free units a reported subset may hold."""
        assert self.search.max_size is not None
        fixed = len(self.units.fixed)
        return range(max(self.search.min_size - fixed, 0), self.search.max_size - fixed + 1)

    @property
    def validation_rows(self) -> Positions:
        return np.concatenate([fold.validation for fold in self.folds])

    def training_mean(self, fold: Fold) -> float:
        weight = self.rows.weight[fold.train]
        return float(self.rows.target[fold.train] @ weight / weight.sum())

    def names(self, features: FeatureSet) -> list[str]:
        return [self.rows.features.names[feature] for feature in features]
