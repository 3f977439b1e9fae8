"""The kinds of job. Each has its schemas, and a package here with `plan.plan` and `job.run`."""

from collections.abc import Callable
from importlib import import_module
from typing import Annotated, cast

from pydantic import Field, TypeAdapter

from schemas.base import JobRequest, Result
from schemas.features import FeaturesRequest, FeaturesResult
from schemas.fingerprint import FingerprintRequest, FingerprintResult
from schemas.jobs import Kind
from schemas.leakage import LeakageRequest, LeakageResult
from schemas.plans import Plan
from schemas.selection import SelectionRequest, SelectionResult
from workers.context import Context
from workers.storage import Storage

AnyRequest = SelectionRequest | LeakageRequest | FingerprintRequest | FeaturesRequest
AnyResult = SelectionResult | LeakageResult | FingerprintResult | FeaturesResult

REQUESTS: TypeAdapter[AnyRequest] = TypeAdapter(Annotated[AnyRequest, Field(discriminator="kind")])


def planner(kind: Kind) -> Callable[[JobRequest, Storage], Plan]:
    return cast("Callable[[JobRequest, Storage], Plan]", import_module(f"workers.{kind}.plan").plan)


def analysis(kind: Kind) -> Callable[[JobRequest, Context], Result]:
    """Importing an analysis compiles its kernels, which only the compute process may do."""
    return cast("Callable[[JobRequest, Context], Result]", import_module(f"workers.{kind}.job").run)
