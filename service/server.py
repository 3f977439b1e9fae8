"""The API role: gunicorn with threads. An argument names an inherited listening socket."""

import gc
import sys
from http import HTTPStatus
from socket import socket
from typing import Any, get_args

from flask import Flask
from gunicorn import util
from gunicorn.app.base import BaseApplication

from schemas.jobs import Kind
from schemas.problems import PROBLEM_MEDIA_TYPE, Problem
from service.access import is_loopback
from service.app import create_app
from service.waiting import MAX_WAITERS
from workers.files import Files
from workers.formats import require_known_format
from workers.jobs.ledger import Ledger
from workers.kinds import planner
from workers.logs import configure_logs
from workers.settings import Settings, load_settings, refuse_to_start

# Threads that no long poll can take, so that health checks and uploads are always served.
FREE_THREADS = 64


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, address: str) -> None:
        self._settings = settings
        self._address = address
        super().__init__()

    def load_config(self) -> None:
        options: dict[str, Any] = {
            "bind": self._address,
            "worker_class": "gthread",
            "workers": self._settings.api_processes,
            "threads": MAX_WAITERS + FREE_THREADS,
            "worker_connections": 4096,
            "keepalive": 75,
            "limit_request_line": 8190,
            "graceful_timeout": 2,
            "timeout": 120,
            "control_socket_disable": True,
            # gunicorn's warnings quote the request line.
            "logconfig_dict": {
                "root": {"level": "WARNING"},
                "loggers": {"gunicorn.error": {"level": "ERROR", "propagate": True}, "gunicorn.access": {}},
            },
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        configure_logs("api", self._settings.log_level)
        return create_app(self._settings)


def write_problem(connection: socket, status: int, reason: str, message: str) -> None:
    """Replaces the HTML page with which gunicorn refuses what is not HTTP, or has too long a line."""
    body = Problem.of(status, message or reason).model_dump_json().encode()
    head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nConnection: close\r\n"
    head += f"Content-Type: {PROBLEM_MEDIA_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
    util.write_nonblock(connection, head.encode() + body)


def main(descriptor: str | None = None) -> None:
    settings = load_settings()
    if not settings.tokens and not is_loopback(settings.host):
        refuse_to_start(
            f"Listening on {settings.host} needs tokens. Set SIGNALPRINT_TOKENS=owner:token, with a random token such "
            "as the output of `openssl rand -hex 24`, or listen on 127.0.0.1."
        )
    configure_logs("api", settings.log_level)
    # Imported before the fork, so that the processes share them and no first request waits for them.
    for kind in get_args(Kind):
        planner(kind)
    require_known_format(Ledger(settings.redis_url), Files(settings.storage_url))
    gc.freeze()
    util.write_error = write_problem
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    Server(settings, f"fd://{descriptor}" if descriptor else f"{host}:{settings.port}").run()


if __name__ == "__main__":
    main(*sys.argv[1:])
