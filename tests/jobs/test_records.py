import pytest

from schemas.problems import Conflict, InvalidInput, NotFound, Problem, TooManyJobs
from workers.formats import require_known_format
from workers.jobs.leases import Leases
from workers.jobs.messages import Crashed, Done, Failed, Postponed, Split
from workers.jobs.records import Idempotency, Records, result_file
from workers.jobs.sweeper import expire, sweep_attempts, sweep_drafts

CRASH = Crashed(problem=Problem.of(500, "died"))


@pytest.fixture
def records(ledger):
    return Records(ledger, "local")


@pytest.fixture
def leases(ledger):
    return Leases(ledger)


def submit(records, *, kind="selection", seconds=0, uses=(), max_queued=100, idempotency=None):
    options = {"uses": list(uses), "estimated_seconds": seconds, "max_queued": max_queued, "idempotency": idempotency}
    return records.submit(kind, "{}", **options).id


def claim(leases, worker="a", long_slots=9):
    return leases.claim(worker, long_slots=long_slots)


def commit(leases, order, outcome=None):
    return leases.commit(order, outcome or Done(), seconds=1)


def split(leases, shards):
    commit(leases, claim(leases), Split(stage="search", shards=shards, progress_from=0.2, progress_to=0.8))


def test_a_job_is_claimed_once_and_keeps_its_first_outcome(records, leases):
    job_id = submit(records)
    order = claim(leases)
    assert claim(leases) is None
    assert commit(leases, order)
    assert not commit(leases, order, Failed(problem=Problem.of(500, "late")))
    job = records.cancel(job_id)
    assert (job.status, job.progress, job.attempts, job.error) == ("succeeded", 1, 1, None)


def test_a_worker_that_lost_its_lease_cannot_commit(records, ledger, leases):
    job_id = submit(records)
    expiring = Leases(ledger, seconds=0)
    lost = claim(expiring)
    assert expiring.reap() == [job_id]
    current = claim(leases)
    assert not leases.renew(lost, 0.5)
    assert not commit(leases, lost)
    assert commit(leases, current)
    assert records.result(job_id) == ("selection", result_file(job_id, current.claim))
    assert records.get(job_id).attempts == 2


def test_nothing_is_reaped_until_redis_has_been_up_for_a_lease(records, ledger):
    submit(records)
    claim(Leases(ledger, seconds=0))
    assert Leases(ledger, seconds=10**6).reap() == []


def test_the_third_lost_attempt_fails_the_job_and_handing_back_is_free(records, leases):
    job_id = submit(records)
    for outcome in (Postponed(), CRASH, Postponed(), CRASH):
        commit(leases, claim(leases), outcome)
        assert records.get(job_id).status == "queued"
    commit(leases, claim(leases), CRASH)
    job = records.get(job_id)
    assert (job.status, job.attempts, job.error.detail) == ("failed", 3, "died")
    assert claim(leases) is None


def test_a_lost_shard_is_redone_alone_and_the_last_one_queues_the_merge(records, leases):
    job_id = submit(records, seconds=100)
    split(leases, 3)
    first, second, third = claim(leases), claim(leases), claim(leases)
    commit(leases, first)
    commit(leases, second, CRASH)
    commit(leases, third)
    assert records.get(job_id).progress == pytest.approx(0.6)
    again = claim(leases)
    assert (again.shard, claim(leases)) == (1, None)
    commit(leases, again)
    merge = claim(leases)
    assert (merge.shard, merge.finished_stages, merge.seconds_spent) == (None, ["search"], 4)


def test_a_job_whose_shards_all_crash_fails_after_three_attempts(records, leases):
    job_id = submit(records, seconds=100)
    split(leases, 50)
    for _ in range(3):
        commit(leases, claim(leases), CRASH)
    assert records.get(job_id).status == "failed"


def test_cancel_withdraws_running_and_waiting_shards(records, leases):
    job_id = submit(records, seconds=100)
    split(leases, 3)
    running = claim(leases)
    assert records.cancel(job_id).status == "cancelled"
    assert not leases.renew(running, 0)
    assert not leases.has_ready_work()


def test_long_jobs_leave_a_slot_for_quick_ones(records, leases):
    first, second, quick = submit(records, seconds=100), submit(records, seconds=100), submit(records)
    assert claim(leases, long_slots=1).job_id == first
    assert claim(leases, long_slots=1).job_id == quick
    assert claim(leases, long_slots=1) is None
    assert claim(leases, worker="b", long_slots=1).job_id == second


def test_a_long_job_does_not_wait_for_all_of_anothers_shards(records, leases):
    submit(records, seconds=100)
    split(leases, 500)
    later = submit(records, seconds=100)
    assert later in {claim(leases, long_slots=100).job_id for _ in range(100)}


def test_an_idempotency_key_belongs_to_one_body_and_one_owner(records, ledger):
    key = Idempotency.of("key", "body")
    assert submit(records, idempotency=key) == submit(records, idempotency=key) == records.submitted_with(key).id
    assert Records(ledger, "other").submitted_with(key) is None
    with pytest.raises(InvalidInput, match="another body"):
        submit(records, idempotency=Idempotency.of("key", "changed"))


def test_the_queue_limit_counts_each_owners_waiting_jobs(records, ledger, leases):
    submit(records, max_queued=1)
    with pytest.raises(TooManyJobs):
        submit(records, max_queued=1)
    submit(Records(ledger, "other"), max_queued=1)
    claim(leases), claim(leases)
    submit(records, max_queued=1)


def test_pages_run_from_the_newest_and_can_be_filtered(records):
    ids = [submit(records, kind=kind) for kind in ("selection", "leakage", "selection", "selection")]
    records.cancel(ids[2])

    def listed(kind=None, status=None):
        found, before = [], None
        while True:
            jobs, before = records.page(kind=kind, status=status, limit=2, before=before)
            found += [job.id for job in jobs]
            if before is None:
                return found

    assert listed() == ids[::-1]
    assert listed(kind="selection", status="queued") == [ids[3], ids[0]]
    assert listed(status="cancelled") == [ids[2]]


def test_what_an_unfinished_job_needs_is_kept(records):
    job_id = submit(records, uses=["table"])
    with pytest.raises(Conflict, match=job_id):
        records.require_unused("table")
    with pytest.raises(Conflict, match="Cancel it first"):
        records.delete(job_id)
    records.cancel(job_id)
    records.require_unused("table")
    records.delete(job_id)
    with pytest.raises(NotFound):
        records.get(job_id)


def test_the_sweeper_removes_failed_attempts_and_keeps_every_result(records, ledger, leases, storage):
    files, job_id = storage.files, submit(records)
    commit(leases, claim(leases), CRASH)
    commit(leases, claim(leases))
    kept = [result_file(job_id, 2), result_file("0" * 32, 1)]
    litter = [result_file(job_id, 1), f"shards/{job_id}/0.npz", "scratch/draft", "owners/local/datasets/half.data"]
    for name in kept + litter:
        files.write(name, b"x")
    sweep_attempts(ledger, files)
    sweep_drafts(files)
    assert all(map(files.exists, kept + litter))
    sweep_attempts(ledger, files, older_than=-1)
    sweep_drafts(files, older_than=-1)
    assert list(filter(files.exists, kept + litter)) == kept


def test_retention_spares_recent_things_and_what_is_in_use(records, ledger, storage, example):
    used, unused = storage.save_dataset(example).id, storage.save_dataset(example.head()).id
    waiting, ended = submit(records, uses=[used]), records.cancel(submit(records)).id
    expire(ledger, storage.files, older_than=3600)
    assert storage.has("datasets", unused)
    assert records.get(ended)
    expire(ledger, storage.files, older_than=-1)
    assert storage.ids("datasets") == [used]
    assert [job.id for job in records.page(kind=None, status=None, limit=9, before=None)[0]] == [waiting]


def test_a_newer_format_is_refused(ledger, storage, capsys):
    require_known_format(ledger, storage.files)
    storage.files.write("FORMAT", b"99\n")
    with pytest.raises(SystemExit):
        require_known_format(ledger, storage.files)
    assert "format 99" in capsys.readouterr().err
