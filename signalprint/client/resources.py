"""What the service says of a dataset, a model or a dry run."""

from typing import Any

from signalprint.client.records import WINDOW, Record, table


class Dataset(Record):
    id: str
    rows: int
    columns = table("name")
    notes: list[str]
    roles: dict[str, Any]
    groups: dict[str, list[str]]
    transform_codes: dict[str, int]


class Model(Record):
    id: str
    features: list[str]
    named: bool
    categories: dict[str, list[str]]
    needs_value: list[str]
    needs_known_level: list[str]
    size: dict[str, Any]
    classes: list[bool | int | float | str]
    body: str
    link: str
    source: str
    checked_rows: int
    training_end: int | str | None
    notes: list[str]


class Plan(Record):
    rows: int
    features: int
    folds = table(times=WINDOW)
    subsets: int | None
    fits: int
    estimated_seconds: float
    notes: list[str]
    request: dict[str, Any]
