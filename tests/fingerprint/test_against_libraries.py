"""Every path against the definition, computed with the training library's own `predict`."""

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.fingerprint.bench import make_table
from tests.fingerprint.reference import dependence, reference
from workers.fingerprint import bitsets, exact_trees, row_lists

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

LIGHT = {"n_estimators": 5, "num_leaves": 12, "min_child_samples": 1, "min_data_per_group": 1, "cat_smooth": 0}
LIGHT |= {"min_data_in_bin": 1, "max_cat_to_onehot": 1, "cat_l2": 0, "learning_rate": 0.5, "verbose": -1, "n_jobs": 1}
XGB = {"n_estimators": 4, "max_depth": 5, "enable_categorical": True, "min_child_weight": 0.1, "n_jobs": 1}
FOREST = {"n_estimators": 3, "random_state": 0}
NETWORK = {"max_iter": 5, "random_state": 0}


def scaled(estimator):
    return make_pipeline(SimpleImputer(), StandardScaler(), estimator)


def chance(index):
    return lambda model, frame: model.predict_proba(frame)[:, index]


def plain(model, frame):
    return model.predict(frame)


def raw(model, frame):
    return model.predict(frame, raw_score=True)


# estimator, classes (0 for a regression), its prediction, the request's scale, the request's class
CASES = {
    "ridge": (scaled(Ridge()), 0, plain, None, None),
    "logistic": (scaled(LogisticRegression()), 2, chance(1), None, None),
    "logistic log-odds": (scaled(LogisticRegression()), 2, lambda m, f: m.decision_function(f), "log_odds", None),
    "softmax regression": (scaled(LogisticRegression()), 3, chance(2), None, 2),
    "deep forest": (RandomForestRegressor(**FOREST), 0, plain, None, None),
    "forest class": (RandomForestClassifier(**FOREST), 3, chance(1), None, 1),
    "forest log-odds": (
        RandomForestClassifier(**FOREST), 2, lambda m, f: logit(chance(1)(m, f).clip(1e-6, 1 - 1e-6)), "log_odds", None,
    ),
    "histogram boosting": (HistGradientBoostingRegressor(max_iter=4, min_samples_leaf=2), 0, plain, None, None),
    "lightgbm": (lightgbm.LGBMRegressor(**LIGHT), 0, plain, None, None),
    "lightgbm poisson": (lightgbm.LGBMRegressor(objective="poisson", **LIGHT), 4, plain, None, None),
    "lightgbm poisson margin": (lightgbm.LGBMRegressor(objective="poisson", **LIGHT), 4, raw, "margin", None),
    "lightgbm other class": (lightgbm.LGBMClassifier(**LIGHT), 2, chance(0), None, 0),
    "lightgbm log-odds": (lightgbm.LGBMClassifier(**LIGHT), 2, raw, "log_odds", None),
    "lightgbm multiclass": (lightgbm.LGBMClassifier(**LIGHT), 3, chance(1), None, 1),
    "lightgbm multiclass log-odds": (
        lightgbm.LGBMClassifier(**LIGHT), 3, lambda m, f: logit(chance(2)(m, f)), "log_odds", 2,
    ),
    "lightgbm multiclass margin": (lightgbm.LGBMClassifier(**LIGHT), 3, lambda m, f: raw(m, f)[:, 1], "margin", 1),
    "xgboost share log-odds": (
        xgboost.XGBRegressor(objective="reg:logistic", **XGB), 2, lambda m, f: m.predict(f, output_margin=True),
        "log_odds", None,
    ),
    "xgboost": (xgboost.XGBRegressor(**XGB), 0, plain, None, None),
    "xgboost probability": (xgboost.XGBClassifier(**XGB), 2, chance(1), None, None),
    "relu network": (scaled(MLPRegressor(hidden_layer_sizes=[6], **NETWORK)), 0, plain, None, None),
    "tanh network": (scaled(MLPClassifier([5, 7, 3], activation="tanh", **NETWORK)), 2, chance(1), None, None),
    "softmax network": (scaled(MLPClassifier([2, 2], activation="logistic", **NETWORK)), 3, chance(0), None, 0),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6), gaps=st.booleans(), weighted=st.booleans())
def test_each_path_gives_the_definition(bench, name, seed, gaps, weighted):
    estimator, classes, predict, scale, label = CASES[name]
    category = name.startswith(("lightgbm", "xgboost", "histogram"))
    frame, signal = make_table(seed, 60, gaps=gaps, category=category)
    model = estimator.fit(frame, pd.qcut(signal, classes, labels=False) if classes else signal)
    # Other rows than those of the training, so that some leaves are empty and some values fall on thresholds.
    frame, _ = make_table(seed + 1, 24, gaps=gaps, category=category)
    weight = np.random.default_rng(seed).choice([0, 0.3, 1, 4], len(frame)) if weighted else np.ones(len(frame))
    result = bench.run(frame.assign(w=weight), model, {"weight": "w", "positive": label}, scale=scale)
    assert result.exact
    expected = reference(lambda table: predict(model, table), frame, weight)
    # XGBoost adds in single precision.
    bench.assert_matches(result, expected, tolerance=5e-6 if name.startswith("xgboost") else 1e-9)


@pytest.mark.parametrize("with_bitsets", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", ["deep forest", "lightgbm"])
def test_both_ways_of_counting_carry_over_blocks_of_rows(bench, monkeypatch, name, weighted, with_bitsets):
    monkeypatch.setattr(exact_trees, "bitsets_are_faster", lambda *sizes, weighted: with_bitsets)
    small, signal = make_table(3, 30, gaps=True, category=name == "lightgbm")
    model = CASES[name][0].fit(small, signal)
    copies = np.random.default_rng(0).integers(200, 400, len(small))
    frame = small.loc[small.index.repeat(copies)].assign(w=lambda table: 1 + weighted * (table.index % 2))
    assert len(frame) > max(row_lists._BLOCK_ROWS, bitsets._BLOCK_ROWS)
    expected = reference(model.predict, small, copies * (1 + weighted * (small.index.to_numpy() % 2)))
    expected.components = expected.components.loc[frame.index]
    bench.assert_matches(bench.run(frame, model, {"weight": "w"}, threads=2), expected)


@pytest.fixture(scope="module")
def many_thresholds():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(110, 3)), columns=list("abc"))
    model = RandomForestRegressor(**FOREST).fit(frame, frame["a"] * frame["b"] + generator.normal(size=len(frame)))
    return frame, model, reference(model.predict, frame, pairs=[("a", "b")])


def test_a_surface_of_several_blocks_is_exact(bench, many_thresholds):
    frame, model, expected = many_thresholds
    bench.assert_matches(bench.run(frame, model, pairs=[["b", "a"]]), expected)


def test_a_surface_too_large_to_sum_has_only_its_effect_estimated(bench, many_thresholds, monkeypatch):
    monkeypatch.setattr(exact_trees, "MAX_EXACT_CELLS", 100)
    monkeypatch.setattr(exact_trees, "SAMPLED_LINES", 16)
    frame, model, expected = many_thresholds
    result = bench.run(frame, model, pairs=[["a", "b"]])
    assert not result.exact
    assert 0 < abs(result.pairs[0].effect - expected.pairs["a", "b"][0]) < result.approximation.error
    np.testing.assert_allclose(bench.components(result), expected.components, atol=1e-9)


@pytest.mark.parametrize("scale", ["probability", "log_odds"])
def test_plotted_curves_and_surfaces_are_the_partial_dependence(bench, scale):
    frame, signal = make_table(5, 60, gaps=True, category=True)
    model = lightgbm.LGBMClassifier(**LIGHT).fit(frame, signal > 0)
    result, share = bench.run(frame, model, scale=scale, surfaces=10), np.full(len(frame), 1 / len(frame))

    def at(**points):
        table = pd.MultiIndex.from_product(points.values(), names=list(points)).to_frame(index=False)
        predict = raw if scale == "log_odds" else chance(1)
        return dependence(lambda rows: predict(model, rows), frame, share, table.astype(frame.dtypes[list(points)]))

    for effect in result.effects:
        found = [*effect.curve.y, effect.curve.missing]
        assert found == pytest.approx(at(**{effect.feature: [*effect.curve.x, np.nan]}))
    assert any("e" in surface.features for surface in result.surfaces)
    for surface in result.surfaces:
        assert np.ravel(surface.joint) == pytest.approx(
            at(**dict(zip(surface.features, (surface.x, surface.y), strict=True)))
        )


def test_an_onnx_graph_is_explained_by_predicting(bench):

    nodes = [helper.make_node("Sin", ["x"], ["waves"]), helper.make_node("ReduceProd", ["waves"], ["y"], axes=[1])]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.DOUBLE, [None, width])] for name, width in (("x", 3), ("y", 1))
    ]
    graph = helper.make_model(
        helper.make_graph(nodes, "waves", *ends), opset_imports=[helper.make_opsetid("", 13)], ir_version=8
    )
    session, frame = onnxruntime.InferenceSession(graph.SerializeToString()), make_table(0)[0][["a", "b", "c"]]
    result = bench.run(frame, graph.SerializeToString(), {"features": ["a", "b", "c"]})
    assert result.exact
    bench.assert_matches(result, reference(lambda table: session.run(None, {"x": table.to_numpy()})[0].ravel(), frame))
