"""The report of each kind of job."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import TypeVar

from pydantic import ValidationError

from schemas.base import Result
from schemas.features import FeaturesResult
from schemas.jobs import Kind
from schemas.leakage import LeakageResult
from schemas.problems import Conflict
from schemas.selection import SelectionResult
from service.reports import comparison, features, fingerprint, fingerprint_charts, leakage, selection, selection_charts
from service.reports.page import Page, render

SomeResult = TypeVar("SomeResult", bound=Result)

_REPORTS: dict[Kind, tuple[type[Result], ModuleType, ModuleType | None]] = {
    "selection": (SelectionResult, selection, selection_charts),
    "leakage": (LeakageResult, leakage, leakage),
    "fingerprint": (fingerprint.Fingerprint, fingerprint, fingerprint_charts),
    "features": (FeaturesResult, features, None),
}


def report(job_id: str, kind: Kind, stored_result: bytes) -> Page:
    schema, words, charts = _REPORTS[kind]
    result = _read(schema, job_id, stored_result)
    return render(kind, words.finding(result), job_id=job_id, result=result, words=words, charts=charts)


def side_by_side(stored_results: Mapping[str, bytes], labels: Sequence[str] = ()) -> Page:
    """Of fingerprints, by their jobs' ids."""
    by_id = {job_id: _read(fingerprint.Fingerprint, job_id, stored) for job_id, stored in stored_results.items()}
    labels = labels or [comparison.default_label(place, result) for place, result in enumerate(by_id.values())]
    results, job_ids = dict(zip(labels, by_id.values(), strict=True)), dict(zip(labels, by_id, strict=True))
    finding = comparison.finding(results)
    return render("comparison", finding, job_ids=job_ids, results=results, words=fingerprint, charts=comparison)


def _read(schema: type[SomeResult], job_id: str, stored_result: bytes) -> SomeResult:
    try:
        return schema.model_validate_json(stored_result)
    except ValidationError as error:
        raise Conflict(
            f"The result of job {job_id} does not have the fields that this release's report needs. "
            f"Get it as JSON from /v1/jobs/{job_id}/result, or run the job again."
        ) from error
