"""What every benchmark shares."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from signalprint import Client
from signalprint.launcher.temporary import temporary_service

Value = TypeVar("Value")


@contextmanager
def running_service() -> Iterator[Client]:
    """The service at SIGNALPRINT_URL, or a new one with the default settings."""
    with Client() if os.environ.get("SIGNALPRINT_URL") else temporary_service() as client:
        yield client


def timed(function: Callable[[], Value], *, repeats: int = 1) -> tuple[float, Value]:
    """The median seconds of a call, and its last value."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        value = function()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), value
