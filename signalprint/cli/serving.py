"""The commands that run the service."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from signalprint.launcher import roles
from signalprint.launcher.errors import LaunchError
from signalprint.launcher.service import launch

Host = Annotated[str, typer.Option(envvar="SIGNALPRINT_HOST", help="Any but a loopback address needs tokens.")]
Port = Annotated[int, typer.Option(envvar="SIGNALPRINT_PORT", min=0, max=65535)]
Workers = Annotated[int | None, typer.Option(min=1, help="Long jobs or shards at once. Default: the cores, up to 4.")]

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    data_dir: Annotated[Path, typer.Option(help="Datasets, models, jobs and results.")] = Path("signalprint-data"),
    workers: Workers = None,
) -> None:
    """Run Redis, the workers and the API until Ctrl-C."""
    _on_stop_signals(signal.default_int_handler)
    try:
        with launch(data_dir, host=host, port=port, settings=roles.as_environment(workers=workers)) as service:
            print(f"Starting on {service.url}. A first start compiles the kernels.", file=sys.stderr)
            with suppress(KeyboardInterrupt):
                service.await_ready()
                print(f"Ready on {service.url}, with its docs at {service.url}/docs", flush=True)
                service.supervise_forever()
            _on_stop_signals(signal.SIG_IGN)
            service.stop()
    except LaunchError as error:
        sys.exit(str(error))


def api(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run only the API, against SIGNALPRINT_REDIS_URL and SIGNALPRINT_STORAGE_URL."""
    os.execve(sys.executable, roles.API, os.environ | roles.as_environment(host=host, port=port))


def worker(workers: Workers = None) -> None:
    """Run only a worker, against SIGNALPRINT_REDIS_URL and SIGNALPRINT_STORAGE_URL."""
    os.execve(sys.executable, roles.WORKER, os.environ | roles.as_environment(workers=workers))


def _on_stop_signals(handler: "signal._HANDLER") -> None:
    for number in _STOP_SIGNALS:
        # Under nohup a hang-up is ignored, and must stay so.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)
