import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.deployment import eventually
from signalprint.launcher.valkey import valkey_command
from workers.jobs.ledger import Ledger


@pytest.fixture(scope="package")
def redis_url():
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "redis.sock"
        with subprocess.Popen(valkey_command(folder=Path(folder), socket=socket)) as server:
            eventually(socket.exists)
            yield f"unix://{socket}"
            server.kill()


@pytest.fixture
def ledger(redis_url):
    ledger = Ledger(redis_url)
    ledger.redis.flushall()
    return ledger
