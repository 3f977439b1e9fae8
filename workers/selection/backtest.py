"""Fits of given features on encoded folds, and their predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from schemas.estimators import Lasso, Logistic, Ridge
from workers.arrays import Floats, Positions
from workers.models.learners import Learned, learn
from workers.models.linear import fit_linear
from workers.models.links import logistic
from workers.selection.design import FoldDesign
from workers.selection.metrics import Yardstick, score_of
from workers.selection.study import RANK_METRICS, Study
from workers.selection.units import FeatureSet

# Losses closer than this share of the baseline's are equal but for round-off.
TIE_SHARE = 1e-11

REMEMBERED_PREDICTIONS = 10**7


@dataclass(frozen=True)
class LinearFit:
    intercept: float
    coefficients: Floats
    is_logistic: bool

    def tilt(self, design: Floats) -> Floats:
        """The margin less the intercept. Unlike a BLAS product, it gives equal rows equal values."""
        return np.asarray((self.coefficients[:, None] * design).sum(axis=0))

    def link(self, tilt: Floats) -> Floats:
        return logistic(tilt + self.intercept) if self.is_logistic else tilt + self.intercept

    def predict(self, design: Floats) -> Floats:
        return self.link(self.tilt(design))


@dataclass(frozen=True)
class Fitted:
    """Takes the design's `columns` only."""

    columns: Positions
    fit: LinearFit | Learned
    is_ranked: bool

    def predict(self, design: Floats) -> Floats:
        return self.fit.predict(design)

    def signal(self, design: Floats) -> Floats:
        """What the study's metric judges. Ranks are taken before the link, which rounds extreme values together."""
        return self.fit.tilt(design) if self.is_ranked and isinstance(self.fit, LinearFit) else self.predict(design)


def fit_features(study: Study, design: FoldDesign, features: FeatureSet) -> Fitted:
    """With no features, this is the baseline."""
    columns, target, model = design.columns(features), study.rows.target[design.fold.train], study.model
    fit: LinearFit | Learned
    if not features:
        fit = LinearFit(study.training_mean(design.fold), np.zeros(0), is_logistic=False)
    elif isinstance(model, Logistic | Ridge | Lasso):
        fit = LinearFit(*fit_linear(model, design.train[columns], target, design.weight), model.type == "logistic")
    else:
        fit = learn(model, design.train[columns], target, design.weight, binary=study.rows.is_binary, seed=study.seed)
    return Fitted(columns, fit, study.metric in RANK_METRICS)


class Scoreboard:
    """A study's metric and baseline on each of its folds. A signal is what the metric judges, for one fold's rows."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.yardsticks = [Yardstick.of(study.metric, study.rows, fold.validation) for fold in study.folds]
        self.masses = np.array([yardstick.mass for yardstick in self.yardsticks])
        self.baseline_signals = [np.full(len(fold.validation), study.training_mean(fold)) for fold in study.folds]
        self.baseline = self.losses(self.baseline_signals)
        scale = self.masses.sum() if study.metric in RANK_METRICS else self.baseline.sum()
        self.resolution = TIE_SHARE * float(scale) or TIE_SHARE

    def losses(self, signals: Sequence[Floats]) -> Floats:
        return np.array([yardstick.loss(signal) for yardstick, signal in zip(self.yardsticks, signals, strict=True)])

    def score(self, losses: Floats) -> float | None:
        return score_of(self.study.metric, losses.sum(), self.masses.sum())

    def fold_scores(self, losses: Floats) -> list[float | None]:
        return [score_of(self.study.metric, loss, mass) for loss, mass in zip(losses, self.masses, strict=True)]

    def gain(self, losses: Floats) -> float:
        """Over the baseline, in the metric's unit."""
        return float((self.baseline.sum() - losses.sum()) / self.masses.sum())

    def is_within(self, losses: Floats, best: Floats, margin: float) -> bool:
        """Whether `losses` fall short of `best` by no more than `margin`, in the metric's unit."""
        return bool(losses.sum() - best.sum() <= margin * self.masses.sum() + self.resolution)


class Backtest(Scoreboard):
    """A study on its encoded folds. It remembers signals, because a library's fit is dear."""

    def __init__(self, study: Study, designs: Sequence[FoldDesign]) -> None:
        """`designs` are the folds', and last the final one."""
        super().__init__(study)
        self.designs, self.final = designs[:-1], designs[-1]
        self._memory: dict[tuple[int, FeatureSet], Floats] = {}
        self._capacity = REMEMBERED_PREDICTIONS // (100 + max(len(fold.validation) for fold in study.folds))

    def signal(self, fold: int, features: FeatureSet) -> Floats:
        if (known := self._memory.get((fold, features))) is not None:
            return known
        fitted = fit_features(self.study, self.designs[fold], features)
        signal = fitted.signal(self.designs[fold].validation[fitted.columns])
        if len(self._memory) < self._capacity:
            self._memory[fold, features] = signal
        return signal

    def remember(self, by_fold: Sequence[FeatureSet], signals: Floats) -> None:
        """Takes the folds' signals end to end, from a fit made elsewhere."""
        edges = np.cumsum([len(design.fold.validation) for design in self.designs])
        if len(self._memory) < self._capacity:
            self._memory.update(zip(enumerate(by_fold), np.split(signals, edges[:-1]), strict=True))

    def signals(self, by_fold: Sequence[FeatureSet]) -> list[Floats]:
        return [self.signal(fold, features) for fold, features in enumerate(by_fold)]
