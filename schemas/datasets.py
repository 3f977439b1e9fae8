"""A stored table."""

from typing import Literal

from schemas.base import Answer, Id

ColumnType = Literal["number", "date", "boolean", "text"]


class Column(Answer):
    name: str
    type: ColumnType
    missing: int


class Roles(Answer):
    """What the job that built a dataset knows about its columns; the defaults of `data`."""

    time: str | None = None
    entity: str | None = None
    target: str | None = None
    label_available: str | None = None
    features: list[str] | None = None


class Annotations(Answer):
    """What is known about a table beyond its cells."""

    notes: list[str] = []
    """Whatever was skipped or converted."""
    roles: Roles = Roles()
    groups: dict[str, list[str]] = {}
    """Columns that belong together, such as one series' lags."""
    transform_codes: dict[str, int] = {}
    """FRED-MD's transform code of each column, where the file gives them."""


class Dataset(Annotations):
    id: Id
    rows: int
    columns: list[Column]
