"""Each step beside plain pandas, on a panel with holes."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose

from schemas.datasets import Annotations
from schemas.features import FeaturesRequest
from schemas.problems import InvalidInput
from workers.features import job, operations
from workers.features.job import run

MONTHS = pd.date_range("2000-01-31", periods=30, freq="ME", name="time")
PANEL = {"entity": "id", "delay": 0}


@pytest.fixture(scope="module")
def wide():
    generator = np.random.default_rng(0)
    values = generator.integers(1, 20, (30, 5)) / 10
    values[generator.random(values.shape) < 0.15] = nan
    values[:7, 1] = values[22:, 2] = nan
    return pd.DataFrame(values, MONTHS, pd.Index(list("abcde"), name="id"))


@pytest.fixture(scope="module")
def long(wide):
    return wide.stack().dropna().rename("x").reset_index().sample(frac=1, random_state=0)


def trailing(statistic, window=4, least=2):
    return {"op": "trailing", "statistic": statistic, "window": window, "min_periods": least}


REFERENCES = [
    ({"op": "difference", "periods": 2}, lambda x: x.diff(2)),
    ({"op": "log_difference"}, lambda x: np.log(x).diff()),
    ({"op": "return", "periods": 3}, lambda x: x / x.shift(3) - 1),
    ({"op": "log"}, np.log),
    ({"op": "ratio", "other": 100}, lambda x: x / 100),
    (trailing("mean"), lambda x: x.rolling(4, 2).mean()),
    (trailing("mean", 3, None), lambda x: x.rolling(3).mean()),
    (trailing("sum", 1, 1), lambda x: x),
    (trailing("min"), lambda x: x.rolling(4, 2).min()),
    (trailing("max", 7), lambda x: x.rolling(7, 2).max()),
    (trailing("sd", 5), lambda x: x.rolling(5, 2).std()),
    (trailing("sd", None), lambda x: x.expanding(2).std()),
    (trailing("zscore", 6, 4), lambda x: (x - x.rolling(6, 4).mean()) / x.rolling(6, 4).std()),
    (trailing("compound"), lambda x: np.expm1(np.log1p(x).rolling(4, 2).sum())),
    ({"op": "exponential", "halflife": 3}, lambda x: x.ewm(halflife=3).mean()),
    (
        {"op": "exponential", "statistic": "sd", "halflife": 2, "min_periods": 3},
        lambda x: x.ewm(halflife=2, min_periods=3).std(),
    ),
    ({"op": "rank"}, lambda x: (x.rank(axis=1) - 0.5).div(x.count(axis=1), axis=0)),
    ({"op": "zscore"}, lambda x: x.sub(x.mean(axis=1), axis=0).div(x.std(axis=1), axis=0)),
]


@pytest.mark.parametrize(
    ("step", "reference"), REFERENCES, ids=lambda value: "-".join(map(str, getattr(value, "values", list)()))
)
def test_a_step_agrees_with_pandas(build, wide, long, step, reference):
    table = build((long, PANEL), steps=[{**step, "name": "y"}]).set_index(["time", "id"])
    assert len(table) == len(long)
    assert_allclose(table.y, reference(wide).stack()[table.index], atol=1e-7)
    if step["op"] not in ("rank", "zscore"):
        before_the_join = build((long, {**PANEL, "steps": [{**step, "name": "y"}]}))
        assert_allclose(before_the_join.y, table.y, atol=1e-12)


def test_wide_long_and_any_row_order_give_one_table(build, wide, long):
    recipe = {"steps": [trailing("sd"), {"op": "rank"}], "target": {"column": "x", "type": "return"}}
    source = (wide.add_suffix("_px").reset_index(), {**PANEL, "wide": {"x": "{entity}_px"}})
    pd.testing.assert_frame_equal(build(source, **recipe), build((long, PANEL), **recipe), check_exact=True)


def test_the_longest_pattern_takes_a_column(build):
    frame = pd.DataFrame({"date": pd.to_datetime(["2020-01-02"]), "EUR": 1.0, "EUR1m": 2.0, "JPY": 3.0})
    table = build((frame, {"wide": {"spot": "{entity}", "forward": "{entity}1m"}}))
    assert list(table.entity) == ["EUR", "JPY"]
    assert_allclose(table[["spot", "forward"]], [[1, 2], [3, nan]])


def test_a_shared_series_keeps_its_history_for_an_entity_that_joins_late(build, long):
    rates = pd.DataFrame({"date": pd.date_range("1999-12-01", periods=31, freq="MS"), "rate": np.arange(31.0)})
    steps = [
        {"op": "lags", "columns": ["rate"], "lags": [1]},
        {"op": "spread", "columns": ["x"], "other": "rate_lag1", "name": "y"},
    ]
    table = build((long, PANEL), (rates, {"delay": 0}), steps=steps, keep=["x"])
    assert_allclose(table.x - table.y, MONTHS.get_indexer(table.time))
    assert table.attrs["result"].roles.features == ["y"]


def test_text_passes_through_and_can_group_ranks_or_be_an_event(build, long):
    source = long.assign(sector=long.id.map({"a": "s", "b": "s"}).fillna("t"))
    target = {"column": "sector", "type": "event", "equals": "t"}
    table = build((source, PANEL), steps=[{"op": "rank", "within": "sector"}], target=target, keep=["x", "sector"])
    groups = table.groupby(["time", "sector"]).x
    assert_allclose(table.x_rank, (groups.rank() - 0.5) / groups.transform("size"))
    assert table.groupby("sector").target.mean().to_dict() == {"s": 0, "t": 1}


@pytest.mark.parametrize("aggregate", ["last", "first", "mean", "sum", "sd", "min", "max", "compound"])
def test_month_ends_from_daily_data(build, aggregate):
    days = pd.Series(np.random.default_rng(1).normal(0, 0.01, 90), pd.bdate_range("2020-01-01", periods=90), name="x")
    days["2020-01-31"] = nan
    table = build((days.reset_index(), {"aggregate": {"x": aggregate}}), calendar="month")
    reference = {"sd": "std", "compound": lambda x: (1 + x).prod() - 1}.get(aggregate, aggregate)
    assert_allclose(table.x, days.resample("ME").agg(reference))


def test_a_huge_value_leaves_no_trace_in_later_windows(build):
    frame = pd.DataFrame({"t": range(12), "x": [1e15, *[0.1] * 11]})
    table = build((frame, {"time": "t"}), steps=[trailing("sd", 3)])
    assert list(table.x_sd3[3:]) == [0] * 9


def test_transform_codes(build, storage):
    x = pd.Series([1.0, 2, 5, 7, 12])
    frame = pd.DataFrame(
        {"date": pd.date_range("2020-01-01", periods=5, freq="QS"), **{f"c{code}": x for code in range(1, 8)}}
    )
    dataset = storage.save_dataset(frame, Annotations(transform_codes={f"c{code}": code for code in range(1, 8)}))
    table = build((dataset.id, {"delay": 0}), steps=[{"op": "transform_codes"}])
    log = np.log(x)
    expected = [x, x.diff(), x.diff().diff(), log, log.diff(), log.diff().diff(), x.pct_change().diff()]
    assert_allclose(table.drop(columns="time").T, expected)


def test_what_is_undefined_is_empty_and_noted(build):
    table = build((pd.DataFrame({"t": range(4), "x": [1, 0, -1, -2]}), {"time": "t"}), steps=[{"op": "return"}])
    assert_allclose(table.x_return1, [nan, -1, nan, nan])
    assert "2 cells of `x_return1`" in " ".join(table.attrs["result"].notes)


def test_returns_in_percent_cannot_be_compounded(build):
    with pytest.raises(InvalidInput, match="percent"):
        build((pd.DataFrame({"t": range(3), "x": [1, -2.5, 3]}), {"time": "t"}), steps=[trailing("compound")])


@pytest.mark.parametrize(
    ("source", "recipe", "expected"),
    [
        ({"entity": None, "period": "month"}, {}, "`entity` or `published`"),
        ({"time": "Time"}, {}, "/sources/0/time: There is no column `Time`. Did you mean `time`?"),
        ({"delays": {"z*": 1}}, {}, "No column matches"),
        ({"delay": 10**6}, {}, "too long"),
        ({"wide": {"x": "x"}}, {}, "{entity}"),
        ({}, {"calendar": "day"}, "/calendar"),
        ({}, {"start": "2050-01-01"}, "/start"),
        ({}, {"steps": [{"op": "log", "columns": ["y"]}]}, "/steps/0/columns/0"),
        ({}, {"steps": [{"op": "log", "name": "x"}]}, "already a column"),
        ({}, {"steps": [{"op": "transform_codes"}]}, "no transform code"),
        ({}, {"target": {"column": "x", "name": "id"}}, "two columns called `id`"),
        ({}, {"steps": [{"op": "lags", "lags": list(range(200))}] * 2}, "the limit is 20,000"),
    ],
)
def test_a_mistake_is_refused_at_submission(refusal, long, source, recipe, expected):
    assert expected in refusal((long, {**PANEL, **source}), **recipe)


def test_ranks_among_many_entities(build):
    keys = pd.MultiIndex.from_product([MONTHS[:3], range(200)], names=["time", "id"])
    panel = pd.DataFrame({"x": np.random.default_rng(2).integers(0, 50, 600)}, keys).reset_index()
    assert_allclose(build((panel, PANEL), steps=[{"op": "rank"}]).x_rank, (panel.groupby("time").x.rank() - 0.5) / 200)


def test_a_target_can_be_next_periods_rank(build, wide, long):
    table = build((long, PANEL), steps=[{"op": "rank"}], target={"column": "x_rank"}).set_index(["time", "id"])
    ranks = (wide.rank(axis=1) - 0.5).div(wide.count(axis=1), axis=0)
    assert_allclose(table.target, ranks.shift(-1).stack()[table.index])


def test_the_recorded_request_builds_the_same_dataset(build, long, context):
    result = build((long, PANEL), steps=[{"op": "lags", "lags": [1]}], target={"column": "x"}).attrs["result"]
    assert run(FeaturesRequest.model_validate(result.provenance.request), context).dataset == result.dataset
    assert build((long, PANEL), steps=[{"op": "lags", "lags": [2]}]).attrs["result"].dataset != result.dataset


def test_a_table_is_reused_only_while_the_code_is_the_same(build, monkeypatch):
    source = pd.DataFrame({"day": pd.bdate_range("2020-01-01", periods=5), "x": np.arange(1.0, 6)})
    ids = [build(source, steps=[{"op": "difference"}]).attrs["result"].dataset for _ in range(2)]
    monkeypatch.setitem(operations.COMBINATIONS, "difference", np.add)
    monkeypatch.setattr(job, "CODE_ID", "changed")
    changed = build(source, steps=[{"op": "difference"}])
    assert ids[0] == ids[1] != changed.attrs["result"].dataset
    assert changed["x_diff1"].tolist()[1:] == [3, 5, 7, 9]
