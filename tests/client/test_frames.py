import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from signalprint.client.fields import request_bytes
from signalprint.client.frames import feature_columns, parquet_file
from signalprint.client.requests import model_reference, nested

DAYS = pd.date_range("2020-01-01", periods=2)
PANEL = pd.MultiIndex.from_arrays([["A", "B"], DAYS[[0, 0]]], names=["ticker", "day"])


def sent(table):
    return pq.read_table(parquet_file(table)).to_pydict()


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.RangeIndex(2), {}),
        (pd.Index([7, 3]), {}),
        (pd.RangeIndex(5, 7, name="step"), {"step": [5, 6]}),
        (DAYS, {"time": list(DAYS)}),
        (DAYS.tz_localize("Asia/Tokyo").rename("at"), {"at": list(DAYS.tz_localize("Asia/Tokyo"))}),
        (pd.period_range("2020Q1", periods=2, freq="Q"), {"time": list(pd.to_datetime(["2020-01", "2020-04"]))}),
        (pd.Index(["A", "B"]), {"index": ["A", "B"]}),
        (PANEL, {"ticker": ["A", "B"], "day": [DAYS[0]] * 2}),
        (PANEL.set_names([None, None]), {"level_0": ["A", "B"], "time": [DAYS[0]] * 2}),
    ],
)
def test_an_index_is_kept_unless_it_only_numbers_the_rows(index, columns):
    assert sent(pd.DataFrame({"x": [1.5, 2.5]}, index)) == columns | {"x": [1.5, 2.5]}


def test_an_index_that_is_also_a_column_is_sent_once():
    frame = pd.DataFrame({"day": DAYS, "x": [1, 2]})
    assert sent(frame.set_index("day", drop=False)) == sent(frame)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([[1, 2]], columns=[1, "1"]),
        pd.DataFrame([[1, 2]], columns=["a", "a"]),
        pd.DataFrame({"time": [1, 2]}, DAYS),
    ],
)
def test_columns_that_would_share_a_name_are_refused(frame):
    with pytest.raises(ValueError, match="Rename one"):
        parquet_file(frame)


def test_names_become_text():
    assert list(sent(np.zeros((1, 2)))) == ["0", "1"]
    assert list(sent(pd.DataFrame({("Close", "SPY"): [1], ("Date", ""): [1]}))) == ["Close_SPY", "Date"]


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (pd.Categorical([10, None, 20]), ["10", None, "20"]),
        (pd.Categorical(["NA", None]), ["NA", None]),
        (pd.Categorical([True, None]), [True, None]),
        (pd.Categorical([DAYS[0], None]), [DAYS[0], None]),
        (pd.cut([1, 9], [0, 5]), ["(0, 5]", None]),
        (pd.PeriodIndex(["2020-02", None], freq="M").array, [pd.Timestamp("2020-02-01"), None]),
        ([date(2020, 1, 1), pd.Timestamp("2020-01-02 05:00")], [DAYS[0], pd.Timestamp("2020-01-02 05:00")]),
        (pd.arrays.SparseArray([0, 3]), [0, 3]),
        (pd.array([2**60 + 1, None]), [2**60 + 1, None]),
        ([0.1, np.nan, np.inf], [0.1, None, np.inf]),
    ],
)
def test_cells_keep_their_meaning(values, cells):
    assert sent(pd.DataFrame({"x": values})) == {"x": cells}


@pytest.mark.parametrize("cells", [[1.5, "n/a"], [[1], [2]], [DAYS[0].tz_localize("UTC"), DAYS[1]], [1j, 2]])
def test_a_column_without_one_plain_type_is_named(cells):
    with pytest.raises(ValueError, match="`price`"):
        parquet_file(pd.DataFrame({"price": cells}))


def test_an_arrow_table_is_taken_and_other_things_are_not():
    categories = pa.DictionaryArray.from_arrays(pa.array([0, None], pa.uint32()), pa.array(["a"], pa.string_view()))
    assert sent(pa.table({"x": [1, 2], "kind": categories})) == {"x": [1, 2], "kind": ["a", None]}
    with pytest.raises(TypeError, match="of type list"):
        parquet_file([1])


def test_the_callers_frame_is_left_alone():
    frame = pd.DataFrame({0: pd.Categorical([1, 2])}, DAYS)
    before = frame.copy()
    assert parquet_file(frame).getvalue() == parquet_file(before).getvalue()
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("index", "given", "roles"),
    [
        (DAYS, {}, {"time": "time"}),
        (PANEL, {}, {"time": "day", "entity": "ticker"}),
        (PANEL, {"time": "day"}, {"time": "day", "entity": "ticker"}),
        (PANEL, {"time": "x"}, {"time": "x", "entity": "ticker"}),
        (DAYS, {"time": None}, {"time": None}),
        (DAYS[[0, 0]], {}, {}),
        (DAYS[[0, 0]], {"entity": "x"}, {"time": "time", "entity": "x"}),
        (pd.Index(["A", "B"]), {}, {}),
    ],
)
def test_an_index_of_dates_gives_the_time(index, given, roles):
    data = nested("selection", pd.DataFrame({"x": [1, 2]}, index), given)["data"]
    assert {name: value for name, value in data.items() if name != "dataset"} == roles


def test_roles_are_spelt_as_their_columns_are_sent():
    frame = pd.DataFrame(np.zeros((2, 2)))
    data = nested("selection", frame, {"target": 0, "features": frame.columns[1:]})["data"]
    assert (data["target"], data["features"]) == ("0", ["1"])


def test_the_two_numbered_labels_of_a_target_stay_numbers():
    labels = pd.Categorical([2, None, 10])
    data = nested("selection", pd.DataFrame({"y": labels, "x": labels}), {"target": "y"})["data"]
    assert sent(data["dataset"]) == {"y": [2, None, 10], "x": ["2", None, "10"]}


def test_a_models_sample_has_the_features_in_their_order():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]}, DAYS)
    assert list(feature_columns(frame, ["b", "a"])) == ["b", "a"]
    assert list(feature_columns(frame, None)) == ["a", "b"]


def test_a_word_is_a_model_type_and_an_id_is_not():
    assert model_reference("ridge") == {"type": "ridge"}
    assert model_reference("a" * 32) == {"id": "a" * 32}
    assert model_reference("model.json") == {"id": "model.json"}


@pytest.mark.parametrize(
    ("value", "spelling"),
    [
        (date(2020, 1, 31), "2020-01-31"),
        (pd.Timestamp("2020-01-31 09:30", tz="UTC"), "2020-01-31T09:30:00+00:00"),
        (pd.Period("2020-02"), "2020-02-01T00:00:00"),
        (np.datetime64("2020-01-31", "ns"), "2020-01-31T00:00:00.000000000"),
        (timedelta(days=400, hours=1), "P400DT3600S"),
        (np.arange(2), [0, 1]),
        (np.float32(0.5), 0.5),
        (pd.Index(["a"]), ["a"]),
        ({"a": 1}.keys(), ["a"]),
    ],
)
def test_python_values_in_a_request(value, spelling):
    assert json.loads(request_bytes({"field": value})) == {"field": spelling}
