"""JSON objects with typed attributes. The client cannot import the schemas, so a test holds the two in step."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value")
Part = TypeVar("Part", bound="Record")

WINDOW = ("start", "end", "train_start", "train_end")


class Record(dict[str, Any]):
    """`record["name"]` is the JSON as it came. `record.name` is the same, with DataFrames for tables."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        vars(self).update({name: value for name, value in fields.items() if not hasattr(type(self), name)})


class Field(Generic[Value]):
    """An attribute that is converted from the JSON of the same name, each time it is read."""

    def __init__(self, convert: Callable[[Any], Value]) -> None:
        self.convert = convert

    def __set_name__(self, owner: type[Record], name: str) -> None:
        self._name = name

    def __get__(self, record: Record | None, owner: type[Record]) -> Value:
        return self if record is None else self.convert(record[self._name])  # type: ignore[return-value]


class Maybe(Field[Part | None]):
    """A record that may be null."""

    def __init__(self, part: type[Part]) -> None:
        super().__init__(lambda fields: None if fields is None else part(fields))
        self.part = part


def table(index: str | None = None, *, times: Sequence[str] = ()) -> "Field[pd.DataFrame]":
    return Field(lambda rows: frame_of(rows, index, times=times))


def frame_of(
    rows: list[dict[str, Any]] | None,
    index: str | None = None,
    *,
    times: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> "pd.DataFrame":
    """A row for each object, with NaN for null. Where there are none, the frame still has `columns`."""
    import pandas as pd

    if not rows:
        return pd.DataFrame(columns=list(columns)).rename_axis(index)
    frame = pd.DataFrame(rows)
    for name, column in frame.items():
        if column.isna().all():
            frame[name] = column.astype(float)
        elif name in times and isinstance(column.dtype, pd.StringDtype):
            # Offsets differ between summer and winter, and a column has one zone.
            is_zoned = pd.Timestamp(column.dropna().iloc[0]).tz is not None
            frame[name] = pd.to_datetime(column, format="ISO8601", utc=is_zoned)
    return frame.set_index(index) if index else frame
