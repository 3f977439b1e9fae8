"""The float type that a Pipeline computes in. It decides the side of a row that lies on a threshold."""

from typing import Any

import numpy as np
import pandas as pd

from signalprint.export.inputs import Column
from signalprint.export.parts import Part
from signalprint.export.probes import HUGE

ASSUMED_FLOAT64 = (
    "The scaler is taken to compute in float64. If you give it float32, upload the model with a `sample` of such rows: "
    "a row on a threshold can fall on the other side."
)
# Steps that are fine enough, and go far enough, to meet every float32 that a scaler may round to one value.
_NEARBY = np.linspace(-4, 4, 65) * np.finfo(np.float32).eps
# Midpoints match by chance if they are few, a small share of their column's thresholds, or of very close values.
_CLEAR_LEAD, _LEAST_SHARE, _LEAST_STEP = 3, 0.05, 1e-4


def precision_of(steps: list[Any], sample: pd.DataFrame | None) -> str | None:
    """The sample's float type, else the one that a step was fitted on. A StandardScaler keeps no trace of it."""
    if sample is not None:
        numbers = [kind for kind in sample.dtypes if isinstance(kind, np.dtype) and kind.kind in "biuf"]
        return "float32" if np.result_type(np.bool_, *numbers) == np.float32 else "float64"
    for step in steps:
        inner = [inner for _, inner, *_ in getattr(step, "transformers_", getattr(step, "steps", []))]
        if found := precision_of(inner, None):
            return found
        for name in ("_fit_dtype", "center_", "data_min_", "max_abs_"):
            kept = getattr(step, name, None)
            if kept is not None and (kind := getattr(kept, "dtype", kept)).kind == "f":
                return "float32" if kind == np.float32 else "float64"
    return None


def assume_float64(columns: list[Column], part: Part) -> list[str]:
    """Notes on taking an unknown type to be float64. It is refused where the thresholds point to float32."""
    scaled = {index: column for index, column in enumerate(columns) if any("divide" in step for step in column.steps)}
    ties = [
        (column, np.array(part.ties[index], dtype=np.float32))
        for index, column in scaled.items()
        if column.level is None and part.ties.get(index)
    ]
    by_ties = all(_made_in_float32(*pair) for pair in ties) and not all(_safe_in_float64(*pair) for pair in ties)
    if by_ties or _midpoints(scaled, part, np.float32) >= _midpoints(scaled, part, np.float64) + _CLEAR_LEAD:
        raise ValueError(
            "The thresholds suggest that this pipeline was fitted on float32, and then its scaler's rounding decides "
            "the side of many rows. Upload it with `sample=`, some rows of features in the type that you give it."
        )
    return [ASSUMED_FLOAT64] if part.thresholds and scaled else []


def _midpoints(scaled: dict[int, Column], part: Part, dtype: type) -> int:
    """How many thresholds lie midway between two round numbers as scaled in this type. Rows lie on the wider ones."""
    count = 0
    for index, column in scaled.items():
        thresholds = np.unique([value for value in part.thresholds.get(index, []) if abs(value) < HUGE])
        for per_unit in (1, 10, 100):
            ends = ((np.floor(column.raw(thresholds) * per_unit) + np.array([[0], [1]])) / per_unit).astype(dtype)
            low, high = column.scaled(ends).astype(np.float32).astype(np.float64)
            found = int(np.count_nonzero(((low + high) / 2 == thresholds) & (high - low > _LEAST_STEP)))
            count += found if found >= _LEAST_SHARE * len(thresholds) else 0
    return count


def _sources(column: Column, ties: Any) -> tuple[Any, Any]:
    """For each tie, the float32 values near the one that it came from, and which of them give it in float32."""
    raw = column.raw(ties.astype(np.float64))[:, None]
    near = (raw + np.maximum(np.abs(raw), abs(column.raw(0.0))) * _NEARBY).astype(np.float32)
    return near, column.scaled(near) == ties[:, None]


def _made_in_float32(column: Column, ties: Any) -> bool:
    """Scaling in float32 skips some results, so one tie on those proves float64. So does a mean of its round-off."""
    was_centred_in_float64 = 0 < abs(column.raw(0.0)) < 1e-14 * abs(column.raw(1.0))
    return not was_centred_in_float64 and bool(_sources(column, ties)[1].any(axis=1).all())


def _safe_in_float64(column: Column, ties: Any) -> bool:
    """Whether float64 makes every tie from a round number, such as a count or a dummy, or moves no tied row."""
    rounded = np.array([float(f"{value:.4g}") for value in column.raw(ties.astype(np.float64))])
    if (column.scaled(rounded).astype(np.float32) == ties).all():
        return True
    near, is_source = _sources(column, ties)
    return bool((column.scaled(near.astype(np.float64)).astype(np.float32) >= ties[:, None])[is_source].all())
