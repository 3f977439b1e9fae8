"""HTTP calls that are repeated while that can help.

Every call is safe to repeat: an upload's id comes from its content, and a submission carries an idempotency key.
"""

import os
import random
import time
from contextlib import suppress
from typing import IO, Any

import httpx

from signalprint.client.errors import ServiceError, ServiceUnreachable, SignalprintError

# Reading a file of several gigabytes takes the service minutes.
TIMEOUT = httpx.Timeout(600, connect=5)
PASSING_STATUSES = (429, 502, 503, 504)
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 2.0

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    def __init__(self, url: str, token: str | None, *, retry_seconds: float) -> None:
        self.url = url
        self.retry_seconds = retry_seconds
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=TIMEOUT,
            # A proxy from the environment cannot reach this machine's own ports, and would be handed the data.
            trust_env=_host(url) not in _LOOPBACK,
        )

    def json(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        response = self.call(method, path, **options)
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise SignalprintError(f"What answers at {self.url} is not signalprint. Check the URL.") from None

    def call(
        self, method: str, path: str, *, patient: bool = False, into: IO[bytes] | None = None, **options: Any
    ) -> httpx.Response:
        """`patient` also waits for a service that does not listen. `into` takes the answer's body as it arrives."""
        if self.http.is_closed:
            raise ServiceUnreachable(f"The client of {self.url} is closed. Fetch what you need before closing it.")
        pauses = _Pauses(self.retry_seconds)
        while True:
            try:
                response = self._send(method, path, into, options)
            except httpx.TransportError as error:
                never_reached = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and not pauses.taken
                if (never_reached and not patient) or not pauses.take():
                    raise ServiceUnreachable(
                        f"No answer from {self.url} ({str(error) or type(error).__name__}). "
                        "Check the URL, or start a service with `signalprint serve`."
                    ) from None
                continue
            # An earlier try may have deleted it, and only the answer was lost.
            if response.is_success or (method == "DELETE" and response.status_code == 404 and pauses.taken):
                return response
            if response.status_code not in PASSING_STATUSES or not pauses.take(at_least=_retry_after(response)):
                raise ServiceError(_problem(response))

    def _send(self, method: str, path: str, into: IO[bytes] | None, options: dict[str, Any]) -> httpx.Response:
        if hasattr(options.get("content"), "seek"):
            options = _with_streamed_file(options)
        with self.http.stream(method, path, **options) as response:
            if into is None or not response.is_success:
                response.read()
            else:
                into.seek(0)
                into.truncate()
                into.writelines(response.iter_bytes())
        return response


class _Pauses:
    """Doubling pauses within a budget that starts at the first failure, since a long poll may have run before it."""

    def __init__(self, seconds: float) -> None:
        self.taken = 0
        self._seconds = seconds
        self._next = FIRST_PAUSE_SECONDS

    def take(self, *, at_least: float = 0) -> bool:
        """Sleeps, unless that would pass the budget."""
        if not self.taken:
            self._deadline = time.monotonic() + self._seconds
        # The jitter keeps many clients from returning at one instant.
        pause = at_least + self._next * random.uniform(0.5, 1)
        if time.monotonic() + pause > self._deadline:
            return False
        time.sleep(pause)
        self.taken += 1
        self._next = min(2 * self._next, LONGEST_PAUSE_SECONDS)
        return True


def _with_streamed_file(options: dict[str, Any]) -> dict[str, Any]:
    """Sends the file from its start. httpx's own pieces of 64 KiB would double the time of a large upload."""
    file = options["content"]
    headers = {**options.get("headers", {}), "Content-Length": str(file.seek(0, os.SEEK_END))}
    file.seek(0)
    return {**options, "headers": headers, "content": iter(lambda: file.read(2**20), b"")}


def _host(url: str) -> str:
    with suppress(httpx.InvalidURL):
        if (parsed := httpx.URL(url)).scheme in ("http", "https") and parsed.host:
            return parsed.host
    raise ValueError(f"{url!r} is not a service's URL. Give one like http://127.0.0.1:8000.")


def _retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


def _problem(response: httpx.Response) -> dict[str, Any]:
    """A gateway or another program at the address answers in its own way."""
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        with suppress(ValueError, TypeError):
            if {"status", "detail"} <= (problem := dict(response.json())).keys():
                return problem
    moved = f", pointing to {response.headers['Location']}" if response.has_redirect_location else ""
    return {
        "title": response.reason_phrase,
        "status": response.status_code,
        "detail": f"{response.url.netloc.decode()} answered {response.status_code} {response.reason_phrase}{moved}, "
        "which did not come from signalprint. Check the URL and any gateway in front of the service.",
    }
