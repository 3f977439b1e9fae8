import numpy as np

from workers.models.encoding import Encoding
from workers.tables.feature_matrix import Features


def encoded(train, other, weight=None, levels=None):
    train, other = (Features(["x"], np.array([rows], dtype=float), levels or {}) for rows in (train, other))
    return Encoding.learn(train, np.array(weight or [1.0] * train.values.shape[1])).apply(other)


def test_gaps_take_the_weighted_mean_before_scaling():
    np.testing.assert_allclose(encoded([0, 4, np.nan], [np.nan, 1, 3], [3, 1, 4]), [[0, 0, 2 / 1.5**0.5]])


def test_a_large_offset_loses_no_precision():
    np.testing.assert_allclose(encoded([1e15 - 1, 1e15 + 1] * 500, [1e15 + 2]), [[2]])


def test_a_column_that_is_constant_or_empty_in_training_stays_zero():
    assert encoded([0.1] * 7, [5, np.nan]).tolist() == encoded([np.nan] * 7, [5, np.nan]).tolist() == [[0, 0]]


def test_a_category_has_a_centred_column_for_each_level_seen():
    design = encoded([0, 0, 2, np.nan], [0, 1], levels={"x": ["a", "b", "c"]})
    np.testing.assert_allclose(design.T, [[-0.25, 0.5, -0.25], [-0.25, -0.5, -0.25]])
