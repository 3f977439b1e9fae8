"""About how many core-seconds fitting and predicting take, for plans."""

from itertools import pairwise
from math import ceil, log2

from schemas.estimators import Estimator, GradientBoosting, Mlp, RandomForest
from schemas.models import ModelSize

MLP_BATCH_ROWS = 200


def fit_seconds(estimator: Estimator, rows: int, columns: int) -> float:
    """`columns` counts a category once for each level. A network is assumed to use all its iterations."""
    match estimator:
        case RandomForest():
            searched = max(1.0, columns * estimator.max_features)
            sorting = rows * log2(rows + 2) * searched * _depth(estimator, rows)
            return estimator.n_estimators * (2.5e-4 + 4e-9 * sorting)
        case GradientBoosting():
            depth = _depth(estimator, rows)
            leaves = min(2**depth, rows / estimator.min_samples_leaf)
            per_tree = 3e-5 + 1.2e-9 * rows * (columns + 4) * depth + 4e-9 * leaves * columns * min(rows / 3, 255)
            return 1e-7 * rows * columns + estimator.n_estimators * per_tree
        case Mlp():
            widths = [columns, *estimator.hidden_layer_sizes, 1]
            weights = sum(inputs * units for inputs, units in pairwise(widths))
            per_batch = 1e-4 * len(widths[1:]) + 1.5e-8 * weights
            return estimator.max_iter * (ceil(rows / MLP_BATCH_ROWS) * per_batch + 2.5e-10 * rows * weights)
    passes = 8 if estimator.type == "logistic" else 1
    return 1e-3 + 2e-8 * rows * columns + passes * 2e-10 * (rows + columns) * columns**2


def predict_seconds(size: ModelSize, rows: int) -> float:
    if size.trees:
        return 1.5e-9 * rows * size.trees * (size.depth + 1)
    return rows * (2e-10 * size.operations + 5e-9 * sum(size.layers) if size.layers else 1e-7 + 2e-9 * size.operations)


def _depth(estimator: RandomForest | GradientBoosting, rows: int) -> float:
    """Of a typical leaf. Splits are uneven, so a full tree is deeper than a balanced one."""
    full = 1.5 * log2(max(2.0, rows / estimator.min_samples_leaf))
    return min(estimator.max_depth or full, full)
