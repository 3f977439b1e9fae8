"""Numbers as people write them. Each is rewritten as a plain decimal and parsed once, so none is off by a rounding."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from schemas.reading import Decimal
from workers.arrays import Mask
from workers.tables.reading.spellings import CURRENCY, GROUPING, MINUS_SIGNS

_SPACES = f"[{GROUPING}]"
_EXPONENTS = {"%": "e-2", "K": "e3", "M": "e6", "B": "e9", "T": "e12"}


@dataclass(frozen=True)
class Numerals:
    """Cells with their currency signs taken off and their minus signs put in front."""

    cells: pa.Array
    fits: dict[Decimal, Mask]
    """For each decimal mark, which cells are numbers if it is the one."""
    currencies: list[str]
    habits: list[str]
    """What was rewritten so far, for the notes."""

    @classmethod
    def of(cls, cells: pa.Array) -> "Numerals":
        currencies, habits = [], []
        if holds(cells, CURRENCY):
            found = pc.struct_field(pc.extract_regex(cells, f"(?P<sign>{CURRENCY})"), "sign")
            currencies = pc.unique(found).drop_null().to_pylist()
            cells = pc.replace_substring_regex(cells, f"{_SPACES}?{CURRENCY}{_SPACES}?", "", max_replacements=1)
            habits.append("Currency signs were dropped")
        if holds(cells, f"^[(+{MINUS_SIGNS}]|-$"):
            habits += ["Brackets were read as a minus sign"] * holds(cells, r"^\(")
            cells = pc.replace_substring_regex(cells, rf"^(?:\((.*)\)(%?)|[{MINUS_SIGNS}](.*)|(.*)-)$", r"-\1\2\3\4")
            cells = pc.replace_substring_regex(cells, r"^\+([0-9.,])", r"\1")
        # 3M alone may be a tenor or a company; beside 1.5M it is three million.
        suffix = "[%KMBT]" if holds(cells, r"\d[.,]\d+[KMBT]$") else "%"
        fits: dict[Decimal, Mask] = {
            "point": matches(cells, _pattern(r"\.", ",", suffix)),
            "comma": matches(cells, _pattern(",", r"\.", suffix)),
        }
        return cls(cells, fits, currencies, habits)

    def parse(self, mark: Decimal) -> tuple[pa.Array, list[str]]:
        """Whole numbers if all are written so; and what was rewritten."""
        cells, habits = self.cells, list(self.habits)
        if holds(cells, separators := f"[{',' if mark == 'point' else '.'}{GROUPING}]"):
            habits += ["Thousands separators were dropped"] * holds(cells, rf"\d{separators}\d")
            cells = pc.replace_substring_regex(cells, separators, "")
        if mark == "comma" and holds(cells, ","):
            cells = pc.replace_substring(cells, ",", ".")
            habits.append("Commas were read as decimal marks")
        if holds(cells, r"[\d.][%KMBT]$"):
            habits += ["Percentages were divided by 100"] * holds(cells, "%$")
            habits += ["K, M, B and T were read as thousands, millions and so on"] * holds(cells, r"\d[KMBT]$")
            for suffix, exponent in _EXPONENTS.items():
                cells = pc.replace_substring_regex(cells, rf"([\d.]){suffix}$", rf"\1{exponent}")
        is_whole = not holds(cells, r"[^-\d]|\d{19}")
        return cells.cast(pa.int64() if is_whole else pa.float64()), habits


def are_identifiers(cells: pa.Array) -> bool:
    """Codes that a number would damage: leading zeros, too many digits, or letters among digits, as in a CUSIP."""
    if holds(cells, r"^[-+]?\d*[.,]\d"):
        return False
    if holds(cells, r"^0[0-9A-Z]+$|^\d{19,}$|^\d{3,}[eE]\d+$"):
        return True
    same_length = len(pc.unique(pc.binary_length(cells)).drop_null()) == 1
    return same_length and holds(cells, "[A-Z]") and bool(matches(cells.drop_null(), r"^[A-Z]*\d[0-9A-Z]{2,}$").all())


def matches(cells: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def holds(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _pattern(decimal: str, thousands: str, suffix: str) -> str:
    # India groups by twos above the thousands.
    indian = rf"[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{thousands}\d{{3}})+|(?:{_SPACES}\d{{3}})+)|{indian}"
    digits = rf"(?:(?:\d+|{grouped})(?:{decimal}\d*)?|{decimal}\d+)"
    return rf"^-?(?:{digits}(?:[eE][-+]?\d+|{_SPACES}?{suffix})?|(?i:inf|infinity))$"
