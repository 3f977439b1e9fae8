"""The parts of the OpenAPI document that flask-openapi cannot read off the routes."""

from typing import Any

from flask_openapi import APIBlueprint, OpenAPI
from pydantic import TypeAdapter

from schemas.datasets import Dataset
from schemas.jobs import Job
from schemas.models import ModelInfo
from schemas.plans import Plan
from schemas.problems import PROBLEM_MEDIA_TYPE, Problem
from schemas.queries import DatasetPage, Health, JobPage, ModelPage
from workers.kinds import REQUESTS, AnyResult

_REFERENCE = "#/components/schemas/{model}"
_ANSWERS = (Dataset, DatasetPage, Health, Job, JobPage, ModelInfo, ModelPage, Plan, Problem)
_BINARY = {"type": "string", "format": "binary"}

FILE_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _BINARY},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}, "required": ["file"]}},
    },
}


def json_of(name: str) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(model=name)}}}}


def media(*media_types: str) -> dict[str, Any]:
    return {"content": {media_type: {} for media_type in media_types}}


def problems(*statuses: int) -> dict[Any, Any]:
    schema = {"schema": {"$ref": _REFERENCE.format(model="Problem")}}
    # The default description, the status's phrase, differs between Python versions.
    return {status: {"description": "A problem", "content": {PROBLEM_MEDIA_TYPE: schema}} for status in statuses}


def resource(name: str, *, url_prefix: str | None = None, tag: str | None = None) -> APIBlueprint:
    """A blueprint with the problems that any route may answer."""
    return APIBlueprint(
        name,
        __name__,
        url_prefix=url_prefix,
        abp_tags=[{"name": tag or name}],
        abp_responses=problems(400, 401, 403, 404, 414, 422, 503),
        operation_id_callback=lambda *, name, **_: name,
    )


def openapi_document(app: OpenAPI) -> dict[str, Any]:
    """One pass over all the schemas, so that two of the same name cannot overwrite each other."""
    roots, definitions = TypeAdapter.json_schemas(
        [
            ("JobRequest", "validation", REQUESTS),
            ("JobResult", "serialization", TypeAdapter(AnyResult)),
            *((model.__name__, "serialization", TypeAdapter(model)) for model in _ANSWERS),
        ],
        ref_template=_REFERENCE,
    )
    unions = {name: schema for (name, _), schema in roots.items() if "$ref" not in schema}
    document = app.api_doc
    schemas = dict(sorted((definitions["$defs"] | unions).items()))
    # The empty alternative: a service without tokens needs none.
    return {**document, "security": [{"token": []}, {}], "components": {**document["components"], "schemas": schemas}}
