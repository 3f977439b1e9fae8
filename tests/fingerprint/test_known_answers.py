import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from tests.fingerprint.bench import make_table


def full_tree(frame, target):
    return DecisionTreeRegressor(random_state=0).fit(frame, target)


@pytest.mark.parametrize("fit", [full_tree, lambda frame, target: LinearRegression().fit(frame, target)])
@pytest.mark.parametrize(
    ("x", "linear"),
    [([0, 1, 2, 3, 4], 1.2), ([0.0, 1.0, 2.0, 3.0, 4.0], 1.2), ([0, 0, 1, 1], 0.5), ([0] * 990 + [1] * 10, 0.0198)],
)
def test_the_identity_has_its_mean_absolute_deviation_as_linear_effect(bench, fit, x, linear):
    frame = pd.DataFrame({"x": x})
    result = bench.run(frame, fit(frame, x))
    (effect,) = result.effects
    assert (effect.linear, effect.nonlinear, effect.slope) == pytest.approx((linear, 0, 1), abs=1e-12)
    assert effect.curve.x == sorted(set(x))
    assert effect.curve.y == pytest.approx(effect.curve.x, abs=1e-12)
    assert effect.curve.share == pytest.approx([x.count(value) / len(x) for value in effect.curve.x])
    assert result.exact


def test_a_product_is_all_interaction(bench):
    frame = pd.DataFrame({"a": [-1, -1, 1, 1], "b": [-1, 1, -1, 1]})
    result = bench.run(frame, full_tree(frame, 10 + frame["a"] * frame["b"]))
    assert [(effect.linear, effect.nonlinear) for effect in result.effects] == [(0, 0), (0, 0)]
    assert (result.pairs[0].effect, result.pairs[0].h2) == pytest.approx((1, 1))
    assert result.surfaces[0].z == [[1, -1], [-1, 1]]
    assert result.surfaces[0].joint == [[11, 9], [9, 11]]


def test_curves_average_over_the_rows_and_not_over_the_trees_node_counts(bench):
    frame = pd.DataFrame([(0, 0)] * 4 + [(0, 1), (1, 0)] + [(1, 1)] * 4, columns=["a", "b"])
    result = bench.run(frame, full_tree(frame, [0.3] * 4 + [0.7, 0.9] + [0.1] * 4))
    assert result.effects[1].curve.y == pytest.approx([0.6, 0.4])


def test_an_additive_model_has_no_interactions(bench):
    frame = pd.DataFrame({"a": [0, 0, 1, 1, 1], "b": [0, 1, 0, 1, 1]})
    result = bench.run(frame, full_tree(frame, 10 + frame["a"] + frame["b"]))
    assert (result.pairs[0].effect, result.pairs[0].h2) == pytest.approx((0, 0), abs=1e-12)
    assert result.surfaces == []


@pytest.mark.parametrize("model", ["ridge", "random_forest", "gradient_boosting", "mlp"])
def test_constant_and_empty_columns_give_zeros(bench, model):
    frame = pd.DataFrame({"same": 0.1, "empty": np.nan, "word": "w", "y": np.arange(9.0)})
    result = bench.run(frame, {"type": model}, {"target": "y"})
    numbers = [size for effect in result.effects for size in (effect.linear, effect.nonlinear, effect.slope or 0)]
    numbers += [size for pair in result.pairs for size in (pair.effect, pair.h2)]
    assert [*numbers, result.higher_order] == pytest.approx([0] * 16, abs=1e-12)


def test_a_constant_model_gives_zeros(bench):
    frame, _ = make_table(0)
    result = bench.run(frame, full_tree(frame, np.full(len(frame), 0.1)))
    assert {effect.linear + effect.nonlinear for effect in result.effects} == {0}
    assert {pair.effect + pair.h2 for pair in result.pairs} == {0}


def test_a_single_row_has_no_effects(bench):
    frame, signal = make_table(0)
    result = bench.run(frame.head(1), full_tree(frame, signal))
    assert result.intercept == pytest.approx(signal[0])
    assert {effect.linear + effect.nonlinear for effect in result.effects} == {0}


@pytest.mark.parametrize(("depth", "has_remainder"), [(2, False), (4, True)])
def test_only_trees_deeper_than_two_leave_a_remainder(bench, depth, has_remainder):
    frame, signal = make_table(1, 500, gaps=True, category=True)
    model = {"type": "gradient_boosting", "max_depth": depth, "n_estimators": 30}
    result = bench.run(frame.assign(y=signal), model, {"target": "y"})
    assert (result.higher_order > 1e-12) == has_remainder


def test_a_large_offset_in_a_feature_changes_nothing(bench):
    frame, signal = make_table(2)
    near, far = (
        bench.run(frame.assign(b=frame["b"] + offset, y=signal), {"type": "ridge"}, {"target": "y"}).effects[1]
        for offset in (0, 1e12)
    )
    assert (far.linear, far.nonlinear, far.slope) == pytest.approx((near.linear, 0, near.slope), abs=1e-4)
