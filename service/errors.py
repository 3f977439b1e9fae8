"""Every error as application/problem+json."""

from collections.abc import Sequence
from typing import Any

import structlog
from flask import Flask, Response
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from redis import RedisError
from werkzeug.exceptions import HTTPException

from schemas.problems import PROBLEM_MEDIA_TYPE, FieldProblem, Problem, Refusal
from schemas.queries import ItemPath

log = structlog.get_logger()

MOST_ERRORS = 20
_RETRY_AFTER_SECONDS = {429: 5, 503: 1, 507: 30}


def problem_response(problem: Problem) -> Response:
    response = Response(problem.model_dump_json(), problem.status, mimetype=PROBLEM_MEDIA_TYPE)
    if problem.status in _RETRY_AFTER_SECONDS:
        response.headers["Retry-After"] = str(_RETRY_AFTER_SECONDS[problem.status])
    return response


def invalid_request(error: ValidationError, body: Any = None) -> Response:
    """`body` is the JSON that failed; without it the error is about the path or the query."""
    if error.title == ItemPath.__name__:
        return problem_response(Problem.of(404, "There is no such id. An id has 32 hexadecimal digits."))
    details: dict[str, list[str]] = {}
    for item in error.errors(include_url=False, include_input=False)[:MOST_ERRORS]:
        details.setdefault(_pointer(item, body), []).append(_message(item))
    # A value that fits no branch of a union fails each; the deepest failure is in the branch that was meant.
    errors = [
        FieldProblem(pointer=pointer, detail=", or: ".join(dict.fromkeys(messages)))
        for pointer, messages in details.items()
        if not any(other.startswith(f"{pointer}/") for other in details)
    ]
    summary = "; ".join(f"{item.pointer or 'the body'}: {item.detail}" for item in errors[:3])
    return problem_response(Problem.of(422, f"The request is not valid. {summary}.", errors))


def handle_errors(app: Flask) -> None:
    app.register_error_handler(Refusal, lambda refusal: problem_response(refusal.problem()))
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(RedisError, _redis_error)
    app.register_error_handler(Exception, _fault)


def _http_error(error: HTTPException) -> Response:
    response = problem_response(Problem.of(error.code or 500, error.description or error.name))
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _redis_error(error: RedisError) -> Response:
    log.warning("Redis does not answer", cause=type(error).__name__)
    return problem_response(Problem.of(503, "Redis does not answer. Accepted jobs are safe; try again shortly."))


def _fault(error: Exception) -> Response:
    log.error("request failed", exc_info=error)
    return problem_response(Problem.of(500, "The service hit a fault. Its log has the place, under this X-Request-Id."))


def _message(item: ErrorDetails) -> str:
    if item["type"] == "union_tag_not_found":
        return f"Field {item['ctx']['discriminator']} is required"
    return "Unknown field" if item["type"] == "extra_forbidden" else item["msg"].removeprefix("Value error, ")


def _pointer(item: ErrorDetails, body: Any) -> str:
    path = list(item["loc"][:1]) if body is None else _path_in(body, item["loc"])
    if body is not None and item["type"] == "missing":
        path.append(item["loc"][-1])
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in path)


def _path_in(value: Any, location: Sequence[str | int]) -> list[str | int]:
    """pydantic's location, less the names of the union branches that it passed through."""
    path = []
    for part in location:
        is_index = isinstance(value, list) and isinstance(part, int) and part < len(value)
        if is_index or (isinstance(value, dict) and part in value):
            path.append(part)
            value = value[part]
    return path
