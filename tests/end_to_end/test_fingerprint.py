import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor

from signalprint import ServiceError
from tests.fingerprint.bench import make_table
from tests.fingerprint.reference import reference


def test_an_uploaded_model_gets_the_fingerprint_of_its_own_predictions(client):
    frame, signal = make_table(0)
    model = GradientBoostingRegressor(n_estimators=8, random_state=0).fit(frame, signal)
    data = {"rows": frame[frame.columns[::-1]].to_dict("records")}
    result = client.run({"kind": "fingerprint", "data": data, "model": {"id": client.upload_model(model)}})
    expected = reference(model.predict, frame)
    for effect in result["effects"]:
        found = effect["linear"], effect["nonlinear"], effect["slope"]
        assert found == pytest.approx(expected.effects[effect["feature"]], abs=1e-9)
    for pair in result["pairs"]:
        assert (pair["effect"], pair["h2"]) == pytest.approx(expected.pairs[tuple(pair["features"])], abs=1e-9)
    pd.testing.assert_frame_equal(client.download_dataset(result["components"]), expected.components, atol=1e-9)


def test_a_selections_frozen_model_is_out_of_sample_on_its_holdout(client, example):
    table = example.assign(earned=(example["target"] - 0.3) / 100)
    data = {"dataset": client.upload_dataset(table), "time": "origin"}
    roles = {"target": "target", "label_available": "label_available", "features": ["indicator_lag1", "market"]}
    selection = client.run({"kind": "selection", "data": data | roles, "holdout": {"start": 180}, "luck": None})
    attribution = {"returns": "earned", "rule": {"type": "sign"}}
    result = client.run(
        {"kind": "fingerprint", "data": data, "model": {"id": selection["model"]}, "attribution": attribution}
    )
    assert [effect["feature"] for effect in result["effects"]] == selection["selected"]
    assert result["attribution"]["out_of_sample"]["dates"] == selection["holdout"]["rows"]
    errors = client.download_dataset(result["components"])["prediction"] - table["target"]
    assert np.mean(errors[table["origin"] >= 180] ** 2) == pytest.approx(selection["holdout"]["score"])


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"model": {"type": "random_forest", "max_depth": 0}}, "/model/max_depth"),
        ({"model": {"id": "short"}}, "/model/id"),
        ({"pairs": [["market", "nosie"]]}, "/pairs/0/1"),
        ({"attribution": {"returns": "target", "rule": {"type": "long_short"}}}, "/attribution/rule"),
    ],
)
def test_a_bad_request_is_refused_with_its_place(client, example_file, fields, pointer):
    data = {"dataset": client.upload_dataset(example_file), "target": "target"}
    with pytest.raises(ServiceError) as refusal:
        client.run({"kind": "fingerprint", "data": data, "model": {"type": "logistic"}, **fields})
    assert (refusal.value.status, refusal.value.problem["errors"][0]["pointer"]) == (422, pointer)
