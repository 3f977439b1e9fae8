"""`signalprint serve` as a process whose parts can be found and killed. The fault tests use it too."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import psutil

from signalprint.launcher.roles import as_environment

Value = TypeVar("Value")

SIGNALPRINT = str(Path(sys.executable).with_name("signalprint"))
VICTIMS = ("compute", "pool", "worker", "api", "redis", "everything")


def eventually(condition: Callable[[], Value], *, seconds: float = 120) -> Value:
    """The first true value of `condition`, which may fail to connect meanwhile."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.05)
    raise TimeoutError(f"still false after {seconds} s")


def environment(**settings: object) -> dict[str, str]:
    """This process's environment, with these settings and no others."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SIGNALPRINT_")}
    return inherited | as_environment(**settings)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[str], variables: dict[str, str], folder: Path) -> Iterator[psutil.Popen]:
    """A process that works in `folder` and logs to `folder/log`, and is killed with its children afterwards."""
    with (folder / "log").open("ab") as log:
        process = psutil.Popen(command, env=variables, cwd=folder, stdout=log, stderr=log, start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def comparable(result: dict[str, Any]) -> dict[str, Any]:
    """A result less the one figure that depends on which other jobs ran before."""
    return {**result, "holdout": {**result["holdout"], "looks": None}} if result.get("holdout") else result


class Deployment:
    def __init__(self, folder: Path, **settings: object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir, self.log = folder / "data", folder / "log"
        self.settings = settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [SIGNALPRINT, "serve", "--port", str(self.port), "--data-dir", str(self.data_dir)]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.launcher = psutil.Popen(self.command, env=environment(**self.settings), stdout=log, stderr=log)

    def await_ready(self) -> None:
        with httpx.Client(base_url=self.url, timeout=2) as http:
            eventually(lambda: self.launcher.poll() is not None or http.get("/readyz").is_success, seconds=600)
        assert self.launcher.poll() is None, self.log.read_text()

    def stop(self, number: int = signal.SIGTERM) -> int:
        with suppress(psutil.NoSuchProcess):
            self.launcher.send_signal(number)
        return int(self.launcher.wait(60))

    def processes(self, role: str = "everything") -> list[psutil.Process]:
        found = []
        for process in [self.launcher, *self.launcher.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if role in ("everything", self._role(process)):
                    found.append(process)
        return found

    def kill(self, role: str, choose: Callable[[list[psutil.Process]], list[psutil.Process]] = list) -> None:
        """SIGKILL for the role's processes. After killing everything, start the service again."""
        victims = eventually(lambda: self.processes(role))
        for process in victims if role == "everything" else choose(victims):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if role == "everything":
            self.launcher.wait()
            self.start()

    def _role(self, process: psutil.Process) -> str | None:
        command = " ".join(process.cmdline())
        if "workers.jobs.worker" in command:
            return "worker" if process.ppid() == self.launcher.pid else "pool"
        roles = {"workers.jobs.compute": "compute", "service.server": "api", "-server ": "redis"}
        return next((role for mark, role in roles.items() if mark in command), None)
