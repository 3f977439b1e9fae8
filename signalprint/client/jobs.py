"""A job on the service."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from signalprint.client.errors import JobFailed
from signalprint.client.progress import is_watched, progress_bar
from signalprint.client.records import Field, Record
from signalprint.client.report import Report
from signalprint.client.results import RESULTS, Result

if TYPE_CHECKING:
    from signalprint.client.client import Client

POLL_SECONDS = 30.0
BAR_SECONDS = 0.5
# A service with too many waiters answers a long poll at once.
LEAST_POLL_SECONDS = 0.5
# A poll that takes this much longer than it asked for is on a dead connection.
POLL_GRACE_SECONDS = 15.0


def _instant(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)


class Job(Record):
    """Its state when it was last fetched. `refresh`, `wait` and `cancel` bring it up to date."""

    id: str
    kind: str
    status: str
    progress: float
    error: dict[str, Any] | None
    attempts: int
    created_at = Field(datetime.fromisoformat)
    started_at = Field(_instant)
    finished_at = Field(_instant)
    links: dict[str, str]

    def __init__(self, fields: dict[str, Any], client: "Client") -> None:
        super().__init__(fields)
        self.client = client

    @property
    def has_ended(self) -> bool:
        return self["finished_at"] is not None

    def refresh(self) -> Self:
        return self._update("GET", "self")

    def cancel(self) -> Self:
        """A job that has ended stays as it is."""
        return self._update("POST", "cancel")

    def delete(self) -> None:
        """Removes an ended job and its result."""
        self.client.connection.call("DELETE", self.links["self"])

    def wait(self, timeout: float | None = None) -> Self:
        """Returns when the job has ended, in whatever way. A `TimeoutError` or Ctrl-C leaves it running."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        has_bar = is_watched() if self.client.progress is None else self.client.progress
        with ExitStack() as stack:
            show = None
            while not self.has_ended and not self._poll(BAR_SECONDS if has_bar else POLL_SECONDS, deadline):
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"Job {self.id} is still {self.status} after {timeout:g} seconds.")
                if has_bar:
                    show = show or stack.enter_context(progress_bar())
                    show(self.kind if self.status == "running" else f"{self.kind} ({self.status})", self.progress)
        return self

    def result(self, timeout: float | None = None) -> Result:
        """Waits for the job. Raises `JobFailed` unless it succeeds."""
        had_ended = self.has_ended
        if self.wait(timeout).status != "succeeded":
            cancelled = {"title": "Conflict", "status": 409, "detail": f"Job {self.id} was cancelled."}
            raise JobFailed(self.error or cancelled, self.id)
        fields = self.client.connection.json("GET", self.links["result"], patient=not had_ended)
        return RESULTS.get(self.kind, Result)(fields, self)

    def report(self, *, compare: Sequence[str] = (), labels: Sequence[str] = ()) -> Report:
        """`compare` holds the ids of other fingerprint jobs to show beside this one, and `labels` names them all."""
        query = {"compare": list(compare), "label": list(labels)}
        return Report(self.client.connection.call("GET", self.links["report"], params=query).text)

    def _poll(self, seconds: float, deadline: float) -> bool:
        """Whether the job has ended."""
        started = time.monotonic()
        wait = max(0.0, min(seconds, deadline - started))
        self._update("GET", "self", params={"wait": f"{wait:.3f}"}, timeout=wait + POLL_GRACE_SECONDS, patient=True)
        if not self.has_ended:
            time.sleep(max(0.0, started + min(wait, LEAST_POLL_SECONDS) - time.monotonic()))
        return self.has_ended

    def _update(self, method: str, link: str, **options: Any) -> Self:
        super().__init__(self.client.connection.json(method, self.links[link], **options))
        return self

    def __repr__(self) -> str:
        return f"Job(id={self.id!r}, kind={self.kind!r}, status={self.status!r}, progress={self.progress:.2f})"
