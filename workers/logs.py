"""One JSON object a line on standard error, from our code and from the libraries."""

import logging
import os
import sys
import traceback
from contextlib import suppress
from typing import Any

import structlog
from structlog.typing import EventDict


class _Lines:
    """One system call a line: no lock to inherit across a fork, and a full disk stops nothing."""

    def write(self, line: str) -> None:
        with suppress(OSError):
            os.write(2, line.encode())

    def info(self, line: str) -> None:
        self.write(line + "\n")

    debug = warning = error = critical = info


def _without_message(logger: Any, method: str, event: EventDict) -> EventDict:
    """An exception's message may quote a cell or a password, so only its type and place are logged."""
    if cause := event.pop("exc_info", None):
        error = cause if isinstance(cause, BaseException) else cause[1] if isinstance(cause, tuple) else sys.exception()
        frames = traceback.extract_tb(getattr(error, "__traceback__", None))
        event["exception"] = type(error).__name__
        event["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event


def configure_logs(role: str, level: str) -> None:
    processors: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        lambda logger, method, event: {**event, "role": role, "pid": os.getpid()},
        _without_message,
    ]
    renderer = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*processors, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *names: _Lines(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(_Lines())
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=processors))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # The logger of Celery's pool otherwise adds a plain-text handler of its own.
    logging.getLogger("multiprocessing").handlers = [handler]
