import numpy as np
import pandas as pd
import pytest

from schemas.data import Data
from schemas.problems import InvalidInput
from schemas.validation import Validation
from workers.tables.clock import NEVER, Clock
from workers.tables.folds import make_folds
from workers.tables.observations import observations_of


def timeline_of(times, entities=None, **roles):
    frame = pd.DataFrame({"time": times, "entity": entities or "one"})
    return observations_of(frame, Data(dataset="0" * 32, time="time", entity="entity", **roles), []).timeline


def moved(time, duration, zone=None):
    clock = Clock.of(pd.Series(pd.to_datetime([time]).tz_localize(zone)), pointer="")
    return clock.format(clock.add(np.array([clock.parse(time, pointer="")]), duration, pointer="")[0])


@pytest.mark.parametrize(
    ("time", "duration", "zone", "expected"),
    [
        ("2023-02-28", "P1M", None, "2023-03-31"),
        ("2023-01-30", "P1M", None, "2023-02-28"),
        ("2023-02-28", "P1D", None, "2023-03-01"),
        ("2023-11-30T16:00", "P1Y3M", None, "2025-02-28T16:00:00"),
        ("2023-03-11T16:00", "P1D", "America/New_York", "2023-03-12T16:00:00-04:00"),
        ("2023-03-11T16:00", "PT24H", "America/New_York", "2023-03-12T17:00:00-04:00"),
    ],
)
def test_a_duration_follows_the_calendar(time, duration, zone, expected):
    assert moved(time, duration, zone) == expected


@pytest.mark.parametrize("zone", [None, "Europe/London"])
@pytest.mark.parametrize("instant", ["0001-01-01", "9999-12-31", "2020-13-01", "2020-01-01T25:00", "soon", 2020])
def test_an_odd_instant_is_read_or_refused(zone, instant):
    clock = Clock.of(pd.Series(pd.to_datetime(["2020-01-01"]).tz_localize(zone)), pointer="")
    try:
        tick = clock.parse(instant, pointer="")
    except InvalidInput:
        return
    assert str(clock.format(tick)).startswith(str(instant))


def test_a_delay_in_periods_counts_the_table_s_dates():
    assert timeline_of([10, 20, 50, 51], label_delay=2).label_available.tolist() == [50, 51, NEVER, NEVER]


def test_a_delay_in_periods_needs_one_calendar():
    assert timeline_of([1, 2, 2, 3], list("aabb"), label_delay=1).label_available.tolist() == [2, 3, 3, NEVER]
    with pytest.raises(InvalidInput, match="share one calendar"):
        timeline_of([1, 3, 2, 4], list("aabb"), label_delay=1)


def test_counted_folds_tile_the_later_half_and_train_on_known_labels():
    timeline = timeline_of([*range(24)] * 2, ["a"] * 24 + ["b"] * 24, label_delay=3)
    folds = make_folds(timeline, Validation(folds=3), frozen_at=20)
    assert [(fold.start, fold.end) for fold in folds] == [(9, 12), (12, 15), (15, 20)]
    assert [(len(fold.train), len(fold.validation)) for fold in folds] == [(14, 6), (20, 6), (26, 6)]
