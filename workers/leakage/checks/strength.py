"""How well each feature predicts on its own, out of sample. Strength is a fault only above the caller's ceiling."""

from dataclasses import dataclass

import numpy as np

from schemas.leakage import Evidence, Strength
from workers.arrays import Floats, Integers
from workers.leakage.audit import Audit, NotChecked, Rule, needs_target
from workers.leakage.exhibits import bars, thinned
from workers.leakage.splits import validation_folds
from workers.tables.folds import Fold

MAX_BINS = 32
MAX_FOLDS = 10
MAX_ROWS = 20_000
EDGE_ROWS = 2000

# A bin's mean is shrunk to the overall mean as if it held this many more rows.
PRIOR_ROWS = 5


@dataclass(frozen=True)
class Sample:
    rows: Integers
    target: Floats
    weight: Floats


def strengths(audit: Audit) -> list[Strength]:
    """The better of a straight line and a step function, each fitted on every fold's training rows."""
    table = audit.table
    folds = audit.once(validation_folds) if table.data.target is not None else []
    splits = [_split(audit, folds[index]) for index in thinned(np.arange(len(folds)), MAX_FOLDS)]
    splits = [(train, test) for train, test in splits if train.rows.size]
    if not splits:
        return []
    if len(folds) > MAX_FOLDS or max(max(len(fold.train), len(fold.validation)) for fold in folds) > MAX_ROWS:
        audit.notes.append(f"Strength was measured on up to {MAX_FOLDS} folds, each thinned to {MAX_ROWS:,} rows.")
    score = _auc if table.is_binary else _r2

    def examine(name: str, values: Floats) -> Strength:
        models = [_by_level] if name in table.features.levels else [_by_line, _by_bin]
        scores = [score(splits, [model(values, *split) for split in splits]) for model in models]
        best = max((value for value in scores if np.isfinite(value)), default=None)
        return Strength(feature=name, metric="auc" if table.is_binary else "r2", score=best)

    found = audit.each_feature(table, examine, text=True)
    return sorted(found, key=lambda item: (np.inf if item.score is None else -item.score, item.feature))


def _split(audit: Audit, fold: Fold) -> tuple[Sample, Sample]:
    def sample(rows: Integers) -> Sample:
        weight = audit.table.weight[rows]
        return Sample(rows, audit.table.target[rows], weight * len(rows) / (weight.sum() or 1.0))

    return sample(thinned(fold.train, MAX_ROWS)), sample(thinned(fold.validation, MAX_ROWS))


def _by_line(values: Floats, train: Sample, test: Sample) -> Floats:
    """Predictions, as distances from the training mean."""
    x = values[train.rows]
    known = ~np.isnan(x)
    x, weight = x[known], train.weight[known]
    centre = x @ weight / weight.sum()
    spread = np.square(x - centre) @ weight
    if not spread > (1e-12 * centre) ** 2 * len(x):
        return np.zeros(len(test.rows))
    slope = ((x - centre) * weight) @ train.target[known] / spread
    predictions: Floats = np.nan_to_num(slope * (values[test.rows] - centre))
    return predictions


def _by_bin(values: Floats, train: Sample, test: Sample) -> Floats:
    x = values[train.rows]
    some = np.sort(thinned(x[~np.isnan(x)], EDGE_ROWS))
    bins = int(np.clip(round(len(x) ** (1 / 3)), 2, MAX_BINS))
    # A bin ends at each quantile, so a value that fills whole bins, such as a dummy's 0, is set apart on both sides.
    quantiles = some[np.arange(1, bins) * len(some) // bins] if some.size else some
    heavy = quantiles[np.searchsorted(some, quantiles, "right") - np.searchsorted(some, quantiles) > len(some) / bins]
    edges = np.unique([*quantiles, *np.nextafter(heavy, -np.inf)])
    return _means(_bins(x, edges), _bins(values[test.rows], edges), train)


def _bins(values: Floats, edges: Floats) -> Integers:
    """The gaps have a bin of their own. With this few edges, comparing with all beats searching."""
    above = (values > edges[:, None]).view(np.int8).sum(axis=0, dtype=np.int8)
    return np.where(np.isnan(values), len(edges) + 1, above).astype(np.int64)


def _by_level(values: Floats, train: Sample, test: Sample) -> Floats:
    codes = [np.nan_to_num(values[rows] + 1).astype(np.int64) for rows in (train.rows, test.rows)]
    return _means(codes[0], codes[1], train)


def _means(train_bins: Integers, test_bins: Integers, train: Sample) -> Floats:
    size = int(test_bins.max()) + 1
    excess = (train.target - _mean(train)) * train.weight
    return (np.bincount(train_bins, excess, size) / (np.bincount(train_bins, train.weight, size) + PRIOR_ROWS))[
        test_bins
    ]


def _mean(sample: Sample) -> float:
    return float(sample.target @ sample.weight / len(sample.rows))


def _r2(splits: list[tuple[Sample, Sample]], predictions: list[Floats]) -> float:
    """Against the training mean, pooled over the folds."""
    misses = np.concatenate([test.target - _mean(train) for train, test in splits])
    weight = np.concatenate([test.weight for _, test in splits])
    return float(1 - np.square(misses - np.concatenate(predictions)) @ weight / (np.square(misses) @ weight))


def _auc(splits: list[tuple[Sample, Sample]], predictions: list[Floats]) -> float:
    """The mean over the folds that have both classes."""
    areas = []
    for (_, test), predicted in zip(splits, predictions, strict=True):
        ranks = np.unique(predicted, return_inverse=True)[1]
        events, others = (np.bincount(ranks, test.weight * side) for side in (test.target, 1 - test.target))
        if events.any() and others.any():
            areas.append(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))
    return float(np.mean(areas)) if areas else np.nan


def find(audit: Audit) -> list[Evidence]:
    ceiling, listing = audit.request.strength_ceiling, audit.once(strengths)
    if not any(item.score is not None for item in listing):
        raise NotChecked("Needs folds that each have training and validation rows. Use fewer, or a longer table.")
    if ceiling is None:
        raise NotChecked("Needs `strength_ceiling`: only you know how strong an honest feature can be. See `strength`.")
    return [
        Evidence(
            status="suspicious",
            features=[item.feature],
            detail=f"`{item.feature}` alone has an out-of-sample {'AUC' if item.metric == 'auc' else 'R²'} of "
            f"{item.score:.3f}, above the ceiling of {ceiling:g}.",
            measures={item.metric: item.score, "ceiling": ceiling},
            plot=bars("", [item.feature, "the ceiling"], item.metric, {item.metric: [item.score, ceiling]}),
        )
        for item in listing
        if item.score is not None and item.score > ceiling
    ]


RULE = Rule(
    "strength",
    find,
    needs=(needs_target,),
    passed="No feature alone is stronger than the stated ceiling.",
    cure="Find out when the feature's value becomes known. If that is after the forecast, remove or lag it.",
)
