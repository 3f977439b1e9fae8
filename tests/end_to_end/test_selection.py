import numpy as np
import pandas as pd
import pytest

from schemas.selection import SelectionResult
from tests.selection.reference import series, splits_of, validate


@pytest.fixture
def worked_example(client, example_file):
    roles = {"time": "origin", "target": "target", "label_available": "label_available"}
    return {
        "kind": "selection",
        "data": {"dataset": client.upload_dataset(example_file), **roles},
        "validation": {"folds": [{"start": start, "end": start + 20} for start in (120, 140, 160)]},
        "holdout": {"start": 180},
    }


def test_the_frozen_model_of_the_worked_example_can_be_fingerprinted(client, worked_example):
    result = client.run(worked_example)
    assert [result["ranking"][0]["score"], result["holdout"]["score"]] == pytest.approx([0.184626, 0.181867], abs=2e-6)
    data = {"dataset": worked_example["data"]["dataset"], "time": "origin"}
    explained = client.run({"kind": "fingerprint", "data": data, "model": {"id": result["model"]}})
    holdout = client.download_dataset(result["predictions"]).query("part == 'holdout'")
    np.testing.assert_allclose(client.download_dataset(explained["components"]).prediction[-59:], holdout.prediction)


def test_a_dry_run_counts_the_work_and_a_refusal_points_at_the_field(client, worked_example):
    planned = client.http.post("/v1/jobs", params={"dry_run": "true"}, json=worked_example).json()
    assert (planned["subsets"], [fold["train_rows"] for fold in planned["folds"]]) == (14, [116, 136, 156])
    refused = client.http.post("/v1/jobs", json=worked_example | {"holdout": {"start": 170}})
    assert (refused.status_code, refused.json()["errors"][0]["pointer"]) == (422, "/validation/folds/2")


def test_a_search_in_shards_finds_the_drivers(client):
    table = series(rows=200, columns=215, effects=[2.0, 2.0, 2.0, 2.0])
    data = {"dataset": client.upload_dataset(table), "time": "time", "target": "target", "label_delay": 1}
    request = {"kind": "selection", "data": data, "search": {"max_size": 4}, "luck": None}
    result = SelectionResult.model_validate(client.run(request))
    assert (result.selected, result.subsets_evaluated) == (["x00", "x01", "x02", "x03"], 88_224_390)
    expected = validate(splits_of(table, result), result.selected, {"type": "ridge"}, "mse")
    assert result.ranking[0].score == pytest.approx(expected, abs=1e-9)


def test_next_month_s_equity_premium(client, real_data):
    raw = pd.read_csv(real_data / "goyal_welch_monthly_2018.csv", thousands=",").query("yyyymm >= 192701")
    table = raw[["b/m", "tbl", "ntis", "infl", "ltr", "svar", "csp"]].assign(
        dp=np.log(raw.D12 / raw.Index), time=np.arange(len(raw)), target=(raw.CRSP_SPvw - raw.Rfree).shift(-1)
    )
    data = {"dataset": client.upload_dataset(table), "time": "time", "target": "target", "label_delay": 1}
    result = SelectionResult.model_validate(client.run({"kind": "selection", "data": data}))
    expected = validate(splits_of(table, result), result.selected, {"type": "ridge"}, "mse")
    assert result.ranking[0].score == pytest.approx(expected, rel=1e-9)
    assert result.luck.repeats == 99
