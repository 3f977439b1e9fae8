"""When each row's forecast is made, and when its outcome becomes known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.problems import InvalidInput
from workers.arrays import Integers, Positions
from workers.tables.clock import NEVER, Clock


@dataclass(frozen=True)
class Timeline:
    """Ticks of rows that are sorted by time."""

    clock: Clock
    dates: Integers
    """The table's distinct times in order, including those whose rows have no target."""
    origin: Integers
    label_available: Integers
    """NEVER where it is unknown."""

    @cached_property
    def period(self) -> Integers:
        """Each row's position among `dates`."""
        return np.searchsorted(self.dates, self.origin)

    def take(self, rows: Positions) -> "Timeline":
        return Timeline(self.clock, self.dates, self.origin[rows], self.label_available[rows])

    def before(self, tick: int, span: int | str, *, pointer: str) -> int:
        """The time `span` earlier than `tick`; earlier than every date if the table does not reach that far back."""
        if isinstance(span, str):
            return int(self.clock.add(np.array([tick]), span, sign=-1, pointer=pointer)[0])
        if span == 0:
            return tick
        period = int(np.searchsorted(self.dates, tick)) - span
        return int(self.dates[period] if period >= 0 else self.dates[0] - 1)


def training_rows(timeline: Timeline, *, cutoff: int) -> Positions:
    """Rows whose outcome was already published at the cutoff."""
    return np.flatnonzero((timeline.origin < cutoff) & (timeline.label_available <= cutoff))


def delayed(timeline: Timeline, delay: int | str, *, entities: Integers | None) -> Integers:
    """Each row's time plus a duration, or plus a number of periods."""
    if isinstance(delay, str):
        return timeline.clock.add(timeline.dates, delay, pointer="/data/label_delay")[timeline.period]
    if entities is not None and delay > 0 and not _share_calendar(timeline.period, entities):
        raise InvalidInput(
            "The entities do not share one calendar, so a number of periods means a different delay for each. "
            'Give `label_delay` as a duration such as "P1M", or a `label_available` column.',
            pointer="/data/label_delay",
        )
    return np.append(timeline.dates, NEVER)[np.minimum(timeline.period + delay, len(timeline.dates))]


def _share_calendar(period: Integers, entities: Integers) -> bool:
    """Entities may join and leave, but none may skip a date that another has in between."""
    order = np.argsort(entities, kind="stable")
    same_entity = np.diff(entities[order]) == 0
    return not np.any(np.diff(period[order])[same_entity] > 1)
