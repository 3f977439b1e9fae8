"""One log line for each request. It holds ids and the route, never a header, a query or a body."""

import re
import time
import uuid

import structlog
from flask import Response, g, request

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_JOB_PATH = re.compile(r"/v1/jobs/([0-9a-f]{32})")


def begin_request() -> None:
    offered = request.headers.get("X-Request-Id", "")
    g.request_id = offered if _REQUEST_ID.fullmatch(offered) else uuid.uuid4().hex
    g.started = time.monotonic()
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(request_id=g.request_id)
    if job := _JOB_PATH.match(request.path):
        structlog.contextvars.bind_contextvars(job_id=job[1])


def end_request(response: Response) -> Response:
    response.headers["X-Request-Id"] = g.request_id
    response.headers["X-Content-Type-Options"] = "nosniff"
    (log.debug if request.blueprint == "health" else log.info)(
        "request",
        method=request.method,
        route=request.url_rule and request.url_rule.rule,
        status=response.status_code,
        owner=g.get("owner"),
        ms=round((time.monotonic() - g.started) * 1000, 1),
    )
    return response
