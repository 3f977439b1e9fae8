import io
import socket
from urllib.parse import urlsplit

import pandas as pd
import pytest

from benchmarks import workloads

UNKNOWN = "0" * 32


def problem(response, status):
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()


@pytest.fixture(scope="module")
def request_(client):
    return workloads.search(client.upload_dataset(workloads.events(columns=4)))


def test_a_body_and_a_form_field_give_one_dataset_that_downloads_whole(client, example_file, example):
    body = client.http.post("/v1/datasets", content=example_file.read_bytes())
    form = client.http.post("/v1/datasets", files={"file": example_file.read_bytes()})
    assert (body.status_code, body.json()) == (201, form.json())
    assert client.http.get(body.headers["Location"]).json() == body.json()
    for name, read in {"csv": pd.read_csv, "parquet": pd.read_parquet, "json": pd.read_json}.items():
        rows = client.http.get(f"{body.headers['Location']}/rows", params={"format": name})
        pd.testing.assert_frame_equal(read(io.BytesIO(rows.content)), example)


def test_text_in_place_of_the_file_is_refused(client):
    assert "curl -F" in problem(client.http.post("/v1/datasets", files={"file": (None, "a,b\n1,2")}), 422)["detail"]


def raw_request(client, head, body=b""):
    address = urlsplit(client.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode() + body)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read().decode()


@pytest.mark.parametrize(
    ("framing", "body"),
    [("Content-Length: 99", b"a,b\n1,2\n3,4\n"), ("Transfer-Encoding: chunked", b"8\r\na,b\n1,2\n\r\n")],
)
def test_an_upload_that_breaks_off_is_not_stored(client, framing, body):
    before = client.http.get("/v1/datasets?limit=500").json()
    assert raw_request(client, f"POST /v1/datasets HTTP/1.1\r\n{framing}", body).startswith("HTTP/1.1 400")
    assert client.http.get("/v1/datasets?limit=500").json() == before


@pytest.mark.parametrize("route", ["datasets", "models", "jobs"])
def test_a_body_past_the_limit_is_refused_unread(client, route):
    answer = raw_request(client, f"POST /v1/{route} HTTP/1.1\r\nContent-Length: {2**40}")
    assert answer.startswith("HTTP/1.1 413")
    assert "limit of" in answer


def test_every_error_is_a_problem_document(client):
    for path in ("/nowhere", "/v1/jobs/short", f"/v1/jobs/{UNKNOWN}/result", f"/v1/datasets/{UNKNOWN}/rows"):
        problem(client.http.get(path), 404)
    problem(client.http.delete(f"/v1/models/{UNKNOWN}"), 404)
    problem(client.http.put("/v1/jobs"), 405)
    problem(client.http.get("/v1/jobs?limit=0"), 422)
    problem(client.http.get("/" + "a" * 9000), 414)
    assert "JSON" in problem(client.http.post("/v1/jobs", content="{"), 422)["detail"]
    assert "recursion limit" in problem(client.http.post("/v1/jobs", content="[" * 10**6), 422)["detail"]


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"serach": {}}, "/serach"),
        ({"model": {"type": "ridge", "alpha": -1}}, "/model/alpha"),
        ({"validation": {"folds": [{"start": 1}]}}, "/validation/folds/0/end"),
        ({"data": workloads.roles(UNKNOWN)}, "/data/dataset"),
    ],
)
def test_a_bad_request_points_at_its_field(client, request_, change, pointer):
    errors = problem(client.http.post("/v1/jobs", json=request_ | change), 422)["errors"]
    assert [error["pointer"] for error in errors] == [pointer]


def test_a_job_runs_is_listed_and_is_deleted(client, request_):
    accepted = client.http.post("/v1/jobs", json=request_)
    assert accepted.status_code == 202
    job = client.http.get(accepted.headers["Location"], params={"wait": 60}).json()
    assert (job["status"], job["progress"], job["attempts"]) == ("succeeded", 1, 1)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert "x0" in client.http.get(job["links"]["result"]).json()["selected"]
    assert client.http.get("/v1/jobs?kind=selection&status=succeeded&limit=1").json()["items"] == [job]
    assert client.http.delete(job["links"]["self"]).status_code == 204
    problem(client.http.get(job["links"]["result"]), 404)


def test_inline_rows_give_the_result_of_an_upload(client, request_):
    data = {**request_["data"], "dataset": None, "rows": workloads.events(columns=4).to_dict("records")}
    assert client.run(request_ | {"data": data})["ranking"] == client.run(request_)["ranking"]


def test_a_dry_run_queues_nothing(client, request_):
    newest = client.http.get("/v1/jobs?limit=1").json()
    plan = client.http.post("/v1/jobs?dry_run=true", json=request_)
    assert (plan.status_code, plan.json()["subsets"], len(plan.json()["folds"])) == (200, 14, 3)
    assert client.http.get("/v1/jobs?limit=1").json()["next"] == newest["next"]


def test_an_idempotency_key_gives_one_job(client, request_):
    def submit(body):
        return client.http.post("/v1/jobs", json=body, headers={"Idempotency-Key": "monday"})

    assert submit(request_).json()["id"] == submit(dict(reversed(request_.items()))).json()["id"]
    problem(submit(request_ | {"seed": 1}), 422)


def test_datasets_are_paged(client):
    uploaded = {client.upload_dataset(pd.DataFrame({"a": [number, 1]})) for number in range(3)}
    listed, query = [], {"limit": 2}
    while query.get("after", "") is not None:
        page = client.http.get("/v1/datasets", params=query).json()
        listed += [item["id"] for item in page["items"]]
        query["after"] = page["next"]
    assert listed == sorted(uploaded.union(listed))


def test_metrics_count_jobs(client, request_):
    def read(name):
        lines = client.http.get("/metrics").text.splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(name))

    names = 'signalprint_jobs_ended_total{kind="selection",status="succeeded"}', "signalprint_job_seconds_count"
    client.run(request_)
    before = [read(name) for name in names]
    client.run(request_)
    assert [read(name) - 1 for name in names] == before
    assert read("signalprint_queue_depth") == 0
