import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from signalprint import JobFailed, ServiceError

ROLES = {"time": "origin", "target": "target", "label_available": "label_available"}
FOLDS = [{"start": start, "end": start + 20} for start in (120, 140, 160)]


@pytest.fixture(scope="module")
def selection(client, example_file):
    return client.select(
        example_file,
        **ROLES,
        validation={"folds": FOLDS},
        holdout={"start": 180},
        inspect="all",
        importance={"block": 6, "repeats": 20},
        luck=None,
        seed=502,
    )


@pytest.fixture
def panel():
    index = pd.MultiIndex.from_product([pd.period_range("2010-01", periods=60, freq="M"), list("ABCD")])
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 3)), index, columns=["a", "b", "noise"])
    return frame.assign(y=(2 * frame["a"] - frame["b"]) / 100).rename_axis(["month", "asset"])


def test_a_selection_has_the_known_values_in_its_views(selection):
    assert selection.selected == ["indicator_lag1"]
    assert selection.ranking["score"][:2].tolist() == pytest.approx([0.184626, 0.185155], abs=2e-6)
    assert selection.folds["train_rows"].tolist() == [116, 136, 156]
    assert selection.holdout.score == pytest.approx(0.181867, abs=2e-6)
    assert selection.importance.features.loc["market", "mean"] == pytest.approx(0.001347, abs=2e-6)
    assert selection.stability.standardized.loc[140, "noise"] == pytest.approx(0.2184, abs=1e-4)
    assert len(selection.predictions) == 58 + 59
    assert selection.luck is None
    assert json.loads(json.dumps(selection)) == client_json(selection)


def client_json(result):
    return result.job.client.http.get(result.job.links["result"]).json()


def test_a_result_shows_its_report_in_a_notebook(selection):
    assert selection._repr_html_().startswith("<iframe sandbox=")
    assert "indicator_lag1" in selection.report().html


def test_a_frame_comes_back_with_its_index_and_cells(client, panel):
    frame = panel.assign(sector=pd.Categorical([1, 2] * 120), code="007", gap=np.where(panel["a"] > 0, np.nan, 0.1))
    expected = frame.reset_index().astype({"sector": "str"}).assign(month=lambda table: table["month"].dt.start_time)
    pd.testing.assert_frame_equal(client.download_dataset(client.upload_dataset(frame)), expected, check_exact=True)


def test_an_index_gives_time_and_entity_to_a_dry_run(client, panel):
    request = client.request("selection", panel, target="y", label_delay=1, holdout={"start": pd.Period("2014-01")})
    plan = client.plan(request)
    assert (plan.request["data"]["entity"], plan.features) == ("asset", 3)
    assert plan.folds["end"].iloc[-1] == pd.Timestamp("2014-01-01")


def test_a_fitted_model_is_fingerprinted_with_its_returns(client, panel):
    model = LinearRegression().fit(panel[["a", "b"]], panel["y"])
    result = client.fingerprint(panel, model, attribution={"returns": "y", "rule": {"type": "rank"}})
    assert result.effects["slope"].to_dict() == pytest.approx({"a": 0.02, "b": -0.01})
    assert result.components["prediction"].to_numpy() == pytest.approx(panel["y"].to_numpy())
    assert result.all_pairs.loc[0, ["first", "second"]].tolist() == ["a", "b"]
    assert result.curve("a")["y"].to_numpy() == pytest.approx(result.curve("a")["line"].to_numpy())
    assert result.attribution.series.index[0] == pd.Timestamp("2010-01-01")
    assert result.attribution.summary.loc["total", "mean"] == pytest.approx(
        12 * result.attribution.series["total"].mean()
    )


def test_a_model_without_names_takes_the_features_in_their_order(client, panel):
    model = LinearRegression().fit(panel[["b", "a"]].to_numpy(), panel["y"])
    result = client.fingerprint(panel[["a", "b"]], model, features=["b", "a"])
    assert result.effects["slope"].to_dict() == pytest.approx({"a": 0.02, "b": -0.01})


def test_a_file_is_read_with_its_options_and_notes(client, example, tmp_path):
    example.assign(market=example["market"].where(example["origin"] != 5, -999)).to_csv(tmp_path / "t.csv", index=False)
    result = client.fingerprint(tmp_path / "t.csv", "logistic", **ROLES, read={"missing": ["-999"]})
    assert result.curve("market").index.min() > -999
    assert any("`market`" in note for note in result.reading_notes)


def test_a_selections_model_is_compared_with_another(client, selection, example):
    frozen = client.fingerprint(example, selection)
    fitted = client.fingerprint(example, "logistic", **ROLES)
    assert frozen.effects.index.tolist() == selection.selected
    assert "the rival" in client.compare({"frozen": frozen, "the rival": fitted.job}).html


def test_a_built_table_brings_its_roles(client, example):
    source = {"dataset": example[["origin", "market"]], "time": "origin"}
    built = client.features(source, steps=[{"op": "lags", "lags": [1]}], target={"column": "market"})
    assert built.table["market_lag1"].dropna().tolist() == example["market"][:-1].tolist()
    assert client.plan(client.request("selection", built)).features == 1


@pytest.mark.parametrize(("is_centred", "status", "features"), [(True, "violation", ["smooth"]), (False, "passed", [])])
def test_a_pipeline_is_checked_by_rebuilding(client, example, is_centred, status, features):
    def build(raw):
        return raw.assign(smooth=raw["market"].rolling(5, center=is_centred).mean())

    result = client.check_pipeline(build, example, **ROLES)
    assert result.checks.loc["rebuild", ["status", "features"]].tolist() == [status, features]
    assert ("rebuild" in result.findings["check"].tolist()) == is_centred


def test_a_refusal_carries_the_explanation(client, example):
    with pytest.raises(ServiceError, match="Did you mean `target`") as caught:
        client.select(example, **ROLES | {"target": "taget"})
    assert list(caught.value.errors) == ["/data/target"]


def test_a_job_is_submitted_once_listed_cancelled_and_deleted(client, example):
    request = client.request("selection", example, **ROLES, model="mlp")
    job = client.submit(request, idempotency_key="nightly")
    assert client.submit(request, idempotency_key="nightly").id == job.id
    assert job.cancel().status == "cancelled"
    assert job.id in [listed.id for listed in client.jobs(status="cancelled")]
    with pytest.raises(JobFailed, match="cancelled"):
        client.job(job.id).result()
    job.delete()
    with pytest.raises(ServiceError, match="no job"):
        job.refresh()


def test_datasets_and_models_are_listed_and_deleted(client):
    dataset = client.upload_dataset(pd.DataFrame({"short_lived": [1.0, None]}))
    model = client.upload_model(LinearRegression().fit([[0], [1]], [1, 7]), features=["short_lived"])
    assert client.dataset(dataset).columns.loc["short_lived", "missing"] == 1
    assert client.model(model).features == ["short_lived"]
    assert {dataset, model} <= {item.id for item in client.datasets() + client.models()}
    client.delete_dataset(dataset)
    client.delete_model(model)
    assert not {dataset, model} & {item.id for item in client.datasets() + client.models()}
