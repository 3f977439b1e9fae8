"""A slot with its real compute process and real Redis, driven without Celery."""

import json
import subprocess
import sys

import pytest

from benchmarks import workloads
from workers.jobs.leases import Leases
from workers.jobs.records import Records
from workers.jobs.slot import Slot
from workers.settings import Settings


@pytest.fixture
def slot(redis_url, ledger, storage, monkeypatch):
    monkeypatch.setenv("SIGNALPRINT_REDIS_URL", redis_url)
    monkeypatch.setenv("SIGNALPRINT_STORAGE_URL", storage.files.location(""))
    slot = Slot(Settings(), Leases(ledger), "worker", 0, announce=lambda count: None)
    slot.keep_warm()
    yield slot
    slot._compute.kill()


def run(slot, ledger, request):
    records = Records(ledger, "local")
    job = records.submit(request["kind"], json.dumps(request), uses=[], estimated_seconds=0, max_queued=1)
    # Not `drain`, which would go on to warm a new compute process.
    while order := slot._claim():
        slot._work(order)
    return records.get(job.id)


def test_the_time_limit_stops_a_kernel(slot, ledger, storage):
    slot.settings.job_seconds = 0.5
    job = run(slot, ledger, workloads.search(storage.save_dataset(workloads.events(columns=200)).id, size=4))
    assert (job.status, job.attempts) == ("failed", 1)
    assert "0.5 seconds" in job.error.detail
    assert not slot._compute.is_alive


def test_the_memory_limit_stops_a_large_job_and_spares_a_small_one(slot, ledger, storage):
    slot.settings.job_memory_mb = int(slot._compute.memory_mb()) + 100
    small, large = (storage.save_dataset(workloads.events(rows=rows, columns=40)).id for rows in (200, 300_000))
    assert run(slot, ledger, workloads.search(small, size=1)).status == "succeeded"
    job = run(slot, ledger, workloads.search(large, size=2))
    assert (job.status, job.attempts) == ("failed", 1)
    assert "MB of memory" in job.error.detail


FIRST_JOBS = """
import sys
from numba.core import event
from benchmarks import workloads as w
from workers.context import Context
from workers.files import Files
from workers.jobs.compute import warm_up
from workers.kinds import REQUESTS, analysis
from workers.storage import Storage

warm_up(0)
loaded = set(sys.modules)
storage = Storage(Files(sys.argv[1]))
table = storage.save_dataset(w.events(columns=3)).id
requests = [w.search(table, luck={}), w.search(table, model={"type": "ridge"}), w.audit(table), w.lags(table)]
requests += [w.fingerprint(table, model=model) for model in ("logistic", "random_forest", "gradient_boosting", "mlp")]
with event.install_recorder("numba:compile") as compilations:
    for request in map(REQUESTS.validate_python, requests):
        analysis(request.kind)(request, Context(storage))
print(len(compilations.buffer), [name for name in set(sys.modules) - loaded if name.startswith("workers")])
"""


def test_no_job_compiles_anything_or_loads_a_kernel(tmp_path):
    first_jobs = subprocess.run([sys.executable, "-c", FIRST_JOBS, tmp_path], capture_output=True, text=True)
    assert first_jobs.stdout == "0 []\n", first_jobs.stderr
