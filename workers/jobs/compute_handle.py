"""A pool process's hold on its compute process."""

import os
import signal
import subprocess
import sys
from multiprocessing import Pipe

import psutil

from schemas.problems import Problem
from workers.jobs.messages import REPORTS, Crashed, Order, Report, Warm

# A job's own threads are its only parallelism, which keeps results the same for any number of cores.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc returns each freed array to the system, and page faults take an eighth of a small job.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


class ComputeHandle:
    """The process is spawned, never forked: a fork after OpenMP has run can hang."""

    def __init__(self, slot: int) -> None:
        self._has_warmed = False
        self._connection, theirs = Pipe()
        arguments = map(str, (theirs.fileno(), os.getpid(), slot))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "workers.jobs.compute", *arguments],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=_KEEP_FREED_MEMORY | dict(os.environ) | _ONE_THREAD,
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def is_warm(self) -> bool:
        return self._has_warmed and self.is_alive

    @property
    def could_not_start(self) -> bool:
        """It ended before it was warm, by an error of its own rather than a signal."""
        return not self._has_warmed and (self._process.poll() or 0) > 0

    def memory_mb(self) -> float:
        try:
            return psutil.Process(self._process.pid).memory_info().rss / 2**20
        except psutil.NoSuchProcess:
            return 0.0

    def send(self, order: Order) -> None:
        try:
            self._connection.send_bytes(order.model_dump_json().encode())
        except ConnectionError:
            # `receive` reports the death.
            return

    def receive(self, timeout: float) -> Report | None:
        try:
            report = REPORTS.validate_json(self._connection.recv_bytes()) if self._connection.poll(timeout) else None
        except (EOFError, OSError):
            return Crashed(problem=_crash_problem(self._process.wait()))
        self._has_warmed |= isinstance(report, Warm)
        return report

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()


def _crash_problem(status: int) -> Problem:
    cause = f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
    advice = " The system does that when memory runs out: use fewer rows or features, or a larger worker."
    return Problem.of(
        500,
        f"The job's process died in each of three attempts, the last time with {cause}."
        + (advice if status == -signal.SIGKILL else ""),
    )
