"""Forests, boosting and networks, fitted by their libraries on a design of shape (columns, rows).

Each sees a numeric target standardised, because the libraries' tolerances and step sizes assume a scale near 1.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Any, Protocol

import lightgbm
import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.tree import DecisionTreeRegressor

from schemas.estimators import GradientBoosting, Mlp, RandomForest
from schemas.models import Link
from workers.arrays import Floats
from workers.context import Context
from workers.models.assembly import Tree, assemble, float32_at_most
from workers.models.dense import Activation
from workers.models.formats.lightgbm_text import read_lightgbm
from workers.models.links import apply_link
from workers.models.trees import Trees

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
    weight: Floats | None
    """None if they are all equal."""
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
    mean, spread = (0.0, 1.0) if binary else _standardisation(estimator, target, weight)
    uneven = weight / weight.mean() if np.ptp(weight) else None
    training = Training(design.T, (target - mean) / (spread or 1.0), uneven, binary, seed, context)
    match estimator:
        case RandomForest():
            return Learned(Forest(estimator, training), mean, spread)
        case GradientBoosting():
            return Learned(Boosting(estimator, training), mean, spread)
        case Mlp():
            return Learned(Perceptron(estimator, training), mean, spread)


def _standardisation(estimator: Learner, target: Floats, weight: Floats) -> tuple[float, float]:
    mean = float(np.average(target, weights=weight))
    spread = float(np.sqrt(np.average((target - mean) ** 2, weights=weight)))
    if isinstance(estimator, RandomForest):
        # A power of two changes no rounding, so tied splits fall as they do in scikit-learn on the target itself.
        return 0.0, 2.0 ** math.frexp(spread)[1]
    return mean, spread


class Forest:
    """`RandomForestRegressor`, tree for tree, without its overhead. On a 0/1 target it splits as Gini does."""

    link: Link = "identity"

    def __init__(self, estimator: RandomForest, training: Training) -> None:
        rows, count = np.asfortranarray(training.rows, dtype=np.float32), len(training.target)
        share = None if training.weight is None else training.weight / training.weight.sum()
        options = estimator.model_dump(include={"max_depth", "min_samples_leaf", "max_features"})

        def grow(seeds: list[int]) -> list[Any]:
            # Reseeding a generator takes a tenth of the time of making one.
            trees, random = [], np.random.RandomState(0)
            with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
                for seed in seeds:
                    random.seed(seed)
                    drawn = random.randint(0, count, count) if share is None else random.choice(count, count, p=share)
                    weight = np.bincount(drawn, minlength=count).astype(np.float64)
                    random.seed(seed)
                    tree = DecisionTreeRegressor(**options, random_state=random)
                    trees.append(tree.fit(rows, training.target, weight, check_input=False).tree_)
            return trees

        seeds = np.random.RandomState(training.seed).randint(2**31 - 1, size=estimator.n_estimators).tolist()
        groups = training.context.map(grow, [[seed] for seed in seeds]) if training.context else [grow(seeds)]
        self._trees = [tree for group in groups for tree in group]

    def margin(self, rows: Floats) -> Floats:
        rounded = np.ascontiguousarray(rows, dtype=np.float32)
        total = np.zeros(len(rows))
        for tree in self._trees:
            total += tree.predict(rounded)[:, 0]
        return total / len(self._trees)

    def body(self) -> Trees:
        trees = [
            Tree(
                feature=tree.feature,
                threshold=float32_at_most(tree.threshold),
                left=tree.children_left,
                right=tree.children_right,
                gap_left=tree.missing_go_to_left,
                value=tree.value[:, 0, 0] / len(self._trees),
            )
            for tree in self._trees
        ]
        return assemble(trees, base=0.0, level_counts=[None] * self._trees[0].n_features)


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
        self._network.fit(np.ascontiguousarray(training.rows), training.target, sample_weight=training.weight)

    def margin(self, rows: Floats) -> Floats:
        *hidden, (weights, biases) = zip(self._network.coefs_, self._network.intercepts_, strict=True)
        for inner_weights, inner_biases in hidden:
            rows = np.maximum(rows @ inner_weights + inner_biases, 0.0)
        return np.asarray(rows @ weights[:, 0] + biases[0])

    def body(self) -> Layers:
        weights = [layer.T for layer in self._network.coefs_]
        return Layers(weights, self._network.intercepts_, ["relu"] * (len(weights) - 1))
