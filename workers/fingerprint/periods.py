"""Cuts a table's rows into the periods of `by_period`."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from schemas.fingerprint import MAX_PERIODS
from schemas.problems import InvalidInput
from schemas.validation import Window
from workers.arrays import Positions
from workers.tables.folds import end_of
from workers.tables.observations import Observations
from workers.tables.timeline import Timeline

POINTER = "/by_period"


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    rows: Positions


def make_periods(by_period: int | str | list[Window] | None, rows: Observations) -> list[Span]:
    if by_period is None:
        return []
    if rows.data.time is None:
        raise InvalidInput("`by_period` needs to know each row's date. Name the `time` column.", pointer="/data/time")
    spans = []
    for start, end in _windows(by_period, rows.timeline):
        inside = np.arange(*np.searchsorted(rows.timeline.origin, [start, end]))
        if rows.weight[inside].any():
            spans.append(Span(start, end, inside))
        elif not isinstance(by_period, str):
            begins = rows.timeline.clock.format(start)
            raise InvalidInput(f"The period from {begins} has no rows with a weight. Move it.", pointer=POINTER)
    return spans


def _windows(by_period: int | str | list[Window], timeline: Timeline) -> list[tuple[int, int]]:
    clock, dates = timeline.clock, timeline.dates
    if isinstance(by_period, list):
        return [
            (
                clock.parse(window.start, pointer=f"{POINTER}/{n}/start"),
                clock.parse(window.end, pointer=f"{POINTER}/{n}/end"),
            )
            for n, window in enumerate(by_period)
        ]
    if isinstance(by_period, str):
        return list(pairwise(_steps(timeline, by_period)))
    if by_period > len(dates):
        raise InvalidInput(f"There are only {len(dates)} dates for {by_period} periods. Use fewer.", pointer=POINTER)
    return list(pairwise([*(int(block[0]) for block in np.array_split(dates, by_period)), end_of(dates)]))


def _steps(timeline: Timeline, duration: str) -> list[int]:
    """From the first date until past the last."""
    starts = [int(timeline.dates[0])]
    while starts[-1] <= timeline.dates[-1]:
        if len(starts) > MAX_PERIODS:
            raise InvalidInput(f"`{duration}` makes over {MAX_PERIODS} periods. Use longer ones.", pointer=POINTER)
        starts.append(int(timeline.clock.add(np.array(starts[-1:]), duration, pointer=POINTER)[0]))
    return starts
