"""A scripted HTTP server, for the answers and failures that a real service gives only by accident."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from signalprint import Client

JOB_ID = "a" * 32


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: bytes


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        script = self.server.script
        script.received.append(Received(self.command, self.path, dict(self.headers), body))
        if (answer := script.answers.pop(0)) is None:
            return
        status, headers, content = answer
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *arguments):
        pass


class Script:
    """Its port is held from the start, but refuses connections until `listen`."""

    def __init__(self):
        self.answers, self.received = [], []
        self.server = HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server.server_bind()
        self.server.script = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.thread = threading.Thread(target=self.server.serve_forever, args=[0.005], daemon=True)

    def listen(self):
        self.server.server_activate()
        self.thread.start()

    def raw(self, status, content, **headers):
        self.answers.append((status, {name.replace("_", "-"): value for name, value in headers.items()}, content))
        return self

    def json(self, value):
        return self.raw(200, json.dumps(value).encode(), Content_Type="application/json")

    def problem(self, status, detail="No.", errors=(), **headers):
        body = json.dumps({"title": "", "status": status, "detail": detail, "errors": list(errors)}).encode()
        return self.raw(status, body, Content_Type="application/problem+json", **headers)

    def hang_up(self):
        self.answers.append(None)
        return self

    def job(self, status, **fields):
        return self.json(self.job_fields(status, **fields))

    @staticmethod
    def job_fields(status, **fields):
        now, path = "2024-01-01T00:00:00Z", f"/v1/jobs/{JOB_ID}"
        return {
            "id": JOB_ID,
            "kind": "selection",
            "status": status,
            "progress": 0.25,
            "error": None,
            "attempts": 1,
            "created_at": now,
            "started_at": now,
            "finished_at": None if status in ("queued", "running") else now,
            "links": {"self": path} | {name: f"{path}/{name}" for name in ("result", "report", "cancel")},
            **fields,
        }


@pytest.fixture
def stopped():
    script = Script()
    yield script
    if script.thread.is_alive():
        script.server.shutdown()
    script.server.server_close()


@pytest.fixture
def server(stopped):
    stopped.listen()
    return stopped


@pytest.fixture
def caller(stopped):
    with Client(stopped.url, "secret-token") as client:
        yield client


@pytest.fixture
def pauses(monkeypatch):
    """Each sleep's length. The clock moves only by these."""
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(slept))
    return slept
