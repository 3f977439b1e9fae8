import io
import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from tests.models.originals import table


def served_predictions(client, frame, model_id, **data):
    request = {
        "kind": "fingerprint",
        "data": {"dataset": client.upload_dataset(frame), **data},
        "model": {"id": model_id},
    }
    rows = client.http.get(f"/v1/datasets/{client.run(request)['components']}/rows", params={"format": "parquet"})
    return pd.read_parquet(io.BytesIO(rows.content))["prediction"].to_numpy()


def test_an_xgboost_file_in_a_multipart_field(client):
    frame, target = table(gaps=True, categories=True)
    original = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1).fit(frame, target > 0)
    answer = client.http.post("/v1/models", files={"file": bytes(original.get_booster().save_raw("ubj"))})
    assert (answer.status_code, answer.json()["features"]) == (201, list(frame))
    served = served_predictions(client, frame.iloc[:, ::-1], answer.json()["id"])
    assert served == pytest.approx(original.predict_proba(frame)[:, 1], abs=1e-6)


def test_a_lightgbm_estimator_whose_names_have_spaces(client):
    frame, target = table(gaps=True, categories=True)
    frame = frame.rename(columns={"carry": "real carry"})
    original = lightgbm.LGBMRegressor(n_estimators=5, min_data_per_group=5, n_jobs=1, verbose=-1).fit(frame, target)
    assert served_predictions(client, frame, client.upload_model(original)) == pytest.approx(original.predict(frame))


def test_an_onnx_file_without_names_takes_the_jobs_features_in_order(client):
    frame, target = table(gaps=True)
    original = make_pipeline(SimpleImputer(), RandomForestRegressor(3, random_state=0)).fit(frame.to_numpy(), target)
    model_id = client.upload_model(to_onnx(original, frame.to_numpy(np.float32)))
    served = served_predictions(client, frame.iloc[:, ::-1], model_id, features=list(frame))
    assert served == pytest.approx(original.predict(frame.to_numpy()), abs=1e-5)


def test_a_pickle_is_refused_with_the_way_to_export(client):
    answer = client.http.post("/v1/models", content=pickle.dumps(RandomForestRegressor()))
    assert (answer.status_code, answer.headers["Content-Type"]) == (422, "application/problem+json")
    assert "upload_model" in answer.json()["detail"]
