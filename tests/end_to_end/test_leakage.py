"""The leakage job over HTTP."""

import numpy as np
import pandas as pd
import pytest

from signalprint import ServiceError

ROLES = {"time": "origin", "target": "target", "label_available": "label_available"}


def by_name(result):
    return {check["check"]: check for check in result["checks"]}


def test_the_example_passes_until_a_leak_and_a_shortcut_are_added(client, example):
    clean = client.run({"kind": "leakage", "data": {"dataset": client.upload_dataset(example), **ROLES}})
    assert (clean["verdict"], by_name(clean)["future_perturbation"]["status"]) == ("passed", "passed")

    dataset = client.upload_dataset(example.assign(last_outcome=example.target.shift(1)))
    result = client.run({"kind": "leakage", "data": {"dataset": dataset, **ROLES}, "shortcuts": ["no_purge"]})
    found = {name: check["features"] for name, check in by_name(result).items() if check["status"] == "violation"}
    assert found == {"unpublished_target": ["last_outcome"], "future_perturbation": []}
    assert [study["shortcuts"] for study in result["studies"]] == [[], ["no_purge"]]


def test_a_pipeline_is_checked_from_the_callers_machine(client):
    days = pd.bdate_range("2020-01-01", periods=200)
    raw = pd.DataFrame({"day": days, "price": np.random.default_rng(0).normal(size=200).cumsum()})

    def pipeline(raw):
        return raw.assign(trailing=raw.price.rolling(5).mean(), of_peak=raw.price / raw.price.abs().sum())

    check = by_name(client.check_pipeline(pipeline, raw, time="day"))["rebuild"]
    assert (check["status"], check["features"]) == ("violation", ["of_peak"])


def test_a_table_that_selection_refuses_is_audited(client, example):
    data = {"dataset": client.upload_dataset(pd.concat([example, example[:2]])), **ROLES}
    with pytest.raises(ServiceError) as refusal:
        client.run({"kind": "selection", "data": data})
    assert refusal.value.status == 422
    checks = by_name(client.run({"kind": "leakage", "data": data}))
    assert (checks["duplicate_keys"]["status"], checks["future_perturbation"]["status"]) == ("violation", "not_checked")
