"""Request fields as they are typed in a shell."""

import csv
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer


def typed(text: str | None) -> Any:
    """JSON where the text is JSON, so that 3 is a number and P3M is text."""
    if text is None:
        return None
    try:
        return json.loads(text, parse_constant=str)
    except ValueError as error:
        if text.lstrip().startswith(("[", "{")):
            raise typer.BadParameter(f"{text!r} is not valid JSON: {error}.") from None
        return text


def names(lists: list[str] | None) -> list[str] | None:
    """Names between commas. One that holds a comma goes in double quotes."""
    return [name for row in csv.reader(lists, skipinitialspace=True) for name in row] if lists else None


def split(assignment: str, option: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not (name and equals):
        raise typer.BadParameter(f"{assignment!r} must be NAME=VALUE.", param_hint=option)
    return name, value


def read_options(assignments: list[str] | None) -> dict[str, list[str]] | None:
    options: dict[str, list[str]] = {}
    for name, value in (split(assignment, "--read") for assignment in assignments or []):
        options.setdefault(name, []).append(value)
    return options or None


def read_request(file: Path) -> dict[str, Any]:
    try:
        request = json.loads(file.read_bytes())
    except ValueError as error:
        raise typer.BadParameter(f"{file} is not valid JSON: {error}.", param_hint="--request") from None
    if not isinstance(request, dict):
        raise typer.BadParameter(f"{file} must hold a JSON object.", param_hint="--request")
    return request


def assign(request: dict[str, Any], path: str, value: Any) -> None:
    """Sets the field at a dotted path, such as `search.max_size` or `sources.0.delay`, making what leads to it."""
    parts = path.split(".")
    place: Any = request
    for part, following in pairwise(parts):
        key = _key(place, part, path)
        if not isinstance(place[key], dict | list):
            place[key] = [] if following == "0" else {}
        place = place[key]
    place[_key(place, parts[-1], path)] = value


def _key(place: dict[str, Any] | list[Any], part: str, path: str) -> Any:
    """Where `part` is in `place`, after making room for it."""
    if isinstance(place, dict):
        place.setdefault(part, None)
        return part
    if not part.isdecimal() or int(part) > len(place):
        raise typer.BadParameter(f"Cannot set {path}: in place of `{part}`, give a position from 0 to {len(place)}.")
    if int(part) == len(place):
        place.append(None)
    return int(part)
