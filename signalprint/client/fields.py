"""The keyword arguments of each kind of job, and how Python values are spelt in a request."""

import json
from collections.abc import Collection, Hashable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, TypedDict

Json = Mapping[str, Any]


class DataFields(TypedDict, total=False):
    """These go into the request's `data`."""

    time: Hashable
    entity: Hashable
    target: Hashable
    weight: Hashable
    positive: bool | int | float | str | None
    features: Collection[Hashable] | None
    label_available: Hashable
    label_delay: int | str | timedelta | None
    read: Json
    """How to read a file: the options of `upload_dataset`."""


class TableFields(DataFields, total=False):
    seed: int


class SelectionFields(TableFields, total=False):
    model: str | Json | None
    metric: str | None
    validation: Json
    holdout: Json | None
    search: Json
    inspect: str
    importance: Json | None
    luck: Json | str | None
    walk_forward: Json | None


class LeakageFields(SelectionFields, total=False):
    shortcuts: Sequence[str]
    rebuilds: Sequence[Json]
    feature_available: Mapping[str, str]
    strength_ceiling: float | None


class FingerprintFields(TableFields, total=False):
    pairs: str | Sequence[Sequence[str]] | Json
    scale: str | None
    grid: int | None
    background_rows: int | None
    surfaces: int
    by_feature: bool
    by_period: int | str | Sequence[Json] | None
    attribution: Json | None


class FeaturesFields(TypedDict, total=False):
    calendar: str | None
    steps: Sequence[Json]
    target: Json | None
    features: Sequence[str] | None
    keep: Sequence[str]
    start: int | str | date | None
    end: int | str | date | None


def column_name(label: Hashable) -> str:
    """The name that a DataFrame's column gets: `7` becomes "7", and `("Close", "SPY")` "Close_SPY"."""
    return "_".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def request_bytes(request: Json) -> bytes:
    return json.dumps(request, default=_json_value).encode()


def _json_value(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta) and not value.microseconds:
        return f"P{value.days}DT{value.seconds}S"
    if hasattr(value, "start_time"):  # a pandas Period, which a column also sends as its first instant
        return value.start_time
    if isinstance(value, Collection):
        return list(value)
    if hasattr(value, "dtype") and value.dtype.kind in "biufM":  # a NumPy scalar
        return str(value) if value.dtype.kind == "M" else value.item()
    raise TypeError(
        f"A request cannot hold a value of type {type(value).__name__}. Give numbers, text, lists or dicts."
    )
