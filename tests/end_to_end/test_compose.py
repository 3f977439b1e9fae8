"""The compose file's own commands and environment, as local processes."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from benchmarks import workloads
from benchmarks.deployment import SIGNALPRINT, environment, eventually, free_port, running
from signalprint import Client, ServiceError
from signalprint.launcher.valkey import conda_program, find_valkey

pytestmark = pytest.mark.xdist_group("compose")

TOKENS = {"ann": "a" * 24, "bob": "b" * 24}


def compose_config(**settings):
    command = [conda_program("docker-compose", "5.5.1"), "config", "--format", "json"]
    root = Path(__file__).parents[2]
    return subprocess.run(command, cwd=root, env=environment(**settings), capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    tokens = ",".join(f"{owner}:{token}" for owner, token in TOKENS.items())
    return json.loads(compose_config(tokens=tokens).stdout)["services"]


@pytest.fixture(scope="module")
def url(services, tmp_path_factory):
    folder, redis_port, api_port = tmp_path_factory.mktemp("compose"), free_port(), free_port()
    programs = {"signalprint": SIGNALPRINT, "valkey-server": find_valkey(), "python": sys.executable}

    def local(text):
        """Stands in for the containers' network and volume."""
        text = text.replace("redis:6379", f"127.0.0.1:{redis_port}").replace(":8000", f":{api_port}")
        return programs.get(text, text.replace("/data", str(folder)))

    def variables(role):
        own = {name: local(value) for name, value in services[role].get("environment", {}).items()}
        return environment(port=api_port, workers=1, quick_workers=0, api_processes=1) | own

    def is_healthy(role):
        check = map(local, services[role]["healthcheck"]["test"][1:])
        return subprocess.run(list(check), env=variables(role), cwd=folder, capture_output=True).returncode == 0

    with ExitStack() as stack:
        for role, more in (("redis", ["--bind", "127.0.0.1", "--port", str(redis_port)]), ("api", []), ("worker", [])):
            assert role == "redis" or not is_healthy(role)
            stack.enter_context(running([*map(local, services[role]["command"]), *more], variables(role), folder))
        eventually(lambda: httpx.get(f"http://127.0.0.1:{api_port}/readyz").is_success)
        assert is_healthy("api")
        assert is_healthy("worker")
        yield f"http://127.0.0.1:{api_port}"


def test_there_is_no_default_token_and_redis_is_not_published(services):
    assert "SIGNALPRINT_TOKENS" in compose_config().stderr
    assert [name for name, service in services.items() if "ports" in service] == ["api"]


def test_the_api_refuses_to_listen_widely_without_tokens(services, tmp_path):
    settings = environment(redis_url=f"unix://{tmp_path}/none", storage_url=tmp_path, port=free_port())
    refused = subprocess.run([SIGNALPRINT, *services["api"]["command"][1:]], env=settings, capture_output=True)
    assert refused.returncode != 0
    assert b"needs tokens" in refused.stderr


def test_only_health_and_docs_are_open(url):
    with httpx.Client(base_url=url, headers={"Authorization": "Bearer " + "c" * 24}) as http:
        assert {http.get(path).status_code for path in ("/healthz", "/readyz", "/docs", "/openapi.json")} == {200}
        assert {http.get(path).status_code for path in ("/v1/jobs", "/v1/datasets", "/metrics")} == {401}


def test_each_owner_sees_only_their_own(url):
    table = workloads.events(columns=3)
    with Client(url, TOKENS["ann"]) as ann, Client(url, TOKENS["bob"]) as bob:
        request = workloads.search(ann.upload_dataset(table))
        ann.run(request)
        assert ann.run(request | {"model": {"type": "logistic", "C": 0.1}})["holdout"]["looks"] == 2
        for collection in ("datasets", "models", "jobs"):
            item = f"/v1/{collection}/" + ann.http.get(f"/v1/{collection}").json()["items"][0]["id"]
            assert bob.http.get(f"/v1/{collection}").json()["items"] == []
            assert bob.http.get(item).status_code == bob.http.delete(item).status_code == 404
        assert {bob.http.get(f"{item}/{part}").status_code for part in ("result", "report")} == {404}
        assert bob.http.post(f"{item}/cancel").status_code == 404
        with pytest.raises(ServiceError, match="no dataset"):
            bob.run(request)
        bob.upload_dataset(table)
        assert bob.run(request)["holdout"]["looks"] == 1
