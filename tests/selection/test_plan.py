"""Defaults, and what is refused at submission."""

import re

import numpy as np
import pandas as pd
import pytest

from schemas.problems import InvalidInput
from schemas.reading import ReadOptions
from tests.selection.reference import request_for, selection, series
from workers.selection.plan import plan
from workers.tables.reading.upload import read_file

NUMBERS, EVENTS = series(), series(binary=True)
WIDE = series(columns=200)


def window(start, end):
    return {"validation": {"folds": [{"start": start, "end": end}]}}


@pytest.mark.parametrize(
    ("table", "options", "pointer", "words"),
    [
        (NUMBERS, {"data": {"features": ["x0"]}}, "/data/features/0", "Did you mean `x0"),
        (NUMBERS, {"data": {"label_delay": None}}, "/data/label_available", "give a `label_delay`"),
        (NUMBERS, {"data": {"time": None}}, "/data/time", "`data.time`"),
        (NUMBERS, window(60, 110), "/validation/folds/0", "inside the holdout that starts at 96"),
        (NUMBERS, window(0, 20), "/validation/folds", "0 training rows"),
        (NUMBERS, {"holdout": {"start": 500}}, "/holdout/start", "The holdout is empty"),
        (NUMBERS, {"model": {"type": "logistic"}}, "/model", "Use `ridge`"),
        (NUMBERS, {"metric": "auc"}, "/metric", "needs two labels"),
        (NUMBERS, {"metric": "rank_ic"}, "/metric", "`entity`"),
        (EVENTS, {"metric": "log_loss", "model": {"type": "ridge"}}, "/metric", "needs probabilities"),
        (EVENTS, {"metric": "auc", **window(60, 61)}, "/metric", "differ in their outcomes"),
        (
            EVENTS.assign(target=EVENTS.time > 70),
            {},
            "/validation/folds",
            "Fold 1 (from 32) has no events among its 32",
        ),
        (NUMBERS.assign(weight=(NUMBERS.time < 84) * 1), {}, "/validation/folds", "Fold 5 (from 84) has no validation"),
        (NUMBERS.assign(time=NUMBERS.time // 2, entity="AAA"), {}, "/data", "`AAA at 0`"),
        (NUMBERS.assign(label_available=NUMBERS.time - 1), {}, "/data/label_available", "known before its forecast"),
        (NUMBERS.assign(x00=np.inf), {}, "/data/features", "`x00` is infinite"),
        (NUMBERS.assign(x00=NUMBERS.x00 * 1e200), {}, "/data/features", "`x00` is infinite or beyond"),
        (NUMBERS.assign(target=list("abc") * 40), {}, "/data/target", "more than two labels"),
        (NUMBERS, {"search": {"min_size": 7}}, "/search/min_size", "only 6"),
        (NUMBERS, {"search": {"min_size": 3, "max_size": 2}}, "/search/max_size", "below `min_size`"),
        (NUMBERS, {"search": {"fixed": ["x00", "x01"], "max_size": 1}}, "/search/max_size", "2 that are fixed"),
        (NUMBERS, {"search": {"fixed": ["target"]}}, "/search/fixed/0", "no feature or group"),
        (NUMBERS, {"search": {"groups": {"a": ["x00"], "b/c": ["x00"]}}}, "/search/groups/b~1c/0", "already in"),
        (NUMBERS, {"search": {"groups": {"x01": ["x00"]}}}, "/search/groups/x01", "Rename"),
        (NUMBERS, {"search": {"groups": "dataset"}}, "/search/groups", "records no groups"),
        (NUMBERS, {"importance": {"block": 64}}, "/importance/block", "nothing could move"),
        (NUMBERS, {"walk_forward": {"folds": [{"start": 6, "end": 9}]}}, "/walk_forward/folds", "Inside outer fold 1"),
        (WIDE, {"search": {"method": "exhaustive", "max_size": 100}}, "/search", "Lower `max_size`"),
        (WIDE, {"search": {"method": "exhaustive", "max_size": 5}, "luck": {}}, "/luck", "fewer `luck.repeats`"),
    ],
)
def test_a_request_that_cannot_work_is_refused_with_the_cure(storage, table, options, pointer, words):
    with pytest.raises(InvalidInput) as refusal:
        plan(request_for(storage, table, **options), storage)
    assert refusal.value.pointer == pointer
    assert words in refusal.value.detail


def test_infinite_cells_become_gaps_with_the_options_that_the_refusal_names(storage, tmp_path):
    table = NUMBERS.copy()
    table.loc[:2, "x00"] = [np.inf, -np.inf, 1e99]
    with pytest.raises(InvalidInput) as refusal:
        plan(request_for(storage, table), storage)
    table.to_csv(path := tmp_path / "table.csv", index=False)
    read, _ = read_file(path, ReadOptions(missing=re.findall("`missing=(.*?)`", refusal.value.detail)))
    notes = plan(request_for(storage, read.to_pandas()), storage).notes
    assert "Empty cells that take their column's training mean: 3, in `x00`." in notes


def test_the_defaults_make_a_whole_job_on_dates_and_text(context):
    months = pd.date_range("2000-01-31", periods=700, freq="ME", tz="America/New_York", unit="us")
    table = series(rows=700, columns=3, binary=True).assign(time=months, ticket=[f"t{row}" for row in range(700)])
    table = table.assign(
        target=table.target.map({0: "calm", 1: "storm"}).mask(table.index == 5), x02=table.x02.shift(2)
    )
    result = selection(context, table, {"label_delay": "P2M"}, importance={}, luck="auto")
    filled = result.provenance.request
    assert (filled["model"]["type"], result.metric, result.positive) == ("logistic", "brier", "storm")
    assert context.storage.model(result.model).classes == ["calm", "storm"]
    assert (filled["search"]["method"], filled["search"]["max_size"], result.luck.repeats) == ("exhaustive", 3, 99)
    assert (result.holdout.rows, result.holdout.start) == (140, "2046-09-30T00:00:00-04:00")
    assert result.notes[:4] == [
        "Text columns with more than 500 labels are not used as features: `ticket`.",
        "Rows left out because they have no target: 1.",
        "Validation rows left out because their labels arrive after the holdout starts: 1.",
        "Empty cells that take their column's training mean: 2, in `x02`.",
    ]
    again = selection(context, table, **{key: value for key, value in filled.items() if key != "kind"})
    assert again.model_dump(exclude={"notes"}) == result.model_dump(exclude={"notes"})


@pytest.mark.parametrize(("model", "method"), [("ridge", "exhaustive"), ("mlp", "forward")])
def test_the_default_search_fits_the_work(storage, model, method):
    request = request_for(storage, WIDE, model={"type": model})
    assert plan(request, storage).request["search"]["method"] == method


def test_thousands_of_columns_get_a_beam(storage):
    assert plan(request_for(storage, series(rows=60, columns=4000)), storage).request["search"]["method"] == "beam"


def test_rolling_folds_with_an_embargo_reach_the_frozen_model_too(context):
    result = selection(context, NUMBERS, validation={"folds": 2, "train_window": 20, "embargo": 4})
    spans = [(one.start, one.train_start, one.train_end, one.train_rows) for one in [*result.folds, result.holdout]]
    assert spans == [(32, 8, 27, 20), (64, 40, 59, 20), (96, 72, 91, 20)]


def test_without_a_holdout_the_model_learns_from_every_row(context):
    result = selection(context, NUMBERS, holdout=None)
    assert (result.holdout, result.folds[-1].end, context.storage.model(result.model).training_end) == (None, 120, 120)
    assert set(context.storage.read_frame(result.predictions).part) == {"validation"}
