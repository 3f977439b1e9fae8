"""What every request and result is made of."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StringConstraints

Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
Name = Annotated[str, StringConstraints(min_length=1, max_length=500)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]

# NaN and infinity are written as null.
Number = float | None

# A whole number where the time column holds whole numbers, otherwise an ISO 8601 date or timestamp.
Instant = Annotated[StrictInt, Field(gt=-(2**62), lt=2**62)] | Annotated[str, StringConstraints(max_length=40)]

DURATION_PATTERN = (
    r"^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?"
    r"(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$"
)
Duration = Annotated[str, StringConstraints(pattern=DURATION_PATTERN, min_length=3)]

# A number of periods (distinct values of the time column), or an ISO 8601 duration such as P3M.
Span = Annotated[StrictInt, Field(ge=0, le=10**7)] | Duration


class Options(BaseModel):
    """Something a caller sends. A misspelt field is refused, never ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Answer(BaseModel):
    """Something the service sends."""

    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class JobRequest(Options):
    """The body of `POST /v1/jobs`. Each kind adds a literal `kind`."""

    def dataset_ids(self) -> list[str]:
        """The stored datasets that the job reads, which cannot be deleted while it is unfinished."""
        return []

    def model_ids(self) -> list[str]:
        """Likewise for stored models."""
        return []


class Provenance(Answer):
    request: dict[str, Any]
    """The request with its defaults filled in."""
    datasets: list[Id]
    models: list[Id]
    seed: int | None
    versions: dict[str, str]


class Result(Answer):
    notes: list[str]
    """Each row left out, value filled in and approximation made."""
    provenance: Provenance
