import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from schemas.estimators import RandomForest
from workers.models.forest import averaged, grow_forest, grow_tree
from workers.models.trees import LEAF
from workers.models.walking import Walker


def forest(**options):
    return RandomForest(type="random_forest", **options)


def problem(seed, rows, columns=4):
    """Columns with ties and without, and a constant one."""
    random = np.random.default_rng(seed)
    design = random.normal(size=(columns, rows)).astype(np.float32).astype(float)
    design[1], design[2] = design[1].round(), 0
    return design, design[0] * design[1] + design[3] + random.normal(size=rows)


@given(st.integers(0, 999), st.integers(2, 150), st.sampled_from([1, 2, 5, None]), st.integers(1, 6))
def test_a_tree_is_scikit_learns_on_the_same_weights(seed, rows, max_depth, min_samples_leaf):
    design, target = problem(seed, rows)
    weight = np.maximum(np.random.default_rng(seed).uniform(-1, 3, rows), np.arange(rows) == 0)
    options = {"max_depth": max_depth, "min_samples_leaf": min_samples_leaf}
    order = np.argsort(design).astype(np.uint32)
    tree = averaged([grow_tree(forest(**options), design, order, target, weight, seed)])
    original = DecisionTreeRegressor(**options).fit(design.T, target, weight)
    # Two columns can make the same cut of the training rows, and then either may be chosen.
    drawn = design[:, weight > 0]
    assert tree.margins(drawn)[0] == pytest.approx(original.predict(drawn.T), abs=1e-12)
    assert tree.threshold[0] == pytest.approx(original.tree_.threshold[0]) or (weight > 0).sum() < 20


@pytest.mark.parametrize("max_features", [1.0, 0.3])
def test_scikit_learns_forests_scatter_around_a_large_one_of_ours(max_features):
    (design, target), (later, _) = problem(0, 200, 7), problem(1, 300, 7)
    options = {"max_depth": 4, "min_samples_leaf": 5, "max_features": max_features}
    original = RandomForestRegressor(200, **options, random_state=0).fit(design.T, target)
    theirs = np.array([tree.predict(later.T) for tree in original])
    large = grow_forest(forest(n_estimators=4000, **options), design, target, np.ones(200), seed=0, context=None)
    squared_error = np.mean((theirs.mean(axis=0) - Walker(large).margins(later)[0]) ** 2)
    assert squared_error < 2 * theirs.var(axis=0).mean() / len(theirs)


def test_every_column_is_drawn_equally_often_and_the_threads_change_nothing(context):
    random = np.random.default_rng(0)
    design, target = random.normal(size=(3, 200)), random.normal(size=200)
    stumps = forest(n_estimators=900, max_depth=1, max_features=0.1)
    alone, together = (grow_forest(stumps, design, target, np.ones(200), seed=0, context=c) for c in (None, context))
    assert np.bincount(alone.feature[alone.feature != LEAF]) == pytest.approx([300] * 3, abs=50)
    np.testing.assert_equal(vars(alone), vars(together))


def test_neighbouring_floats_are_parted():
    design = np.array([[np.nextafter(1, 2), np.nextafter(np.nextafter(1, 2), 2)]])
    order = np.array([[0, 1]], dtype=np.uint32)
    tree = averaged([grow_tree(forest(min_samples_leaf=1), design, order, np.array([3.0, 5.0]), np.ones(2), 0)])
    assert tree.margins(design).tolist() == [[3, 5]]
