import lightgbm
import numpy as np
import pytest
from pydantic import TypeAdapter
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor

from schemas.estimators import Estimator
from schemas.problems import InvalidInput
from tests.models.originals import as_stored, outcome, table
from workers.context import Context
from workers.models.encoding import Encoding
from workers.models.fitting import fit_model
from workers.models.learners import learn
from workers.models.model import response
from workers.models.predict import predict
from workers.models.store import load_model, save_model
from workers.tables.feature_matrix import Features

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

OPTIONS = {
    "logistic": {},
    "ridge": {},
    "lasso": {"alpha": 0.01},
    "random_forest": {"n_estimators": 5, "max_depth": 4, "min_samples_leaf": 5, "max_features": 0.5},
    "gradient_boosting": {"n_estimators": 8, "max_depth": 3, "learning_rate": 0.05},
    "mlp": {"hidden_layer_sizes": [4, 3], "alpha": 0.01, "max_iter": 5},
}
LEARNERS = ["random_forest", "gradient_boosting", "mlp"]
WEIGHT = np.random.default_rng(0).uniform(0, 9, 200)
ONES = np.ones(200)


def estimator(name):
    return TypeAdapter(Estimator).validate_python({"type": name, **OPTIONS[name]})


def training(kind="number"):
    """The training features and target, and later rows with a level that training lacks."""
    frame, target = table(rows=300, gaps=True, categories=True)
    frame = as_stored(frame)
    frame.loc[290:, "currency"] = "SEK"
    features = Features.from_frame(frame, list(frame), np.arange(300))
    return features.take(np.arange(200)), outcome(target, kind).to_numpy(float)[:200], features


def library(name, binary):
    options = OPTIONS[name] | {"random_state": 3}
    boosting = options | {"num_leaves": 8, "verbose": -1, "n_jobs": 1}
    return {
        "logistic": lambda: LogisticRegression(solver="newton-cholesky", tol=1e-12),
        "ridge": Ridge,
        "lasso": lambda: Lasso(0.01, tol=1e-12),
        "random_forest": lambda: RandomForestRegressor(**options),
        "gradient_boosting": lambda: (lightgbm.LGBMClassifier if binary else lightgbm.LGBMRegressor)(**boosting),
        "mlp": lambda: (MLPClassifier if binary else MLPRegressor)(**options),
    }[name]()


@pytest.mark.parametrize(
    ("name", "binary"),
    [
        ("logistic", True),
        ("ridge", False),
        ("lasso", False),
        *((name, b) for name in LEARNERS for b in (False, True)),
    ],
)
def test_a_fit_on_raw_features_is_the_librarys_on_the_design_and_survives_storage(name, binary, storage):
    features, target, later = training("two" if binary else "number")
    if name == "lasso":
        # A category's indicators are collinear, so the lasso's optimum leaves an unseen level's prediction open.
        later = later.take(np.arange(290))
    weight = WEIGHT / WEIGHT.mean()
    encoding = Encoding.learn(features, weight)
    mean = np.average(target, weights=weight) if name in LEARNERS[1:] and not binary else 0
    spread = np.sqrt(np.average((target - mean) ** 2, weights=weight)) if mean else 1
    original = library(name, binary).fit(encoding.apply(features).T, (target - mean) / spread, sample_weight=weight)
    design = encoding.apply(later).T
    expected = (
        original.predict_proba(design)[:, 1]
        if hasattr(original, "classes_")
        else original.predict(design) * spread + mean
    )

    model = fit_model(estimator(name), features, target, WEIGHT, positive="up" if binary else None, seed=3)
    info = save_model(model, storage)
    assert predict(load_model(storage, info.id), later) == pytest.approx(expected, abs=1e-8)
    assert save_model(model, storage).id == info.id
    assert info.classes == (["not up", "up"] if binary else [])


@pytest.mark.parametrize("name", LEARNERS)
def test_the_search_and_any_number_of_threads_fit_the_same_model(name, storage):
    features, target, later = training()
    encoding = Encoding.learn(features, WEIGHT)
    designs = encoding.apply(features), encoding.apply(later)
    searched = learn(estimator(name), designs[0], target, WEIGHT, binary=False, seed=0).predict(designs[1])
    alone, together = (
        predict(fit_model(estimator(name), features, target, WEIGHT, context=context), later, context)
        for context in (None, Context(storage, threads=3))
    )
    assert alone.tolist() == together.tolist()
    assert alone == pytest.approx(searched, abs=1e-12)


@pytest.mark.parametrize("name", LEARNERS)
def test_rows_without_weight_and_the_units_of_target_and_weight_change_nothing(name):
    features, target, later = training()
    weight, unit = np.where(np.arange(200) < 150, WEIGHT, 0), 2.0**-40
    plain = fit_model(estimator(name), features, target, weight)
    tiny = fit_model(estimator(name), features, np.where(weight > 0, target * unit, 99), weight * 1024)
    assert predict(tiny, later) / unit == pytest.approx(predict(plain, later), abs=1e-12)


def test_a_deep_forest_is_scikit_learns_on_the_target_itself_despite_its_tied_splits():
    frame, target = table()
    features = Features.from_frame(frame, list(frame), np.arange(200))
    options = {"n_estimators": 5, "max_depth": None, "min_samples_leaf": 1, "max_features": 1.0}
    model = fit_model(estimator("random_forest").model_copy(update=options), features, target.to_numpy() / 99, ONES)
    design = Encoding.learn(features, ONES).apply(features).T
    original = RandomForestRegressor(**options, random_state=0).fit(design, target / 99)
    assert predict(model, features) == pytest.approx(original.predict(design), abs=1e-15)


def test_a_forest_follows_its_weights():
    features = Features(["flat"], np.zeros((1, 200)))
    target = np.arange(200) % 2 * 1.0
    model = fit_model(estimator("random_forest"), features, target, 1 + 98 * target)
    assert predict(model, features) == pytest.approx(0.99, abs=0.01)


@pytest.mark.parametrize("name", LEARNERS[:2])
@pytest.mark.parametrize("rows", [1, 3, 60])
def test_features_that_say_nothing_give_a_constant(name, rows):
    features = Features(["flat", "empty"], np.array([[7.0] * rows, [np.nan] * rows]))
    model = fit_model(estimator(name), features, np.full(rows, 2.5), np.ones(rows))
    assert predict(model, Features(features.names, np.array([[1.0, 9], [np.nan, 3]]))).tolist() == [2.5, 2.5]


@pytest.mark.parametrize("name", ["logistic", *LEARNERS])
def test_the_other_class_and_the_log_odds(name):
    features, target, later = training("two")
    model = fit_model(estimator(name), features, target, WEIGHT, positive=True)
    event = predict(model, later).clip(1e-6, 1 - 1e-6)
    assert predict(response(model, label=False), later) == pytest.approx(1 - predict(model, later))
    assert predict(response(model, label=False, scale="log_odds"), later) == pytest.approx(np.log(1 / event - 1))


def test_a_target_that_the_model_cannot_learn_is_refused():
    features, target, _ = training("two")
    with pytest.raises(InvalidInput, match="two different outcomes"):
        fit_model(estimator("mlp"), features, target, target, positive=1)
    with pytest.raises(InvalidInput, match="two labels"):
        fit_model(estimator("logistic"), features, target, ONES)


def test_the_other_class_can_be_asked_for_by_its_label():
    features, target, later = training("two")
    model = fit_model(estimator("logistic"), features, target, WEIGHT, positive=1, negative=0)
    assert predict(response(model, label=0), later) == pytest.approx(1 - predict(model, later))
