"""Column names with wildcards."""

import fnmatch
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from schemas.problems import InvalidInput
from workers.tables.roles import listed, require_name

Setting = TypeVar("Setting")

# Each one is tried on every column.
MAX_WILDCARDS = 100


def matching(patterns: Collection[str], known: Collection[str], *, pointer: str) -> list[str]:
    """The names that the patterns pick, each once. A pattern that picks nothing is a mistake."""
    _require_few_wildcards(patterns, known, pointer)
    picks = (_matches(pattern, known, f"{pointer}/{index}") for index, pattern in enumerate(patterns))
    return list(dict.fromkeys(name for names in picks for name in names))


def by_name(settings: Mapping[str, Setting], known: Collection[str], *, pointer: str) -> dict[str, Setting]:
    """Each picked name's setting. Its own entry beats a pattern, and a longer pattern beats a shorter one."""
    _require_few_wildcards(settings, known, pointer)
    patterns = sorted(settings, key=lambda pattern: (pattern in known, len(pattern), pattern))
    return {name: settings[pattern] for pattern in patterns for name in _matches(pattern, known, pointer)}


def _require_few_wildcards(patterns: Iterable[str], known: Collection[str], pointer: str) -> None:
    if sum("*" in pattern and pattern not in known for pattern in patterns) > MAX_WILDCARDS:
        raise InvalidInput(
            f"At most {MAX_WILDCARDS} of these names may hold a `*`. Spell the rest out.", pointer=pointer
        )


def _matches(pattern: str, known: Collection[str], pointer: str) -> list[str]:
    if pattern in known or "*" not in pattern:
        require_name(pattern, known, pointer=pointer)
        return [pattern]
    literal = pattern.replace("[", "[[]").replace("?", "[?]")
    if not (names := fnmatch.filter(known, literal)):
        raise InvalidInput(f"No column matches `{pattern}`. There are {listed(known, most=10)}.", pointer=pointer)
    return names
