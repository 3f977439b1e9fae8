"""Reads the table to audit, including one that a selection job would refuse."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from schemas.data import Data
from schemas.problems import InvalidInput
from workers.storage import Storage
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


def feature_hashes(table: Observations) -> NDArray[np.uint64]:
    """Equal for rows whose features are all equal."""
    hashes = np.zeros(len(table), dtype=np.uint64)
    for values in table.features.values:
        hashes = mixed(hashes, values)
    return hashes


def mixed(hashes: NDArray[np.uint64], values: NDArray[np.float64]) -> NDArray[np.uint64]:
    # One bit pattern for every gap and for both zeros.
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    return pd.util.hash_array(hashes ^ bits)


def _blank_infinities(frame: pd.DataFrame) -> list[str]:
    names = [name for name, column in frame.items() if column.dtype.kind == "f" and np.isinf(column.to_numpy()).any()]
    for name in names:
        frame[name] = frame[name].replace([np.inf, -np.inf], np.nan)
    return [f"Infinite cells were read as gaps in {listed(names)}."] if names else []


def _in_content_order(table: Observations) -> Observations:
    """Rows that time and entity do not put in order are ordered by their cells."""
    if table.data.time is not None and not table.repeated_keys().size:
        return table
    content = mixed(mixed(feature_hashes(table), table.target), table.weight)
    if table.data.time is None:
        return replace(table.take(np.lexsort((table.entity, content))), timeline=table.timeline)
    return table.take(np.lexsort((table.timeline.label_available, content, table.entity, table.timeline.origin)))
