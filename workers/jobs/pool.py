"""What runs in each process of Celery's pool. It inherits nothing, because macOS spawns these where Linux forks."""

import signal
import threading
import time
from contextlib import suppress
from functools import partial

from billiard.process import current_process
from celery import current_app, shared_task, signals
from redis import RedisError

from workers.jobs.broker import TASK, announce
from workers.jobs.leases import Leases
from workers.jobs.ledger import Ledger
from workers.jobs.slot import Slot
from workers.logs import configure_logs
from workers.settings import load_settings

# Tells a pool process to hand its work back and take no more.
STOP_SIGNAL = signal.SIGUSR2
BEAT_SECONDS = 1

_slot: Slot


def open_slot(sender: str, **_: object) -> None:
    """Celery sends this process nothing until this returns, which is when its compute process is warm."""
    global _slot
    settings = load_settings()
    configure_logs("worker", settings.log_level)
    leases = Leases(Ledger(settings.redis_url), settings.lease_seconds)
    _slot = Slot(
        settings, leases, sender, current_process().index, partial(announce, current_app._get_current_object())
    )
    signal.signal(STOP_SIGNAL, lambda *_: _slot.stop())
    _slot.keep_warm()
    threading.Thread(target=_beat, args=(_slot,), daemon=True).start()


def work() -> None:
    _slot.drain()


def _beat(slot: Slot) -> None:
    while not slot.is_stopping:
        with suppress(RedisError):
            slot.keep_warm()
            slot.report_if_warm()
        time.sleep(BEAT_SECONDS)


shared_task(name=TASK)(work)
signals.worker_process_init.connect(open_slot)
# A receiver stops Celery from setting up logs of its own.
signals.setup_logging.connect(lambda **_: None, weak=False)
