"""A DataFrame as plain Parquet, with nothing left in pandas' own metadata for the service to miss."""

import io
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from signalprint.client.fields import column_name

UNNAMED_DATES = "time"


def parquet_file(table: Any) -> io.BytesIO:
    """`table` is from pandas or NumPy, or offers an Arrow stream, as those of Polars, DuckDB and pyarrow do."""
    if isinstance(table, pd.DataFrame | pd.Series | np.ndarray):
        frame = flat_frame(pd.DataFrame(table))
        arrow = pa.table({name: _arrow_column(column) for name, column in frame.items()})
    elif hasattr(table, "__arrow_c_stream__"):
        arrow = pa.table(table)
        arrow = pa.table([_without_views(column) for column in arrow.columns], names=arrow.column_names)
    else:
        raise TypeError(f"A table is a DataFrame or a file's path, not a value of type {type(table).__name__}.")
    if nested := [field.name for field in arrow.schema if pa.types.is_nested(field.type)]:
        raise ValueError(f"The column `{nested[0]}` holds lists or objects. Spread it over plain columns, or drop it.")
    sink = io.BytesIO()
    # Measurements hardly compress or repeat, and trying would take most of the upload's time.
    text = [field.name for field in arrow.schema if not pa.types.is_primitive(field.type)]
    pq.write_table(arrow, sink, compression="none", use_dictionary=text, write_statistics=False)
    return sink


def flat_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The same cells with text for names, and with the index as the first columns unless it only numbers the rows."""
    levels = _index_levels(frame.index)
    flat = frame.set_axis([column_name(name) for name in frame.columns], axis="columns").reset_index(drop=True)
    for name, level in reversed(levels):
        column = pd.Series(level, name=name)
        if name not in flat or not column.equals(flat[name]):
            flat.insert(0, name, column, allow_duplicates=True)
    if repeated := [name for name, count in Counter(flat.columns).items() if count > 1]:
        raise ValueError(f"Two columns, or a column and the index, are both called `{repeated[0]}`. Rename one.")
    return flat


def feature_columns(frame: pd.DataFrame, features: list[str] | None) -> pd.DataFrame:
    """A model that was trained without names takes these columns in this order."""
    flat = flat_frame(frame)
    names = features or [column_name(name) for name in frame.columns]
    if unknown := [name for name in names if name not in flat]:
        raise ValueError(f"The table has no column `{unknown[0]}`. Correct `features`.")
    return flat[names]


def frame_data(table: Any, roles: dict[str, Any]) -> dict[str, Any]:
    """A request's `data`, with the roles that the index implies."""
    frame = pd.DataFrame(table)
    for label, kind in frame.dtypes.items():
        # As text, the labels 2 and 10 would sort the other way round, and the event is the later one.
        is_binary = isinstance(kind, pd.CategoricalDtype) and len(kind.categories) == 2
        if is_binary and column_name(label) == roles.get("target") and kind.categories.dtype.kind in "iuf":
            frame = frame.astype({label: pd.array(kind.categories.to_numpy()).dtype})
    return {"dataset": frame, **_index_roles(frame.index, has_entity=roles.get("entity") is not None), **roles}


def _index_roles(index: pd.Index, *, has_entity: bool) -> dict[str, str]:
    """An index of dates is `time`, and a second level is `entity`, unless rows would then share their keys."""
    roles = {"time" if _holds_dates(level) else "entity": name for name, level in _index_levels(index)}
    return roles if "time" in roles and len(roles) == index.nlevels and (has_entity or index.is_unique) else {}


def _index_levels(index: pd.Index) -> list[tuple[str, pd.Index]]:
    if index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or index.empty):
        return []
    levels = [index.get_level_values(position) for position in range(index.nlevels)]
    return [(_level_name(level, position, len(levels)), level) for position, level in enumerate(levels)]


def _level_name(level: pd.Index, position: int, levels: int) -> str:
    name: Hashable = level.name
    if name is not None:
        return column_name(name)
    return UNNAMED_DATES if _holds_dates(level) else "index" if levels == 1 else f"level_{position}"


def _holds_dates(values: pd.Index) -> bool:
    return values.dtype.kind == "M" or values.inferred_type in ("date", "datetime", "period")


def _without_views(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """pyarrow cannot write categories whose labels are string views, which is how Polars offers them."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        labels = [chunk.dictionary.cast(pa.large_string()).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(labels, pa.large_string())
    return column


def _arrow_column(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(_plain(column), from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"The column `{column.name}` needs one plain type: {error}") from None


def _plain(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = _labels(column.cat.categories).array.take(column.cat.codes.to_numpy(), allow_fill=True)
        return _plain(pd.Series(labels))
    if isinstance(column.dtype, pd.PeriodDtype):
        return pd.Series(pd.PeriodIndex(column).start_time)
    if column.dtype == object and pd.api.types.infer_dtype(column) in ("date", "datetime"):
        # pyarrow takes the first cell's kind, and would drop the others' hours or invent their zones.
        return pd.to_datetime(column)
    if isinstance(column.dtype, pd.SparseDtype):
        return _plain(pd.Series(column.to_numpy()))
    return column.astype("str") if isinstance(column.dtype, pd.IntervalDtype) else column


def _labels(categories: pd.Index) -> pd.Index:
    """Numbered categories, such as sector codes, go as text: as numbers they would get a slope."""
    if categories.dtype.kind == "b":
        return categories.astype("boolean")
    return categories if _holds_dates(categories) else categories.map(str).astype("str")
