"""Removes what failed attempts left behind, and what has outlived the operator's retention."""

import time
from contextlib import suppress
from typing import get_args

from schemas.problems import Conflict, NotFound
from workers.files import SCRATCH, Files
from workers.jobs.ledger import Ledger, key
from workers.jobs.records import Records, result_file
from workers.logs import configure_logs
from workers.settings import load_settings
from workers.storage import Collection, Storage

# By then a process that lost its lease has been killed, and writes no more.
LITTER_SECONDS = 60
# No upload or write is idle for this long.
SCRATCH_SECONDS = 6 * 3600


def sweep_attempts(ledger: Ledger, files: Files, *, older_than: float = LITTER_SECONDS) -> None:
    """Only files that a record names as litter go, so an empty or wrong Redis cannot cost a result."""
    for entry in ledger.redis.zrangebyscore(key("litter"), "-inf", ledger.now() - older_than * 1000):
        job_id, claims, kept = entry.split("/")
        files.remove(f"shards/{job_id}")
        for claim in set(range(1, int(claims) + 1)) - {int(kept)}:
            files.remove(result_file(job_id, claim))
        ledger.redis.zrem(key("litter"), entry)


def sweep_drafts(files: Files, *, older_than: float = SCRATCH_SECONDS) -> None:
    drafts = [f"{SCRATCH}/{name}" for name in files.names(SCRATCH)]
    for storage in Storage.of_every_owner(files):
        drafts += storage.undescribed_files()
    for draft in drafts:
        with suppress(FileNotFoundError):
            if files.written_at(draft) < time.time() - older_than:
                files.remove(draft)


def expire(ledger: Ledger, files: Files, *, older_than: float) -> None:
    """Holdout looks never expire: forgetting one would make a holdout seem fresh."""
    for job_id in ledger.redis.zrangebyscore(key("ended"), "-inf", ledger.now() - older_than * 1000):
        ledger.change("delete", job_id)
    for storage in Storage.of_every_owner(files):
        for collection in get_args(Collection):
            for item_id in storage.ids(collection):
                with suppress(Conflict, NotFound, FileNotFoundError):
                    if storage.saved_at(collection, item_id) < time.time() - older_than:
                        Records(ledger, storage.owner).require_unused(item_id)
                        storage.delete(collection, item_id)


def main() -> None:
    settings = load_settings()
    configure_logs("sweeper", settings.log_level)
    ledger, files = Ledger(settings.redis_url), Files(settings.storage_url)
    if settings.retention_days is not None:
        expire(ledger, files, older_than=settings.retention_days * 86400)
    sweep_attempts(ledger, files)
    sweep_drafts(files)


if __name__ == "__main__":
    main()
