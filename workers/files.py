"""Whole, durable files in a folder or an object store."""

import errno
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

import fsspec

from schemas.problems import StorageFull, TryLater

SCRATCH = "scratch"


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turns a failure of the disk or the object store into an answer that says to try again."""
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StorageFull("The storage is full. Try again once space is freed.") from error
        if isinstance(error, OSError) or type(error).__module__.startswith(("botocore", "aiohttp")):
            raise TryLater("The storage does not answer. Try again shortly.") from error
        raise


class Files:
    """A file is either absent or complete, and it is on disk once its writer returns."""

    def __init__(self, url: str) -> None:
        # Other processes write here too, so a cached listing would be wrong.
        self._system, self._root = fsspec.core.url_to_fs(url, use_listings_cache=False)
        self.is_local = "file" in self._system.protocol

    def location(self, key: str) -> str:
        return f"{self._root}/{key}"

    @storage_errors()
    def open(self, key: str) -> BinaryIO:
        return cast("BinaryIO", self._system.open(self.location(key), "rb"))

    @storage_errors()
    def read(self, key: str) -> bytes:
        return cast("bytes", self._system.cat_file(self.location(key)))

    @storage_errors()
    def exists(self, key: str) -> bool:
        return bool(self._system.exists(self.location(key)))

    @storage_errors()
    def names(self, folder: str) -> list[str]:
        try:
            return sorted(path.rsplit("/", 1)[-1] for path in self._system.ls(self.location(folder), detail=False))
        except FileNotFoundError:
            return []

    @storage_errors()
    def written_at(self, key: str) -> float:
        return float(self._system.modified(self.location(key)).timestamp())

    @storage_errors()
    def remove(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._system.rm(self.location(key), recursive=True)

    def write(self, key: str, content: bytes) -> None:
        with self.create(key) as file:
            file.write(content)

    @contextmanager
    def create(self, key: str) -> Iterator[BinaryIO]:
        with storage_errors(), (self._create_file if self.is_local else self._create_object)(key) as file:
            yield file

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A local path that is removed afterwards. In a folder, the sweeper removes what a killed process left."""
        folder = Path(self.location(SCRATCH) if self.is_local else tempfile.gettempdir())
        with storage_errors():
            _make_folder(folder)
        path = folder / uuid.uuid4().hex
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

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
        final = Path(self.location(key))
        with self.scratch() as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _make_folder(final.parent)
            draft.replace(final)
            _sync_folder(final.parent)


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
