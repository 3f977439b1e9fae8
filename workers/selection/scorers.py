"""Validation losses of a batch of subsets, on every fold."""

from typing import NamedTuple, Protocol

import numpy as np

from schemas.estimators import Lasso, Logistic, Ridge
from workers.arrays import Floats, Integers
from workers.models.linear import not_converged, penalty_of
from workers.models.linear_lasso import active_set_for
from workers.models.linear_newton import CONVERGED, newton_for, twin_of
from workers.selection.backtest import Backtest
from workers.selection.costs import Costs
from workers.selection.families import Families
from workers.selection.kernels.least_squares import score_least_squares, scratch_for
from workers.selection.kernels.logistic import Scratch, Table, score_logistic
from workers.selection.kernels.losses import AUC, SQUARED, Judge
from workers.selection.kernels.sweep import STATE_ROWS, score_ridge_columns
from workers.selection.pool import Layout, Pool

# A first pass may stop when every log-odds is provably this close to its converged value. Most end far closer.
SCREENING_TOLERANCE = 0.01

# The steepest slope of each loss in the log-odds. A rank metric has none, so it is never screened.
_SLOPES = {"brier": 8 / 27, "mse": 8 / 27, "mae": 1 / 4, "log_loss": 1.0}


class Losses(NamedTuple):
    values: Floats
    """Shape (folds, subsets)."""
    errors: Floats | None = None
    """How far each can be from its converged value; None if all are converged."""


class Scorer(Protocol):
    def __call__(self, families: Families, *, roughly: bool) -> Losses: ...


def make_scorer(backtest: Backtest, pool: Pool, layouts: list[Layout], costs: Costs) -> Scorer:
    model = backtest.study.model
    if isinstance(model, Logistic):
        return LogisticScorer(backtest, model, layouts)
    if isinstance(model, Ridge | Lasso):
        return LeastSquaresScorer(backtest, model, layouts, sweeps=costs.sweeps())
    return LibraryScorer(backtest, pool)


class LogisticScorer:
    def __init__(self, backtest: Backtest, model: Logistic, layouts: list[Layout]) -> None:
        self._backtest, self._layouts, self._penalty = backtest, layouts, 1 / model.C
        self._targets = [backtest.study.rows.target[design.fold.train] for design in backtest.designs]
        self._slope = _SLOPES.get(backtest.study.metric)

    def __call__(self, families: Families, *, roughly: bool) -> Losses:
        slope = self._slope if roughly else None
        values, errors = np.empty((2, len(self._layouts), len(families)))
        for fold in range(len(self._layouts)):
            self._score(fold, families, SCREENING_TOLERANCE if slope else CONVERGED, values[fold], errors[fold])
        if np.isnan(errors).any():
            raise not_converged()
        return Losses(values, errors * (slope * self._backtest.masses[:, None]) if slope else None)

    def _score(self, fold: int, families: Families, tolerance: float, values: Floats, errors: Floats) -> None:
        layout, weight = self._layouts[fold], self._backtest.designs[fold].weight
        parent = newton_for(self._targets[fold], weight, columns=_most_columns(families, layout.edges))
        child = twin_of(parent)
        rows = layout.validation.values.shape[1]
        table = Table(layout.train.values, layout.validation.values, layout.reach, layout.edges)
        scratch = Scratch(np.ones((len(parent.columns), rows)), np.empty(rows))
        work = parent, child, scratch, self._backtest.yardsticks[fold].judge()
        score_logistic(table, families.parents, families.spans, self._penalty, tolerance, *work, values, errors)


class LeastSquaresScorer:
    def __init__(self, backtest: Backtest, model: Ridge | Lasso, layouts: list[Layout], *, sweeps: bool) -> None:
        self._backtest, self._layouts, self._is_lasso = backtest, layouts, isinstance(model, Lasso)
        self._sweeps = sweeps and not self._is_lasso and backtest.yardsticks[0].code == SQUARED
        self._penalties, self._moments, self._targets = [], [], []
        for design, layout, yardstick in zip(backtest.designs, layouts, backtest.yardsticks, strict=True):
            target = backtest.study.rows.target[design.fold.train]
            level = backtest.study.training_mean(design.fold)
            self._penalties.append(penalty_of(model, target - level, design.weight))
            self._targets.append(yardstick.target - level)
            self._moments.append((layout.train.moment(target - level), layout.validation.moment(self._targets[-1])))

    def __call__(self, families: Families, *, roughly: bool) -> Losses:
        values = np.empty((len(self._layouts), len(families)))
        for fold in range(len(self._layouts)):
            self._score(fold, families, values[fold])
        return Losses(values)

    def _score(self, fold: int, families: Families, values: Floats) -> None:
        layout, parents, spans, penalty = self._layouts[fold], families.parents, families.spans, self._penalties[fold]
        train = layout.train.products(parents, layout.edges, self._moments[fold][0])
        validation = layout.validation.products(parents, layout.edges, self._moments[fold][1])
        if self._sweeps:
            depths = parents.shape[1] + 1
            state = np.empty((depths, STATE_ROWS, len(layout.reach))), np.empty(depths), np.zeros(depths, np.int64)
            score_ridge_columns(train, validation, parents, spans, penalty, *state, values)
            return
        size, design, judge = _most_columns(families, layout.edges), layout.validation.values, self._judge(fold)
        work = scratch_for(size, rows=design.shape[1]), active_set_for(size if self._is_lasso else 1)
        score_least_squares(
            train, validation, design, layout.edges, parents, spans, penalty, self._is_lasso, *work, judge, values
        )

    def _judge(self, fold: int) -> Judge:
        """The kernel's predictions leave out the training mean."""
        judge = self._backtest.yardsticks[fold].judge()
        return judge if judge.code >= AUC else judge._replace(reference=self._targets[fold])


class LibraryScorer:
    def __init__(self, backtest: Backtest, pool: Pool) -> None:
        self._backtest, self._pool = backtest, pool

    def __call__(self, families: Families, *, roughly: bool) -> Losses:
        backtest, subsets = self._backtest, families.subsets(np.arange(len(families))).tolist()
        return Losses(np.array([backtest.losses(backtest.signals(self._pool.by_fold(one))) for one in subsets]).T)


def _most_columns(families: Families, edges: Integers) -> int:
    if edges[-1] == len(edges) - 1:
        return int(families.parents.shape[1]) + 1
    widths = np.diff(edges)
    return int(widths[families.parents].sum(axis=1).max() + widths.max())
