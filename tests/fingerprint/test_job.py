"""The result's shape and options, and what is refused at submission."""

import gc

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from schemas.problems import InvalidInput
from tests.fingerprint.bench import make_table
from tests.fingerprint.reference import reference
from tests.fingerprint.test_attribution import FEATURES, FITTED, LONG_SHORT, PANEL, make_panel
from workers.context import Context
from workers.fingerprint.dependence import Table
from workers.fingerprint.job import run
from workers.fingerprint.levels import Levels


@pytest.fixture(scope="module")
def panel():
    return make_panel().sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.fixture(scope="module")
def forest(panel):
    return RandomForestRegressor(3, random_state=0).fit(panel[FEATURES], panel["earned"])


def test_components_keep_the_inputs_order_and_sum_to_the_prediction(bench, panel, forest):
    parts = bench.components(bench.run(panel, forest, PANEL, by_feature=True))
    assert list(parts["time"]) == list(panel["month"])
    assert list(parts["entity"]) == list(panel["asset"])
    total = parts[["intercept", "linear", "nonlinear", "pairwise", "higher_order"]].sum(axis=1)
    np.testing.assert_allclose(total, forest.predict(panel[FEATURES]), atol=1e-15)
    for part in ("linear", "nonlinear", "pairwise"):
        np.testing.assert_allclose(parts[[f"{part}:{name}" for name in FEATURES]].sum(axis=1), parts[part], atol=1e-15)


def test_top_pairs_are_the_strongest_and_the_rest_join_the_remainder(bench, panel, forest):
    strongest = [pair.features for pair in bench.run(panel, forest).pairs[:2]]
    expected = reference(forest.predict, panel[FEATURES], pairs=strongest)
    bench.assert_matches(bench.run(panel, forest, pairs={"top": 2}), expected)
    assert bench.run(panel, forest, pairs=[]).pairs == []


@pytest.mark.parametrize(
    ("by_period", "starts"),
    [
        (2, ["2001-01-31", "2001-09-30"]),
        ("P1Y", ["2001-01-31", "2002-01-31"]),
        ([{"start": "2001-03-01", "end": "2001-08-01"}], ["2001-03-01"]),
    ],
)
def test_a_period_is_the_fingerprint_of_its_rows(bench, panel, forest, by_period, starts):
    periods = bench.run(panel, forest, PANEL, by_period=by_period).periods
    assert [period.start for period in periods] == starts
    for period in periods:
        alone = bench.run(panel[panel["month"].between(period.start, period.end, inclusive="left")], forest)
        assert period.rows == alone.rows
        assert [each.nonlinear for each in period.effects] == pytest.approx([each.nonlinear for each in alone.effects])
        assert {p.features: p.effect for p in period.pairs} == pytest.approx(
            {p.features: p.effect for p in alone.pairs}
        )


def test_a_fitted_classifier_explains_the_named_label(bench):
    frame, signal = make_table(0)
    frame["y"] = np.where(signal > 0, "up", "down")
    up, down = (bench.run(frame, {"type": "logistic"}, {"target": "y", "positive": label}) for label in (None, "down"))
    assert (up.positive, down.positive, up.scale) == ("up", "down", "probability")
    assert up.intercept == pytest.approx((signal > 0).mean())
    assert [effect.slope for effect in up.effects] == pytest.approx([-effect.slope for effect in down.effects])


def test_rows_without_a_target_are_explained_too(bench, panel):
    result = bench.run(panel.assign(earned=panel["earned"].mask(panel.index < 7)), {"type": "ridge"}, FITTED)
    assert result.rows == len(panel)
    assert "7 rows have no target" in result.notes[0]


def test_the_returns_are_no_default_feature(bench, panel):
    data = {**FITTED, "features": None, "target": "rose"}
    options = {"returns": "earned", "rule": LONG_SHORT}
    plan = bench.plan(panel.assign(rose=panel["earned"] > 0), {"type": "logistic"}, data, attribution=options)
    assert plan.request["data"]["features"] == FEATURES
    assert (plan.fits, len(plan.folds)) == (6, 5)


def test_six_hundred_features_give_a_result_of_a_sensible_size(bench):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 600))).add_prefix("feature_")
    frame = frame.assign(y=frame["feature_7"] * frame["feature_500"] + 2 * frame["feature_7"])
    result = bench.run(frame, {"type": "gradient_boosting", "n_estimators": 10}, {"target": "y"})
    assert result.pairs[0].features == ("feature_7", "feature_500")
    assert len(result.model_dump_json()) < 2_000_000
    assert bench.storage.dataset(result.all_pairs).rows == 600 * 599 // 2


@pytest.mark.parametrize("model", [{"type": "random_forest", "n_estimators": 3}, {"type": "mlp", "max_iter": 3}])
def test_progress_only_rises_and_threads_change_nothing(bench, panel, model):
    options = {"attribution": {"returns": "earned", "rule": LONG_SHORT}, "by_period": 2, "grid": 8}
    request, seen = bench.request(panel, model, FITTED, **options), []
    assert run(request, Context(bench.storage, threads=3, progress=seen.append)) == run(request, Context(bench.storage))
    assert np.diff(seen).min() > -1e-12
    assert seen[-1] == pytest.approx(1)


@pytest.mark.parametrize("model", ["random_forest", "gradient_boosting", "logistic"])
def test_a_finished_job_frees_its_table_without_the_garbage_collector(bench, panel, model):
    gc.collect()
    gc.disable()
    try:
        bench.run(panel.assign(rose=panel["earned"] > 0), {"type": model}, {**PANEL, "target": "rose"}, grid=8)
        assert not [item for item in gc.get_objects() if type(item) in (Table, Levels)]
    finally:
        gc.enable()


def trade(rule=LONG_SHORT, **changes):
    return {"attribution": {"returns": "earned", "rule": rule, **changes}}


@pytest.mark.parametrize(
    ("model", "data", "options", "pointer"),
    [
        ("ridge", {"target": None}, {}, "/data/target"),
        ("logistic", {}, {}, "/model/type"),
        ("ridge", {}, {"scale": "log_odds"}, "/scale"),
        ("ridge", {}, {"pairs": [["a", "z"]]}, "/pairs/0/1"),
        ("ridge", {}, {"pairs": [["a", "a"]]}, "/pairs/0"),
        ("ridge", {"time": None}, {"by_period": 2}, "/data/time"),
        ("ridge", {}, {"by_period": 17}, "/by_period"),
        ("ridge", {}, {"by_period": "P0D"}, "/by_period"),
        ("ridge", {}, {"by_period": [{"start": "1990-01-01", "end": "1991-01-01"}]}, "/by_period"),
        ("ridge", {"label_delay": None}, trade(), "/data/label_available"),
        ("ridge", {"time": None}, trade(), "/data/time"),
        ("ridge", {"entity": None}, trade(), "/attribution/rule"),
        ("ridge", {"entity": None}, trade({"type": "sign"}), "/data"),
        ("ridge", {}, trade({"type": "long_short", "count": 3}), "/attribution/rule"),
        ("ridge", {}, trade(returns="earnt"), "/attribution/returns"),
        ("ridge", {}, trade(returns="asset"), "/attribution/returns"),
        ("ridge", {}, trade(returns="a"), "/attribution/returns"),
        ("ridge", {}, trade(validation={"folds": 9}), "/attribution/validation/folds"),
        ("stored", {}, trade(validation={"folds": 2}), "/attribution/validation"),
        ("stored", {"features": ["a", "b"]}, {}, "/data/features"),
        ("stored", {"positive": 1}, {}, "/data/positive"),
    ],
)
def test_what_cannot_work_is_refused_at_submission(bench, panel, forest, model, data, options, pointer):
    with pytest.raises(InvalidInput) as refusal:
        bench.plan(panel, forest if model == "stored" else {"type": model}, {**FITTED, **data}, **options)
    assert refusal.value.pointer == pointer


def test_a_multiclass_model_needs_a_class(bench, panel):
    model = RandomForestClassifier(2, random_state=0).fit(panel[FEATURES], panel["asset"])
    with pytest.raises(InvalidInput, match="Name one of `V`, `W`"):
        bench.plan(panel, model)
    assert bench.run(panel, model, {"target": "asset", "positive": "X"}).positive == "X"


def test_too_much_work_is_refused_with_what_to_change(bench):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 60))).add_prefix("x")
    with pytest.raises(InvalidInput, match=r"minutes.*top"):
        bench.plan(frame, {"type": "mlp", "hidden_layer_sizes": [1024] * 3}, {"target": "x0"})
