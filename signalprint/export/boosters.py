"""XGBoost and LightGBM models travel in their libraries' own files."""

import json
import re
from base64 import b64encode
from collections import defaultdict
from typing import Any

import numpy as np

from signalprint.export.parts import Json, Part, unsupported


def xgboost_part(model: Any) -> Part:
    import xgboost

    if isinstance(model, xgboost.Booster):
        # Unlike the scikit-learn interface, a bare booster predicts with all its trees.
        booster = model.copy()
        booster.set_attr(best_iteration=None)
    elif model.missing is not None and not np.isnan(model.missing):
        raise unsupported(f"XGBoost's `missing={model.missing}`", "Train with NaN for the gaps.")
    else:
        booster = model.get_booster()
    content = bytes(booster.save_raw("json"))
    learner = json.loads(content)["learner"]
    objective = learner["objective"]["name"]

    def predict(rows: Any) -> Any:
        is_frame = hasattr(rows, "columns")
        if objective in ("binary:logistic", "multi:softprob", "multi:softmax") and hasattr(model, "predict_proba"):
            return model.predict_proba(rows, validate_features=is_frame)
        if not isinstance(model, xgboost.Booster):
            return model.predict(rows, validate_features=is_frame, output_margin=objective == "binary:logitraw")
        matrix = xgboost.DMatrix(rows, feature_types=None if is_frame else model.feature_types, enable_categorical=True)
        predicted = model.predict(matrix, validate_features=is_frame, output_margin=objective == "multi:softmax")
        return _softmax(predicted) if objective == "multi:softmax" else predicted

    thresholds, codes = _xgboost_splits(learner)
    names, ties = learner["feature_names"] or None, _xgboost_ties(learner, thresholds)
    return Part(_file(content), booster.num_features(), names, predict, True, thresholds, codes, ties=ties)


def _softmax(margins: Any) -> Any:
    return np.exp(margins - np.logaddexp.reduce(margins, axis=1, keepdims=True))


def _xgboost_trees(learner: Json) -> list[Json]:
    booster = learner["gradient_booster"]
    return list(booster.get("gbtree", booster)["model"].get("trees", []))


def _xgboost_ties(learner: Json, thresholds: dict[int, list[float]]) -> dict[int, list[float]]:
    """A threshold that only parts the gaps from the values is no value, so with gaps the outer ones are left out."""
    met_gaps = any(any(tree["default_left"]) for tree in _xgboost_trees(learner))
    return {
        column: sorted(set(found))[slice(1, -1) if met_gaps else slice(None)] for column, found in thresholds.items()
    }


def _xgboost_splits(learner: Json) -> tuple[dict[int, list[float]], dict[int, list[int]]]:
    thresholds = defaultdict(list)
    codes = {column: {0} for column, kind in enumerate(learner["feature_types"]) if kind == "c"}
    for tree in _xgboost_trees(learner):
        for column, threshold, left in zip(
            tree["split_indices"], tree["split_conditions"], tree["left_children"], strict=True
        ):
            if left >= 0:
                thresholds[column].append(threshold)
        for node, start, size in zip(
            *(tree[f"categories_{part}"] for part in ("nodes", "segments", "sizes")), strict=True
        ):
            codes.setdefault(tree["split_indices"][node], {0}).update(tree["categories"][start : start + size])
    return thresholds, {column: sorted(found) for column, found in codes.items()}


def lightgbm_part(model: Any) -> Part:
    booster = model.booster_ if hasattr(model, "fit") else model
    text, names = booster.model_to_string(), booster.feature_name()
    fields, predict = _file(text.encode()), model.predict
    if hasattr(model, "predict_proba"):
        if callable(model.objective):
            raise unsupported("The probability of a custom LightGBM objective", "Upload its `booster_` for the margin.")
        fields["classes"], predict = model.classes_.tolist(), model.predict_proba
    thresholds = defaultdict(list)
    for columns, values in re.findall(r"^split_feature=(.*)\n.*\nthreshold=(.*)$", text, re.MULTILINE):
        for column, value in zip(columns.split(), values.split(), strict=True):
            thresholds[int(column)].append(float(value))
    ranges = text.partition("\nfeature_infos=")[2].partition("\n")[0].split()
    most = max(map(len, booster.pandas_categorical or []), default=0)
    codes = {column: found for column, seen in enumerate(ranges) if (found := _lightgbm_codes(seen, most))}
    unnamed = names == [f"Column_{index}" for index in range(len(names))]
    return Part(fields, len(names), None if unnamed else names, predict, True, thresholds, codes)


def _lightgbm_codes(seen: str, most_levels: int) -> list[int]:
    """A category's training codes. An ordered one shows only as a range of small whole numbers."""
    if seen == "none":
        return [0]
    ends = [float(end) for end in seen.strip("[]").split(":")]
    if not seen.startswith("["):
        return [int(end) for end in ends if end >= 0]
    could_be_codes = all(end.is_integer() and 0 <= end < most_levels for end in ends)
    return list(range(int(ends[0]), int(ends[1]) + 1)) if could_be_codes else []


def _file(content: bytes) -> Json:
    return {"file": b64encode(content).decode()}
