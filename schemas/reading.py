"""How to read an uploaded file. Most files need none of this; a refusal names the option that settles it."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from schemas.base import Name, Options

DateOrder = Literal["dmy", "mdy", "ymd"]
Decimal = Literal["point", "comma"]


class ReadOptions(Options):
    sheet: Name | None = None
    """The sheet of a workbook, by name. Default: the first visible one that holds a table."""
    table: int = Field(1, ge=1, le=1000)
    """Which of several tables stacked in one file or sheet, counted from 1."""
    header_row: int | None = Field(None, ge=0, le=1000)
    """The row that holds the column names, counted from 1; 0 if there is none. Default: found from the layout."""
    delimiter: Literal["comma", "semicolon", "tab", "pipe", "space"] | None = None
    encoding: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,30}$")] | None = None
    """Such as `cp1252` or `shift_jis`."""
    decimal: Decimal | None = None
    """The decimal mark, where the file does not settle whether 1.234 is about one or about a thousand."""
    date_order: DateOrder | None = None
    """The order of day, month and year, where the file does not settle what 01/02/2024 is."""
    missing: Annotated[list[Annotated[str, StringConstraints(max_length=100)]], Field(max_length=100)] = []
    """Further spellings of a missing value, such as -999. Repeat the option for each."""
    text: Annotated[list[Name], Field(max_length=1000)] = []
    """Columns to keep as text, exactly as written. Repeat the option for each."""
