"""Text for a terminal. Names from users' files reach it, so nothing here is read as markup or as an escape."""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

MOST_ROWS = 10

# Control characters, those that reorder text, lone surrogates, and line and paragraph separators.
_UNSHOWN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def inert(text: str) -> str:
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSHOWN_CATEGORIES else char for char in text)


def shown(value: Any, *, digits: int = 4) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:#.{digits}g}".removesuffix(".") if value else "0"
    if isinstance(value, list):
        return ", ".join(shown(item, digits=digits) for item in value)
    return str(value)


class Terminal:
    def __init__(self, *, stderr: bool = False) -> None:
        self._console = Console(stderr=stderr)

    def line(self, text: str = "", *, style: str = "") -> None:
        """Left for the terminal to wrap, so that a log keeps it on one line."""
        self._console.print(Text(inert(text), style), soft_wrap=True)

    def paragraph(self, text: str, *, is_item: bool = False) -> None:
        first, later = ("  - ", "    ") if is_item else ("", "")
        wrapper = textwrap.TextWrapper(
            self._console.width, first, later, break_long_words=False, break_on_hyphens=False
        )
        for line in wrapper.wrap(inert(text)):
            self.line(line)

    def heading(self, text: str, *, style: str = "bold") -> None:
        self.line()
        self.line(text, style=style)

    def table(
        self, headers: Sequence[str], rows: Iterable[Sequence[Any]], *, most: int | None = MOST_ROWS, digits: int = 4
    ) -> None:
        rows = list(rows)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for position, header in enumerate(headers):
            is_number = any(type(row[position]) in (int, float) for row in rows)
            table.add_column(
                Text(inert(header)), justify="right" if is_number else "left", overflow="fold", no_wrap=is_number
            )
        for row in rows[:most]:
            table.add_row(*(Text(inert(shown(cell, digits=digits))) for cell in row))
        self._console.print(table)
        self.rest(len(rows), most)

    def rest(self, count: int, most: int | None) -> None:
        if most is not None and count > most:
            self.line(f"... and {count - most:,} more; --json has them all.", style="dim")
