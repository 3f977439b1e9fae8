import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.problems import InvalidInput
from signalprint.export import export_model
from tests.models.originals import assert_same, exported, ours, outcome, read, table

# XGBoost sums its leaves in float32.
TOLERANCE = 2e-6


def fitted(frame, target, kind="number", **options):
    cls = xgboost.XGBClassifier if kind in ("two", "three") else xgboost.XGBRegressor
    size = {} if options.get("booster") == "gblinear" else {"max_depth": 4}
    options = {"n_estimators": 6, "n_jobs": 1, "enable_categorical": True, **size, **options}
    return cls(**options).fit(frame, outcome(target, kind))


def saved(estimator, form="json"):
    return estimator.get_booster().save_raw(form)


@settings(max_examples=8)
@given(st.integers(0, 999), st.booleans(), st.booleans(), st.sampled_from(["json", "ubj"]), st.sampled_from([1, 8]))
def test_predictions_are_the_librarys_on_ties_gaps_and_categories(seed, gaps, categories, form, one_hot_limit):
    original = fitted(*table(seed, gaps=gaps, categories=categories), max_cat_to_onehot=one_hot_limit)
    rows, _ = table(seed + 1, gaps=True, categories=categories)
    assert_same(read(saved(original, form))[0], original, rows, tolerance=TOLERANCE, seed=seed)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("two", {}),
        ("two", {"base_score": 0.9}),
        ("three", {}),
        ("three", {"objective": "multi:softmax", "num_parallel_tree": 2, "subsample": 0.7}),
        ("three", {"multi_strategy": "multi_output_tree"}),
        ("positive", {"objective": "count:poisson"}),
        ("positive", {"objective": "reg:gamma"}),
        ("positive", {"objective": "reg:tweedie"}),
        ("positive", {"objective": "survival:cox"}),
        ("positive", {"objective": "reg:squaredlogerror"}),
        ("share", {"objective": "reg:logistic"}),
        ("share", {"objective": "binary:logitraw"}),
        ("number", {"objective": "reg:absoluteerror"}),
        ("number", {"objective": "reg:pseudohubererror"}),
        ("number", {"objective": "reg:quantileerror", "quantile_alpha": 0.2}),
        ("number", {"booster": "dart", "rate_drop": 0.5}),
        ("number", {"tree_method": "exact", "gamma": 3, "enable_categorical": False}),
        ("number", {"booster": "gblinear"}),
        ("three", {"booster": "gblinear"}),
    ],
    ids=str,
)
def test_each_objective_and_booster(kind, options):
    frame, target = table(gaps=True)
    if options.get("booster") == "gblinear":
        frame["size"] -= 1000
    original = fitted(frame, target, kind, **options)
    assert_same(read(saved(original, "ubj"))[0], original, frame, tolerance=TOLERANCE)
    assert exported(original).features == list(frame)
    assert exported(original.get_booster()).features == list(frame)


def test_a_base_score_without_brackets_is_read_too():
    frame, target = table()
    original = fitted(frame, target, "two")
    document = json.loads(saved(original))
    shape = document["learner"]["learner_model_param"]
    shape["base_score"] = shape["base_score"].removeprefix("[").removesuffix("]")
    assert_same(read(json.dumps(document).encode())[0], original, frame, tolerance=TOLERANCE)


@pytest.mark.parametrize("kind", ["number", "three"])
def test_early_stopping_keeps_the_best_rounds_except_in_a_bare_booster(kind):
    (frame, target), (later, later_target) = table(), table(1)
    cls = xgboost.XGBRegressor if kind == "number" else xgboost.XGBClassifier
    original = cls(n_estimators=50, learning_rate=1, early_stopping_rounds=3, n_jobs=1)
    original.fit(frame, outcome(target, kind), eval_set=[(later, outcome(later_target, kind))], verbose=False)
    model, description = read(saved(original))
    assert description.size.trees == (original.best_iteration + 1) * description.size.outputs
    assert "Early stopping" in description.notes[0]
    assert_same(model, original, frame, tolerance=TOLERANCE)
    booster = original.get_booster()
    assert_same(exported(booster), lambda rows: booster.predict(xgboost.DMatrix(rows)), frame, tolerance=TOLERANCE)
    assert booster.best_iteration == original.best_iteration


def test_an_unseen_level_is_refused_as_by_the_library():
    frame, target = table(categories=True)
    original = fitted(frame, target)
    rows = frame.assign(currency=pd.Categorical(["SEK", "EUR"] * 100))
    with pytest.raises(xgboost.core.XGBoostError):
        original.predict(rows)
    with pytest.raises(InvalidInput, match="`currency` holds `SEK`"):
        ours(exported(original, sample=frame), rows)


def test_categories_trained_as_codes():
    frame, target = table(gaps=True, categories=True)
    frame = frame.drop(columns="currency").astype(float)
    original = fitted(frame.to_numpy(), target, feature_types=["q", "q", "q", "c"])
    frame.loc[:5, "sector"] = [0, 11, 19, 36, 700, -1]
    model, description = read(saved(original), features=list(frame))
    assert "codes used in training" in description.notes[0]
    assert_same(model, lambda rows: original.predict(rows.to_numpy()), frame, tolerance=TOLERANCE)
    assert exported(original, sample=frame).features == list(frame)


def test_what_cannot_be_reproduced_is_refused_by_name():
    frame, target = table()
    with pytest.raises(InvalidInput, match="binary:hinge"):
        read(saved(fitted(frame, target, "two", objective="binary:hinge")))
    with pytest.raises(InvalidInput, match="several targets"):
        read(saved(xgboost.XGBRegressor(n_estimators=1).fit(frame, np.c_[target, target])))
    with pytest.raises(ValueError, match="missing=0"):
        export_model(fitted(frame, target, missing=0))
    with pytest.raises(InvalidInput, match="save_config"):
        read(fitted(frame, target).get_booster().save_config().encode())


def test_dropout_weights_are_read_from_among_the_trees_and_an_unknown_field_is_refused():
    frame, target = table()
    original = fitted(frame, target, booster="dart", rate_drop=0.5)
    document = json.loads(saved(original))
    booster = document["learner"]["gradient_booster"]
    model = booster.get("gbtree", booster)["model"]
    model.setdefault("weight_drop", booster.get("weight_drop"))
    assert min(model["weight_drop"]) < 1
    document["learner"]["gradient_booster"] = {"name": "gbtree", "model": model}
    assert_same(read(json.dumps(document).encode())[0], original, frame, tolerance=TOLERANCE)
    model["tree_scales"] = []
    with pytest.raises(InvalidInput, match="tree_scales"):
        read(json.dumps(document).encode())


def test_names_outside_ascii_are_read_only_from_the_layout_that_keeps_them_whole():
    target = table()[1]
    document = json.loads(saved(fitted(pd.DataFrame({"city": pd.Categorical(["A", "B"] * 100)}), target)))
    stored = document["learner"]["gradient_booster"]["model"]["cats"]["enc"]
    stored[0] = {"offsets": [0, 4, 11], "utf8_bytes": list("WienZürich".encode())}
    assert read(json.dumps(document).encode())[0].levels["city"] == ["Wien", "Zürich"]
    stored[0] = {"offsets": [0, 4, 10], "values": list("WienZürich".encode())[:10]}
    with pytest.raises(InvalidInput, match="outside ASCII"):
        read(json.dumps(document).encode())
