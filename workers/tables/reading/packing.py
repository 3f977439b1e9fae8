"""Takes a file out of its gzip or zip wrapping."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Literal

from schemas.problems import InvalidInput
from workers.tables.reading.sizes import require_bytes
from workers.tables.roles import listed

Format = Literal["gzip", "zip", "workbook", "parquet", "text"]

ARCHIVE_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
CHUNK_BYTES = 2**22
# Having unpacked this much, the rate so far tells whether the rest will fit.
TRIAL_BYTES = 2**27

_SIGNATURES: dict[bytes, Format] = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}


def format_of(path: Path) -> Format:
    with path.open("rb") as file:
        start = file.read(8)
    format: Format = next((format for signature, format in _SIGNATURES.items() if start.startswith(signature)), "text")
    if format != "zip":
        return format
    try:
        with zipfile.ZipFile(path) as archive:
            require_bytes(sum(member.file_size for member in archive.infolist()))
            return "workbook" if _WORKBOOK_PARTS.intersection(archive.namelist()) else "zip"
    except ARCHIVE_ERRORS as error:
        raise _damaged("zip", error) from None


def unpack(path: Path, format: Format, destination: Path) -> None:
    with path.open("rb") as packed, destination.open("wb") as unpacked:
        size = path.stat().st_size
        for chunk in iter(_reader(packed, format), b""):
            unpacked.write(chunk)
            require_bytes(unpacked.tell() * (size / packed.tell() if unpacked.tell() >= TRIAL_BYTES else 1))


def _reader(packed: IO[bytes], format: Format) -> Callable[[], bytes]:
    try:
        stream = gzip.GzipFile(fileobj=packed) if format == "gzip" else _only_member(zipfile.ZipFile(packed))
    except ARCHIVE_ERRORS as error:
        raise _damaged(format, error) from None

    def read() -> bytes:
        try:
            return stream.read(CHUNK_BYTES)
        except ARCHIVE_ERRORS as error:
            raise _damaged(format, error) from None

    return read


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    # macOS adds a hidden companion to each file.
    members = [
        m for m in archive.infolist() if not m.filename.endswith("/") and not Path(m.filename).name.startswith(".")
    ]
    if len(members) != 1:
        names = f" ({listed(member.filename for member in members)})" if members else ""
        raise InvalidInput(f"The zip holds {len(members)} files{names}. Send one table at a time.")
    # These two methods unpack a whole piece at once, however large it turns out to be.
    if members[0].compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA) or members[0].flag_bits & 1:
        raise InvalidInput("The zip is encrypted, or packed by a method other than deflate. Send the file inside it.")
    return archive.open(members[0])


def _damaged(format: Format, error: Exception) -> InvalidInput:
    return InvalidInput(f"The {format} file is damaged or cut short ({error}). Pack or download it again.")
