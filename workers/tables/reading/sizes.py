"""Refusals of a table that would not fit, made before its memory is spent."""

from schemas.problems import InvalidInput, TooLarge
from workers import limits


def require_bytes(size: float) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise TooLarge(
            f"Unpacked, the file is larger than the limit of {limits.MAX_UNPACKED_BYTES / 2**30:.3g} GiB. "
            "Send fewer rows or columns."
        )


def require_shape(*, rows: int, columns: int) -> None:
    if columns > limits.MAX_COLUMNS:
        raise InvalidInput(
            f"The table has {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Send fewer, or one row for each date and entity."
        )
    require_bytes(8 * rows * columns)
