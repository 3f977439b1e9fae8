"""A private service that lasts for one block of code."""

import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from signalprint.client.client import Client
from signalprint.client.errors import ServiceError
from signalprint.launcher.errors import LaunchError
from signalprint.launcher.roles import as_environment
from signalprint.launcher.service import launch


@contextmanager
def temporary_service(**settings: object) -> Iterator[Client]:
    """A client of a new service, whose data is removed afterwards. Settings are named as in `workers=2`."""
    token = secrets.token_hex(24)
    defaults = {"tokens": f"local:{token}", "redis_url": "", "storage_url": "", "log_level": "ERROR"}
    environment = as_environment(**defaults | settings)
    with (
        tempfile.TemporaryDirectory(prefix="signalprint-") as folder,
        tempfile.TemporaryFile() as log,
        launch(Path(folder), host="127.0.0.1", port=0, settings=environment, log=log) as service,
    ):
        try:
            service.await_ready()
            with Client(service.url, token) as client:
                yield client
        except (LaunchError, ServiceError) as error:
            if isinstance(error, LaunchError) or error.status == HTTPStatus.INTERNAL_SERVER_ERROR:
                # The message points to a log that is about to be removed.
                log.seek(0)
                sys.stderr.write(log.read().decode(errors="replace"))
            raise
