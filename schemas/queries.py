"""Paths, query strings and the pages that collections are listed in."""

from functools import cache
from typing import Any, Literal

from pydantic import Field

from schemas.base import Answer, Id, Options
from schemas.datasets import Dataset
from schemas.jobs import Job, Kind, Status
from schemas.models import ModelInfo

MAX_WAIT_SECONDS = 300


class Query(Options):
    @classmethod
    @cache
    def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:  # type: ignore[override]
        """flask-openapi asks for this on every request, and building it costs more than the rest of a poll."""
        return super().model_json_schema(*args, **options)


class ItemPath(Options):
    id: Id


class PageQuery(Query):
    limit: int = Field(50, ge=1, le=500)
    after: str | None = Field(None, pattern=r"^[0-9a-f]{1,32}$")
    """The `next` of the page before."""


class JobsQuery(PageQuery):
    status: Status | None = None
    kind: Kind | None = None


class SubmitQuery(Query):
    dry_run: bool = False
    """Check the request and say how much work it is, but queue nothing."""


class WaitQuery(Query):
    wait: float = Field(0, ge=0, le=MAX_WAIT_SECONDS)
    """Answer as soon as the job ends, or after this many seconds."""


class RowsQuery(Query):
    format: Literal["csv", "parquet", "json"] = "json"


class Page(Answer):
    next: str | None
    """Pass it as `after` for the next page; null on the last."""


class DatasetPage(Page):
    items: list[Dataset]


class ModelPage(Page):
    items: list[ModelInfo]


class JobPage(Page):
    items: list[Job]


class Health(Answer):
    status: Literal["ok"] = "ok"
