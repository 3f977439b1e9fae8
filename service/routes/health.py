from flask import Response

from schemas.problems import TryLater
from schemas.queries import Health
from service.backend import backend
from service.bodies import answer
from service.spec import json_of, resource
from workers.formats import FORMAT_FILE
from workers.jobs.leases import Leases

blueprint = resource("health", tag="operations")


@blueprint.get("/healthz", responses={200: json_of("Health")})
def healthy() -> Response:
    """The API is running"""
    return answer(Health())


@blueprint.get("/readyz", responses={200: json_of("Health")})
def ready() -> Response:
    """Redis, the storage and a warm worker answer"""
    if not Leases(backend().ledger).warm_slots():
        raise TryLater("No worker is warm yet. The first start compiles the kernels, which takes about a minute.")
    if not backend().files.exists(FORMAT_FILE):
        raise TryLater("The storage has lost its files. Check that it is mounted.")
    return answer(Health())
