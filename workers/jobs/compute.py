"""The compute process: loads every kernel once, then runs orders until its pool process goes away."""

import gc
import os
import signal
import sys
import threading
import time
import warnings
from multiprocessing.connection import Connection
from typing import get_args

import structlog

from schemas.jobs import Kind
from workers.files import Files
from workers.jobs.execution import Executor
from workers.jobs.messages import Order, Progress, Report, Warm
from workers.kinds import analysis
from workers.logs import configure_logs
from workers.settings import load_settings

PROGRESS_SECONDS = 0.1
IDLE_SECONDS = 5


class Reporter:
    """An analysis may report progress from several threads, and far more often than anyone reads it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._next_progress = 0.0

    def send(self, report: Report) -> None:
        with self._lock:
            self._connection.send_bytes(report.model_dump_json().encode())

    def progress(self, fraction: float) -> None:
        if (now := time.monotonic()) >= self._next_progress:
            self._next_progress = now + PROGRESS_SECONDS
            self.send(Progress(fraction=fraction))


def exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def warm_up(slot: int) -> None:
    # Each slot starts at another kind, so that an empty kernel cache is filled in parallel.
    kinds = get_args(Kind)
    for index in range(len(kinds)):
        analysis(kinds[(slot + index) % len(kinds)])
    gc.freeze()


def serve(connection: Connection, executor: Executor) -> None:
    reporter = Reporter(connection)
    reporter.send(Warm())
    while True:
        if not connection.poll(IDLE_SECONDS):
            executor.forget()
        order = Order.model_validate_json(connection.recv_bytes())
        with structlog.contextvars.bound_contextvars(job_id=order.job_id):
            reporter.send(executor.execute(order, reporter.progress))


def main(descriptor: int, parent: int, slot: int) -> None:
    # The pool process decides when this one ends, also when a signal goes to the whole group.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=exit_with, args=(parent,), daemon=True).start()
    # A library's warning may quote a caller's data.
    warnings.simplefilter("ignore")
    settings = load_settings()
    configure_logs("compute", settings.log_level)
    warm_up(slot)
    try:
        serve(Connection(descriptor), Executor(Files(settings.storage_url), threads=settings.threads))
    except (EOFError, ConnectionError):
        os._exit(0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
