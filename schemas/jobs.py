"""A job's state."""

from datetime import datetime
from typing import Literal

from schemas.base import Answer, Id
from schemas.problems import Problem

Kind = Literal["selection", "leakage", "fingerprint", "features"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Links(Answer):
    self: str
    result: str
    report: str
    cancel: str

    @classmethod
    def of(cls, job_id: str) -> "Links":
        job = f"/v1/jobs/{job_id}"
        return cls(self=job, result=f"{job}/result", report=f"{job}/report", cancel=f"{job}/cancel")


class Job(Answer):
    id: Id
    kind: Kind
    status: Status
    progress: float
    """From 0 to 1."""
    error: Problem | None
    attempts: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    links: Links

    @property
    def has_ended(self) -> bool:
        return self.finished_at is not None
