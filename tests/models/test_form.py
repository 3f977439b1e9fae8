import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier

from schemas.models import ModelInfo
from schemas.problems import InvalidInput
from tests.models.originals import exported, ours, outcome, read, table
from workers.models.alignment import align, match_columns
from workers.models.assembly import float32_at_most, float32_below
from workers.models.predict import margins
from workers.tables.feature_matrix import Features

STUMP = {"column": [0, 0, 0], "threshold": [0.5, 0, 0], "left": [1, -1, -1], "right": [2, -1, -1], "value": [0, 1, 2]}


def document(**fields):
    return json.dumps({"format": "signalprint-model", "version": 1, "features": ["a", "b"], **fields}).encode()


def stump(**changes):
    return {"ensemble": {"trees": [STUMP | changes]}}


def by_level(*labels, **fields):
    tree = stump(left_levels={"0": [0]}, gap_left=[True] * 3)
    return read(document(features=["a"], categories={"a": labels}, **tree, **fields))


@settings(max_examples=100)
@given(st.floats(-(2.0**127), 2.0**127) | st.floats(-(2.0**127), 2.0**127, width=32))
def test_a_folded_float32_threshold_is_the_last_float_on_its_side(threshold):
    for last, holds in [(float32_at_most(threshold), np.less_equal), (float32_below(threshold), np.less)]:
        rounded = np.array([last, np.nextafter(last, np.inf)]).astype(np.float32).astype(np.float64)
        assert holds(rounded, threshold).tolist() == [True, False]


def test_the_kernel_is_the_plain_walk_across_chunks_and_threads(context):
    frame, target = table(gaps=True, categories=True)
    model = exported(
        HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=2).fit(frame, outcome(target, "three"))
    )
    rows = table(1, rows=4200, gaps=True, categories=True)[0].astype({"currency": "str", "sector": float})
    features, _ = align(model, Features.from_frame(rows, list(rows), np.arange(len(rows))))
    fast = margins(model, features, context)
    assert (fast == margins(model, features)).all()
    assert fast[:, ::13] == pytest.approx(model.body.margins(features.values[:, ::13]), abs=1e-14)


def test_a_written_linear_model_with_a_filled_number_and_a_level():
    columns = [{"feature": "a", "steps": [{"fill": 5, "add": -1, "divide": 2}]}, {"feature": "b", "level": "y"}]
    linear = {"weights": [3, 10], "intercept": 1}
    model, description = read(document(categories={"b": ["x", "y"]}, columns=columns, linear=linear))
    assert ours(model, pd.DataFrame({"a": [1, 3, None], "b": ["y", "x", "z"]})) == pytest.approx([11, 4, 7])
    assert description.needs_value == ["b"]


def test_a_named_class_of_a_written_network_on_both_scales():
    hidden = {"weights": [[1, 0], [0, -1]], "biases": [0, 0], "activation": "relu"}
    last = {"weights": [[1, 0], [0, 1], [0, 0]], "biases": [0, 0, 0]}
    model, _ = read(document(network=[hidden, last], classes=["up", "down", "flat"]))
    row = pd.DataFrame({"a": [np.log(2)], "b": [-np.log(5)]})
    assert ours(model, row, label="down") == pytest.approx([5 / 8])
    assert ours(model, row, label="down", scale="log_odds") == pytest.approx([np.log(5 / 3)])
    with pytest.raises(InvalidInput, match="Name one of `up`, `down`, `flat`"):
        ours(model, row)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (stump(left=[1, 1, -1], right=[2, 2, -1]), "loop"),
        (stump(right=[1, -1, -1]), "two parents"),
        (stump(right=[3, -1, -1]), "outside its tree"),
        (stump(column=[2, 0, 0]), "a feature that it lacks"),
        (stump(column=[-1, 0, 0]), "a feature that it lacks"),
        (stump(value=[0, 1]), "`value` has a wrong length"),
        (stump(value=[0, 1, 1e300]), "not a number"),
        (stump(value=[0, 1, float("nan")]), "/ensemble/trees/0/value/2"),
        (stump(output=1), "outputs do not match"),
        (stump(left_levels={"0": [0]}), "kind does not match"),
        (stump() | {"categories": {"a": ["x"]}}, "kind does not match"),
        (stump(left_levels={"0": [2]}) | {"categories": {"a": ["x"]}}, "a level that its feature lacks"),
        (stump() | {"classes": [1, 2, 3]}, "do not fit 3 classes"),
        (stump() | {"features": ["a", "a"]}, "`a` twice"),
        (stump() | {"version": 2}, "/version"),
        (stump() | {"needs_value": ["c"]}, "`c` is not among"),
        (stump() | {"sample": {"rows": [[0.5, 0], [0.6, 0]], "predictions": [1, 2.001]}}, "in row 2 it predicts 2,"),
        ({"linear": {"weights": [1]}}, "one row of 2 weights"),
        ({"linear": {"weights": [1, 1]}, "categories": {"a": ["x"]}}, "`a` as a number"),
        ({"network": [{"weights": [[1, 1]], "biases": [0], "activation": "tanh"}]}, "belongs in `link`"),
        ({}, "give one of"),
    ],
)
def test_a_wrong_document_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(document(**fields))


def test_an_unseen_level_is_noted_and_the_table_is_left_as_it_was():
    features = Features(["a"], np.array([[0, 1, 2, np.nan]]), {"a": ["w", "x", "y"]})
    aligned, notes = align(by_level("y", "x")[0], features)
    np.testing.assert_equal(aligned.values, [[2, 1, 0, np.nan]])
    np.testing.assert_equal(features.values, [[0, 1, 2, np.nan]])
    assert "`a` holds `w`" in notes[0]


@pytest.mark.parametrize(("labels", "cells"), [(("1.0", "2.5"), [1, 2.5]), (("True", "False"), [True, False])])
def test_labels_match_a_column_of_numbers_by_value(labels, cells):
    assert ours(by_level(*labels)[0], pd.DataFrame({"a": cells})).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("labels", "cells"),
    [(("0", "1"), ["x", "y"]), (("x", "y"), [0, 1]), (("0", "1"), [10, 20]), (("0", "1"), [0, 0.5])],
)
def test_a_category_coded_otherwise_than_in_training_is_refused(labels, cells):
    with pytest.raises(InvalidInput, match="as in training"):
        ours(by_level(*labels)[0], pd.DataFrame({"a": cells}))


def test_matching_a_dataset_at_submission(storage):
    dataset = storage.save_dataset(pd.DataFrame({"real rate": [1.0], "b": [2.0], "text": ["x"], "gappy": [np.nan]}))

    def matched(features, requested=None, **changes):
        description = read(document(features=features, linear={"weights": [1, 1]}))[1]
        return match_columns(ModelInfo(id="0" * 32, **dict(description) | changes), dataset, requested)

    assert matched(["real_rate", "b"], source="lightgbm").needs_value == ["real rate", "b"]
    assert matched(["x0", "x1"], ["b", "real rate"], named=False).features == ["b", "real rate"]
    for features, changes, cause in [
        (["real_rate", "b"], {}, "Did you mean `real rate`"),
        (["x0", "x1"], {"named": False}, "holds no feature names"),
        (["text", "b"], {}, "`text` is text"),
        (["gappy", "b"], {}, "`gappy` is empty in 1 rows"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            matched(features, **changes)
