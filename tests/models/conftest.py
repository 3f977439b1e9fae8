import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """Again, for the OpenMP libraries that the test modules have loaded. Their threads spin on a busy machine."""
    threadpool_limits(1)
