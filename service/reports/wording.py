"""Numbers and names as they read in a sentence or a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["good", "doubtful", "bad", "neutral"]

UNDEFINED = "\N{EN DASH}"
METRICS = {
    "brier": "Brier score",
    "log_loss": "log loss",
    "auc": "AUC",
    "mse": "mean squared error",
    "mae": "mean absolute error",
    "rank_ic": "rank IC",
    "r2": "R²",
}


@dataclass(frozen=True)
class Finding:
    """What a report opens with, as plain text."""

    tone: Tone
    headline: str
    points: list[str] = field(default_factory=list)


def number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return UNDEFINED
    is_long_whole = 10**digits - 0.5 <= abs(value) < 1e12
    return f"{value:,.0f}" if is_long_whole else f"{value + 0.0:,.{digits}g}"


def percent(share: float | None, decimals: int = 1) -> str:
    return UNDEFINED if share is None else f"{share:z,.{decimals}%}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}" + ("" if amount == 1 else "s")


def visible(text: str) -> str:
    """Spells out the characters that would hide, or reorder the text around them."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def clipped(name: str, length: int) -> str:
    """Keeps both ends, since derived features differ in their suffix."""
    name = visible(name)
    return name if len(name) <= length else f"{name[: length // 2]}…{name[-(length // 2 - 1) :]}"


def quoted(name: str) -> str:
    return f"“{clipped(name, 64)}”"


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown[-1] = f"{len(names) - most + 1:,} more"
    return series(shown)


def series(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
