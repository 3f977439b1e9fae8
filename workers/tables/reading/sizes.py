"""Refusals of a table that would not fit, made before its memory is spent."""

from schemas.problems import TooLarge
from workers import limits

# Past a million cells, a table with more gaps than this is a small file made huge.
MAX_GAPS_PER_VALUE = 100


def fits(*, rows: int, columns: int) -> bool:
    return 8 * rows * columns <= limits.MAX_UNPACKED_BYTES


def is_sparse(*, rows: int, columns: int, values: int) -> bool:
    return rows * columns > MAX_GAPS_PER_VALUE * values + 10**6


def require_bytes(size: float) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise TooLarge(
            f"Unpacked, the file is larger than the limit of {limits.MAX_UNPACKED_BYTES / 2**30:.3g} GiB. "
            "Send fewer rows or columns."
        )


def require_shape(*, rows: int, columns: int) -> None:
    if columns > limits.MAX_COLUMNS:
        raise TooLarge(
            f"The table has {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Send fewer, or one row for each date and entity."
        )
    require_bytes(8 * rows * columns)
