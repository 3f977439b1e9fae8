"""The connection to Redis, and the one script that changes job records."""

from importlib.resources import files
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry


def key(*parts: str) -> str:
    return ":".join(("signalprint", *parts))


class Ledger:
    def __init__(self, url: str) -> None:
        # One retry replaces a connection that a restart of Redis left dead; every action is safe to repeat.
        pool = redis.BlockingConnectionPool.from_url(
            url,
            decode_responses=True,
            protocol=2,
            max_connections=64,
            timeout=5,
            socket_timeout=3,
            socket_connect_timeout=1,
            retry=Retry(NoBackoff(), 1),
        )
        self.redis: Any = redis.Redis(connection_pool=pool)
        self._script = self.redis.register_script(files(__package__).joinpath("records.lua").read_text())

    def change(self, action: str, *arguments: str | float) -> Any:
        return self._script(args=[action, *arguments])

    def now(self) -> float:
        """The server's clock, in milliseconds."""
        seconds, microseconds = self.redis.time()
        return float(seconds * 1000 + microseconds / 1000)
