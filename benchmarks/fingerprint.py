"""Fingerprints of all features and all pairs over HTTP, beside woodelf-explainer and beside `predict` per grid point.

python -m benchmarks.fingerprint [small large deep classifier network two_layers million]
"""

import sys
import warnings
from collections.abc import Callable
from copy import copy
from functools import partial
from math import comb
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
import woodelf.pdp
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.neural_network import MLPRegressor
from xgboost import XGBClassifier, XGBRegressor

from benchmarks.harness import running_service, timed
from signalprint import Client

Result = dict[str, Any]

PEER_POINTS = 50


def table(rows: int, features: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Correlated, fat-tailed features, and a noisy target with curves and interactions."""
    random = np.random.default_rng(rows + features)
    x = random.standard_t(5, size=(rows, features)) + 0.5 * random.normal(size=(rows, 1))
    signal = x[:, 0] + np.tanh(x[:, 1] * x[:, 2]) + np.sin(2 * x[:, 3]) + (x[:, 4] > 0) * x[:, 5]
    target = signal + x @ random.normal(0, 0.1, features) + 2 * random.normal(size=rows)
    return pd.DataFrame(x.astype(np.float32), dtype=float).add_prefix("x"), target


def ours(client: Client, frame: pd.DataFrame, model: Any, *, repeats: int = 5, **options: Any) -> tuple[float, Result]:
    """Each repeat has a new row order, since the same components would be stored only once."""
    model_id, runs = client.upload_model(model), []
    for repeat in range(repeats):
        data = {"dataset": client.upload_dataset(frame.sample(frac=1, random_state=repeat))}
        request = {"kind": "fingerprint", "data": data, "model": {"id": model_id}, **options}
        runs.append(timed(partial(client.run, request)))
        for dataset in (data["dataset"], runs[-1][1]["components"]):
            client.http.delete(f"/v1/datasets/{dataset}")
    return float(np.median([seconds for seconds, _ in runs])), runs[-1][1]


def run_woodelf(frame: pd.DataFrame, model: Any, result: Result, *, algorithms: list[bool]) -> tuple[float, str]:
    """The seconds of its faster algorithm, on 50 points that include those of our surfaces, and how the two agree."""
    points = frame.quantile(np.linspace(0.05, 0.95, PEER_POINTS)).reset_index(drop=True)
    for surface in result["surfaces"]:
        for name, values in zip(surface["features"], (surface["x"], surface["y"]), strict=True):
            points[name] = np.resize(values, PEER_POINTS)
    with patch.object(woodelf.pdp, "build_points_for_pdp", return_value=points):
        joint = partial(woodelf.pdp.woodelf_pdp_joint, model, frame, k=PEER_POINTS, verbose=False)
        runs = [timed(partial(joint, use_woodelfhd=algorithm)) for algorithm in algorithms]
    seconds, (values, first, second) = min(runs, key=lambda run: run[0])
    differences = []
    for surface in result["surfaces"]:
        pair, joint = tuple(surface["features"]), np.array(surface["joint"])
        corner = model.predict(frame.assign(**{pair[0]: surface["x"][0], pair[1]: surface["y"][0]}))
        np.testing.assert_allclose(joint[0, 0], corner.mean(dtype=float), atol=1e-5)
        at = np.searchsorted(surface["x"], first[pair]), np.searchsorted(surface["y"], second[pair])
        differences.append(np.abs(joint[at] - values[pair]).max() / np.ptp(joint))
    assert max(differences) < 0.01
    return seconds, f"we match predict, and woodelf to {max(differences):.0e} of the range"


def boosted(client: Client, rows: int, features: int, trees: int) -> str:
    frame, target = table(rows, features)
    model = XGBRegressor(n_estimators=trees, max_depth=6, learning_rate=0.05).fit(frame, target)
    seconds, result = ours(client, frame, model)
    assert result["exact"]
    # On the large table its other algorithm is no faster, and is left out to save time.
    peer, agreement = run_woodelf(frame, model, result, algorithms=[True, False] if rows < 10_000 else [True])
    return f"{rows:,} x {features}, {trees} trees of depth 6: {beside(seconds, 'woodelf', peer)}; {agreement}"


def deep(client: Client) -> str:
    frame, target = table(5000, 10)
    forest = RandomForestRegressor(100, min_samples_leaf=5, random_state=0, n_jobs=-1).fit(frame, target)
    seconds, result = ours(client, frame, forest, repeats=3)
    assert result["exact"]
    few = copy(forest)
    few.estimators_, few.n_estimators = forest.estimators_[:3], 3
    peer, agreement = run_woodelf(frame, few, ours(client, frame, few, repeats=1)[1], algorithms=[True])
    leaves = sum(tree.get_n_leaves() for tree in forest.estimators_)
    comparison = beside(seconds, "woodelf, scaled up from 3 trees,", peer * 100 / 3)
    return f"5,000 x 10, a forest of {leaves:,} leaves: {comparison}; {agreement}"


def per_point(client: Client, frame: pd.DataFrame, model: Any, predict: Callable[[Any], Any], *, grid: int) -> str:
    """The peer is timed on 200 points. Those at a surface's corners are on our grid too, and must agree."""
    seconds, result = ours(client, frame, model, repeats=3, grid=grid, background_rows=len(frame))
    surface, moved = result["surfaces"][0], frame.to_numpy(copy=True)
    first, second = frame.columns.get_indexer(surface["features"])

    def at(i: int, j: int) -> float:
        moved[:, first], moved[:, second] = surface["x"][i], surface["y"][j]
        return float(predict(moved).mean(dtype=float))

    peer, values = timed(lambda: [[at(i, j) for j in range(-5, 5)] for i in range(-10, 10)])
    np.testing.assert_allclose(np.array(values)[9:11, 4:6], np.array(surface["joint"])[[-1, 0]][:, [-1, 0]], atol=1e-5)
    points = frame.shape[1] * grid + comb(frame.shape[1], 2) * grid**2
    by_default, result = ours(client, frame, model, repeats=3)
    comparison = beside(seconds, "predict, scaled up,", peer * points / 200)
    return (
        f"{len(frame):,} x {frame.shape[1]}, grid {grid}: {comparison}; "
        f"by default {by_default:.2f} s, estimated error {result['approximation']['relative_error']:.1%}"
    )


def classifier(client: Client) -> str:
    frame, target = table(5000, 10)
    model = XGBClassifier(n_estimators=150, max_depth=6, learning_rate=0.05).fit(frame, target > 0)
    return per_point(client, frame, model, model.get_booster().inplace_predict, grid=32)


def network(client: Client, layers: list[int]) -> str:
    frame, target = table(5000, 10)
    model = MLPRegressor(hidden_layer_sizes=layers, max_iter=30, random_state=0).fit(frame, target)
    return f"layers {layers}, " + per_point(client, frame, model, model.predict, grid=32 if len(layers) == 1 else 16)


def million(client: Client) -> str:
    frame, target = table(1_000_000, 50)
    model = LGBMRegressor(n_estimators=500, max_depth=6, num_leaves=64, verbose=-1).fit(frame[:50_000], target[:50_000])
    seconds, result = ours(client, frame, model, repeats=1)
    assert result["exact"]
    np.testing.assert_allclose(result["intercept"], model.predict(frame).mean())
    return f"1,000,000 x 50, 500 trees of depth 6: {seconds:.1f} s{peak_memory()}"


def peak_memory() -> str:
    """Of the largest process of a service that this benchmark started, where the system records it."""
    statuses = [Path(f"/proc/{child.pid}/status") for child in psutil.Process().children(recursive=True)]
    peaks = [int(status.read_text().split("VmHWM:")[1].split()[0]) for status in statuses if status.exists()]
    return f", at most {max(peaks) / 2**20:.1f} GiB in the compute process" if peaks else ""


def beside(seconds: float, peer: str, peer_seconds: float) -> str:
    return f"{seconds:.3f} s; {peer} {peer_seconds:.1f} s; {peer_seconds / seconds:.1f} times faster"


CASES: dict[str, Callable[[Client], str]] = {
    "small": partial(boosted, rows=6000, features=12, trees=150),
    "large": partial(boosted, rows=120_000, features=22, trees=300),
    "deep": deep,
    "classifier": classifier,
    "network": partial(network, layers=[32]),
    "two_layers": partial(network, layers=[64, 32]),
    "million": million,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with running_service() as service:
        for case in sys.argv[1:] or CASES:
            print(f"{case:11}{CASES[case](service)}", flush=True)
