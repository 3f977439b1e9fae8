from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from benchmarks import workloads

SPEC = schemathesis.openapi.from_path(Path(__file__).parents[2] / "openapi.yaml")
OPERATIONS = [result.ok() for result in SPEC.get_all_operations()]
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def call(client, case):
    return case.call_and_validate(client.url, checks=CHECKS)


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_generated_requests_get_answers_within_the_spec(client, operation):
    @settings(max_examples=10, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(operation.as_strategy(GenerationMode.POSITIVE) | operation.as_strategy(GenerationMode.NEGATIVE))
    def check(case):
        call(client, case)

    check()


@pytest.mark.parametrize("build", [workloads.search, workloads.audit, workloads.fingerprint, workloads.lags])
def test_real_jobs_and_results_fit_the_spec(client, build):
    body = build(client.upload_dataset(workloads.events(columns=3)))
    job = call(client, SPEC["/v1/jobs"]["POST"].Case(body=body, media_type="application/json")).json()
    for path, query in (("/v1/jobs/{id}", {"wait": 9}), ("/v1/jobs/{id}/result", {})):
        assert call(client, SPEC[path]["GET"].Case(path_parameters={"id": job["id"]}, query=query)).status_code == 200
