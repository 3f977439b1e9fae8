"""Uploads and feature tables over HTTP. The tutorial's chains on public files run with the rest of the manual."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from signalprint import ServiceError


def upload(client, content, **options):
    return client.http.post("/v1/datasets", content=content, params=options)


def as_workbook(frame):
    frame.to_excel(buffer := io.BytesIO(), index=False, startrow=2, startcol=1)
    return buffer.getvalue()


SAVED = {
    "German Excel": lambda frame: frame.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n").encode(
        "cp1252"
    ),
    "Unicode text": lambda frame: ("Events\n\n" + frame.to_csv(sep="\t")).encode("utf-16"),
    "JSON Lines": lambda frame: gzip.compress(
        frame.to_json(orient="records", lines=True, double_precision=15).encode()
    ),
    "workbook": as_workbook,
}


@pytest.mark.parametrize("way", SAVED)
def test_the_example_gives_the_same_selection_however_it_is_saved(client, example, way):
    dataset = upload(client, SAVED[way](example)).json()["id"]
    result = client.run(
        {
            "kind": "selection",
            "data": {"dataset": dataset, "time": "origin", "target": "target", "label_available": "label_available"},
            "validation": {"folds": [{"start": start, "end": start + 20} for start in (120, 140, 160)]},
            "holdout": {"start": 180},
            "luck": None,
        }
    )
    assert (result["selected"], result["subsets_evaluated"]) == (["indicator_lag1"], 14)
    assert result["ranking"][0]["score"] == pytest.approx(0.184626, abs=2e-6)


def test_a_refusal_names_options_that_work_in_the_query(client):
    content = b"day,x,y\n01/02/2024,1,?!\n03/04/2024,n.v.,2\n05/06/2024,3,4\n"
    assert "`missing=n.v.`" in upload(client, content).json()["detail"]
    problem = upload(client, content, missing=["n.v.", "?!"]).json()
    assert (problem["status"], problem["errors"][0]["pointer"]) == (422, "/date_order")
    dataset = upload(client, content, missing=["n.v.", "?!"], date_order="dmy").json()["id"]
    rows = client.http.get(f"/v1/datasets/{dataset}/rows", params={"format": "json"}).json()
    assert rows[0] == {"day": "2024-02-01", "x": 1, "y": None}


def test_other_jobs_need_only_the_new_datasets_id(client):
    """Each month's outcome is the driver of two months before: the latest one that a month's delay lets through."""
    random = np.random.default_rng(0)
    months = pd.DataFrame(random.normal(size=(240, 3)), columns=["driver", "noise", "outcome"])
    months["outcome"] += months.driver.shift(2, fill_value=0)
    months.index = pd.date_range("2000-01-01", periods=240, freq="MS").strftime("%Y%m")
    source = {"dataset": upload(client, months.to_csv()).json()["id"]}
    recipe = {"kind": "features", "steps": [{"op": "lags", "lags": [0, 1]}], "target": {"column": "outcome"}}
    with pytest.raises(ServiceError, match="delay"):
        client.run({**recipe, "sources": [source]})
    data = {"dataset": client.run({**recipe, "sources": [{**source, "delay": "P1M"}]})["dataset"]}

    study = {"data": data, "search": {"max_size": 1, "groups": "dataset"}}
    assert client.run({"kind": "leakage", **study})["verdict"] != "violation"
    selection = client.run({"kind": "selection", **study})
    assert selection["selected"] == ["driver_lag0", "driver_lag1"]
    effects = client.run({"kind": "fingerprint", "data": data, "model": {"id": selection["model"]}})["effects"]
    assert [effect["slope"] for effect in effects] == pytest.approx([1, 0], abs=0.2)
