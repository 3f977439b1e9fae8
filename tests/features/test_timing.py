"""When a value may be used, and when a label is known."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose

from schemas.problems import InvalidInput

NOW = {"delay": 0}


def series(start, values, freq="MS", name="x", **date_options):
    return pd.DataFrame({"date": pd.date_range(start, periods=len(values), freq=freq, **date_options), name: values})


def dates(column):
    return [None if pd.isna(stamp) else str(stamp).removesuffix(" 00:00:00") for stamp in column]


def test_a_month_dated_by_its_first_day_is_unknown_until_it_ends_and_is_published(build):
    days = series("2020-01-01", np.arange(120.0), freq="D", name="price")
    table = build(days, (series("2020-01-01", [1, 2, 3]), {"delay": "P10D"})).set_index("time")
    assert table.x.first_valid_index() == pd.Timestamp("2020-02-10")
    assert list(table.x["2020-03-09":"2020-03-10"]) == [1, 2]


@pytest.mark.parametrize(
    ("start", "freq", "first_time"),
    [
        ("2020-01-01", "MS", "2020-01-31"),
        ("2020-02-01", "BMS", "2020-02-29"),
        ("2020-02-01", "BME", "2020-02-29"),
        ("2020-01-01", "QS", "2020-03-31"),
        ("2020-03-01", "3MS", "2020-03-31"),
        ("2020-01-01", "YS", "2020-12-31"),
        ("2020-01-06", "W-MON", "2020-01-12"),
    ],
)
def test_slow_sources_must_state_their_delay_and_are_dated_by_their_end(build, refusal, start, freq, first_time):
    source = series(start, [1, 2, 3, 4], freq)
    assert refusal(source).startswith("/sources/0/delay")
    assert dates(build((source, NOW)).time)[0] == first_time


def test_a_fiscal_quarter_ends_on_its_own_date(build):
    months = series("2020-01-01", np.arange(6.0), name="price")
    table = build((months, NOW), (series("2020-01-31", [1, 2], freq="3ME"), {"delay": "P1M"}))
    assert_allclose(table.x, [nan, 1, 1, 1, 2, 2])


def test_a_quarterly_column_in_a_monthly_file_is_refused_until_it_is_its_own_source(build, refusal):
    mixed = series("2020-01-01", np.arange(9.0)).assign(gdp=[1, nan, nan, 2, nan, nan, 3, nan, nan])
    assert "`gdp` has one value a quarter" in refusal((mixed, NOW))
    table = build((mixed, {**NOW, "columns": ["x"]}), (mixed, {**NOW, "columns": ["gdp"]}))
    assert_allclose(table.gdp, [nan, nan, 1, 1, 1, 2, 2, 2, 3])


def test_each_column_has_its_own_delay_and_a_derived_one_waits_for_the_slowest(build):
    source = series("2020-01-01", [10, 20, 30, 40]).assign(slow=[1, 2, 3, 4])
    steps = [{"op": "spread", "columns": ["x"], "other": "slow", "name": "gap"}]
    table = build((source, {"delay": 0, "delays": {"s*": 2}, "steps": steps}), features=["*"])
    assert_allclose(table[["x", "slow", "gap"]].T, [[10, 20, 30, 40], [nan, nan, 1, 2], [nan, nan, 9, 18]])


def test_a_series_that_ends_is_not_carried_on(build):
    months = series("2020-01-01", np.arange(4.0), name="price")
    ended = series("2020-01-01", [1, 2])
    assert_allclose(build((months, NOW), (ended, NOW)).x, [1, 2, nan, nan])
    assert_allclose(build((months, NOW), (ended, {**NOW, "max_age": 2})).x, [1, 2, 2, nan])


def test_revisions_count_from_their_publication_and_the_target_is_the_first_release(build):
    releases = pd.DataFrame(
        [
            ("2020-01-01", "2020-02-10", 1.0),
            ("2020-01-01", "2020-03-10", 1.1),
            ("2020-02-01", "2020-04-02", 2.0),
            ("2020-01-01", "2020-04-20", 1.2),
            ("2020-03-01", "2020-05-10", 3.0),
        ],
        columns=["date", "out", "x"],
    ).astype({"date": "datetime64[us]", "out": "datetime64[us]"})
    months = series("2020-01-01", np.arange(5.0), name="price")
    table = build((months, NOW), (releases, {"published": "out"}), target={"column": "x"}, features=["x"])
    assert_allclose(table.x, [nan, 1.0, 1.1, 2.0, 3.0])
    assert_allclose(table.target, [2, 3, nan, nan, nan])
    assert dates(table.label_available)[:3] == ["2020-04-02", "2020-05-10", None]


def test_a_days_value_is_unknown_during_that_day_in_the_other_sources_zone(build):
    hours = series("2020-03-07 12:00", np.arange(5.0), freq="12h", name="price", tz="America/New_York")
    table = build(hours, series("2020-03-07", [1, 2, 3], freq="D"))
    assert str(table.time[0]) == "2020-03-07 12:00:00-05:00"
    assert_allclose(table.x, [nan, 1, 1, 2, 2])


def test_lags_follow_the_calendar_and_the_entity(build):
    panel = pd.concat(
        [series("2020-01-01", [1, 2, 3, 4]).assign(id="a"), series("2020-02-01", [6, 7, 8]).assign(id="b")]
    )
    table = build(
        (panel[panel.x != 2], {**NOW, "entity": "id"}), steps=[{"op": "lags", "lags": [0, 1]}], target={"column": "x"}
    )
    assert list(table.id) == ["a", "b", "a", "b", "a", "b"]
    assert_allclose(table.x_lag1, [nan, nan, nan, 6, 3, 7])
    assert_allclose(table.target, [nan, 7, 4, 8, nan, nan])
    assert table.attrs["result"].groups == {"x": ["x_lag0", "x_lag1"]}


@pytest.mark.parametrize(
    ("times", "lagged"),
    [
        ([1, 2, 4, 5], [nan, 0, nan, 2]),
        (pd.bdate_range("2020-01-02", periods=4), [nan, 0, 1, 2]),
        (pd.to_datetime(["2020-01-03", "2020-01-04", "2020-01-05", "2020-01-07"]), [nan, 0, 1, nan]),
        (pd.date_range("2020-01-01", periods=5, freq="h").delete(2), [nan, 0, nan, 2]),
    ],
    ids=["numbers", "trading days", "all days", "hours"],
)
def test_a_missing_time_is_a_gap_but_a_weekend_is_not(build, times, lagged):
    table = build((pd.DataFrame({"t": times, "x": np.arange(4.0)}), {"time": "t"}), steps=[{"op": "lags", "lags": [1]}])
    assert_allclose(table.x_lag1, lagged)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ({"type": "value"}, [8, 4, nan, nan]),
        ({"type": "change"}, [7, 2, nan, nan]),
        ({"type": "return"}, [7, 1, nan, nan]),
        ({"type": "log_return"}, [np.log(8), np.log(2), nan, nan]),
        ({"type": "sum"}, [10, 12, nan, nan]),
        ({"type": "compound"}, [26, 44, nan, nan]),
        ({"type": "change", "above": 2}, [1, 0, nan, nan]),
        ({"type": "event", "below": 5}, [0, 1, nan, nan]),
        ({"type": "any_event", "below": 3}, [1, 0, nan, nan]),
    ],
)
def test_a_delay_moves_the_label_time_and_not_the_outcome(build, target, expected):
    months = series("2020-01-01", np.zeros(4), name="price")
    late = (series("2020-01-01", [1, 2, 8, 4]), {"delay": "P12M"})
    table = build((months, NOW), late, target={"column": "x", "horizon": 2, **target})
    assert_allclose(table.target, expected)
    assert dates(table.label_available) == ["2021-03-31", "2021-04-30", None, None]
    assert table.attrs["result"].roles.features == ["price"]


def test_a_label_waits_for_every_release_that_it_rests_on(build):
    source = series("2020-01-01", [1.0, 2, 3, 4]).assign(
        out=pd.to_datetime(["2020-02-01", "2020-09-01", "2020-04-01", "2020-05-01"])
    )
    months = series("2020-01-01", np.zeros(3), name="price")
    table = build((months, NOW), (source, {"published": "out"}), target={"column": "x", "type": "change"})
    assert dates(table.label_available) == ["2020-09-01", "2020-09-01", "2020-05-01"]


def test_an_unfinished_month_gives_no_target(build):
    days = series("2020-04-01", np.arange(43.0), freq="B")
    assert dates(days.date)[-1] == "2020-05-29"
    assert build(days, calendar="month", target={"column": "x"}).target[0] == 42
    with pytest.raises(InvalidInput, match="No row has a target"):
        build(days[:-1], calendar="month", target={"column": "x"})


def test_the_present_is_a_target_only_while_it_is_unpublished(build, refusal):
    source, target = series("2020-01-01", [1, 2, 3]), {"column": "x", "horizon": 0}
    table = build((source, {"delay": 1}), target=target)
    assert_allclose(table[["x", "target"]].T, [[1, 2, 3], [2, 3, nan]])
    assert "already known" in refusal((source, NOW), target=target)


def test_an_earlier_jobs_target_cannot_become_a_feature(build, refusal):
    first = build((series("2020-01-01", [1, 2, 3]), NOW), target={"column": "x"}).attrs["result"].dataset
    assert list(build(first).columns) == ["time", "x"]
    assert "forward target" in refusal((first, {"columns": ["target"]}))


def test_a_quarterly_entity_in_a_monthly_panel_is_refused(refusal):
    monthly, quarterly = series("2020-01-01", np.arange(9.0)), series("2020-01-01", [1, 2, 3], "QS")
    panel = pd.concat([monthly.assign(id="jobs"), quarterly.assign(id="gdp")])
    assert "for some entities, has one value a quarter" in refusal((panel, {**NOW, "entity": "id"}))


def test_two_rows_in_one_period_are_refused(refusal):
    months = pd.concat([series("2020-01-01", [1, 2, 3, 4]), series("2020-04-17", [5], "D")])
    assert "2020-04-01 and 2020-04-17, lie in the same month" in refusal((months, NOW))


def test_a_calendar_far_finer_than_its_rows_is_refused(refusal):
    assert "spreads 3 rows" in refusal((pd.DataFrame({"t": [0, 1, 10**15], "x": 1}), {"time": "t"}), calendar="even")


def test_a_weekly_price_is_not_joined_with_the_rest_of_its_week(build):
    wednesdays = series("2020-01-01", [1, 2, 4], "W-WED", name="price")
    table = build(
        (wednesdays, NOW), series("2020-01-01", np.arange(20.0), "D"), target={"column": "price", "type": "return"}
    )
    assert dates(table.time) == ["2020-01-01", "2020-01-08", "2020-01-15"]
    assert_allclose(table[["x", "target"]].T, [[0, 7, 14], [1, 1, nan]])


@pytest.mark.parametrize(("months", "period"), [(2, "month"), (6, "quarter"), (60, "year")])
def test_a_span_of_several_periods_is_not_taken_for_its_first(build, refusal, months, period):
    starts = pd.DataFrame({"date": pd.date_range("2000-01-01", periods=4, freq=f"{months}MS"), "x": 1.0})
    assert refusal((starts, {"delay": 0})).startswith("/sources/0/period: ")
    assert len(build((starts, {"delay": 0, "period": period}))) == 4
    ends = starts.assign(date=starts["date"] - pd.Timedelta(days=1))
    assert build((ends, {"delay": 0}))["time"].tolist() == ends["date"].tolist()
