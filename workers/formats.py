"""The version of what is kept in Redis and in storage. A release that changes either migrates here."""

import time

import structlog
from redis import RedisError

from schemas.problems import TryLater
from workers.files import Files
from workers.jobs.ledger import Ledger, key
from workers.settings import refuse_to_start

log = structlog.get_logger()

FORMAT_VERSION = "1"
FORMAT_FILE = "FORMAT"


def require_known_format(ledger: Ledger, files: Files) -> None:
    """Waits until both answer, and stamps them if they are new."""
    for place, version in _await_versions(ledger, files).items():
        if version != FORMAT_VERSION:
            refuse_to_start(
                f"{place} holds data of format {version}, but this release reads format {FORMAT_VERSION}. "
                "Upgrade signalprint. Nothing was changed."
            )


def _await_versions(ledger: Ledger, files: Files) -> dict[str, str]:
    while True:
        try:
            if not files.exists(FORMAT_FILE):
                files.write(FORMAT_FILE, f"{FORMAT_VERSION}\n".encode())
            ledger.redis.set(key("format"), FORMAT_VERSION, nx=True)
            return {"The storage": files.read(FORMAT_FILE).decode().strip(), "Redis": ledger.redis.get(key("format"))}
        except (RedisError, TryLater, FileNotFoundError) as error:
            waiting_for = "Redis" if isinstance(error, RedisError) else "the storage"
            log.warning(f"waiting for {waiting_for}", cause=type(error.__cause__ or error).__name__)
            time.sleep(0.5)
