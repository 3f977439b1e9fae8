"""The datasets that a fingerprint leaves behind."""

import numpy as np
import pandas as pd

from schemas.datasets import Annotations, Roles
from workers.arrays import Floats
from workers.fingerprint.decomposition import Decomposition
from workers.storage import Storage
from workers.tables.observations import Observations


def save_components(parts: Decomposition, rows: Observations, storage: Storage) -> str:
    """One row for each of the input's, in its order."""
    original = np.empty_like(rows.position)
    original[rows.position] = np.arange(len(rows))
    columns = {
        "intercept": np.full(len(rows), parts.intercept),
        "linear": parts.linear,
        "nonlinear": parts.nonlinear,
        "pairwise": parts.pairwise,
        "higher_order": parts.remainder,
        "prediction": parts.prediction,
    }
    columns = {name: values[original] for name, values in columns.items()}
    if parts.pairwise_by_feature is not None:
        for feature, shared in enumerate(parts.pairwise_by_feature):
            columns |= {name: values[original] for name, values in _of_feature(parts, feature, shared).items()}
    keys = rows.keys(original)
    roles = Roles(time="time" if "time" in keys else None, entity="entity" if "entity" in keys else None)
    return storage.save_dataset(pd.DataFrame(keys | columns, copy=False), Annotations(roles=roles)).id


def save_pairs(parts: Decomposition, storage: Storage) -> str:
    names, measures = np.array(parts.table.features.names, dtype=object), np.array(list(parts.pairs.values()))
    first, second = names[np.array(list(parts.pairs))].T
    frame = pd.DataFrame({"first": first, "second": second, "effect": measures[:, 0], "h2": measures[:, 1]})
    return storage.save_dataset(frame).id


def _of_feature(parts: Decomposition, feature: int, pairwise: Floats) -> dict[str, Floats]:
    name, single = parts.table.features.names[feature], parts.singles[feature]
    linear = single.line.at(parts.table.features.values[feature])
    return {f"linear:{name}": linear, f"nonlinear:{name}": single.curve - linear, f"pairwise:{name}": pairwise}
