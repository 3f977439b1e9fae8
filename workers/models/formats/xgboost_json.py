"""XGBoost's model document, from JSON or UBJSON."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from schemas.models import Link
from workers.arrays import Floats, Integers
from workers.models.assembly import Damaged, Tree, Unsupported, assemble, float32_below
from workers.models.dense import Design, Linear
from workers.models.formats.imported import Imported, class_numbers, placeholders
from workers.models.model import Model
from workers.models.trees import Trees

Json = Mapping[str, Any]

# Codes usually count from 0, so the low ones are taken as known even if no split names them.
LOW_CODES = 1000

# Any other may change the predictions.
_ENSEMBLE_FIELDS = {"cats", "gbtree_model_param", "iteration_indptr", "tree_info", "trees", "weight_drop"}

_ADDITIVE = (
    *("reg:squarederror", "reg:linear", "reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror"),
    *("reg:quantileerror", "binary:logitraw", "rank:pairwise", "rank:ndcg", "rank:map"),
)
_LOGARITHMIC = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")
_CLASSIFIERS: dict[str, Link] = {"binary:logistic": "logistic", "multi:softprob": "softmax", "multi:softmax": "softmax"}
_LINKS: dict[str, Link] = {
    **dict.fromkeys(_ADDITIVE, "identity"),
    **dict.fromkeys(_LOGARITHMIC, "exp"),
    "reg:logistic": "logistic",
    **_CLASSIFIERS,
}


def read_xgboost(document: Json) -> Imported:
    learner = document["learner"]
    shape, booster, objective = (
        learner["learner_model_param"],
        learner["gradient_booster"],
        learner["objective"]["name"],
    )
    if objective not in _LINKS:
        raise Unsupported(
            f"XGBoost's objective `{objective}`", "Train with a regression, logistic or softmax objective."
        )
    outputs, count = max(int(shape["num_class"]), 1), int(shape["num_feature"])
    if int(shape.get("num_target", 1)) > 1:
        raise Unsupported("several targets or quantiles", "Train one model for each.")
    names = learner.get("feature_names") or placeholders("f", count)
    if len(names) != count or (outputs > 1) != (_LINKS[objective] == "softmax"):
        raise Damaged("its numbers of features or classes disagree")
    link, classes = _LINKS[objective], class_numbers(outputs) if objective in _CLASSIFIERS else []
    base, named = _base_margin(shape["base_score"], link, outputs), bool(learner.get("feature_names"))
    if booster["name"] == "gblinear":
        return Imported(Model(names, _linear(booster["model"], base, count), link, classes), "xgboost", named)
    model = booster["gbtree"]["model"] if booster["name"] == "dart" else booster["model"]
    if unknown := sorted(set(model) - _ENSEMBLE_FIELDS):
        raise Unsupported(
            f"the field `{unknown[0][:40]}` of a newer XGBoost", "Upgrade signalprint, or export to ONNX."
        )
    kept, notes = _kept_trees(model, learner.get("attributes", {}), outputs)
    labels, codes = _categories(model, learner.get("feature_types", []))
    # Newer releases keep the dropout weights with the trees, older ones beside them.
    body = _trees(model, model.get("weight_drop", booster.get("weight_drop")), kept, codes, base, count)
    levels = {names[index]: labels.get(index, list(map(str, codes[index]))) for index in codes}
    strict = [names[index] for index in labels]
    return Imported(
        Model(names, body, link, classes, levels, needs_known_level=strict),
        "xgboost",
        named,
        notes,
        codes.keys() - labels.keys(),
    )


def _float32(numbers: Any) -> Floats:
    """JSON holds the shortest decimal of each float32, which is another float64."""
    return np.asarray(numbers, dtype=np.float32).astype(np.float64)


def _base_margin(text: str, link: Link, outputs: int) -> Floats:
    """The base score is on the prediction's scale. From version 3.1 it is a list in brackets."""
    score = np.broadcast_to(_float32(text.strip("[]").split(",")), outputs)
    if link == "logistic":
        # In float32 as in the library, where it loses digits as the score nears 1.
        return _float32(-np.log(1 / score.astype(np.float32) - 1))
    return np.log(score) if link == "exp" else score


def _linear(model: Json, base: Floats, count: int) -> Linear:
    """A gap adds nothing. The last row of the weights is the bias. XGBoost adds the first base to every class."""
    weights, zeros = _float32(model["weights"]).reshape(count + 1, len(base)), np.zeros(count)
    design = Design(np.arange(count), zeros + np.nan, zeros, zeros + 1, zeros)
    return Linear(design, np.ascontiguousarray(weights[:-1].T), base[0] + weights[-1])


def _kept_trees(model: Json, attributes: Json, outputs: int) -> tuple[int, list[str]]:
    """How many trees predict, and a note if early stopping left some out."""
    total, shape = len(model["trees"]), model["gbtree_model_param"]
    if total != int(shape["num_trees"]):
        raise Damaged("it holds another number of trees than it states")
    if "best_iteration" not in attributes:
        return total, []
    ends = model.get("iteration_indptr", range(0, total + 1, outputs * int(shape.get("num_parallel_tree", 1))))
    rounds = int(attributes["best_iteration"]) + 1
    if not 0 < rounds < len(ends) - 1:
        return total, []
    return int(ends[rounds]), [
        f"Early stopping chose the first {rounds:,} of {len(ends) - 1:,} rounds, and only those predict, as in the "
        "scikit-learn interface. To use all, save the model after `booster.set_attr(best_iteration=None)`."
    ]


def _categories(model: Json, types: list[str]) -> tuple[dict[int, list[str]], dict[int, Integers]]:
    """The stored labels, and the code behind each level, by feature. A file without labels names only some codes."""
    stored = enumerate(model.get("cats", {}).get("enc", []))
    labels = {index: found for index, entry in stored if (found := _labels(entry))}
    used: dict[int, set[int]] = {index: set() for index, kind in enumerate(types) if kind == "c"}
    for tree in model["trees"]:
        for node, codes in _right_codes(tree):
            used.setdefault(int(tree["split_indices"][node]), set()).update(codes.tolist())
    codes_of = {
        index: np.union1d(np.arange(min(max(codes, default=0), LOW_CODES) + 1), [0, *codes])
        for index, codes in used.items()
    }
    return labels, codes_of | {index: np.arange(len(found)) for index, found in labels.items()}


def _labels(entry: Json) -> list[str]:
    if "offsets" not in entry:
        return [str(int(value)) for value in entry["values"]]
    is_utf8 = "utf8_bytes" in entry
    text = np.asarray(entry["utf8_bytes" if is_utf8 else "values"]).astype(np.uint8).tobytes()
    if not is_utf8 and not text.isascii():
        # Such a release measures each name in characters and cuts it out in bytes.
        raise Unsupported("category names outside ASCII from XGBoost before 3.5", "Upgrade it and train again.")
    return [text[start:end].decode() for start, end in pairwise(entry["offsets"])]


def _right_codes(tree: Json) -> Iterator[tuple[int, Integers]]:
    """Each split of a category, with the codes that go right."""
    spans = (tree.get(f"categories_{part}", []) for part in ("nodes", "segments", "sizes"))
    for node, start, size in zip(*spans, strict=True):
        yield int(node), np.asarray(tree["categories"][start : start + size], dtype=np.int64)


def _trees(model: Json, weights: Any, kept: int, codes: dict[int, Integers], base: Floats, count: int) -> Trees:
    """`weights` are those that dropout left on the trees, if any."""
    factors = np.ones(kept) if weights is None else _float32(weights)[:kept]
    trees = []
    for tree, group, factor in zip(model["trees"][:kept], model["tree_info"][:kept], factors, strict=True):
        feature, threshold = tree["split_indices"], float32_below(_float32(tree["split_conditions"]))
        left_levels = {
            node: np.flatnonzero(np.append(~np.isin(codes[feature[node]], right), True))
            for node, right in _right_codes(tree)
        }
        splits = (feature, threshold, tree["left_children"], tree["right_children"], tree["default_left"])
        for offset, values in enumerate(_leaf_values(tree)):
            trees.append(Tree(*splits, values * factor, int(group) + offset, left_levels))
    return assemble(trees, base=base, level_counts=[len(codes[i]) if i in codes else None for i in range(count)])


def _leaf_values(tree: Json) -> Floats:
    """Shape (outputs of this tree, nodes)."""
    width = int(tree["tree_param"].get("size_leaf_vector", 1))
    if width <= 1:
        return _float32(tree["split_conditions"])[None]
    if "leaf_weights" not in tree:
        return _float32(tree["base_weights"]).reshape(-1, width).T
    leaf_number = np.where(np.asarray(tree["left_children"]) < 0, tree["right_children"], 0)
    return _float32(tree["leaf_weights"]).reshape(-1, width)[leaf_number].T
