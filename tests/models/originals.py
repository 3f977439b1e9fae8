"""Tables to train on, and our predictions beside those of the library that trained."""

import numpy as np
import pandas as pd
import pytest

from schemas.models import ModelOptions
from signalprint.export import export_model
from workers.models.alignment import align
from workers.models.model import response
from workers.models.packing import unpack
from workers.models.predict import predict
from workers.models.reader import convert
from workers.models.trees import LEAF, NO_LEVELS, Trees
from workers.tables.feature_matrix import Features

CURRENCIES = ["AUD", "CHF", "EUR", "JPY", "NOK"]


def table(seed=0, *, rows=200, gaps=False, categories=False):
    """Features on different scales, with ties and zeros, and a target that they all move."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "carry": random.normal(size=rows) / 100,
            "trend": random.integers(-3, 4, rows) / 10,
            "size": 1000 + random.lognormal(size=rows),
        }
    )
    target = 100 * frame.carry + 5 * frame.trend * (frame["size"] > 1001) + random.normal(size=rows) / 4
    if categories:
        # Not in sorted order, so that a label's code differs from its position in a table's levels.
        frame.insert(1, "currency", pd.Categorical(random.choice(CURRENCIES, rows), CURRENCIES[::-1]))
        frame["sector"] = pd.Categorical(random.choice([10, 20, 35], rows))
        target += 2 * frame.currency.isin(["CHF", "NOK"]) - 2 * (frame.sector == 20)
    if gaps:
        frame = frame.mask(random.random(frame.shape) < 0.15)
        target += 2 * frame.carry.isna()
    return frame, target


def outcome(target, kind):
    return {
        "number": target,
        "positive": np.exp(target / 3),
        "share": target.rank(pct=True),
        "two": (target > target.quantile(0.7)).astype(int),
        "three": pd.qcut(target, [0, 0.2, 0.5, 1], labels=False),
    }[kind]


def read(content, **options):
    """The model as a job would load it, and its description."""
    description, payload = convert(bytes(content), ModelOptions(**options))
    return unpack(payload, description), description


def exported(estimator, **options):
    model, description = read(export_model(estimator, **options))
    assert description.checked_rows >= 200
    return model


def as_stored(frame):
    """A category is stored as its labels."""
    kinds = {name: column.cat.categories.dtype.kind for name, column in frame.select_dtypes("category").items()}
    return frame.astype({name: float if kind in "if" else "str" for name, kind in kinds.items()})


def ours(model, frame, **chosen):
    """From the columns in reverse order, since they are matched by name."""
    names = list(frame.columns[::-1])
    features, _ = align(model, Features.from_frame(as_stored(frame), names, np.arange(len(frame))))
    return predict(response(model, **chosen), features)


def on_ties(model, frame, seed=0):
    """`frame`, then with its numbers on our thresholds, just above them, and at their float32 neighbours."""
    trees, random, copies = model.body, np.random.default_rng(seed), [frame]
    if not isinstance(trees, Trees):
        return frame
    numeric = (trees.feature != LEAF) & (trees.level_start == NO_LEVELS) & (np.abs(trees.threshold) < 1e30)
    for move in (
        lambda x: x,
        lambda x: np.nextafter(x, np.inf),
        np.float32,
        lambda x: np.nextafter(np.float32(x), -1e30),
    ):
        copies.append(frame.copy())
        for feature in np.unique(trees.feature[numeric]):
            ties = random.choice(trees.threshold[numeric & (trees.feature == feature)], len(frame))
            copies[-1][model.features[feature]] = move(ties).astype(float)
    return pd.concat(copies, ignore_index=True)


def assert_same(model, original, frame, *, tolerance=1e-11, seed=0):
    """`original` is an estimator or a function of a frame."""
    rows = on_ties(model, frame, seed)
    function = original if callable(original) else getattr(original, "predict_proba" if model.classes else "predict")
    theirs = np.asarray(function(rows), dtype=float).reshape(len(rows), -1)
    assert np.ptp(theirs, axis=0).min() > 0
    labels = model.classes[-theirs.shape[1] :] or [None]
    for label, expected in zip(labels, theirs.T, strict=True):
        assert ours(model, rows, label=label) == pytest.approx(expected, abs=tolerance * np.abs(theirs).max())
