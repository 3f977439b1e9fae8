"""The points at which a feature is evaluated where not every observed value can be."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workers.arrays import Floats, Integers

# No grid is finer. A feature with more distinct values is first reduced to this many.
MAX_POINTS = 4096

# Where a grid reaches beyond the known values, as multiples of their range.
_REACH = np.array([0.1, 0.5, 2.0, 8.0])


@dataclass(frozen=True, eq=False)
class Grid:
    """A value between two points counts towards both, in proportion, so the shares keep the feature's mean."""

    feature: int
    numbers: Floats
    """Ascending."""
    has_gap: bool
    share: Floats
    """Of the rows at each number, and then at a gap."""
    is_complete: bool
    """Whether every known value is a point."""
    is_category: bool = False

    @classmethod
    def of(cls, feature: int, values: Floats, share: Floats, *, known: int, is_category: bool) -> "Grid":
        """The finest grid. Its numbers come from the first `known` rows; a category has all its levels."""
        gaps = np.isnan(values)
        seen = values[~gaps] if is_category else values[:known][~gaps[:known]]
        numbers, counts = np.unique(seen if seen.size or gaps.all() else values[~gaps][:1], return_counts=True)
        is_complete = is_category or len(numbers) <= MAX_POINTS
        if not is_complete:
            numbers = numbers[_spread_out(numbers, counts / counts.sum(), MAX_POINTS)]
        return cls(feature, numbers, bool(gaps.any()), share, is_complete, is_category)._holding(values, share)

    @cached_property
    def points(self) -> Floats:
        return np.append(self.numbers, np.nan) if self.has_gap else self.numbers

    def __len__(self) -> int:
        return len(self.numbers) + self.has_gap

    def position(self, values: Floats) -> Floats:
        """Where values lie among the points: 2.5 is midway between the third and the fourth."""
        count = len(self.numbers)
        # Between two numbers that are almost equal the slope can overflow.
        among = np.interp(values, self.numbers, np.arange(count)).clip(0, count - 1) if count else 0.0
        return np.where(np.isnan(values), count, among)

    def interpolate(self, at_points: Floats, values: Floats) -> Floats:
        """Along the first axis of `at_points`."""
        below, above, fraction = self._neighbours(values)
        return np.asarray((at_points[below].T * (1 - fraction) + at_points[above].T * fraction).T)

    def thinned(self, size: int, variation: Floats | None = None) -> "Grid":
        """At most `size` of the numbers. `variation` is how much a curve changes from each number to the next."""
        if self.is_category or len(self.numbers) <= size:
            return self
        return self.on(self.numbers[_spread_out(self.numbers, self.share[: len(self.numbers)], size, variation)])

    def widened(self) -> "Grid":
        """With points beyond both ends, for values that come later."""
        if self.is_category or len(self.numbers) < 2:
            return self
        reach = np.ptp(self.numbers) * _REACH
        numbers = np.unique([*(self.numbers[0] - reach), *self.numbers, *(self.numbers[-1] + reach)])
        return self.on(numbers, is_complete=self.is_complete)

    def on(self, numbers: Floats, *, is_complete: bool = False) -> "Grid":
        """The same rows on other numbers."""
        return Grid(self.feature, numbers, self.has_gap, self.share, is_complete)._holding(self.points, self.share)

    def bend(self, at_points: Floats) -> Floats:
        """How far each point is above the chord of its two neighbours, along the first axis.

        A chord with one very short arm hides what happens in the long one, so its distance is scaled up.
        """
        bend, count = np.zeros_like(at_points), len(self.numbers)
        if not self.is_complete and count > 2:
            fraction = np.diff(self.numbers)[:-1] / (self.numbers[2:] - self.numbers[:-2])
            chord = at_points[: count - 2].T * (1 - fraction) + at_points[2:count].T * fraction
            lopsided = np.minimum(0.25 / (fraction * (1 - fraction) + 1e-9), 4.0)
            bend[1 : count - 1] = ((at_points[1 : count - 1].T - chord) * lopsided).T
            bend[0], bend[count - 1] = bend[1], bend[count - 2]
        return bend

    def _neighbours(self, values: Floats) -> tuple[Integers, Integers, Floats]:
        position = self.position(values)
        below = position.astype(np.int64)
        return below, np.minimum(below + 1, len(self) - 1), position - below

    def _holding(self, values: Floats, share: Floats) -> "Grid":
        below, above, fraction = self._neighbours(values)
        held = np.bincount(below, share * (1 - fraction), len(self)) + np.bincount(above, share * fraction, len(self))
        return replace(self, share=held.astype(np.float64))


def _spread_out(numbers: Floats, share: Floats, size: int, variation: Floats | None = None) -> Integers:
    """At most `size` positions, both ends among them: dense where the rows are, yet reaching along a fat tail."""
    mass = share[:-1] + share[1:]
    needs = [mass, np.sqrt(mass * np.diff(numbers)), *([] if variation is None else [np.sqrt(mass * variation)])]
    need = sum(part / part.sum() for part in needs if part.any()) + np.full(len(mass), 1e-9 / len(mass))
    # One step can use only its two ends, however much it needs.
    for _ in range(4):
        need = np.minimum(need, 2 * need.sum() / size)
    reached = np.append(0.0, np.cumsum(need))
    nearest = np.interp(np.linspace(0, reached[-1], size), reached, np.arange(len(numbers)))
    return np.unique(np.rint(nearest).astype(np.int64))
