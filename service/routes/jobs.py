from flask import Response

from schemas.queries import ItemPath, JobPage, JobsQuery, SubmitQuery, WaitQuery
from service.backend import backend, records
from service.bodies import answer
from service.spec import json_of, problems, resource
from service.submission import plan_job, read_request, submit_job

blueprint = resource("jobs", url_prefix="/v1")


@blueprint.post(
    "/jobs",
    request_body={"required": True, **json_of("JobRequest")},
    responses={200: json_of("Plan"), 202: json_of("Job"), **problems(413, 429, 507)},
)
def submit(query: SubmitQuery) -> Response:
    """Submit a job

    A request that repeats an `Idempotency-Key` header gets the first one's job, or 422 if its body differs.
    """
    if query.dry_run:
        return answer(plan_job(read_request()))
    job = submit_job(read_request())
    return answer(job, 202, location=job.links.self)


@blueprint.get("/jobs", responses={200: json_of("JobPage")})
def list_jobs(query: JobsQuery) -> Response:
    """List jobs, newest first"""
    before = None if query.after is None else int(query.after, 16)
    jobs, cursor = records().page(kind=query.kind, status=query.status, limit=query.limit, before=before)
    return answer(JobPage(items=jobs, next=None if cursor is None else f"{cursor:x}"))


@blueprint.get("/jobs/<id>", responses={200: json_of("Job")})
def get_job(path: ItemPath, query: WaitQuery) -> Response:
    """Poll a job"""
    return answer(backend().waiters.wait(path.id, records().get, seconds=query.wait))


@blueprint.get("/jobs/<id>/result", responses={200: json_of("JobResult"), **problems(409)})
def get_result(path: ItemPath) -> Response:
    """Get the result of a job that succeeded"""
    _, file = records().result(path.id)
    return Response(backend().files.read(file), mimetype="application/json")


@blueprint.post("/jobs/<id>/cancel", responses={200: json_of("Job")})
def cancel_job(path: ItemPath) -> Response:
    """Cancel a job, unless it has ended"""
    return answer(records().cancel(path.id))


@blueprint.delete("/jobs/<id>", responses={204: None, **problems(409)})
def delete_job(path: ItemPath) -> Response:
    """Delete an ended job and its result"""
    for file in records().delete(path.id):
        backend().files.remove(file)
    return Response(status=204)
