"""A feature beside its own past and the targets on both sides of each row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workers.arrays import Floats, Integers, Positions
from workers.leakage.series import Series

# A year of trading days on each side.
MAX_REACH = 260

# A relation that holds in every row shows in any sample of them.
SAMPLE_ROWS = 1000
MIN_SAMPLE_ROWS = 24

# A series of returns with a value past this is in percent.
LARGEST_RETURN = 3.0


@dataclass(frozen=True, eq=False)
class Layout:
    """Lays the entities end to end with gaps between them, so that a window is a slice."""

    series: Series

    @cached_property
    def reach(self) -> int:
        return min(MAX_REACH, self.series.length // 3)

    @cached_property
    def delay(self) -> int:
        return min(self.series.delay, self.reach)

    @cached_property
    def slots(self) -> Positions:
        return np.arange(len(self.series)) + self.reach * np.cumsum(self.series.before == 0)

    @cached_property
    def shuffled(self) -> Positions:
        return np.random.default_rng(0).permutation(len(self.series))

    def spread(self, values: Floats) -> Floats:
        """Centred, which keeps a large level from drowning its changes."""
        spread = np.full(self.slots[-1] + self.reach + 1, np.nan)
        spread[self.slots] = values
        known = np.isfinite(spread)
        return np.where(known, spread - (spread[known].mean() if known.any() else 0.0), np.nan)

    def around(self, spread: Floats, rows: Positions) -> Floats:
        """Shape (offsets from -reach to reach, rows)."""
        return sliding_window_view(spread, 2 * self.reach + 1)[self.slots[rows] - self.reach].T


@dataclass(frozen=True, eq=False)
class Driver:
    """The target in one of the forms from which a feature may have been built."""

    layout: Layout
    description: str
    values: Floats

    @cached_property
    def spread(self) -> Floats:
        return self.layout.spread(self.values)

    @cached_property
    def filled(self) -> Floats:
        return np.nan_to_num(self.spread)

    @cached_property
    def running_total(self) -> Floats:
        return np.concatenate([[0.0], np.cumsum(self.filled)])

    def sums(self, first: Integers, last: Integers, rows: Positions) -> Floats:
        """Shape (spans, rows): the sum from offset `first` to offset `last`."""
        slots = self.layout.slots[rows]
        return self.running_total[slots + last[:, None] + 1] - self.running_total[slots + first[:, None]]


@dataclass(frozen=True, eq=False)
class Window:
    """One form of a feature and one form of the target, on a sample of the rows."""

    driver: Driver
    form: str
    """How the feature was transformed, with {} for its name."""
    values: Floats
    spread: Floats
    rows: Positions

    @classmethod
    def of(cls, driver: Driver, form: str, values: Floats) -> "Window | None":
        layout = driver.layout
        spread = layout.spread(values)
        for rows in (layout.shuffled[: 2 * SAMPLE_ROWS], layout.shuffled):
            slots = layout.slots[rows]
            needed = spread[slots] + spread[slots - 1] + spread[slots - 2] + driver.spread[slots - layout.delay]
            rows = rows[~np.isnan(needed + driver.spread[slots])][:SAMPLE_ROWS]
            if len(rows) == SAMPLE_ROWS:
                break
        return cls(driver, form, values, spread, np.sort(rows)) if len(rows) >= MIN_SAMPLE_ROWS else None

    @property
    def layout(self) -> Layout:
        return self.driver.layout

    @cached_property
    def response(self) -> Floats:
        return self.own([0])[0, :]

    @cached_property
    def round_off(self) -> float:
        return float(2e-14 * np.abs(self.values[self.rows]).max())

    def own(self, lags: Integers | list[int]) -> Floats:
        """The feature that many rows earlier, with NaN for a gap."""
        return self.spread[self.layout.slots[self.rows] - np.array(lags, dtype=np.int64)[:, None]]

    def targets(self, offsets: Integers | list[int]) -> Floats:
        return self.driver.spread[self.layout.slots[self.rows] + np.array(offsets, dtype=np.int64)[:, None]]

    @cached_property
    def all_own(self) -> Floats:
        """Row k is lag k, with gaps filled."""
        return np.asfortranarray(self.layout.around(np.nan_to_num(self.spread), self.rows)[self.layout.reach :: -1])

    @cached_property
    def all_targets(self) -> Floats:
        """Row k is offset k - reach, with gaps filled."""
        return self.layout.around(self.driver.filled, self.rows)


@dataclass(frozen=True, eq=False)
class Views:
    """The pairings of a feature and the target in which a filter is linear."""

    layout: Layout

    @cached_property
    def target(self) -> Driver:
        return Driver(self.layout, "the target", self.layout.series.rows.target)

    @cached_property
    def squares(self) -> Driver:
        return Driver(self.layout, "the squared target", np.square(self.target.values))

    @cached_property
    def as_returns(self) -> list[Driver]:
        """The log return, then the changes in the price that the target would compound to."""
        series, target = self.layout.series, self.target.values
        returns = target / (100 if np.nanmax(np.abs(target)) > LARGEST_RETURN else 1)
        if series.rows.is_binary or not -1 < np.nanmin(returns) < 0:
            return []
        drivers = [Driver(self.layout, "the log return", np.log1p(returns))]
        if series.rows.entity.max() == 0:
            for growth in (np.log1p(returns), returns):
                price = np.exp(np.clip(np.nancumsum(growth) - np.nan_to_num(growth), -100, 100))
                drivers.append(
                    Driver(self.layout, "the change in the price behind the target", price * np.expm1(growth))
                )
        return drivers

    def windows(self, values: Floats, is_related: Callable[[Window], bool]) -> Iterator[Window]:
        """Those worth a close look. The rarer forms are tried only for a feature that the plain one finds related."""
        plain = Window.of(self.target, "{}", values)
        is_positive = np.nanmin(values, initial=np.inf) > 0
        logarithm = Window.of(self.target, "the logarithm of {}", np.log(values)) if is_positive else None
        if plain is not None and (
            is_related(plain) or (self._is_skewed(values) and logarithm and is_related(logarithm))
        ):
            others = [Window.of(driver, "{}", values) for driver in self.as_returns]
            if logarithm is not None:
                others += [Window.of(driver, logarithm.form, logarithm.values) for driver in self.as_returns[:1]]
            total = Window.of(self.target, "{} times its row count", values * (self.layout.series.before + 1))
            yield from filter(None, [plain, logarithm, *others, total])
        if np.nanmin(values, initial=np.inf) >= 0 and not self.layout.series.rows.is_binary:
            volatility = Window.of(self.squares, "the square of {}", np.square(values))
            if volatility is not None and is_related(volatility):
                yield volatility

    @staticmethod
    def _is_skewed(values: Floats) -> bool:
        return bool(np.nanmax(values) > 20 * np.nanmin(values))
