"""Seeded tables and requests for exercising the service."""

from typing import Any

import numpy as np
import pandas as pd


def events(*, rows: int = 240, columns: int, seed: int = 0) -> pd.DataFrame:
    """A binary `target` that the first two columns drive, by `month`."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns))
    target = (values[:, 0] - 0.5 * values[:, 1] + random.logistic(size=rows) > 0).astype(int)
    return pd.DataFrame(values).add_prefix("x").assign(month=np.arange(rows), target=target)


def roles(dataset: str) -> dict[str, Any]:
    return {"dataset": dataset, "time": "month", "target": "target", "label_delay": 1}


def search(dataset: str, *, size: int = 3, **fields: Any) -> dict[str, Any]:
    """An exhaustive logistic search of an `events` table."""
    return {
        "kind": "selection",
        "data": roles(dataset),
        "validation": {"folds": 3},
        "search": {"method": "exhaustive", "max_size": size},
        "luck": None,
        **fields,
    }


def audit(dataset: str, **fields: Any) -> dict[str, Any]:
    return {"kind": "leakage", "data": roles(dataset), **fields}


def fingerprint(dataset: str, *, model: str = "gradient_boosting", **fields: Any) -> dict[str, Any]:
    return {"kind": "fingerprint", "data": roles(dataset), "model": {"type": model}, **fields}


def lags(dataset: str) -> dict[str, Any]:
    return {
        "kind": "features",
        "sources": [{"dataset": dataset, "time": "month", "delay": 0}],
        "steps": [{"op": "lags", "columns": ["x*"], "lags": [0, 1, 2]}],
        "target": {"column": "target", "name": "next_target"},
    }
