"""Child processes that are restarted when they die, and never outlive their parent."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from signalprint.launcher import guardian
from signalprint.launcher.errors import LaunchError

RESTART_SECONDS = 1.0
STOP_SECONDS = 10.0


@dataclass
class Child:
    name: str
    command: Sequence[str]
    descriptors: Sequence[int]
    process: "subprocess.Popen[bytes] | None" = None
    started: float = 0.0
    deaths: int = 0


class Supervisor:
    """Each child leads a process group, so that ending it also ends whatever it started."""

    def __init__(self, environment: Mapping[str, str], *, socket_folder: Path, log: IO[bytes] | None) -> None:
        self._environment = environment
        self._log = log
        self.children: dict[str, Child] = {}
        self._guardian = subprocess.Popen(
            [sys.executable, "-I", "-S", guardian.__file__, str(socket_folder)],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )

    def add(self, name: str, command: Sequence[str], *, descriptors: Sequence[int] = ()) -> None:
        self.children[name] = Child(name, command, descriptors)
        self._start(self.children[name])

    def revive(self) -> None:
        for child in self.children.values():
            if child.process is not None and (status := child.process.poll()) is not None:
                self._bury(child)
                child.deaths += 1
                if status == os.EX_CONFIG:
                    raise LaunchError(f"The {child.name} refused to start.")
            if child.process is None and time.monotonic() >= child.started + RESTART_SECONDS:
                self._start(child)

    def stop(self, *names: str) -> None:
        running = [(child, child.process) for child in self.children.values() if child.name in names and child.process]
        for _, process in running:
            process.terminate()
        for child, process in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            self._bury(child)

    def close(self) -> None:
        """Kills whatever is still running."""
        for child in self.children.values():
            self._bury(child)
        self._guardian.communicate()

    def _start(self, child: Child) -> None:
        child.started = time.monotonic()
        child.process = subprocess.Popen(
            child.command,
            env=self._environment,
            pass_fds=child.descriptors,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
        self._tell_guardian(child.process.pid)

    def _bury(self, child: Child) -> None:
        if child.process is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.process.pid, signal.SIGKILL)
            child.process.wait()
            self._tell_guardian(child.process.pid)
            child.process = None

    def _tell_guardian(self, group: int) -> None:
        assert self._guardian.stdin is not None
        with suppress(BrokenPipeError):
            self._guardian.stdin.write(f"{group}\n".encode())
