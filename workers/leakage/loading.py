"""Reads the table to audit, including one that a selection job would refuse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from schemas.data import Data
from schemas.problems import InvalidInput
from workers.arrays import Floats, Mask
from workers.storage import Storage
from workers.tables.feature_matrix import LARGEST
from workers.tables.observations import Observations, observations_of
from workers.tables.roles import ROLES, listed


def load_table(data: Data, storage: Storage, *, with_features: bool = True) -> tuple[Observations, list[str]]:
    """The rows in an order that the upload's order cannot change, and notes on what was set aside."""
    names = (data.features or []) if with_features else []
    roles = [name for role in ROLES if (name := getattr(data, role)) is not None]
    frame = storage.read_frame(data.dataset_id, [*roles, *names])
    notes = _blank_infinities(frame)
    keys = [name for name in (data.time, data.entity, data.weight) if name is not None]
    kept = np.flatnonzero(frame[keys].notna().all(axis=1))
    if not kept.size:
        raise InvalidInput(f"No row has a value in each of {listed(keys)}. Fill those columns.", pointer="/data")
    if len(kept) < len(frame):
        notes.append(f"{len(frame) - len(kept):,} rows with a gap in {listed(keys)} were left out.")
        frame = frame.iloc[kept]
    try:
        table = observations_of(frame, data, names)
    except InvalidInput as problem:
        if problem.pointer != "/data/label_delay":
            raise
        notes.append(f"`label_delay` was not used. {problem.detail}")
        table = observations_of(frame, data.model_copy(update={"label_delay": None}), names)
    return _in_content_order(replace(table, position=kept[table.position])), notes


def row_hashes(columns: Sequence[Floats]) -> NDArray[np.uint64]:
    """Equal for rows whose cells are all equal."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for values in columns:
        # One bit pattern for every gap and for both zeros.
        hashes = pd.util.hash_array(hashes ^ np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64))
    return hashes


def _blank_infinities(frame: pd.DataFrame) -> list[str]:
    names = [name for name, column in frame.items() if column.dtype.kind == "f" and _is_beyond(column).any()]
    for name in names:
        frame[name] = frame[name].mask(_is_beyond(frame[name]))
    return [f"Cells that are infinite or beyond {LARGEST:g} were read as gaps in {listed(names)}."] if names else []


def _is_beyond(column: pd.Series) -> Mask:
    return np.asarray(np.abs(column.to_numpy()) > LARGEST)


def _in_content_order(table: Observations) -> Observations:
    """Rows that time and entity do not put in order are ordered by their cells."""
    if table.data.time is not None and not table.repeated_keys().size:
        return table
    content = row_hashes([*table.features.values, table.target, table.weight])
    if table.data.time is None:
        return replace(table.take(np.lexsort((table.entity, content))), timeline=table.timeline)
    return table.take(np.lexsort((table.timeline.label_available, content, table.entity, table.timeline.origin)))
