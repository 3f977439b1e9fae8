"""A feature beside its own past and the targets on both sides of each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workers.arrays import Floats, Integers, Positions
from workers.leakage.regression import Fit
from workers.leakage.series import Series

# A year of trading days on each side in a long series, and half of that in a shorter one.
MAX_REACH = 260
LONG_SERIES = 1000

# A relation that holds in every row shows in any sample of them.
SAMPLE_ROWS = 800
MIN_SAMPLE_ROWS = 24


@dataclass(frozen=True, eq=False)
class Layout:
    """Lays the entities end to end with gaps between them, so that a row's surroundings are a slice."""

    series: Series

    @cached_property
    def reach(self) -> int:
        length = self.series.length
        return min(MAX_REACH if length >= LONG_SERIES else MAX_REACH // 2, length // 3)

    @cached_property
    def delay(self) -> int:
        return min(self.series.delay, self.reach)

    @cached_property
    def slots(self) -> Positions:
        return np.asarray(np.arange(len(self.series)) + self.reach * np.cumsum(self.series.before == 0))

    @cached_property
    def shuffled(self) -> Positions:
        return np.random.default_rng(0).permutation(len(self.series))


@dataclass(frozen=True, eq=False)
class Strip:
    """One form of a feature or of the target, laid out. Its methods take rows of the series and offsets from them."""

    layout: Layout
    description: str
    """With {} for the column's name."""
    values: Floats

    @cached_property
    def laid(self) -> Floats:
        """Centred, which keeps a large level from drowning its changes."""
        known = np.isfinite(self.values)
        laid = np.full(self.layout.slots[-1] + self.layout.reach + 1, np.nan)
        laid[self.layout.slots] = np.where(known, self.values - self.values.sum(where=known) / known.sum(), np.nan)
        return laid

    @cached_property
    def filled(self) -> Floats:
        return np.where(np.isnan(self.laid), 0.0, self.laid)

    @cached_property
    def running_total(self) -> Floats:
        return np.concatenate([[0.0], np.cumsum(self.filled)])

    def at(self, offsets: Integers | list[int], rows: Positions, *, fill: bool = False) -> Floats:
        """Shape (offsets, rows). A gap is NaN, or with `fill` the mean."""
        slots = self.layout.slots[rows] + np.array(offsets, dtype=np.int64)[:, None]
        return (self.filled if fill else self.laid).take(slots)

    def sums(self, first: Integers, last: Integers, rows: Positions) -> Floats:
        """Shape (spans, rows): the sum from offset `first` to offset `last`."""
        slots = self.layout.slots[rows]
        return np.asarray(self.running_total[slots + last[:, None] + 1] - self.running_total[slots + first[:, None]])

    def gains(self, fit: Fit, first: int, last: int, rows: Positions) -> Floats:
        """What each offset from `first` to `last` would add to a fit on these rows."""
        assert -self.layout.reach <= first
        assert last <= self.layout.reach
        return fit.shift_gains(self.filled, self.layout.slots[rows] + first, max(last - first + 1, 0))


@dataclass(frozen=True, eq=False)
class Window:
    """A feature and the target, on a sample of the rows."""

    feature: Strip
    target: Strip
    rows: Positions

    @classmethod
    def of(cls, feature: Strip, target: Strip) -> "Window | None":
        layout = feature.layout
        for rows in (layout.shuffled[: 2 * SAMPLE_ROWS], layout.shuffled):
            needed = feature.at([0, -1, -2], rows).sum(axis=0) + target.at([0, -layout.delay], rows).sum(axis=0)
            rows = rows[~np.isnan(needed)][:SAMPLE_ROWS]
            if len(rows) == SAMPLE_ROWS or len(layout.shuffled) <= 2 * SAMPLE_ROWS:
                break
        return cls(feature, target, np.sort(rows)) if len(rows) >= MIN_SAMPLE_ROWS else None

    @property
    def layout(self) -> Layout:
        return self.feature.layout

    @cached_property
    def response(self) -> Floats:
        return self.feature.laid[self.layout.slots[self.rows]]

    @cached_property
    def round_off(self) -> float:
        return float(2e-14 * np.abs(self.feature.values[self.rows]).max())
