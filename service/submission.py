"""From a request's body to a recorded job: validate, check against the data, record."""

import json

import structlog
from flask import abort, request
from pydantic import ValidationError

from schemas.data import TableRequest
from schemas.jobs import Job
from schemas.plans import Plan
from schemas.problems import InvalidInput, NotFound
from service.backend import backend, records, storage
from service.bodies import read_body
from service.errors import invalid_request
from workers.jobs.broker import announce
from workers.jobs.records import Idempotency
from workers.kinds import REQUESTS, AnyRequest, planner
from workers.limits import MAX_JSON_BYTES
from workers.tables.reading.upload import read_rows


def read_request() -> AnyRequest:
    body = read_body(limit=MAX_JSON_BYTES)
    try:
        return REQUESTS.validate_json(body)
    except ValidationError as error:
        is_json = error.errors(include_input=False)[0]["type"] != "json_invalid"
        abort(invalid_request(error, json.loads(body) if is_json else {}))


def plan_job(job_request: AnyRequest) -> Plan:
    """Also moves inline rows into a dataset, so that the record stays small and every analysis reads storage."""
    if isinstance(job_request, TableRequest) and job_request.data.rows is not None:
        dataset = storage().save_dataset(*read_rows(job_request.data.rows))
        job_request.data = job_request.data.model_copy(update={"dataset": dataset.id, "rows": None})
    try:
        return planner(job_request.kind)(job_request, storage())
    except NotFound as missing:
        raise InvalidInput(missing.detail, pointer=_pointer_to(missing.item_id, job_request.model_dump())) from None


def submit_job(job_request: AnyRequest) -> Job:
    idempotency = _idempotency(job_request)
    if idempotency and (earlier := records().submitted_with(idempotency)):
        return earlier
    plan = plan_job(job_request)
    job = records().submit(
        job_request.kind,
        job_request.model_dump_json(exclude_unset=True),
        uses=[*job_request.dataset_ids(), *job_request.model_ids()],
        estimated_seconds=plan.estimated_seconds,
        max_queued=backend().settings.max_queued_jobs,
        idempotency=idempotency,
    )
    structlog.contextvars.bind_contextvars(job_id=job.id)
    announce(backend().celery)
    return job


def _idempotency(job_request: AnyRequest) -> Idempotency | None:
    caller_key = request.headers.get("Idempotency-Key")
    if not caller_key:
        return None
    return Idempotency.of(
        caller_key, json.dumps(job_request.model_dump(mode="json", exclude_unset=True), sort_keys=True)
    )


def _pointer_to(item_id: str, value: object) -> str:
    """Where in the request an id stands."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, child in children:
        if child == item_id or (rest := _pointer_to(item_id, child)):
            return f"/{name}" if child == item_id else f"/{name}{rest}"
    return ""
