"""An API and two workers that share only a Redis with a password and a real S3 server."""

import io
import json
from contextlib import ExitStack

import httpx
import pandas as pd
import pytest
import s3fs

from benchmarks import workloads
from benchmarks.deployment import SIGNALPRINT, environment, eventually, free_port, running
from signalprint import Client
from signalprint.launcher.valkey import conda_program, find_valkey
from workers.context import Context
from workers.kinds import REQUESTS, analysis

pytestmark = pytest.mark.xdist_group("object store")

PASSWORD, KEY, SECRET = "redis-password-1", "s3-key", "s3-secret-1"


def start_s3(stack, folder):
    port = free_port()
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = [f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
    command = [conda_program("seaweedfs", "4.18", program="weed"), "server", "-dir=.", "-ip=127.0.0.1", *ports]
    command += ["-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64"]
    command += ["-s3", "-s3.config=s3.json", f"-s3.port={port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
    stack.enter_context(running(command, environment(), folder))
    endpoint = f"http://127.0.0.1:{port}"
    eventually(lambda: httpx.get(endpoint))
    s3fs.S3FileSystem(key=KEY, secret=SECRET, endpoint_url=endpoint).mkdir("bucket")
    return {"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in ("s3", "redis", "api", "worker", "other-worker")}
    redis_port, api_port = free_port(), free_port()
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        redis = [find_valkey(), "--bind", "127.0.0.1", "--port", str(redis_port), "--requirepass", PASSWORD]
        stack.enter_context(running(redis, environment(), folders["redis"]))
        variables = start_s3(stack, folders["s3"]) | environment(
            redis_url=f"redis://:{PASSWORD}@127.0.0.1:{redis_port}/0",
            storage_url="s3://bucket/signalprint",
            port=api_port,
            api_processes=1,
            workers=1,
            quick_workers=0,
            threads=1,
        )
        for name in ("api", "worker", "other-worker"):
            stack.enter_context(running([SIGNALPRINT, name.removeprefix("other-")], variables, folders[name]))
        client = stack.enter_context(Client(f"http://127.0.0.1:{api_port}"))
        eventually(lambda: "signalprint_warm_slots 2" in client.http.get("/metrics").text)
        yield client, folders


def test_two_workers_share_a_search_and_get_the_result_of_one(cluster, storage):
    client, folders = cluster
    table = workloads.events(columns=150)
    result = client.run(workloads.search(client.upload_dataset(table)))
    request = REQUESTS.validate_python(workloads.search(storage.save_dataset(table).id))
    alone = analysis("selection")(request, Context(storage, threads=2)).model_dump(mode="json")
    assert [result[part] for part in ("ranking", "holdout", "importance")] == [
        alone[part] for part in ("ranking", "holdout", "importance")
    ]
    for name in ("worker", "other-worker"):
        events = [json.loads(line) for line in (folders[name] / "log").open() if line.startswith("{")]
        assert any(event.get("shard") is not None for event in events)


def test_datasets_live_in_the_bucket_and_no_secret_is_logged(cluster):
    client, folders = cluster
    table = workloads.events(columns=3)
    dataset = f"/v1/datasets/{client.upload_dataset(table)}"
    for name, read in {"parquet": pd.read_parquet, "csv": pd.read_csv}.items():
        pd.testing.assert_frame_equal(read(io.BytesIO(client.http.get(f"{dataset}/rows?format={name}").content)), table)
    assert client.http.delete(dataset).status_code == 204
    assert client.http.get(dataset).status_code == 404
    for name in ("api", "worker", "other-worker"):
        assert [path.name for path in folders[name].iterdir()] == ["log"]
        assert not any(secret in (folders[name] / "log").read_text() for secret in (PASSWORD, SECRET))
