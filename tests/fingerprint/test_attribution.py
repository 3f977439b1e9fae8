import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from schemas.fingerprint import FingerprintRequest
from tests.fingerprint.bench import make_table
from tests.fingerprint.reference import reference
from workers.context import Context, scatter_here
from workers.fingerprint import attribution, costs
from workers.fingerprint.job import run
from workers.fingerprint.performance import STEPS, periods_per_year
from workers.models.fitting import fit_model
from workers.models.predict import predict
from workers.models.store import save_model
from workers.tables.clock import Clock
from workers.tables.feature_matrix import Features

FEATURES = list("abcd")
PANEL = {"time": "month", "entity": "asset", "features": FEATURES}
FITTED = {**PANEL, "target": "earned", "label_delay": 1}
LONG_SHORT = {"type": "long_short", "count": 2}
TILT = {"type": "tilt", "multiplier": 30}


def make_panel(seed=0, months=16, assets=5):
    frame, signal = make_table(seed, months * assets)
    dates = pd.date_range("2001-01-31", periods=months, freq="ME").as_unit("us")
    return frame.assign(month=dates.repeat(assets), asset=list("VWXYZ"[:assets]) * months, earned=signal / 100)


def plain_weights(rule, signal):
    """One date's weights, by the rule's description."""
    count, signal = len(signal), signal.round(13)
    if rule["type"] in ("sign", "threshold", "tilt"):
        exposure = {
            "sign": np.sign(signal),
            "threshold": (signal > rule.get("threshold", 0)).map(
                {True: rule.get("above", 1), False: rule.get("below", 0)}
            ),
            "tilt": (rule.get("base", 0) + rule.get("multiplier", 1) * signal).clip(rule.get("min"), rule.get("max")),
        }
        return exposure[rule["type"]] / count
    places = np.arange(count) - (count - 1) / 2
    if rule["type"] == "long_short":
        side = rule.get("count") or max(1, int(rule["quantile"] * count))
        places = np.array([-1] * side + [0] * (count - 2 * side) + [1] * side) if 2 * side <= count else 0 * places
    ordered = signal.sort_values()
    return pd.Series(places / (places.clip(0).sum() or 1), ordered.index).groupby(ordered).transform("mean")


def plain_backtest(panel, parts, rule, cost_bps):
    """Each step's net returns, and the last one's turnover."""
    signals = parts[["intercept", "linear", "pairwise", "nonlinear", "higher_order"]].cumsum(axis=1)
    returns = {}
    for step in STEPS:
        weights = pd.concat([plain_weights(rule, day) for _, day in signals[step].groupby(panel["month"])])
        held = panel.assign(weight=weights).pivot(index="month", columns="asset", values="weight").fillna(0)
        turnover = (held - held.shift(fill_value=0)).abs().sum(axis=1)
        returns[step] = (weights * panel["earned"]).groupby(panel["month"]).sum() - turnover * cost_bps / 1e4
    return pd.DataFrame(returns), turnover


def series_of(result):
    return pd.DataFrame([dict(row) for row in result.attribution.series]).set_index("time")


@pytest.fixture(scope="module")
def ragged(bench):
    """Assets come and go, some returns are unknown, and the small forest ties many forecasts."""
    panel = make_panel()
    model = RandomForestRegressor(2, max_depth=3, random_state=0).fit(panel[FEATURES], panel["earned"])
    panel = panel.drop([0, 1, 7, 31, 32, 33, 34, 41, 46, 79]).sample(frac=1, random_state=0).reset_index(drop=True)
    panel.loc[3, "earned"] = np.nan
    return panel, bench.upload(model), reference(model.predict, panel[FEATURES]).components


@pytest.mark.parametrize(
    "rule",
    [
        LONG_SHORT,
        {"type": "long_short", "quantile": 0.4},
        {"type": "rank"},
        {"type": "sign"},
        {"type": "threshold"},
        {"type": "threshold", "threshold": 0.005, "above": 1.5, "below": -0.5},
        {"type": "tilt", "multiplier": 50, "base": 0.6, "min": 0, "max": 1},
    ],
)
def test_each_rule_earns_what_a_plain_backtest_does(bench, ragged, rule):
    panel, model, parts = ragged
    result = bench.run(panel, model, PANEL, attribution={"returns": "earned", "rule": rule, "cost_bps": 25})
    series, (returns, turnover) = series_of(result), plain_backtest(panel, parts, rule, 25)
    np.testing.assert_allclose(series[list(STEPS)].cumsum(axis=1), returns, atol=1e-12)
    np.testing.assert_allclose(series["total"], returns["higher_order"], atol=1e-12)
    np.testing.assert_allclose(series["turnover"], turnover, atol=1e-10)
    summary, effect = result.attribution.summary, returns["pairwise"] - returns["linear"]
    for found, earned in ((summary.pairwise, effect), (summary.pairwise.portfolio, returns["pairwise"])):
        wealth = (1 + earned).cumprod()
        assert found.mean == pytest.approx(12 * earned.mean())
        assert found.volatility == pytest.approx(12**0.5 * earned.std())
        assert found.sharpe == (pytest.approx(12**0.5 * earned.mean() / earned.std()) if earned.any() else None)
        assert found.max_drawdown == pytest.approx((1 - wealth / wealth.cummax().clip(lower=1)).max())
    assert (summary.total.turnover, summary.total.cost) == pytest.approx((turnover.mean(), turnover.mean() * 0.03))


def test_a_probability_is_neutral_at_one_half(bench):
    series = make_panel(months=30, assets=1)
    model = LogisticRegression().fit(series[FEATURES], series["earned"] > 0)
    result = bench.run(series, model, {"time": "month"}, attribution={"returns": "earned", "rule": {"type": "sign"}})
    sides = np.where(model.predict(series[FEATURES]), 1, -1)
    assert set(sides) == {-1, 1}
    np.testing.assert_allclose(series_of(result)["total"], sides * series["earned"])


@pytest.mark.parametrize("until", ["2001-10-31", "2001-10", "2001-11-29", "2001-10-31T00:00"])
def test_dates_up_to_the_end_of_training_are_in_sample(bench, until):
    panel = make_panel()
    model = bench.upload(LinearRegression().fit(panel[FEATURES], panel["earned"]))
    options = {"returns": "earned", "rule": LONG_SHORT}
    unknown = bench.run(panel, model, PANEL, attribution=options)
    assert {row.in_sample for row in unknown.attribution.series} == {None}
    assert unknown.attribution.out_of_sample is None
    result = bench.run(panel, {**model, "trained_until": until}, PANEL, attribution=options)
    assert list(series_of(result)["in_sample"]) == [True] * 10 + [False] * 6
    assert result.attribution.out_of_sample.total.mean == pytest.approx(12 * series_of(result)["total"][10:].mean())


def fit(bench, panel, estimator):
    features = Features.from_frame(panel, FEATURES, np.arange(len(panel)))
    return fit_model(bench.request(panel, estimator).model, features, panel["earned"].to_numpy(), np.ones(len(panel)))


def test_a_frozen_model_knows_what_is_in_sample(bench):
    panel = make_panel()
    frozen = save_model(fit(bench, panel, {"type": "ridge"}), bench.storage, training_end="2001-10-31")
    result = bench.run(panel, {"id": frozen.id}, PANEL, attribution={"returns": "earned", "rule": LONG_SHORT})
    assert list(series_of(result)["in_sample"]) == [True] * 9 + [False] * 7


@pytest.mark.parametrize(
    ("estimator", "tolerance"),
    [
        ({"type": "ridge"}, 1e-12),
        ({"type": "random_forest", "n_estimators": 3}, 1e-12),
        ({"type": "mlp", "max_iter": 9}, 1e-4),
    ],
)
def test_walk_forward_takes_model_and_dependence_from_the_training_rows(bench, estimator, tolerance):
    panel, pieces = make_panel(), []
    for start, end in ((8, 12), (12, 16)):
        model = fit(bench, panel[: 5 * (start - 1)], estimator)
        weight = (panel.index[: 5 * end] < 5 * (start - 1)) * 1.0

        def forecast(table, model=model):
            return predict(model, Features.from_frame(table, FEATURES, np.arange(len(table))))

        pieces.append(reference(forecast, panel[FEATURES][: 5 * end], weight).components[5 * start :])
    options = {"returns": "earned", "rule": TILT, "cost_bps": 10, "validation": {"folds": 2}}
    result = bench.run(panel, estimator, {**FITTED, "label_delay": 2}, attribution=options)
    returns, _ = plain_backtest(panel[40:], pd.concat(pieces), TILT, 10)
    np.testing.assert_allclose(series_of(result)[list(STEPS)].cumsum(axis=1), returns, atol=tolerance, rtol=0)
    assert [fold.train_rows for fold in result.attribution.folds] == [35, 55]
    assert result.attribution.exact == (estimator["type"] != "mlp")
    assert result.attribution.out_of_sample == result.attribution.summary


def test_a_walk_forward_ridge_trades_scikit_learns_forecast(bench):
    series = make_panel(months=40, assets=1)
    series.loc[39, "earned"] = np.nan
    options = {
        "returns": "earned",
        "rule": TILT,
        "validation": {"folds": [{"start": "2003-01-01", "end": "2010-01-01"}]},
    }
    result = bench.run(series, {"type": "ridge"}, {**FITTED, "entity": None, "label_delay": 0}, attribution=options)
    model = make_pipeline(StandardScaler(), Ridge()).fit(series[FEATURES][:24], series["earned"][:24])
    expected = 30 * model.predict(series[FEATURES]) * series["earned"]
    np.testing.assert_allclose(series_of(result)["total"], expected[24:39])


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        ({"type": "lasso"}, "earned"),
        ({"type": "random_forest", "n_estimators": 3, "max_depth": None}, "earned"),
        ({"type": "mlp", "max_iter": 5, "hidden_layer_sizes": [4]}, "earned"),
        ({"type": "gradient_boosting", "n_estimators": 8, "min_samples_leaf": 3}, "rose"),
        ({"type": "logistic"}, "rose"),
    ],
)
def test_changing_the_future_changes_no_earlier_return(bench, monkeypatch, estimator, target):
    monkeypatch.setattr(costs, "EXACT_SECONDS", 0)
    panel = make_panel(months=40).assign(e=list("pq") * 100)
    changed, later = panel.copy(), panel["month"] > "2003-02-01"
    changed.loc[later, [*FEATURES, "earned"]] = 0.5 - 7 * changed.loc[later, [*FEATURES, "earned"]]
    changed.loc[later & (panel["asset"] == "X"), ["a", "e"]] = np.nan, "new"
    data = {**FITTED, "target": target, "features": [*FEATURES, "e"]}
    options = {"returns": "earned", "rule": TILT, "cost_bps": 10, "validation": {"folds": 2}}
    before, after = (
        series_of(
            bench.run(
                table.assign(rose=table["earned"] > 0),
                estimator,
                data,
                attribution=options,
                grid=9,
                background_rows=64,
                pairs={"top": 4},
            )
        )
        for table in (panel, changed)
    )
    # The change falls in the middle of the first fold.
    pd.testing.assert_frame_equal(before[:5], after[:5], atol=1e-13, rtol=0)
    assert before["total"].iloc[5] != after["total"].iloc[5]


def test_folds_give_the_same_result_as_shards(bench, monkeypatch):
    request = bench.request(make_panel(), {"type": "ridge"}, FITTED, attribution={"returns": "earned", "rule": TILT})
    together, counts = run(request, Context(bench.storage)), []

    def scatter(stage, count, shard, context):
        counts.append(count)
        return scatter_here(stage, count, shard, context)

    monkeypatch.setattr(attribution, "_SHARD_SECONDS", 1e-9)
    assert run(request, Context(bench.storage, threads=2, scatterer=scatter)) == together
    assert counts == [5]
    assert (
        run(FingerprintRequest.model_validate(together.provenance.request), Context(bench.storage)).attribution
        == together.attribution
    )


@pytest.mark.parametrize(
    ("frequency", "expected"), [("YE", 1), ("QE", 4), ("BME", 12), ("W", 52), ("B", 252), ("D", 365), ("h", 8766)]
)
def test_the_calendar_is_read_from_the_dates(frequency, expected):
    dates = pd.date_range("2001-01-01", periods=60, freq=frequency).as_unit("us").asi8
    assert periods_per_year(Clock(is_calendar=True), dates) == pytest.approx(expected)
