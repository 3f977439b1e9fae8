"""The worker role: a Celery pool of slots, and the reaper."""

import os
import socket
import threading
import uuid
import warnings
from contextlib import suppress
from typing import Any

from billiard.process import active_children
from celery import signals
from celery.exceptions import SecurityWarning
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from workers.files import Files
from workers.formats import require_known_format
from workers.jobs import pool
from workers.jobs.broker import create_celery
from workers.jobs.leases import Leases
from workers.jobs.ledger import Ledger
from workers.jobs.reaper import reap_forever
from workers.logs import configure_logs
from workers.settings import load_settings


class PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, connection: Any) -> Any:
        """Celery's own pauses grow to 30 s, and no setting shortens them."""
        return connection.ensure_connection(interval_start=0.5, interval_max=0.5, callback=maybe_shutdown)


def hand_back_work(**_: object) -> None:
    for process in active_children():
        with suppress(ProcessLookupError):
            os.kill(process.pid, pool.STOP_SIGNAL)


def main() -> None:
    settings = load_settings()
    configure_logs("worker", settings.log_level)
    ledger = Ledger(settings.redis_url)
    require_known_format(ledger, Files(settings.storage_url))
    leases = Leases(ledger, settings.lease_seconds)
    # An app of its own, because the pool forks from this process while the reaper may be sending.
    reaper = threading.Thread(target=reap_forever, args=(leases, create_celery(settings.redis_url)), daemon=True)
    signals.worker_ready.connect(lambda **_: reaper.start(), weak=False)
    signals.worker_shutting_down.connect(hand_back_work)
    warnings.simplefilter("ignore", SecurityWarning)
    app = create_celery(settings.redis_url)
    app.conf.imports = [pool.__name__]
    app.Worker(
        hostname=f"{uuid.uuid4().hex[:8]}@{socket.gethostname()}",
        concurrency=settings.slots,
        consumer_cls=PromptConsumer,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main()
