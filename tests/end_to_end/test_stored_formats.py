"""A data folder that release 0.1.0 wrote. It is never made again: every later release must open it as it is."""

import json
import shutil
from pathlib import Path

import pytest

from benchmarks.deployment import Deployment
from signalprint import Client

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"


def holds(actual, expected):
    """Later releases may add fields, but may not lose or change one."""
    if isinstance(expected, dict):
        return all(name in actual and holds(actual[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


def test_format_1_opens_whole(tmp_path):
    expected = json.loads((FIXTURE / "expected.json").read_text())
    shutil.copytree(FIXTURE / "data", tmp_path / "data")
    with (
        Deployment(tmp_path, workers=1, quick_workers=0, api_processes=1) as deployment,
        Client(deployment.url) as client,
    ):
        deployment.await_ready()
        for path, answer in expected["answers"].items():
            assert holds(client.http.get(path).json(), answer), path
            if path.endswith("/result"):
                assert client.http.get(path.replace("/result", "/report")).status_code == 200
        assert client.job(expected["unfinished"]).result()["holdout"]["looks"] == 2
        for request, effects in expected["fingerprints"]:
            again = [effect["linear"] + effect["nonlinear"] for effect in client.run(request)["effects"]]
            assert again == pytest.approx(effects)
