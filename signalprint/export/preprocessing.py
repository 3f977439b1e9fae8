"""Follows columns through the steps of a scikit-learn Pipeline."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import compose, feature_selection, impute, pipeline, preprocessing

from signalprint.export.inputs import Column, Inputs
from signalprint.export.parts import unsupported


def trace(step: Any, columns: list[Column], inputs: Inputs) -> list[Column]:
    """The columns that `step` makes of `columns`. What it requires of the features is added to `inputs`."""
    match step:
        case None | "passthrough" | preprocessing.FunctionTransformer(func=None):
            return columns
        case pipeline.Pipeline():
            for _, inner in step.steps:
                columns = trace(inner, columns, inputs)
            return columns
        case compose.ColumnTransformer():
            return [
                made
                for name, inner, _ in step.transformers_
                if inner != "drop" and (chosen := step._transformer_to_input_indices[name])
                for made in trace(inner, [columns[index] for index in chosen], inputs)
            ]
        case feature_selection.SelectorMixin():
            return [columns[index] for index in step.get_support(indices=True)]
        case impute.SimpleImputer():
            return _imputed(step, columns)
        case preprocessing.OneHotEncoder():
            return [made for index, column in enumerate(columns) for made in _indicators(step, index, column, inputs)]
    for operation, numbers in _scaling(step, inputs.precision).items():
        if numbers is not None:
            columns = [
                column.then(**{operation: x})
                for column, x in zip(columns, np.nan_to_num(numbers, nan=1).tolist(), strict=True)
            ]
    return columns


def _scaling(step: Any, precision: str) -> dict[str, Any]:
    """The scaler's operations in its own order, so that they round as it does."""
    match step:
        case preprocessing.StandardScaler():
            return {
                "add": -step.mean_.astype(precision) if step.with_mean else None,
                "divide": step.scale_.astype(precision) if step.with_std else None,
            }
        case preprocessing.RobustScaler():
            return {"add": -step.center_ if step.with_centering else None, "divide": step.scale_}
        case preprocessing.MinMaxScaler() | preprocessing.MaxAbsScaler() if getattr(step, "clip", False):
            raise unsupported(f"`{type(step).__name__}(clip=True)`")
        case preprocessing.MinMaxScaler():
            return {"multiply": step.scale_, "add": step.min_}
        case preprocessing.MaxAbsScaler():
            return {"divide": step.scale_}
    raise unsupported(f"The step `{type(step).__name__}`")


def _imputed(step: Any, columns: list[Column]) -> list[Column]:
    if not pd.isna(step.missing_values):
        raise unsupported(f"`SimpleImputer(missing_values={step.missing_values})`", "Train with NaN for the gaps.")
    # A column that was empty in training is dropped.
    kept = np.flatnonzero(~pd.isna(step.statistics_))
    fills = step.statistics_[kept].astype(getattr(step, "_fill_dtype", step.statistics_.dtype)).tolist()
    flagged = step.indicator_.features_ if step.add_indicator else []
    filled = [columns[index].then(fill=fill) for index, fill in zip(kept, fills, strict=True)]
    return filled + [columns[index].gap_indicator() for index in flagged]


def _indicators(step: Any, index: int, column: Column, inputs: Inputs) -> list[Column]:
    if column.level is not None or any("fill" not in earlier for earlier in column.steps):
        raise unsupported("`OneHotEncoder` after a scaler or another encoder")
    if any(rare is not None for rare in getattr(step, "infrequent_categories_", [])):
        raise unsupported("`OneHotEncoder` with infrequent categories")
    labels = step.categories_[index].tolist()
    inputs.add_levels(column.feature, [label for label in labels if not pd.isna(label)])
    if step.handle_unknown == "error":
        inputs.needs_known_level.add(column.feature)
        if not column.steps and not any(map(pd.isna, labels)):
            inputs.needs_value.add(column.feature)
    if step.drop_idx_ is not None and step.drop_idx_[index] is not None:
        del labels[step.drop_idx_[index]]
    at_gap = column.steps[0]["fill"] if column.steps else None
    return [
        column.gap_indicator()
        if pd.isna(label)
        else replace(column, level=str(label), steps=({"fill": float(label == at_gap)},))
        for label in labels
    ]
