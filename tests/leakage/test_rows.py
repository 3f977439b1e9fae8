"""Faults in the rows and their times, the strength list, and tables that a selection would refuse."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.leakage_corpus import table_of
from schemas.problems import InvalidInput
from workers.context import Context
from workers.leakage.job import run
from workers.leakage.plan import plan


def test_labels_dated_before_their_origin(audit, plain):
    table = plain.drop(columns="price").assign(known=(plain.time + 1).where(plain.target.notna(), 0))
    assert audit(table, label_delay=None, label_available="known").findings == {}
    table.loc[[20, 50], "known"] -= 3
    outcome = audit(table, label_delay=None, label_available="known")
    assert outcome.findings == {"label_before_origin": ("violation", ["known"])}
    evidence = outcome["label_before_origin"].evidence[0]
    assert (evidence.rows, evidence.first, evidence.samples[0].values) == (2, 20, {"known": 18})


def test_repeated_keys_are_a_finding_and_the_other_checks_still_run(audit, plain):
    table = plain.assign(ahead=plain.target.shift(-2))
    outcome = audit(pd.concat([table, table.iloc[[7, 9]]]))
    assert outcome.findings == {"duplicate_keys": ("violation", ["time"]), "future_targets": ("violation", ["ahead"])}
    assert outcome["duplicate_keys"].evidence[0].rows == 2
    assert outcome["future_perturbation"].status == "not_checked"
    assert "repeat" in outcome["future_perturbation"].detail


def test_a_panel_without_its_entity_is_told_to_name_it(audit, make_world):
    world = make_world(rows=40, assets=5)
    outcome = audit(table_of(world, {"x": world.noise()}), features=["x"])
    assert "entity" in outcome["duplicate_keys"].cure
    assert outcome["future_targets"].status == "not_checked"


def test_copied_rows_count_only_across_a_split(audit, plain):
    cells = ["price", "target", "noise"]
    plain.loc[[30, 60], cells] = plain.loc[[5, 8], cells].to_numpy()
    assert audit(plain)["duplicate_rows"].status == "passed"
    assert audit(plain, time=None, label_delay=None)["duplicate_rows"].status == "suspicious"
    plain.loc[280, cells] = plain.loc[12, cells]
    check = audit(plain)["duplicate_rows"]
    assert (check.status, check.evidence[0].first, check.evidence[0].samples[0].values) == (
        "violation",
        280,
        {"same as": 12},
    )


def test_rows_that_match_by_chance_are_no_copies(audit, random):
    rate = random.normal(size=2000).round(2)
    table = pd.DataFrame({f"power{power}": rate**power for power in range(1, 7)})
    table = table.assign(
        time=range(2000), target=random.random(2000) < 0.1, held=np.repeat(random.normal(size=200), 10)
    )
    for features in (["power1"], [f"power{power}" for power in range(1, 7)], ["held"]):
        assert audit(table, features=features)["duplicate_rows"].status == "passed"


def test_a_feature_published_after_the_origin(audit, plain):
    table = plain.assign(price_known=plain.time, noise_known=plain.time + (plain.time % 50 == 49))
    fields = {"feature_available": {"price": "price_known", "noise": "noise_known"}}
    outcome = audit(table.sample(frac=1, random_state=0), fields)
    assert outcome.findings == {"late_feature": ("violation", ["noise"])}
    assert (outcome["late_feature"].evidence[0].rows, outcome["late_feature"].evidence[0].first) == (6, 49)
    assert outcome.result.provenance.request["data"]["features"] == ["price", "noise"]
    assert audit(plain)["late_feature"].status == "not_checked"


@pytest.mark.parametrize("horizon", [2, 6, 21])
def test_a_delay_shorter_than_the_overlap(audit, make_world, horizon):
    world = make_world(rows=600)
    table = table_of(world, {"x": world.noise()}).assign(target=world.level[0].diff(horizon).shift(-horizon))
    assert audit(table, label_delay=horizon - 1)["label_overlap"].evidence[0].measures["horizon"] == horizon
    assert audit(table, label_delay=horizon).findings == {}


def test_a_calendar_month_of_daily_returns_overlaps(audit, random):
    days = pd.bdate_range("2010-01-01", periods=1500)
    level = pd.Series(random.normal(size=1500).cumsum(), days)
    ahead = level.reindex(days + pd.DateOffset(months=1), method="ffill").to_numpy() - level.to_numpy()
    table = pd.DataFrame({"time": days, "target": ahead, "x": random.normal(size=1500)})[:-30]
    assert audit(table).findings == {"label_overlap": ("suspicious", ["target"])}
    assert audit(table, label_delay="P1M").findings == {}


def test_a_persistent_or_seasonal_target_is_no_overlap(audit, make_world):
    world = make_world(rows=2000)
    season = np.sin(np.arange(2000) * np.pi / 6) * 5
    for target in (world.noise(0.5)[0], world.noise(0.95)[0], world.noise(0.9)[0] > 0, world.noise()[0] + season):
        assert audit(table_of(world, {"x": world.noise()}).assign(target=target))["label_overlap"].status == "passed"


def test_strength_is_listed_and_flagged_only_above_a_stated_ceiling(audit, random):
    x = pd.DataFrame(random.normal(size=(4000, 3)), columns=["strong", "curved", "useless"])
    table = x.assign(time=range(4000), target=4 * x.strong + x.curved**2 + random.normal(size=4000))
    outcome = audit(table)
    assert [item.feature for item in outcome.result.strength] == ["strong", "curved", "useless"]
    assert [item.score for item in outcome.result.strength] == pytest.approx([16 / 19, 2 / 19, 0], abs=0.03)
    assert (outcome.result.verdict, outcome["strength"].status) == ("passed", "not_checked")
    assert audit(table, {"strength_ceiling": 0.5}).findings == {"strength": ("suspicious", ["strong"])}
    assert audit(table, {"strength_ceiling": 0.9})["strength"].status == "passed"


def test_strength_is_the_weighted_auc_on_the_validation_rows(audit, random):
    x, weight = random.normal(size=500), random.random(500)
    table = pd.DataFrame({"time": range(500), "x": -x, "w": weight, "target": x + random.normal(size=500) > 0})
    fields = {"validation": {"folds": [{"start": 100, "end": 400}]}}
    expected = roc_auc_score(table.target[100:400], x[100:400], sample_weight=weight[100:400])
    assert audit(table, fields, weight="w").result.strength[0].score == pytest.approx(expected)


def test_an_identifier_has_no_strength_out_of_sample(audit, random):
    table = pd.DataFrame({"time": range(900), "id": [f"r{at}" for at in range(900)], "target": random.normal(size=900)})
    outcome = audit(table.assign(x=random.normal(size=900)))
    assert {item.feature: item.score for item in outcome.result.strength}["id"] == pytest.approx(0)
    assert (outcome.result.verdict, outcome["future_perturbation"].status) == ("passed", "passed")


@pytest.mark.parametrize("roles", [{}, {"time": None, "label_delay": None}])
def test_neither_row_order_nor_threads_change_the_result(request_for, storage, make_world, roles, monkeypatch):
    monkeypatch.setattr("workers.leakage.job.THREADED_ROWS", 0)
    world = make_world(rows=100, assets=10)
    features = {"ahead": world.returns.rolling(5, center=True).std(), "copy": world.target, "x": world.noise()}
    table = table_of(world, features)
    first, second = (
        run(request_for(frame, entity="asset", features=list(features), **roles), Context(storage, threads))
        for frame, threads in ((table, 1), (table.sample(frac=1, random_state=1), 3))
    )
    assert first.verdict == "violation"
    assert first.model_dump(exclude={"provenance"}) == second.model_dump(exclude={"provenance"})


def test_bad_cells_are_set_aside_with_a_note(audit, plain):
    table = plain.assign(noise=plain.noise.mask(plain.time == 3, np.inf), time=plain.time.mask(plain.time == 299))
    result = audit(table.assign(empty=np.nan, constant=1.0, copy=plain.target)).result
    assert result.verdict == "violation"
    assert any("infinite" in note and "`noise`" in note for note in result.notes)
    assert any("1 rows with a gap in `time`" in note for note in result.notes)


def test_periods_on_an_uneven_panel_leave_the_label_checks_unchecked(audit, make_world):
    world = make_world(rows=60, assets=3)
    outcome = audit(table_of(world, {"x": world.noise()}).drop(index=40), entity="asset")
    assert [outcome[name].status for name in ("unpublished_target", "future_targets")] == ["not_checked", "passed"]
    assert any("calendar" in note for note in outcome.result.notes)


@pytest.mark.parametrize("rows", [3, 12, 30])
def test_a_tiny_table_is_audited_as_far_as_it_can_be(audit, plain, rows):
    outcome = audit(plain[:rows])
    assert outcome.result.verdict == "passed"
    assert outcome["target_copy"].status == ("not_checked" if rows == 3 else "passed")
    assert "others may remain" in outcome.result.summary


@pytest.mark.parametrize(
    ("fields", "roles", "pointer"),
    [
        ({}, {"target": None}, "/data/target"),
        ({}, {"target": "targte"}, "/data/target"),
        ({"feature_available": {"nose": "time"}}, {}, "/feature_available"),
        ({"feature_available": {"noise": "price"}}, {}, "/feature_available"),
        ({"holdout": {"start": "2020-01-01"}}, {}, "/holdout/start"),
        ({"holdout": {"start": 200}, "validation": {"folds": [{"start": 150, "end": 250}]}}, {}, "/validation/folds/0"),
        ({"holdout": None, "shortcuts": ["select_on_holdout"]}, {}, "/shortcuts"),
        ({"model": {"type": "logistic"}}, {}, "/model"),
    ],
)
def test_a_faulty_request_is_refused_at_submission(request_for, storage, plain, fields, roles, pointer):
    with pytest.raises(InvalidInput) as refusal:
        plan(request_for(plain, fields, **roles), storage)
    assert refusal.value.pointer == pointer
