"""Reading request bodies within their limits, and writing answers."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from flask import Response, request
from pydantic import BaseModel
from werkzeug.exceptions import RequestEntityTooLarge

from schemas.problems import InvalidInput, Refusal, TooLarge
from service.backend import backend
from workers.files import storage_errors

_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Upload:
    path: Path
    digest: str


def answer(model: BaseModel, status: int = 200, *, location: str | None = None) -> Response:
    headers = {"Location": location} if location else {}
    return Response(model.model_dump_json(), status, headers, mimetype="application/json")


def read_body(*, limit: int) -> bytes:
    with _at_most(limit):
        return b"".join(_chunks(request.stream))


@contextmanager
def receive_upload(*, limit: int) -> Iterator[Upload]:
    """The body, or its multipart field `file`, in a scratch file. It is never whole in memory."""
    with backend().files.scratch() as path:
        digest = hashlib.sha256()
        with _at_most(limit), storage_errors(), path.open("wb") as file:
            for chunk in _uploaded_chunks():
                digest.update(chunk)
                file.write(chunk)
        yield Upload(path, digest.hexdigest())


def _uploaded_chunks() -> Iterator[bytes]:
    if request.mimetype != "multipart/form-data":
        return _chunks(request.stream)
    if request.form or list(request.files) != ["file"] or len(request.files.getlist("file")) > 1:
        raise InvalidInput(
            "Send one file, in a multipart field named `file` (curl -F file=@PATH). Options go in the query.",
            pointer="/file",
        )
    return iter(lambda: request.files["file"].stream.read(_CHUNK_BYTES), b"")


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    received = 0
    while chunk := _read_chunk(stream):
        received += len(chunk)
        yield chunk
    # gunicorn ends the stream quietly when a client hangs up, and half a CSV file is still a table.
    if received < (request.content_length or 0):
        raise Refusal(f"The body ended after {received:,} of {request.content_length:,} bytes. Send it again.")


def _read_chunk(stream: IO[bytes]) -> bytes:
    try:
        return stream.read(_CHUNK_BYTES)
    except OSError:
        raise Refusal("The body broke off. Send it again.") from None


@contextmanager
def _at_most(limit: int) -> Iterator[None]:
    request.max_content_length = limit
    try:
        yield
    except RequestEntityTooLarge:
        raise TooLarge(
            f"The body is larger than this route's limit of {limit // 2**20:,} MiB, or has text where a file belongs."
        ) from None
