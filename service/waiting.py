"""Long polls. One subscription in each process wakes the requests that wait for a job to end."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from schemas.jobs import Job
from workers.jobs.ledger import Ledger, key

# Each waiter holds a thread; past this many, a poll is answered at once.
MAX_WAITERS = 448
# A notice published while the subscription was down is lost, so a waiter also looks for itself.
RECHECK_SECONDS = 1.0


class Waiters:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lock = threading.Lock()
        self._waiting: dict[threading.Event, str] = {}
        self._listener = threading.Thread(target=self._listen, daemon=True)

    def wait(self, job_id: str, read: Callable[[str], Job], *, seconds: float) -> Job:
        deadline = time.monotonic() + seconds
        with self._notice(job_id) as notice:
            while not (job := read(job_id)).has_ended and notice and (left := deadline - time.monotonic()) > 0:
                notice.wait(min(left, RECHECK_SECONDS))
                notice.clear()
        return job

    def start(self) -> None:
        self._listener.start()

    @contextmanager
    def _notice(self, job_id: str) -> Iterator[threading.Event | None]:
        notice = threading.Event()
        with self._lock:
            if has_room := len(self._waiting) < MAX_WAITERS:
                self._waiting[notice] = job_id
        try:
            yield notice if has_room else None
        finally:
            with self._lock:
                self._waiting.pop(notice, None)

    def _listen(self) -> None:
        while True:
            with suppress(RedisError), self._ledger.redis.pubsub(ignore_subscribe_messages=True) as subscription:
                subscription.subscribe(key("ended"))
                while True:
                    if message := subscription.get_message(timeout=RECHECK_SECONDS):
                        self._wake(message["data"])
            time.sleep(RECHECK_SECONDS / 4)

    def _wake(self, job_id: str) -> None:
        with self._lock:
            for notice, awaited in self._waiting.items():
                if awaited == job_id:
                    notice.set()
