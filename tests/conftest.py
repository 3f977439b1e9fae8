import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from signalprint.launcher.temporary import temporary_service
from workers.context import Context
from workers.files import Files
from workers.storage import Storage

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# As in the compute process, where the job's own threads are the only parallelism.
threadpool_limits(1)
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture
def storage(tmp_path):
    return Storage(Files(str(tmp_path / "storage")))


@pytest.fixture
def context(storage):
    return Context(storage, threads=2)


@pytest.fixture(scope="session")
def example_file():
    return ROOT / "examples" / "monthly_events.csv"


@pytest.fixture
def example(example_file):
    return pd.read_csv(example_file)


@pytest.fixture(scope="session")
def real_data():
    folder = ROOT.parent / "shared" / "data" / "real"
    if not folder.is_dir():
        pytest.skip("the public data files are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def client():
    """A client of a real service that the tests share."""
    with temporary_service(workers=1, quick_workers=0, api_processes=1, tokens="") as client:
        yield client


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A service takes seconds to start, so the tests that share one run in one process."""
    for item in items:
        for fixture in {"client", "deployment"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(fixture))
