"""The future is perturbed under the real selection code, with and without shortcuts."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from schemas.leakage import LeakageRequest, Shortcut
from schemas.problems import InvalidInput
from schemas.selection import SelectionRequest
from tests.selection.reference import selection
from workers.context import scatter_here
from workers.leakage.job import run
from workers.leakage.plan import plan
from workers.selection import design

ROLES = {"time": "origin", "label_delay": None, "label_available": "label_available"}
WINDOWS = [(120, 140), (140, 160), (160, 180)]
EXAMPLE = {"validation": {"folds": [{"start": start, "end": end} for start, end in WINDOWS]}, "holdout": {"start": 180}}


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"holdout": None},
        {"metric": "auc", "search": {"filter": {"keep": 2}}},
        {"search": {"method": "lasso_path"}},
        {"model": {"type": "gradient_boosting", "n_estimators": 3}, "search": {"max_size": 1}},
    ],
)
def test_the_worked_example_passes(audit, example, fields):
    outcome = audit(example, EXAMPLE | fields, **ROLES)
    assert (outcome.result.verdict, outcome["future_perturbation"].status) == ("passed", "passed")
    assert outcome.result.studies == []


@pytest.mark.parametrize("shortcut", get_args(Shortcut))
def test_each_shortcut_sees_the_future(audit, example, shortcut):
    outcome = audit(example, EXAMPLE | {"shortcuts": [shortcut]}, **ROLES)
    assert outcome.findings == {"future_perturbation": ("violation", [])}
    honest, own = outcome.result.studies
    assert (honest.shortcuts, own.shortcuts, honest.selected) == ([], [shortcut], ["indicator_lag1"])
    assert (honest.score, honest.holdout_score) == pytest.approx((0.184626, 0.181867), abs=2e-6)


def test_the_unpurged_score_is_that_of_a_plain_backtest(audit, example):
    own = audit(example, EXAMPLE | {"shortcuts": ["no_purge"]}, **ROLES).result.studies[1]
    errors = []
    for start, end in WINDOWS:
        train, test = example[example.origin < start], example[example.origin.between(start, end - 1)]
        model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-12)).fit(train[own.selected], train.target)
        errors += list(model.predict_proba(test[own.selected])[:, 1] - test.target)
    assert own.score == pytest.approx(np.mean(np.square(errors)), abs=1e-6)


def test_filtering_noise_on_all_rows_flatters_the_score(audit, random):
    table = pd.DataFrame(random.normal(size=(120, 150))).add_prefix("x")
    table = table.assign(time=range(120), target=random.normal(size=120))
    fields = {"shortcuts": ["filter_on_all_rows"], "search": {"filter": {"keep": 5}}}
    honest, own = audit(table, fields).result.studies
    assert own.holdout_score < honest.holdout_score


def test_a_shortcut_that_cannot_matter_passes_with_a_note(audit, plain):
    outcome = audit(plain, {"shortcuts": ["no_purge"]})
    assert outcome["future_perturbation"].status == "passed"
    assert any("shortcuts let nothing" in note for note in outcome.result.notes)


def test_selection_code_that_trains_on_pending_labels_fails(audit, example, monkeypatch):
    monkeypatch.setattr(
        "workers.tables.folds.training_rows", lambda times, cutoff: np.flatnonzero(times.origin < cutoff)
    )
    check = audit(example, EXAMPLE | {"holdout": None}, **ROLES)["future_perturbation"]
    assert check.status == "violation"
    assert "3 of 3 cutoffs" in check.detail
    assert 0.01 < check.evidence[0].measures["largest_move_from_labels"] < 0.1


def test_selection_code_that_scales_on_its_validation_rows_fails(audit, example, monkeypatch):
    def peeking(rows, fold, encode=design.encode):
        return encode(rows, replace(fold, scale_rows=np.append(fold.train, fold.validation)))

    monkeypatch.setattr("workers.leakage.checks.future_perturbation.encode", peeking)
    check = audit(example, EXAMPLE, **ROLES)["future_perturbation"]
    assert check.status == "violation"
    assert "later rows" in check.detail


def test_a_selection_job_never_accepts_shortcuts():
    with pytest.raises(ValidationError, match="shortcuts"):
        SelectionRequest.model_validate({"kind": "selection", "data": {"dataset": "0" * 32}, "shortcuts": ["no_purge"]})


def test_a_table_that_no_fold_can_fit_is_still_audited(audit, plain):
    outcome = audit(plain.assign(target=plain.time > 280))
    assert outcome["future_perturbation"].status == "not_checked"
    assert "no events" in outcome["future_perturbation"].detail
    assert outcome["target_copy"].status == "passed"


def test_a_wide_table_gets_a_short_search_unless_one_is_named(request_for, storage, random):
    table = pd.DataFrame(random.normal(size=(2000, 400))).add_prefix("x")
    table = table.assign(time=range(2000), target=random.random(2000) < 0.5)
    assert plan(request_for(table), storage).request["search"]["method"] == "forward"
    with pytest.raises(InvalidInput, match="max_size"):
        plan(request_for(table, {"search": {"method": "exhaustive", "max_size": 8}}), storage)


def test_each_search_has_its_own_shards_and_the_progress_only_rises(request_for, context, example):
    stages, progress = [], []

    def halves(items, **costs):
        return [part for part in (range(items // 2), range(items // 2, items)) if part]

    def scatterer(stage, count, shard, inner):
        stages.append(stage)
        return scatter_here(stage, count, shard, inner)

    request = request_for(example, {"shortcuts": ["no_purge"]}, **ROLES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workers.selection.searches.stage_ranges", halves)
        sharded = run(request, replace(context, scatterer=scatterer, progress=progress.append))
    assert len(set(stages)) == len(stages) >= 3
    assert np.all(np.diff(progress) >= -1e-12)
    assert progress[-1] == pytest.approx(1)
    assert sharded.studies == run(request, context).studies


def test_an_audit_that_shows_holdout_scores_counts_as_looks(audit, context, plain):
    table = plain[["time", "target", "noise"]]
    audit(table, {"model": {"type": "lasso"}})
    assert selection(context, table).holdout.looks == 1
    for _ in range(2):
        audit(table, {"shortcuts": ["select_on_holdout"]})
        assert selection(context, table).holdout.looks == 2
    audit(table, {"shortcuts": ["select_on_holdout"], "model": {"type": "lasso"}})
    assert selection(context, table).holdout.looks == 4


def test_the_filled_request_gives_the_same_audit(request_for, context, example):
    first = run(request_for(example, {"shortcuts": ["filter_on_all_rows"]}, **ROLES), context)
    again = run(LeakageRequest.model_validate(first.provenance.request), context)
    assert (again.checks, again.studies) == (first.checks, first.studies)
