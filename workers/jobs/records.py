"""One owner's jobs, as the API sees them."""

import hashlib
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

from schemas.jobs import Job, Kind, Links, Status
from schemas.problems import Conflict, InvalidInput, NotFound, Problem, TooManyJobs
from workers.jobs.ledger import Ledger, key

# A job expected to take less than this may use the slot that long jobs leave free.
QUICK_SECONDS = 3.0


def result_file(job_id: str, claim: int) -> str:
    """Each claim writes its own file, so one that lost its lease cannot replace the committed result."""
    return f"results/{job_id}-{claim}.json"


@dataclass(frozen=True)
class Idempotency:
    """Digests of a caller's key and of the request that came with it."""

    key: str
    request: str

    @classmethod
    def of(cls, caller_key: str, request: str) -> "Idempotency":
        return cls(*(hashlib.sha256(text.encode()).hexdigest() for text in (caller_key, request)))


@dataclass(frozen=True)
class Records:
    ledger: Ledger
    owner: str

    def submit(
        self,
        kind: Kind,
        request: str,
        *,
        uses: list[str],
        estimated_seconds: float,
        max_queued: int,
        idempotency: Idempotency | None = None,
    ) -> Job:
        """The job is on Redis' disk when this returns."""
        lane = "quick" if estimated_seconds < QUICK_SECONDS else "long"
        digests = (idempotency.key, idempotency.request) if idempotency else ("", "")
        job_id = self.ledger.change(
            "submit", uuid.uuid4().hex, self.owner, kind, lane, request, " ".join(uses), max_queued, *digests
        )
        if job_id is None:
            raise TooManyJobs(f"You have {max_queued:,} jobs queued, which is the limit. Wait, or cancel some.")
        return self._repeat_of(job_id, idempotency) if idempotency else self.get(job_id)

    def submitted_with(self, idempotency: Idempotency) -> Job | None:
        job_id = self.ledger.redis.get(key("idempotency", self.owner, idempotency.key))
        return None if job_id is None else self._repeat_of(job_id, idempotency)

    def get(self, job_id: str) -> Job:
        return _job(self._record(job_id))

    def page(
        self, *, kind: Kind | None, status: Status | None, limit: int, before: int | None
    ) -> tuple[list[Job], int | None]:
        """Jobs from the newest back, and the `before` of the next page."""
        index = key("jobs", self.owner, kind or "any", status or "any")
        newest = "+inf" if before is None else f"({before}"
        found = self.ledger.redis.zrevrangebyscore(index, newest, "-inf", start=0, num=limit + 1, withscores=True)
        pipeline = self.ledger.redis.pipeline(transaction=False)
        for job_id, _ in found[:limit]:
            pipeline.hmget(key("job", job_id), _FIELDS)
        jobs = [_job(_named(values)) for values in pipeline.execute() if values[0]]
        return jobs, int(found[limit - 1][1]) if len(found) > limit else None

    def result(self, job_id: str) -> tuple[Kind, str]:
        """The job's kind and the file that holds its result."""
        record = self._record(job_id)
        job = _job(record)
        if job.status != "succeeded":
            reason = job.error.detail if job.error else "" if job.has_ended else f"Poll {job.links.self}?wait=30."
            raise Conflict(f"Job {job_id} has no result: its status is {job.status}. {reason}".strip())
        return job.kind, result_file(job_id, int(record["result"]))

    def cancel(self, job_id: str) -> Job:
        self._record(job_id)
        self.ledger.change("cancel", job_id)
        return self.get(job_id)

    def delete(self, job_id: str) -> list[str]:
        """Removes the record, and returns the files that went with it."""
        record = self._record(job_id)
        if "finished_at" not in record:
            raise Conflict(f"Job {job_id} is {record['status']}. Cancel it first.")
        self.ledger.change("delete", job_id)
        return [result_file(job_id, int(record["result"]))] if "result" in record else []

    def require_unused(self, item_id: str) -> None:
        if job_id := self.ledger.redis.srandmember(key("uses", self.owner, item_id)):
            raise Conflict(f"The unfinished job {job_id} needs {item_id}. Wait for it, or cancel it.")

    def _record(self, job_id: str) -> dict[str, str]:
        record = _named(self.ledger.redis.hmget(key("job", job_id), _FIELDS))
        if record.get("owner") != self.owner:
            raise NotFound(f"There is no job {job_id}.", item_id=job_id)
        return record

    def _repeat_of(self, job_id: str, idempotency: Idempotency) -> Job:
        record = self._record(job_id)
        if record["digest"] != idempotency.request:
            raise InvalidInput(f"This Idempotency-Key was used for job {job_id}, with another body. Use a new key.")
        return _job(record)


_TIMES = ("created_at", "started_at", "finished_at")
_FIELDS = ("id", "owner", "kind", "status", "progress", "attempts", "error", "result", "digest", *_TIMES)


def _named(values: list[str | None]) -> dict[str, str]:
    return {field: value for field, value in zip(_FIELDS, values, strict=True) if value is not None}


def _job(record: dict[str, str]) -> Job:
    times = {name: datetime.fromtimestamp(int(record[name]) / 1000, UTC) if name in record else None for name in _TIMES}
    error = Problem.model_validate_json(record["error"]) if "error" in record else None
    return Job.model_validate({**record, **times, "error": error, "links": Links.of(record["id"])})
