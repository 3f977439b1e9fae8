"""Universal Binary JSON, as XGBoost writes it. A typed array becomes a NumPy array without a loop."""

from typing import Any

import numpy as np

from workers.models.assembly import Damaged

_NUMBERS = {b"i": ">i1", b"U": ">u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def read_ubjson(content: bytes) -> Any:
    cursor = _Cursor(content)
    value = cursor.value()
    if cursor.position != len(content):
        raise Damaged("something follows its end")
    return value


class _Cursor:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.position = 0

    def value(self) -> Any:
        marker = self._take(1)
        match marker:
            case b"{":
                return self._object()
            case b"[":
                return self._array()
            case b"S":
                return self._text()
        return _CONSTANTS[marker] if marker in _CONSTANTS else self._numbers(marker, 1).item()

    def _object(self) -> dict[str, Any]:
        members = {}
        while not self._skips(b"}"):
            key = self._text()
            members[key] = self.value()
        return members

    def _array(self) -> Any:
        marker = self._take(1) if self._skips(b"$") else None
        if self._skips(b"#"):
            count = self.value()
            return self._numbers(marker, count) if marker else [self.value() for _ in range(count)]
        items = []
        while not self._skips(b"]"):
            items.append(self.value())
        return items

    def _text(self) -> str:
        return self._take(self.value()).decode()

    def _numbers(self, marker: bytes, count: int) -> Any:
        if marker not in _NUMBERS:
            raise Damaged(f"it is not UBJSON near byte {self.position:,}")
        dtype = np.dtype(_NUMBERS[marker])
        return np.frombuffer(self._take(count * dtype.itemsize), dtype)

    def _skips(self, marker: bytes) -> bool:
        found = self.content.startswith(marker, self.position)
        self.position += found
        return found

    def _take(self, count: int) -> bytes:
        if not 0 <= count <= len(self.content) - self.position:
            raise Damaged("it is cut short")
        self.position += count
        return self.content[self.position - count : self.position]
