"""Forests, boosting and networks, fitted on a design of shape (columns, rows).

Each sees a numeric target standardised, because the libraries' tolerances and step sizes assume a scale near 1.
"""

import warnings
from dataclasses import dataclass
from typing import Protocol

import lightgbm
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from schemas.estimators import GradientBoosting, Mlp, RandomForest
from schemas.models import Link
from workers.arrays import Floats
from workers.context import Context
from workers.models.dense import Activation
from workers.models.forest import grow_forest
from workers.models.formats.lightgbm_text import read_lightgbm
from workers.models.links import apply_link
from workers.models.trees import Trees
from workers.models.walking import Walker

# `max_iter` is a budget that the caller sets. A filter around each fit would not be thread-safe.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.neural_network")

Learner = RandomForest | GradientBoosting | Mlp


@dataclass(frozen=True)
class Layers:
    weights: list[Floats]
    biases: list[Floats]
    activations: list[Activation]


@dataclass(frozen=True)
class Training:
    rows: Floats
    """Shape (rows, columns)."""
    target: Floats
    weight: Floats
    binary: bool
    seed: int
    context: Context | None


class Fit(Protocol):
    link: Link

    def margin(self, rows: Floats) -> Floats: ...

    def body(self) -> Trees | Layers: ...


@dataclass(frozen=True)
class Learned:
    """The prediction is the link of `fit`'s margin times `spread` plus `mean`."""

    fit: Fit
    mean: float
    spread: float

    def predict(self, design: Floats) -> Floats:
        return apply_link(self.fit.link, self.fit.margin(design.T)[None] * self.spread + self.mean)


def learn(
    estimator: Learner,
    design: Floats,
    target: Floats,
    weight: Floats,
    *,
    binary: bool,
    seed: int,
    context: Context | None = None,
) -> Learned:
    """`context` lends a forest its threads, and takes the progress."""
    if not weight.all():
        design, target, weight = design[:, weight > 0], target[weight > 0], weight[weight > 0]
    mean = 0.0 if binary else float(np.average(target, weights=weight))
    spread = 1.0 if binary else float(np.sqrt(np.average((target - mean) ** 2, weights=weight)))
    training = Training(design.T, (target - mean) / (spread or 1.0), weight / weight.mean(), binary, seed, context)
    match estimator:
        case RandomForest():
            return Learned(Forest(estimator, training), mean, spread)
        case GradientBoosting():
            return Learned(Boosting(estimator, training), mean, spread)
        case Mlp():
            return Learned(Perceptron(estimator, training), mean, spread)


class Forest:
    link: Link = "identity"

    def __init__(self, estimator: RandomForest, training: Training) -> None:
        design, target, weight = training.rows.T, training.target, training.weight
        self._trees = grow_forest(estimator, design, target, weight, seed=training.seed, context=training.context)
        self._walker = Walker(self._trees)

    def margin(self, rows: Floats) -> Floats:
        return self._walker.margins(rows.T).ravel()

    def body(self) -> Trees:
        return self._trees


class Boosting:
    def __init__(self, estimator: GradientBoosting, training: Training) -> None:
        self.link: Link = "logistic" if training.binary else "identity"
        options = {
            "objective": "binary" if training.binary else "regression",
            "learning_rate": estimator.learning_rate,
            "max_depth": estimator.max_depth,
            "num_leaves": max(2, min(2**estimator.max_depth, len(training.target) // estimator.min_samples_leaf)),
            "min_data_in_leaf": estimator.min_samples_leaf,
            # LightGBM fails if its filter leaves no feature, as on a short table.
            "feature_pre_filter": False,
            "metric": "none",
            "seed": training.seed,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": 1,
            "verbosity": -1,
        }
        dataset = lightgbm.Dataset(training.rows, training.target, weight=training.weight, params=options)
        self._booster = lightgbm.Booster(options, dataset)
        for done in range(estimator.n_estimators):
            if self._booster.update():
                break
            if training.context:
                training.context.progress((done + 1) / estimator.n_estimators)

    def margin(self, rows: Floats) -> Floats:
        return np.asarray(self._booster.predict(rows, raw_score=True, num_threads=1))

    def body(self) -> Trees:
        body = read_lightgbm(self._booster.model_to_string()).model.body
        assert isinstance(body, Trees)
        return body


class Perceptron:
    def __init__(self, estimator: Mlp, training: Training) -> None:
        self.link: Link = "logistic" if training.binary else "identity"
        kind = MLPClassifier if training.binary else MLPRegressor
        self._network = kind(**estimator.model_dump(exclude={"type"}), random_state=training.seed)
        weight = None if (training.weight == 1).all() else training.weight
        self._network.fit(np.ascontiguousarray(training.rows), training.target, sample_weight=weight)

    def margin(self, rows: Floats) -> Floats:
        *hidden, (weights, biases) = zip(self._network.coefs_, self._network.intercepts_, strict=True)
        for inner_weights, inner_biases in hidden:
            rows = np.maximum(rows @ inner_weights + inner_biases, 0.0)
        return np.asarray(rows @ weights[:, 0] + biases[0])

    def body(self) -> Layers:
        weights = [layer.T for layer in self._network.coefs_]
        return Layers(weights, self._network.intercepts_, ["relu"] * (len(weights) - 1))
