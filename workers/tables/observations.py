"""A dataset in the form that the analyses work on: arrays by role, sorted by time and entity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from schemas.data import Data, Label
from schemas.problems import InvalidInput
from workers.arrays import Floats, Integers, Positions
from workers.storage import Storage
from workers.tables.clock import NEVER, Clock
from workers.tables.feature_matrix import Features, finite_numbers
from workers.tables.roles import ROLES, listed
from workers.tables.targets import Target, read_target
from workers.tables.timeline import Timeline, delayed


@dataclass(frozen=True)
class Observations:
    """Every role has an array, so that code needs no branch for an absent one; `data` says which were given."""

    data: Data
    position: Positions
    """Each row's position in the dataset."""
    timeline: Timeline
    """Without a time column, each row is its own period."""
    entity: Integers
    """Positions in `entity_labels`; zeros for a single series."""
    entity_labels: pd.Index
    target: Floats
    """NaN where missing; 0 or 1 for a binary target."""
    positive: Label | None
    """The event's label, or None unless the target is binary."""
    weight: Floats
    features: Features
    negative: Label | None = None
    """The label that is not the event."""

    def __len__(self) -> int:
        return len(self.position)

    @property
    def is_binary(self) -> bool:
        return self.positive is not None

    def take(self, rows: Positions) -> "Observations":
        return replace(
            self,
            position=self.position[rows],
            timeline=self.timeline.take(rows),
            entity=self.entity[rows],
            target=self.target[rows],
            weight=self.weight[rows],
            features=self.features.take(rows),
        )

    def keys(self, rows: Positions) -> dict[str, pd.Index]:
        """The `time` and `entity` columns of a dataset about these rows, where the request names them."""
        keys = {}
        if self.data.time is not None:
            keys["time"] = self.timeline.clock.column(self.timeline.origin[rows])
        if self.data.entity is not None:
            keys["entity"] = self.entity_labels[self.entity[rows]]
        return keys

    def repeated_keys(self) -> Positions:
        """Rows with the same time and entity as the row before."""
        return np.flatnonzero((np.diff(self.timeline.origin) == 0) & (np.diff(self.entity) == 0)) + 1

    def key_name(self, row: int) -> str:
        time = self.timeline.clock.format(self.timeline.origin[row])
        return f"{self.entity_labels[self.entity[row]]} at {time}" if self.data.entity else str(time)


def load_observations(data: Data, storage: Storage, *, with_features: bool = True) -> Observations:
    """All of the dataset's rows. `data` comes from `resolve_roles`. A plan can usually do without the features."""
    names = (data.features or []) if with_features else []
    roles = [name for role in ROLES if (name := getattr(data, role)) is not None]
    table = storage.read_table(data.dataset_id, [*roles, *names])
    # The features go around pandas, which takes longer over a wide table's columns than a search does.
    bare = observations_of(table.select(list(dict.fromkeys(roles))).to_pandas(ignore_metadata=True), data, [])
    return replace(bare, features=Features.from_table(table.select(names), bare.position))


def observations_of(frame: pd.DataFrame, data: Data, names: Sequence[str]) -> Observations:
    """The rows of a frame that is typed like a stored dataset, with the features in `names`."""
    clock, origin = _origins(frame, data)
    entity, entity_labels = _entities(frame, data)
    order = np.lexsort((entity, origin))
    target = Target(np.full(len(frame), np.nan), None)
    if data.target is not None:
        target = read_target(frame[data.target], positive=data.positive)
    timeline = Timeline(clock, np.unique(origin), origin[order], np.full(len(frame), NEVER))
    return Observations(
        data=data,
        position=order,
        timeline=replace(timeline, label_available=_label_times(frame, data, timeline, order, entity[order])),
        entity=entity[order],
        entity_labels=entity_labels,
        target=target.values[order],
        positive=target.positive,
        negative=target.negative,
        weight=_weights(frame, data)[order],
        features=Features.from_frame(frame, names, order),
    )


def require_unique_keys(observations: Observations) -> None:
    if (repeated := observations.repeated_keys()).size:
        names = dict.fromkeys(observations.key_name(row) for row in repeated[:5])
        cure = "Remove the extra rows" + ("." if observations.data.entity else ", or name the panel's `entity` column.")
        raise InvalidInput(
            f"{repeated.size:,} rows repeat an earlier row's key, such as {listed(names)}. {cure}", pointer="/data"
        )


def _origins(frame: pd.DataFrame, data: Data) -> tuple[Clock, Integers]:
    if data.time is None:
        return Clock(is_calendar=False), np.arange(len(frame))
    column = _complete(frame[data.time], role="time")
    clock = Clock.of(column, pointer="/data/time")
    return clock, clock.ticks(column, pointer="/data/time")


def _entities(frame: pd.DataFrame, data: Data) -> tuple[Integers, pd.Index]:
    if data.entity is None:
        return np.zeros(len(frame), dtype=np.int64), pd.Index([""])
    codes, labels = pd.factorize(_complete(frame[data.entity], role="entity"), sort=True)
    return codes, pd.Index(labels)


def _label_times(frame: pd.DataFrame, data: Data, timeline: Timeline, order: Positions, entity: Integers) -> Integers:
    if data.time is not None and data.label_available is not None:
        return timeline.clock.ticks(frame[data.label_available], pointer="/data/label_available")[order]
    if data.time is not None and data.label_delay is not None:
        return delayed(timeline, data.label_delay, entities=entity if data.entity else None)
    return timeline.label_available


def _weights(frame: pd.DataFrame, data: Data) -> Floats:
    if data.weight is None:
        return np.ones(len(frame))
    weights = finite_numbers(_complete(frame[data.weight], role="weight"), pointer="/data/weight")
    if weights.min() < 0 or weights.max() == 0:
        raise InvalidInput(f"The weights in `{data.weight}` must be 0 or more, and not all 0.", pointer="/data/weight")
    return weights


def _complete(column: pd.Series, *, role: str) -> pd.Series:
    if (gaps := np.flatnonzero(column.isna())).size:
        raise InvalidInput(
            f"The {role} column `{column.name}` is empty in {gaps.size:,} rows, first in row {gaps[0] + 1:,}. "
            "Fill those cells or remove the rows.",
            pointer=f"/data/{role}",
        )
    return column
