from typing import Annotated

from flask import Response
from pydantic import Field, StringConstraints

from schemas.base import Id
from schemas.problems import InvalidInput
from schemas.queries import ItemPath, Query
from service.backend import backend, records
from service.reports.kinds import report, side_by_side
from service.reports.page import Page
from service.spec import media, problems, resource

MOST_COMPARED = 6

blueprint = resource("reports", url_prefix="/v1", tag="jobs")


class ReportQuery(Query):
    compare: list[Id] = Field([], max_length=MOST_COMPARED - 1)
    """Further fingerprint jobs, to show beside this one."""
    label: list[Annotated[str, StringConstraints(min_length=1, max_length=60)]] = Field([], max_length=MOST_COMPARED)
    """A name for each of the compared jobs, this one first."""


@blueprint.get("/jobs/<id>/report", responses={200: media("text/html"), **problems(409)})
def get_report(path: ItemPath, query: ReportQuery) -> Response:
    """Get the result as one self-contained HTML page"""
    if query.compare or query.label:
        page = _comparison([path.id, *query.compare], query.label)
    else:
        kind, file = records().result(path.id)
        page = report(path.id, kind, backend().files.read(file))
    # The sandbox gives the page an origin of its own, with no standing at this service.
    policy = f"{page.policy}; sandbox allow-scripts allow-modals"
    return Response(page.html, headers={"Content-Security-Policy": policy}, mimetype="text/html")


def _comparison(job_ids: list[str], labels: list[str]) -> Page:
    if len(set(job_ids)) < max(2, len(job_ids)):
        raise InvalidInput("Name the other fingerprint jobs in `compare`, each once.", pointer="/compare")
    if labels and not len(labels) == len(set(labels)) == len(job_ids):
        raise InvalidInput(f"Give {len(job_ids)} different labels, this job's first, or none.", pointer="/label")
    return side_by_side({job_id: _stored_fingerprint(job_id) for job_id in job_ids}, labels)


def _stored_fingerprint(job_id: str) -> bytes:
    kind, file = records().result(job_id)
    if kind != "fingerprint":
        raise InvalidInput(f"Job {job_id} is a {kind} job. Only fingerprints can be compared.", pointer="/compare")
    return backend().files.read(file)
