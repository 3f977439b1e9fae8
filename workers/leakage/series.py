"""A table's rows as one time series after another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.data import Data
from workers.arrays import Floats, Integers, Mask, Positions
from workers.tables.clock import NEVER
from workers.tables.observations import Observations

# With more repeated keys than this, the rows are no time series: most likely the entity column is unnamed.
MAX_REPEATED_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Series:
    """Offsets count an entity's own rows, as a pipeline's `shift` and `rolling` do."""

    rows: Observations
    """Sorted by entity, then time."""
    is_timed: bool
    """Whether neighbouring rows are neighbours in time."""

    @classmethod
    def of(cls, table: Observations) -> "Series":
        repeated = table.repeated_keys()
        is_timed = table.data.time is not None and len(repeated) <= MAX_REPEATED_SHARE * len(table)
        kept = np.delete(np.arange(len(table)), repeated if is_timed else [])
        order = kept[np.argsort(table.entity[kept], kind="stable")]
        return cls(table if np.array_equal(order, np.arange(len(table))) else table.take(order), is_timed)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def before(self) -> Integers:
        """How many rows of the same entity precede each row."""
        return np.arange(len(self)) - np.searchsorted(self.rows.entity, self.rows.entity)

    @cached_property
    def after(self) -> Integers:
        return np.searchsorted(self.rows.entity, self.rows.entity, side="right") - np.arange(len(self)) - 1

    @cached_property
    def length(self) -> int:
        """The length of a typical row's series."""
        return int(np.median(self.before + self.after)) + 1

    def at(self, values: Floats, offset: int, rows: Positions | None = None) -> Floats:
        """For each row, the value `offset` rows later in its entity; NaN beyond the ends."""
        if rows is None:
            inside = self.after >= offset if offset > 0 else self.before >= -offset
            return np.where(inside, np.roll(values, -offset), np.nan)
        inside = self.after[rows] >= offset if offset > 0 else self.before[rows] >= -offset
        return np.where(inside, values.take(rows + offset, mode="clip"), np.nan)

    def changes(self, values: Floats) -> Floats:
        return np.where(self.before > 0, np.diff(values, prepend=np.nan), np.nan)

    @cached_property
    def waits(self) -> Integers:
        """For each label that is published within its entity's rows, how many rows later that is; at least 1."""
        timeline = self.rows.timeline
        entity_start = self.rows.entity * (len(timeline.dates) + 1)
        published = entity_start + np.searchsorted(timeline.dates, timeline.label_available)
        waits = np.searchsorted(entity_start + timeline.period, published) - np.arange(len(self))
        return np.asarray(np.maximum(waits[(waits <= self.after) & ~np.isnan(self.rows.target)], 1))

    @cached_property
    def delay(self) -> int:
        """The usual wait for a label. Where none is stated, the most lenient one: a single row."""
        return int(np.median(self.waits)) if has_label_time(self.rows.data) and self.waits.size else 1

    def is_unpublished(self, offset: int, rows: Positions) -> Mask:
        """Whether the target `offset` rows from each row was still unknown at that row's time."""
        timeline = self.rows.timeline
        if offset >= 0 or not has_label_time(self.rows.data):
            return np.full(len(rows), offset >= 0)
        available = timeline.label_available.take(rows + offset, mode="clip")
        # A label with no time may have been published at any time, unless the table simply ends before it is due.
        is_due_later = (available != NEVER) | (self.after[rows] < self.delay + offset)
        return np.asarray((self.before[rows] >= -offset) & (available > timeline.origin[rows]) & is_due_later)

    def effective_rows(self, first: Floats, second: Floats, rows: Positions) -> float:
        """How many independent rows would make the correlation of two columns at `rows` as sure as it is.

        Bartlett's formula allows for persistence, and the design effect for entities that move together.
        """
        if not self.is_timed:
            return len(rows)
        lags = slice(1, len(rows) // 4)
        serial = 1 + 2 * float(autocorrelations(first)[lags] @ autocorrelations(second)[lags])
        dates = np.unique(self.rows.timeline.period[rows], return_inverse=True)[1]
        pairs = int(np.square(np.bincount(dates)).sum()) / len(rows) - 1
        shared = 1 + _common_variance(first, dates) * _common_variance(second, dates) / pairs if pairs else 1
        return len(rows) / (max(serial, 1) * max(shared, 1))


def autocorrelations(values: Floats) -> Floats:
    """From lag 0, with gaps counted as the mean."""
    centred = np.nan_to_num(values - np.nanmean(values))
    size = 1 << (2 * len(values)).bit_length()
    covariances: Floats = np.fft.irfft(np.abs(np.fft.rfft(centred, size)) ** 2, size)[: len(values)]
    return covariances / (covariances[0] or 1.0)


def _common_variance(values: Floats, dates: Integers) -> float:
    """The sum of the products of different rows on one date, over the sum of squares."""
    centred = values - values.mean()
    return float(np.square(np.bincount(dates, centred)).sum() / (centred @ centred or 1.0) - 1)


def has_label_time(data: Data) -> bool:
    return data.label_available is not None or data.label_delay is not None
