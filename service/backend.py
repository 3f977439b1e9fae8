"""The connections that one API process holds, and the caller's view of them."""

from dataclasses import dataclass
from typing import cast

from celery import Celery
from flask import current_app, g

from service.waiting import Waiters
from workers.files import Files
from workers.jobs.broker import create_celery
from workers.jobs.ledger import Ledger
from workers.jobs.records import Records
from workers.settings import Settings
from workers.storage import Storage


@dataclass(frozen=True)
class Backend:
    settings: Settings
    ledger: Ledger
    files: Files
    celery: Celery
    waiters: Waiters

    @classmethod
    def connect(cls, settings: Settings) -> "Backend":
        ledger = Ledger(settings.redis_url)
        return cls(settings, ledger, Files(settings.storage_url), create_celery(settings.redis_url), Waiters(ledger))


def backend() -> Backend:
    return cast("Backend", current_app.extensions["signalprint"])


def storage() -> Storage:
    return Storage(backend().files, g.owner)


def records() -> Records:
    return Records(backend().ledger, g.owner)
