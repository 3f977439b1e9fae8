"""Intervals for a difference in scores, by a circular block bootstrap over dates.

The score is a sum over dates, so the bootstrap's variance has a closed form: the number of blocks in a resample times
the mean square of all block sums. That is the limit of infinitely many resamples, and needs no seed.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from workers.arrays import Floats, Integers
from workers.selection.metrics import Yardstick, influence

CONFIDENCE = 0.95

# With fewer blocks than this the dates cannot show how much the score varies.
MIN_BLOCKS = 3
MIN_DATES = 6


class DateBootstrap:
    def __init__(self, yardsticks: Sequence[Yardstick], times: Integers, *, horizon: int) -> None:
        """`times` are those of the yardsticks' rows, in order. Outcomes `horizon` dates apart no longer overlap."""
        self._yardsticks = yardsticks
        self._starts = np.flatnonzero(np.diff(times, prepend=times[0] - 1))
        dates = len(self._starts)
        self._block = min(max(2 * horizon, int(np.ceil(dates ** (1 / 3)))), dates // MIN_BLOCKS)
        self.is_possible = dates >= MIN_DATES and self._block >= horizon and any(one.mass for one in yardsticks)

    def margin(self, one: Sequence[Floats], other: Sequence[Floats]) -> float:
        """Half the interval's width for the gap between two sets of predictions; infinite with too few dates."""
        if not self.is_possible:
            return np.inf
        gaps = np.add.reduceat(influence(self._yardsticks, one) - influence(self._yardsticks, other), self._starts)
        running = np.cumsum(np.concatenate([[0.0], gaps, gaps[: self._block - 1]]))
        blocks = len(gaps) / self._block
        variance = blocks * np.mean((running[self._block :] - running[: -self._block]) ** 2)
        # Centring on the sample's mean takes one block's worth of variance away, and few blocks make it uncertain.
        return float(stdtrit(1.5 * (blocks - 1), (1 + CONFIDENCE) / 2) * np.sqrt(variance * blocks / (blocks - 1)))

    def interval(self, gain: float, one: Sequence[Floats], other: Sequence[Floats]) -> tuple[float, float] | None:
        margin = self.margin(one, other)
        return (gain - margin, gain + margin) if self.is_possible else None
