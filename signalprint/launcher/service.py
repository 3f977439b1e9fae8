"""Redis, a worker and the API on one machine, over one data folder."""

import fcntl
import os
import socket
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import httpx

from signalprint.launcher import roles
from signalprint.launcher.errors import LaunchError
from signalprint.launcher.supervisor import Supervisor
from signalprint.launcher.valkey import valkey_command

POLL_SECONDS = 0.05
# The processes of a launcher that was just killed take a moment to go.
LOCK_SECONDS = 2.0
FAILED_STARTS = 3


@dataclass(frozen=True)
class Service:
    url: str
    supervisor: Supervisor

    def await_ready(self) -> None:
        with httpx.Client(base_url=self.url, timeout=1, trust_env=False, verify=False) as http:
            while True:
                self.supervisor.revive()
                for child in self.supervisor.children.values():
                    if child.deaths >= FAILED_STARTS:
                        raise LaunchError(f"The {child.name} keeps failing to start. Its log says why.")
                with suppress(httpx.TransportError):
                    if http.get("/readyz").is_success:
                        return
                time.sleep(POLL_SECONDS)

    def supervise_forever(self) -> None:
        while True:
            self.supervisor.revive()
            time.sleep(POLL_SECONDS)

    def stop(self) -> None:
        """Running jobs are handed back, so Redis goes last."""
        self.supervisor.stop("API", "worker")
        self.supervisor.stop("Redis server")


@contextmanager
def launch(
    data_dir: Path, *, host: str, port: int, settings: Mapping[str, str], log: IO[bytes] | None = None
) -> Iterator[Service]:
    """Starts every role. Leaving the block kills what `Service.stop` has not stopped.

    `settings` are environment variables, which override this process's. Port 0 takes any free one.
    """
    with ExitStack() as stack:
        lock = stack.enter_context(_locked(data_dir))
        listener = stack.enter_context(_listen(host, port))
        # Not in the data folder, because a socket's path may hold only about 100 bytes.
        redis_socket = Path(tempfile.mkdtemp(prefix="signalprint-")) / "redis.sock"
        embedded = {
            "SIGNALPRINT_REDIS_URL": f"unix://{redis_socket}",
            "SIGNALPRINT_STORAGE_URL": str(data_dir.resolve() / "storage"),
        }
        # Temporary files go beside the socket, so that those of a killed process are removed with it.
        chosen = {**os.environ, **settings, "SIGNALPRINT_HOST": host, "TMPDIR": str(redis_socket.parent)}
        environment = chosen | {name: url for name, url in embedded.items() if not chosen.get(name)}
        supervisor = Supervisor(environment, socket_folder=redis_socket.parent, log=log)
        stack.callback(supervisor.close)
        if not chosen.get("SIGNALPRINT_REDIS_URL"):
            (folder := data_dir.resolve() / "redis").mkdir(exist_ok=True)
            # The server shares the lock, so that two can never append to one log.
            supervisor.add("Redis server", valkey_command(folder=folder, socket=redis_socket), descriptors=[lock])
        supervisor.add("worker", roles.WORKER)
        supervisor.add("API", [*roles.API, str(listener.fileno())], descriptors=[listener.fileno()])
        yield Service(_url(listener), supervisor)


@contextmanager
def _locked(data_dir: Path) -> Iterator[int]:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = (data_dir / "lock").open("a")
    except OSError as error:
        raise LaunchError(f"Cannot write to {data_dir}: {error.strerror}. Choose another --data-dir.") from None
    with file:
        deadline = time.monotonic() + LOCK_SECONDS
        while not _try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise LaunchError(f"Another signalprint is serving {data_dir}. Stop it, or use another --data-dir.")
            time.sleep(POLL_SECONDS)
        yield file.fileno()


def _try_lock(descriptor: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _listen(host: str, port: int) -> socket.socket:
    """The launcher holds the port, so that callers queue rather than fail while the API restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LaunchError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
