import lightgbm
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.problems import InvalidInput
from tests.models.originals import assert_same, exported, outcome, read, table

SMALL = {
    "n_estimators": 6,
    "num_leaves": 8,
    "min_child_samples": 5,
    "min_data_per_group": 5,
    "n_jobs": 1,
    "verbose": -1,
}


def fitted(frame, target, kind="number", fit=None, **options):
    cls = lightgbm.LGBMClassifier if kind in ("two", "three") else lightgbm.LGBMRegressor
    return cls(**SMALL | options).fit(frame, outcome(target, kind), **fit or {})


def saved(estimator):
    return estimator.booster_.model_to_string().encode()


@settings(max_examples=8)
@given(st.integers(0, 999), st.booleans(), st.booleans(), st.booleans())
def test_predictions_are_the_librarys_on_ties_gaps_and_unseen_levels(seed, gaps, categories, use_missing):
    original = fitted(*table(seed, gaps=gaps, categories=categories), use_missing=use_missing)
    rows, _ = table(seed + 1, gaps=True, categories=categories)
    rows.loc[:4, "trend"] = [0, 1e-36, -1e-36, -float(np.float32(1e-35)), float(np.float32(1e-35))]
    if categories:
        rows = rows.assign(currency=rows.currency.cat.rename_categories({"JPY": "SEK"}))
        rows = rows.assign(sector=rows.sector.cat.rename_categories({35: 1}))
    assert_same(read(saved(original))[0], original, rows, seed=seed)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("two", {"sigmoid": 0.7}),
        ("three", {}),
        ("three", {"objective": "multiclassova", "sigmoid": 2}),
        ("three", {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
        ("share", {"objective": "cross_entropy"}),
        ("positive", {"objective": "poisson"}),
        ("positive", {"objective": "gamma"}),
        ("positive", {"objective": "tweedie"}),
        ("number", {"objective": "l1"}),
        ("number", {"objective": "quantile"}),
        ("number", {"objective": lambda target, predicted: (predicted - target, np.ones(len(target)))}),
        ("number", {"boosting_type": "dart"}),
    ],
)
def test_each_objective_and_booster(kind, options):
    frame, target = table(gaps=True, categories=True)
    original = fitted(frame, target, kind, **options)
    assert_same(exported(original, sample=frame), getattr(original, "predict_proba", original.predict), frame)
    assert_same(exported(original.booster_), original.booster_.predict, frame)


def test_early_stopping_and_class_labels_travel_with_the_estimator():
    (frame, target), (later, later_target) = table(), table(1)
    labels, later_labels = (values > 0 for values in (target, later_target))
    stopping = {"eval_X": later, "eval_y": later_labels, "callbacks": [lightgbm.early_stopping(3, verbose=False)]}
    original = lightgbm.LGBMClassifier(**SMALL | {"n_estimators": 99, "learning_rate": 1}).fit(
        frame, labels, **stopping
    )
    model = exported(original)
    assert (str(model.classes), len(model.body.output)) == ("[False, True]", original.best_iteration_)
    assert_same(model, original, frame)


def test_an_ordered_category_and_an_unused_one_keep_their_labels():
    frame, target = table(gaps=True, categories=True)
    rating = pd.qcut(target, 4, labels=["C", "BB", "A", "AAA"])
    frame = frame.assign(unused=pd.Categorical(["only"] * len(frame)), rating=rating.mask(frame.trend > 0.2))
    original = fitted(frame, target)
    rows = frame.assign(rating=frame.rating.cat.rename_categories({"A": "D"}))
    assert_same(exported(original), original, pd.concat([frame, rows]).astype({"rating": "category"}))


def test_categories_trained_as_codes():
    frame, target = table(gaps=True, categories=True)
    frame = frame.drop(columns="currency").astype(float)
    original = fitted(frame, target, fit={"categorical_feature": ["sector"]})
    frame.loc[:4, "sector"] = [0, 11, 36, 700, -1]
    assert_same(exported(original, sample=frame), original, frame)


def test_a_model_that_never_split_is_its_constant():
    frame, target = table()
    model = exported(fitted(frame, target, min_child_samples=150))
    assert model.body.margins(frame.to_numpy().T) == pytest.approx(target.mean())


def test_a_sample_restores_the_spaces_in_names():
    frame, target = table()
    frame = frame.rename(columns={"carry": "real carry"})
    assert exported(fitted(frame, target), sample=frame).features == list(frame)


@pytest.mark.parametrize("option", ["linear_tree", "reg_sqrt", "zero_as_missing"])
def test_what_cannot_be_reproduced_is_refused_by_name(option):
    frame, target = table()
    with pytest.raises(InvalidInput, match=option):
        read(saved(fitted(frame, target + 9 * (frame.trend == 0), **{option: True})))


def test_labels_that_could_belong_to_either_of_two_columns_are_refused():
    frame, target = table()
    frame = frame.assign(flag=(frame.trend > 0) * 1, grade=pd.qcut(target, 2, labels=["low", "high"]))
    with pytest.raises(InvalidInput, match="does not tie to columns"):
        read(saved(fitted(frame, target)))
