import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMRegressor
from sklearn import ensemble, linear_model, svm
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, OneHotEncoder, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBRegressor

from schemas.problems import InvalidInput
from signalprint.export import export_model
from tests.models.originals import as_stored, assert_same, exported, ours, outcome, read, table

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:X does not have valid")

FEW = {"n_estimators": 4, "random_state": 0}
BRIEF = {"max_iter": 4, "random_state": 0}


@pytest.mark.parametrize(
    ("kind", "estimator"),
    [
        ("number", DecisionTreeRegressor(random_state=0)),
        ("three", DecisionTreeClassifier(random_state=0, class_weight="balanced")),
        ("number", ensemble.RandomForestRegressor(**FEW)),
        ("two", ensemble.RandomForestClassifier(**FEW)),
        ("three", ensemble.ExtraTreesClassifier(**FEW, min_samples_leaf=3)),
        ("number", ensemble.HistGradientBoostingRegressor(**BRIEF)),
        ("positive", ensemble.HistGradientBoostingRegressor(**BRIEF, loss="poisson")),
        ("two", ensemble.HistGradientBoostingClassifier(**BRIEF)),
        ("three", ensemble.HistGradientBoostingClassifier(**BRIEF)),
    ],
    ids=str,
)
def test_trees_that_take_gaps(kind, estimator):
    frame, target = table(gaps=True)
    assert_same(exported(estimator.fit(frame, outcome(target, kind))), estimator, frame)


@pytest.mark.parametrize(
    ("kind", "estimator"),
    [
        ("number", linear_model.LinearRegression()),
        ("number", linear_model.ElasticNet(0.01)),
        ("number", linear_model.BayesianRidge()),
        ("number", svm.LinearSVR(random_state=0)),
        ("positive", linear_model.PoissonRegressor()),
        ("number", linear_model.TweedieRegressor(power=0)),
        ("two", linear_model.LogisticRegression()),
        ("three", linear_model.LogisticRegression()),
        ("two", linear_model.SGDClassifier("log_loss", random_state=0)),
        ("number", ensemble.GradientBoostingRegressor(**FEW, loss="huber")),
        ("number", ensemble.GradientBoostingRegressor(**FEW, init="zero")),
        ("two", ensemble.GradientBoostingClassifier(**FEW, loss="exponential")),
        ("three", ensemble.GradientBoostingClassifier(**FEW)),
        ("number", MLPRegressor(hidden_layer_sizes=(5, 3), activation="tanh", **BRIEF)),
        ("positive", MLPRegressor(hidden_layer_sizes=(), loss="poisson", **BRIEF)),
        ("two", MLPClassifier((5,), **BRIEF)),
        ("three", MLPClassifier((5,), activation="logistic", **BRIEF)),
    ],
    ids=str,
)
def test_estimators_that_refuse_gaps_behind_a_scaler(kind, estimator):
    frame, target = table()
    pipeline = make_pipeline(StandardScaler(), estimator).fit(frame, outcome(target, kind))
    model = exported(pipeline, sample=frame)
    assert_same(model, pipeline, frame)
    with pytest.raises(InvalidInput, match="takes no gaps"):
        ours(model, table(gaps=True)[0])


STEPS = [
    StandardScaler,
    lambda: StandardScaler(with_mean=False),
    RobustScaler,
    lambda: MinMaxScaler((-3, 7)),
    MaxAbsScaler,
    lambda: SimpleImputer(strategy="median"),
    lambda: SimpleImputer(add_indicator=True),
    lambda: "passthrough",
]
LAST_STEPS = [
    lambda: DecisionTreeRegressor(random_state=0),
    lambda: ensemble.HistGradientBoostingRegressor(**BRIEF),
    lambda: XGBRegressor(n_estimators=4, n_jobs=1),
    lambda: LGBMRegressor(n_estimators=4, n_jobs=1, verbose=-1),
    lambda: make_pipeline(SimpleImputer(), SelectKBest(f_regression, k=2), linear_model.Ridge()),
]


@settings(max_examples=20)
@given(st.integers(0, 999), st.lists(st.sampled_from(STEPS), max_size=3), st.sampled_from(LAST_STEPS))
def test_scalers_and_imputers_fold_into_the_model_to_the_last_bit(seed, steps, last):
    frame, target = table(seed, gaps=True)
    pipeline = make_pipeline(*(step() for step in steps), last()).fit(frame, target)
    tolerance = 2e-6 if isinstance(pipeline[-1], XGBRegressor) else 1e-10
    assert_same(exported(pipeline), pipeline, frame, tolerance=tolerance, seed=seed)


@pytest.mark.parametrize("scaler", [StandardScaler, RobustScaler, MinMaxScaler])
def test_a_scaler_that_is_given_float32_rounds_as_it_did(scaler):
    frame, target = table(gaps=True)
    # XGBoost puts its thresholds on training values, so the last bit decides the side of many rows.
    pipeline = make_pipeline(scaler(), XGBRegressor(n_estimators=4, n_jobs=1)).fit(frame.astype(np.float32), target)
    model = exported(pipeline, sample=frame.astype(np.float32) if scaler is StandardScaler else None)
    rows = frame.astype(np.float32).astype(float)
    assert_same(model, lambda rows: pipeline.predict(rows.astype(np.float32)), rows, tolerance=2e-6)
    assert scaler is StandardScaler or not read(export_model(pipeline))[1].notes


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_without_a_sample_float32_thresholds_are_refused_and_float64_ones_are_not(seed, gaps):
    frame, target = table(seed, gaps=gaps)
    pipeline = make_pipeline(StandardScaler(), XGBRegressor(n_estimators=4, n_jobs=1))
    with pytest.raises(ValueError, match=r"fitted on float32.*`sample=`"):
        export_model(pipeline.fit(frame.astype(np.float32), target))
    scores, dummies = (frame - frame.mean()) / frame.std(), 1.0 * (frame > frame.median())
    for rows in (frame, frame.astype(np.float32).astype(float), scores, dummies):
        model, description = read(export_model(pipeline.fit(rows, target)))
        assert ours(model, rows) == pytest.approx(pipeline.predict(rows), abs=1e-5)
        assert "float64" in description.notes[0]


@pytest.mark.parametrize("per_unit", [1, 100])
def test_a_forest_on_round_numbers_shows_its_float_type_too(per_unit):
    frame, target = table()
    counts = frame.rank() // 8 / per_unit
    pipeline = make_pipeline(StandardScaler(), ensemble.RandomForestRegressor(**FEW))
    assert ours(exported(pipeline.fit(counts, target)), counts) == pytest.approx(pipeline.predict(counts))
    with pytest.raises(ValueError, match="fitted on float32"):
        export_model(pipeline.fit(counts.astype(np.float32), target))


def test_a_models_own_names_in_another_order_are_refused():
    frame, target = table()
    with pytest.raises(ValueError, match="own names to other inputs"):
        export_model(linear_model.Ridge().fit(frame, target), features=sorted(frame))


def with_unseen_levels(frame):
    return frame.replace({"currency": {"JPY": "SEK"}, "sector": {35: 1}})


@pytest.mark.parametrize("last", [linear_model.Ridge(), DecisionTreeRegressor(random_state=0)], ids=str)
@pytest.mark.parametrize("filling", ["passthrough", SimpleImputer(strategy="most_frequent")], ids=str)
@pytest.mark.filterwarnings("ignore:Found unknown categories")
def test_one_hot_columns_become_categories(filling, last):
    frame, target = table(gaps=True, categories=True)
    frame = as_stored(frame)
    encoder = OneHotEncoder(handle_unknown="ignore", drop="first", sparse_output=False)
    columns = make_column_transformer(
        (make_pipeline(filling, encoder), ["currency", "sector"]), ("drop", ["size"]), remainder=SimpleImputer()
    )
    pipeline = make_pipeline(columns, StandardScaler(), last).fit(frame, target)
    assert_same(exported(pipeline, sample=frame), pipeline, with_unseen_levels(frame))


def test_dropped_columns_are_no_features_whatever_they_hold():
    frame, target = table(categories=True)
    frame["month"] = np.datetime64("2020-01-31")
    columns = make_column_transformer((StandardScaler(), ["trend", "carry"]))
    pipeline = make_pipeline(columns, linear_model.Ridge()).fit(frame, target)
    model = exported(pipeline, sample=frame)
    assert model.features == ["carry", "trend"]
    assert_same(model, pipeline, frame.drop(columns="month"))


def test_the_histogram_boosters_own_categories():
    frame, target = table(gaps=True, categories=True)
    original = ensemble.HistGradientBoostingRegressor(**BRIEF, min_samples_leaf=3).fit(frame, target)
    model = exported(original, sample=frame)
    assert_same(model, original, frame)
    assert_same(model, original, with_unseen_levels(as_stored(frame)))


def test_a_classifier_without_probabilities_gives_its_decision_function():
    frame, target = table()
    original = linear_model.RidgeClassifier().fit(frame, target > 0)
    model, description = read(export_model(original))
    assert "decision_function" in description.notes[0]
    assert_same(model, original.decision_function, frame)


def test_a_search_gives_its_best_estimator_and_an_array_gets_its_names():
    frame, target = table()
    search = GridSearchCV(linear_model.Ridge(), {"alpha": [0.01, 9]}, cv=2).fit(frame.to_numpy(), target)
    assert not read(export_model(search))[1].named
    assert_same(exported(search, features=list(frame)), lambda rows: search.predict(rows.to_numpy()), frame)


class Capped(linear_model.Ridge):
    def predict(self, rows):
        return np.minimum(super().predict(rows), 0.5)


def test_an_estimator_that_predicts_otherwise_than_its_export_is_refused():
    frame, target = table()
    with pytest.raises(InvalidInput, match="differs from the original"):
        read(export_model(Capped(1e-6).fit(frame, target), sample=frame))


def test_made_up_rows_catch_a_tie_on_the_wrong_side():
    document = json.loads(export_model(DecisionTreeRegressor(random_state=0).fit(*table())))
    document["ensemble"]["float32"] = False
    with pytest.raises(InvalidInput, match="differs from the original"):
        read(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (KNeighborsRegressor(), "KNeighborsRegressor"),
        (make_pipeline(PCA(), linear_model.Ridge()), "PCA"),
        (make_pipeline(MinMaxScaler(clip=True), linear_model.Ridge()), "clip=True"),
        (make_pipeline(SimpleImputer(missing_values=0), linear_model.Ridge()), "missing_values=0"),
        (make_pipeline(OneHotEncoder(), XGBRegressor(n_estimators=1)), "Sparse input"),
        (ensemble.GradientBoostingRegressor(**FEW, init=linear_model.Ridge()), "init=Ridge"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(estimator, name):
    with pytest.raises(ValueError, match=name):
        export_model(estimator.fit(*table()))
