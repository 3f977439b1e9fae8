"""Whole, durable files in a folder or an object store."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

import fsspec

SCRATCH = "scratch"


class Files:
    """A file is either absent or complete, and it is on disk once its writer returns."""

    def __init__(self, url: str) -> None:
        # Other processes write here too, so a cached listing would be wrong.
        self._system, self._root = fsspec.core.url_to_fs(url, use_listings_cache=False)
        self.is_local = "file" in self._system.protocol

    def location(self, key: str) -> str:
        return f"{self._root}/{key}"

    def open(self, key: str) -> BinaryIO:
        return cast("BinaryIO", self._system.open(self.location(key), "rb"))

    def read(self, key: str) -> bytes:
        return cast("bytes", self._system.cat_file(self.location(key)))

    def exists(self, key: str) -> bool:
        return bool(self._system.exists(self.location(key)))

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(path.rsplit("/", 1)[-1] for path in self._system.ls(self.location(folder), detail=False))
        except FileNotFoundError:
            return []

    def written_at(self, key: str) -> float:
        return float(self._system.modified(self.location(key)).timestamp())

    def remove(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._system.rm(self.location(key), recursive=True)

    def write(self, key: str, content: bytes) -> None:
        with self.create(key) as file:
            file.write(content)

    @contextmanager
    def create(self, key: str) -> Iterator[BinaryIO]:
        with (self._create_file if self.is_local else self._create_object)(key) as file:
            yield file

    @contextmanager
    def _create_object(self, key: str) -> Iterator[BinaryIO]:
        file = self._system.open(self.location(key), "wb")
        try:
            yield file
        except BaseException:
            # Closing would publish the part that was written.
            file.discard()
            file.closed = True
            raise
        file.close()

    @contextmanager
    def _create_file(self, key: str) -> Iterator[BinaryIO]:
        draft, final = Path(self.location(f"{SCRATCH}/{uuid.uuid4().hex}")), Path(self.location(key))
        _make_folder(draft.parent)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _make_folder(final.parent)
            draft.replace(final)
            _sync_folder(final.parent)
        finally:
            draft.unlink(missing_ok=True)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
