"""The attributes of ONNX's TreeEnsembleRegressor and TreeEnsembleClassifier as `Trees`."""

from typing import Any

import numpy as np
from onnx.numpy_helper import to_array

from workers.arrays import Floats
from workers.models.assembly import Tree, assemble
from workers.models.trees import Trees

# Whether the true branch holds the low values, and whether a tie goes with the high ones.
_MODES = {
    b"LEAF": (True, False),
    b"BRANCH_LEQ": (True, False),
    b"BRANCH_LT": (True, True),
    b"BRANCH_GT": (False, False),
    b"BRANCH_GTE": (False, True),
}


def read_trees(options: dict[str, Any], features: int) -> Trees:
    """Raises KeyError or ValueError for what has no such form, like a test of equality."""
    aggregate = {b"SUM": False, b"AVERAGE": True}[options.get("aggregate_function", b"SUM")]
    owner, number = np.array(options["nodes_treeids"]), np.array(options["nodes_nodeids"])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    if (owner[starts] != np.arange(len(starts))).any() or (number != np.arange(len(owner)) - starts[owner]).any():
        raise ValueError("the nodes are not numbered in order")
    low_is_true, tie_is_high = np.array([_MODES[mode] for mode in options["nodes_modes"]]).T
    true, false, threshold = (
        options["nodes_truenodeids"],
        options["nodes_falsenodeids"],
        _numbers(options, "nodes_values"),
    )
    splits = (
        np.array(options["nodes_featureids"]),
        np.where(tie_is_high, np.nextafter(threshold, -np.inf), threshold),
        np.where(np.array(options["nodes_modes"]) == b"LEAF", -1, np.where(low_is_true, true, false)),
        np.where(low_is_true, false, true),
        np.array(options.get("nodes_missing_value_tracks_true", 0), dtype=np.bool_) == low_is_true,
    )
    prefix = "target" if "target_ids" in options else "class"
    outputs, output = np.unique(options[f"{prefix}_ids"], return_inverse=True)
    tree_of, values = np.array(options[f"{prefix}_treeids"]), np.zeros((len(outputs), len(owner)))
    np.add.at(values, (output, starts[tree_of] + options[f"{prefix}_nodeids"]), _numbers(options, f"{prefix}_weights"))
    values /= len(starts) if aggregate else 1
    spans = [slice(start, end) for start, end in zip(starts, [*starts[1:], len(owner)], strict=True)]
    trees = [
        Tree(*(part[spans[tree]] for part in splits), values[index, spans[tree]], index)  # type: ignore[call-arg]
        for tree, index in np.unique(np.stack([tree_of, output], axis=1), axis=0).tolist()
    ]
    base = _numbers(options, "base_values")[-len(outputs) :]
    return assemble(trees, base=np.zeros(len(outputs)) + (base if base.size else 0), level_counts=[None] * features)


def _numbers(options: dict[str, Any], name: str) -> Floats:
    tensor = options.get(f"{name}_as_tensor")
    return np.array(options.get(name, []) if tensor is None else to_array(tensor), dtype=np.float64)
