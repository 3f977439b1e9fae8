"""One process of the pool: claims work, supervises its compute process, and commits the outcome."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import structlog
from redis import RedisError

from schemas.problems import Problem
from workers.jobs.compute_handle import ComputeHandle
from workers.jobs.leases import Leases
from workers.jobs.messages import Crashed, Failed, Order, Outcome, Postponed, Progress, Split, Warm
from workers.settings import Settings

log = structlog.get_logger()

CHECK_SECONDS = 0.05
RENEW_SECONDS = 0.25
RETRY_SECONDS = 0.25


@dataclass
class Slot:
    settings: Settings
    leases: Leases
    worker: str
    index: int
    announce: Callable[[int], None]
    """Wakes that many idle slots, on any worker."""
    is_stopping: bool = False

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._compute = ComputeHandle(self.index)

    def stop(self) -> None:
        self.is_stopping = True

    def keep_warm(self) -> None:
        """Unless the slot is at work, which sees to that itself."""
        if self._lock.acquire(blocking=False):
            try:
                self._await_warm()
            finally:
                self._lock.release()

    def report_if_warm(self) -> None:
        if self._compute.is_warm:
            self.leases.report_warm(self.worker, self.index, of=self.settings.slots)

    def drain(self) -> None:
        """Works until nothing is ready, so that no job waits on a message that was lost."""
        with self._lock:
            while self._await_warm() and (order := self._claim()):
                with structlog.contextvars.bound_contextvars(job_id=order.job_id, shard=order.shard):
                    self._work(order)

    def _await_warm(self) -> bool:
        """Replaces a dead compute process. False if the slot is told to stop first."""
        while not self.is_stopping and not self._compute.is_warm:
            if self._compute.is_alive:
                self._compute.receive(RENEW_SECONDS)
            elif self._compute.could_not_start:
                # A broken installation: stopping the worker shows it to whoever supervises that.
                log.error("the compute process cannot start")
                os.kill(os.getppid(), signal.SIGTERM)
                self.stop()
            else:
                self._compute.kill()
                self._compute = ComputeHandle(self.index)
        return not self.is_stopping

    def _claim(self) -> Order | None:
        with suppress(RedisError):
            return self.leases.claim(self.worker, long_slots=self.settings.workers)
        return None

    def _work(self, order: Order) -> None:
        log.info("work started")
        started = time.monotonic()
        outcome: Outcome = Postponed()
        try:
            outcome = self._supervise(order, started)
        except BaseException:
            self._compute.kill()
            raise
        finally:
            # Also on the SystemExit of a SIGTERM, which hands the job back.
            self._commit(order, outcome, seconds=time.monotonic() - started)

    def _supervise(self, order: Order, started: float) -> Outcome:
        self._compute.send(order)
        progress, renewed = 0.0, started
        while True:
            report = self._compute.receive(CHECK_SECONDS)
            if isinstance(report, Progress):
                progress = report.fraction
            elif report is not None and not isinstance(report, Warm):
                return report
            now = time.monotonic()
            interruption = self._interruption(seconds=order.seconds_spent + now - started)
            if interruption is None and now - renewed >= RENEW_SECONDS:
                interruption, renewed = self._renew(order, progress), now
            if interruption is not None:
                self._compute.kill()
                return interruption

    def _interruption(self, *, seconds: float) -> Outcome | None:
        if self.is_stopping:
            return Postponed()
        if seconds > self.settings.job_seconds:
            return _over_limit(f"{self.settings.job_seconds:g} seconds", "SIGNALPRINT_JOB_SECONDS")
        if self._compute.memory_mb() > self.settings.job_memory_mb:
            return _over_limit(f"{self.settings.job_memory_mb:,} MB of memory", "SIGNALPRINT_JOB_MEMORY_MB")
        return None

    def _renew(self, order: Order, progress: float) -> Outcome | None:
        # Work goes on through an outage, because the lease may well survive it.
        with suppress(RedisError):
            return None if self.leases.renew(order, progress) else Postponed()
        return None

    def _commit(self, order: Order, outcome: Outcome, *, seconds: float) -> None:
        while True:
            with suppress(RedisError):
                is_held = self.leases.commit(order, outcome, seconds=seconds)
                log.info("work ended", outcome=outcome.type if is_held else "withdrawn", seconds=round(seconds, 4))
                if isinstance(outcome, Split | Crashed | Postponed):
                    self.announce(len(self.leases.warm_slots()))
                return
            if self.is_stopping:
                return
            time.sleep(RETRY_SECONDS)


def _over_limit(limit: str, setting: str) -> Failed:
    detail = f"The job passed its limit of {limit}. Make it smaller, or have the operator raise {setting}."
    return Failed(problem=Problem.of(422, detail))
