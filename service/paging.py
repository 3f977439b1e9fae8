"""Pages of stored items, in the order of their ids."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from schemas.problems import NotFound
from schemas.queries import PageQuery

Item = TypeVar("Item")


def page_of(ids: list[str], query: PageQuery, read: Callable[[str], Item]) -> tuple[list[Item], str | None]:
    """The page's items, and the cursor of the next page."""
    rest = ids[bisect_right(ids, query.after or "") :]
    items = []
    for item_id in rest[: query.limit]:
        with suppress(NotFound):
            items.append(read(item_id))
    return items, rest[query.limit - 1] if len(rest) > query.limit else None
