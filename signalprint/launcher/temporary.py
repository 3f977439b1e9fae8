"""A private service that lasts for one block of code."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from signalprint.client import Client
from signalprint.launcher.errors import LaunchError
from signalprint.launcher.service import launch


@contextmanager
def temporary_service(**settings: object) -> Iterator[Client]:
    """A client of a new service, whose data is removed afterwards. Settings are named as in `workers=2`."""
    token = secrets.token_hex(24)
    defaults = {"tokens": f"local:{token}", "redis_url": "", "storage_url": "", "log_level": "ERROR"}
    environment = {f"SIGNALPRINT_{name.upper()}": str(value) for name, value in (defaults | settings).items()}
    with (
        tempfile.TemporaryDirectory(prefix="signalprint-") as folder,
        tempfile.TemporaryFile() as log,
        launch(Path(folder), host="127.0.0.1", port=0, settings=environment, log=log) as service,
    ):
        try:
            service.await_ready()
        except LaunchError as error:
            log.seek(0)
            raise LaunchError(f"{error}\n{log.read().decode(errors='replace')}") from None
        with Client(service.url, token) as client:
            yield client
