"""Selection the plain way, with pandas and scikit-learn, and the tables and requests that the tests share."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from schemas.selection import SelectionRequest
from workers.selection.job import run

QUIET = {"luck": None, "importance": None}


def request_for(storage, table, data=None, **options):
    roles = {"time": "time", "target": "target", "label_delay": 1}
    roles |= {role: role for role in ("entity", "weight") if role in table}
    if "label_available" in table:
        roles |= {"label_available": "label_available", "label_delay": None}
    data = {"dataset": storage.save_dataset(table).id, **roles, **(data or {})}
    return SelectionRequest.model_validate({"kind": "selection", "data": data, **QUIET, **options})


def selection(context, table, data=None, **options):
    return run(request_for(context.storage, table, data, **options), context)


def series(seed=0, *, rows=120, columns=6, binary=False, effects=(1.0, 0.6)):
    """The first features drive the target."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    target = values[:, : len(effects)] @ np.array(effects) + random.normal(size=rows)
    table = pd.DataFrame(values, columns=[f"x{index:02}" for index in range(columns)])
    return table.assign(time=np.arange(rows), target=(target > 0.3).astype(int) if binary else target)


def awkward_panel(seed, *, binary, dates=40):
    """Unbalanced and weighted, with late labels, gaps, a category, a constant, a duplicate, an offset and fat tails."""
    random = np.random.default_rng(seed)
    table = pd.MultiIndex.from_product([range(dates), list("abcde")], names=["time", "entity"]).to_frame(index=False)
    table = table[random.random(len(table)) < 0.85].reset_index(drop=True)
    rows = len(table)
    signal, sector = random.normal(size=rows), random.choice(["bank", "mine", "tech"], rows)
    target = signal + (sector == "tech") + random.normal(size=rows)
    return table.assign(
        label_available=table.time + random.integers(1, 4, rows),
        weight=random.lognormal(size=rows) * 10.0 ** random.integers(-6, 6) * (random.random(rows) < 0.95),
        target=np.where(
            random.random(rows) < 0.05, np.nan, target > random.choice([0, 1.5]) if binary else 1e4 + target
        ),
        signal=signal,
        twin=signal,
        gappy=np.where(random.random(rows) < 0.3, np.nan, random.standard_t(2, rows)),
        offset=1e7 + random.normal(size=rows),
        flat=3.3,
        sector=pd.Series(np.where((table.time > 26) & (sector == "mine"), "new", sector)).mask(
            random.random(rows) < 0.1
        ),
    )


def split(table, start, end, frozen_at=np.inf):
    table = table.dropna(subset="target").sort_values([name for name in ("time", "entity") if name in table])
    known_at = table.get("label_available", table.time + 1)
    inside = table.time.between(start, end, inclusive="left") & (known_at <= frozen_at)
    return table[(table.time < start) & (known_at <= start)], table[inside]


def weights(rows):
    return rows["weight"].to_numpy() if "weight" in rows else np.ones(len(rows))


def encoded(train, other, features):
    weight, pairs = weights(train), []
    for name in features:
        if pd.api.types.is_numeric_dtype(train[name]):
            values, present = train[name].to_numpy(), train[name].notna().to_numpy()
            mean = np.average(values[present], weights=weight[present])
            filled = [np.nan_to_num(rows[name].to_numpy() - mean) for rows in (train, other)]
            spread = np.sqrt(np.average(filled[0] ** 2, weights=weight)) if train[name].nunique() > 1 else np.inf
            pairs.append([part / spread for part in filled])
        else:
            labels = [rows[name].fillna("").to_numpy() for rows in (train, other)]
            pairs += [[1.0 * (part == level) for part in labels] for level in np.unique(labels[0])]
    return (np.column_stack(parts) for parts in zip(*pairs, strict=True))


def predictions(train, other, features, model):
    weight, target = weights(train) / weights(train).mean(), train.target.to_numpy()
    if not features:
        return np.full(len(other), np.average(target, weights=weight))
    x, new = encoded(train, other, features)
    with warnings.catch_warnings(action="ignore"):
        if model["type"] == "logistic":
            fit = LogisticRegression(C=model.get("C", 1), solver="newton-cholesky", tol=1e-13, max_iter=500)
            return fit.fit(x, target, sample_weight=weight).predict_proba(new)[:, 1]
        fit = (
            Ridge(model.get("alpha", 1))
            if model["type"] == "ridge"
            else Lasso(model["alpha"], tol=1e-14, max_iter=10**5)
        )
        return fit.fit(x, target, sample_weight=weight).predict(new)


def score(metric, parts):
    """`parts` are pairs of validation rows and their predictions."""
    if metric == "auc":
        scorable = [(rows, values) for rows, values in parts if rows.target[weights(rows) > 0].nunique() == 2]
        return np.mean([metrics.roc_auc_score(rows.target, p, sample_weight=weights(rows)) for rows, p in scorable])
    rows, values = pd.concat([rows for rows, _ in parts]), np.concatenate([values for _, values in parts])
    target, weight = rows.target.to_numpy(), weights(rows)
    if metric == "rank_ic":
        dates = [(rows.time == time).to_numpy() & (weight > 0) for time in rows.time.unique()]
        by_date = [
            (_rank_correlation(target[on], values[on], weight[on]), weight[rows.time == time].mean())
            for time, on in zip(rows.time.unique(), dates, strict=True)
            if len(set(target[on])) > 1
        ]
        return np.average([value for value, _ in by_date], weights=[share for _, share in by_date])
    if metric == "log_loss":
        return metrics.log_loss(target, values, sample_weight=weight, labels=[0, 1])
    return np.average(np.abs(target - values) ** (1 if metric == "mae" else 2), weights=weight)


def validate(splits, features, model, metric):
    return score(metric, [(other, predictions(train, other, features, model)) for train, other in splits])


def splits_of(table, result):
    frozen_at = result.holdout.start if result.holdout else np.inf
    return [split(table, fold.start, fold.end, frozen_at) for fold in result.folds]


def subsets(names, most):
    return [list(subset) for size in range(1, most + 1) for subset in combinations(names, size)]


def _rank_correlation(a, b, weight):
    if len(set(b)) == 1:
        return 0.0
    moments = np.cov([np.sign(values[:, None] - values) @ weight for values in (a, b)], aweights=weight)
    return moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1])
