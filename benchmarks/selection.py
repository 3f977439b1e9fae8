"""Selection over HTTP, from submission to result, beside mlxtend and scikit-learn on the same folds."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from mlxtend.feature_selection import ExhaustiveFeatureSelector
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import running_service, timed
from signalprint import Client

PEER_COLUMNS = 12
PEER_PROCESSES = 2

PEERS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "ridge": make_pipeline(StandardScaler(), Ridge()),
    "random_forest": RandomForestClassifier(max_depth=6, min_samples_leaf=5, max_features=1.0, random_state=0),
    "gradient_boosting": LGBMClassifier(max_depth=3, num_leaves=8, learning_rate=0.05, n_jobs=1, verbosity=-1),
}


@dataclass(frozen=True)
class Problem:
    """Persistent, correlated features, two of which drive the target, and three equal folds before the last fifth."""

    model: str
    rows: int
    columns: int

    def table(self) -> pd.DataFrame:
        random = np.random.default_rng(self.rows + self.columns)
        shocks = random.normal(size=(self.rows, self.columns)) + 0.5 * random.normal(size=(self.rows, 1))
        features = pd.DataFrame(shocks).ewm(alpha=0.4).mean().add_prefix("x")
        target = features.x0 - 0.7 * features.x1 + 0.7 * random.normal(size=self.rows)
        return features.assign(
            time=np.arange(self.rows), target=target if self.model == "ridge" else (target > 0.3) * 1
        )

    def windows(self) -> list[range]:
        length = self.rows // 10
        return [range(start, start + length) for start in range(5 * length, 8 * length, length)]

    def request(self, dataset: str, search: dict[str, Any], features: list[str] | None = None) -> dict[str, Any]:
        return {
            "kind": "selection",
            "data": {"dataset": dataset, "time": "time", "target": "target", "label_delay": 1, "features": features},
            "model": {"type": self.model},
            "validation": {"folds": [{"start": one.start, "end": one.stop} for one in self.windows()]},
            "holdout": {"start": self.windows()[-1].stop},
            "search": search,
            "luck": None,
        }

    def peer_options(self) -> dict[str, Any]:
        return {
            "scoring": "neg_mean_squared_error" if self.model == "ridge" else "neg_brier_score",
            "cv": [(np.arange(one.start), np.array(one)) for one in self.windows()],
            "n_jobs": PEER_PROCESSES,
        }


def exhaustive(problem: Problem, size: int, client: Client, *, repeats: int = 3) -> str:
    table, search = problem.table(), {"method": "exhaustive", "max_size": size}
    dataset, few = client.upload_dataset(table), list(table.columns[: min(PEER_COLUMNS, problem.columns)])
    request = problem.request(dataset, search)
    seconds, result = timed(lambda: client.run(request), repeats=repeats)
    peer = partial(ExhaustiveFeatureSelector, PEERS[problem.model], print_progress=False, **problem.peer_options())
    values, target = table[few].to_numpy(), table.target.to_numpy()
    peer(max_features=1).fit(values[:, :PEER_PROCESSES], target)  # Starts its processes.
    peer_seconds, fitted = timed(lambda: peer(max_features=size).fit(values, target))
    gap = abs(client.run(problem.request(dataset, search, few))["ranking"][0]["score"] + fitted.best_score_)
    # The peer's logistic solver stops early, and its trees split unscaled values, which round differently.
    assert gap < {"random_forest": 1e-3, "gradient_boosting": 3e-3, "logistic": 1e-4, "ridge": 1e-9}[problem.model], gap
    ours, theirs = seconds / result["subsets_evaluated"], peer_seconds / len(fitted.subsets_)
    return (
        f"{result['subsets_evaluated']:,} subsets in {seconds:.3f} s, {ours * 1e6:,.3f} us each; mlxtend on {len(few)} "
        f"columns {theirs * 1e3:.2f} ms each: {theirs / ours:,.1f} times faster (best scores differ by {gap:.0e})"
    )


def forward(problem: Problem, client: Client) -> str:
    table = problem.table()
    request = problem.request(client.upload_dataset(table), {"method": "forward", "min_size": 10, "max_size": 10})
    seconds, result = timed(lambda: client.run(request), repeats=7)
    features, options = table.filter(like="x"), problem.peer_options()
    # It runs each candidate's three folds in parallel, which costs more than it saves, so one process is fastest.
    peer = SequentialFeatureSelector(PEERS[problem.model], n_features_to_select=10, **options | {"n_jobs": 1})
    peer_seconds, _ = timed(lambda: peer.fit(features.to_numpy(), table.target.to_numpy()))
    shared = len(set(result["selected"]) & set(features.columns[peer.support_]))
    assert shared == 10 or problem.model == "logistic", shared
    return (
        f"10 of {problem.columns} columns in {seconds:.3f} s; SequentialFeatureSelector {peer_seconds:.1f} s: "
        f"{peer_seconds / seconds:,.0f} times faster ({shared} of the 10 features agree)"
    )


CASES: dict[str, Callable[[Client], str]] = {
    "logistic": partial(exhaustive, Problem("logistic", 250, 130), 3),
    "logistic-tall": partial(exhaustive, Problem("logistic", 20_000, 30), 3),
    "logistic-wide": partial(exhaustive, Problem("logistic", 240, 600), 3, repeats=1),
    "ridge": partial(exhaustive, Problem("ridge", 700, 120), 4),
    "forward-ridge": partial(forward, Problem("ridge", 700, 200)),
    "forward-logistic": partial(forward, Problem("logistic", 700, 200)),
    "forest": partial(exhaustive, Problem("random_forest", 500, 6), 2),
    "boosting": partial(exhaustive, Problem("gradient_boosting", 500, 8), 3),
}

if __name__ == "__main__":
    with running_service() as service:
        for name in sys.argv[1:] or CASES:
            print(f"selection, {name}: {CASES[name](service)}", flush=True)
