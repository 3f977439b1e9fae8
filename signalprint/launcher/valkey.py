"""The embedded Redis server."""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

from signalprint.launcher.errors import LaunchError

VALKEY_VERSION = "9.1.0"


def valkey_command(*, folder: Path, socket: Path) -> list[str]:
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 700,
        "dir": folder,
        "appendonly": "yes",
        "appendfsync": "always",
        # Plain commands, which any server version reads; snapshot formats differ between them.
        "aof-use-rdb-preamble": "no",
        "save": "",
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
        "logfile": folder / "server.log",
    }
    return [find_valkey(), *(text for name, value in options.items() for text in (f"--{name}", str(value)))]


def find_valkey() -> str:
    return (
        shutil.which("valkey-server") or shutil.which("redis-server") or conda_program("valkey-server", VALKEY_VERSION)
    )


def conda_program(package: str, version: str, *, program: str | None = None) -> str:
    """The path of a program from conda-forge, installed into the user's cache on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "signalprint"
    prefix = cache / f"{package}-{version}"
    if not (prefix / "installed").exists():
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / f"{package}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / "installed").exists():
                _install(f"{package}=={version}", prefix)
    return str(prefix / "bin" / (program or package))


def _install(requirement: str, prefix: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(["conda-forge"], [requirement], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=False)

    print(f"Installing {requirement} into {prefix}", file=sys.stderr)
    try:
        asyncio.run(install())
    except Exception as error:
        raise LaunchError(
            f"Could not install {requirement} from conda-forge: {error}. Put it on PATH and start again."
        ) from error
    (prefix / "installed").touch()
