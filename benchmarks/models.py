"""Uploading, and predicting beside the libraries. Run as `python -m benchmarks.models [case ...]`.

No job only predicts, so that is timed in process, each side on two threads.
"""

import sys
from functools import partial

import lightgbm
import numpy as np
import xgboost
from sklearn.ensemble import RandomForestRegressor

from benchmarks.harness import running_service, timed
from schemas.models import ModelOptions
from signalprint.export import export_model
from workers.context import Context
from workers.models.packing import unpack
from workers.models.predict import predict
from workers.models.reader import convert
from workers.tables.feature_matrix import Features

THREADS = 2
PEER_ROWS = 100_000

context = Context(None, THREADS)


def problem(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(columns, rows))
    target = values[0] * values[1] + np.tanh(values).sum(axis=0) + random.normal(size=rows)
    return Features([f"x{index}" for index in range(columns)], values), target


def trained():
    features, target = problem(5000, 50)
    boosting = {"n_estimators": 500, "max_depth": 6, "learning_rate": 0.03, "max_bin": 63, "n_jobs": THREADS}
    estimators = {
        "XGBoost, 500 trees of depth 6": xgboost.XGBRegressor(**boosting),
        "LightGBM, 500 trees of depth 6": lightgbm.LGBMRegressor(**boosting, verbose=-1),
        "scikit-learn, 100 full trees": RandomForestRegressor(max_features=3, n_jobs=THREADS, random_state=0),
    }
    return {name: each.fit(features.values.T, target) for name, each in estimators.items()}, features.names


def upload():
    estimators, names = trained()
    with running_service() as client:
        for name, estimator in estimators.items():
            seconds, _ = timed(partial(client.upload_model, estimator, features=names), repeats=3)
            print(f"upload, {name}: {seconds:.2f} s, with the export and its check")


def predicting():
    (estimators, names), (features, _) = trained(), problem(1_000_000, 50, seed=1)
    part = np.ascontiguousarray(features.values[:, :PEER_ROWS].T)
    for name, estimator in estimators.items():
        description, payload = convert(export_model(estimator, features=names), ModelOptions())
        seconds, ours = timed(partial(predict, unpack(payload, description), features, context))
        peer_seconds, theirs = timed(partial(estimator.predict, part))
        np.testing.assert_allclose(ours[:PEER_ROWS], theirs, atol=1e-4)
        ratio = peer_seconds * len(ours) / PEER_ROWS / seconds
        print(f"predict 1,000,000 rows, {name}: {seconds:.2f} s, {ratio:.1f} x the library (timed on a tenth)")


CASES = {"upload": upload, "predict": predicting}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        CASES[case]()
