"""Upkeep that runs beside each worker's pool, so that busy slots never delay it."""

import subprocess
import sys
import time
from contextlib import suppress

import structlog
from celery import Celery
from redis import RedisError

from workers.jobs.broker import QUEUE, announce
from workers.jobs.leases import Leases
from workers.jobs.ledger import key

log = structlog.get_logger()

TICK_SECONDS = 0.5
SWEEP_SECONDS = 600


def reap_forever(leases: Leases, app: Celery) -> None:
    next_sweep = time.monotonic() + SWEEP_SECONDS / 10
    while True:
        time.sleep(TICK_SECONDS)
        with suppress(RedisError, OSError):
            _reap(leases, app)
            if time.monotonic() > next_sweep:
                next_sweep = time.monotonic() + SWEEP_SECONDS
                _start_sweep(leases)


def _reap(leases: Leases, app: Celery) -> None:
    for job_id in leases.reap():
        log.warning("lease expired", job_id=job_id)
    if leases.has_ready_work() and not leases.ledger.redis.exists(QUEUE):
        announce(app)


def _start_sweep(leases: Leases) -> None:
    """One worker sweeps for all, in a process of its own, because a slow store must not hold up the reaping."""
    if leases.ledger.redis.set(key("sweeping"), "", nx=True, ex=SWEEP_SECONDS - 1):
        subprocess.Popen([sys.executable, "-P", "-m", "workers.jobs.sweeper"], stdin=subprocess.DEVNULL)
