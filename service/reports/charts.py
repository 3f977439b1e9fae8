"""The Vega-Lite that the reports share.

Vega reads field names, titles and expressions as code, and trips over group keys such as `constructor`. So a user's
text is never one of those: it is only ever a value, looked up by its position, and legends are drawn in HTML.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from service.reports.wording import clipped

Spec = dict[str, Any]
Time = int | float | str

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
INK, GREY, PALE = "#1f2933", "#9aa5b1", "#dde3ea"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INK, GREY)

MOST_ROWS = 20
# A line of no more points than this marks them, or a single one would not show.
FEW_POINTS = 12
DASHES = [4, 3]
COLOUR = {"field": "colour", "type": "nominal", "scale": None}

_ROW_HEIGHT = 26  # Room for a label on two lines.
_LONGEST_LABEL = 200
# Vega's own labels, such as "Sat 31", leave out the year.
_DATE_LABEL = (
    "utcFormat(datum.value, time(datum.value) % 6e4 ? '%H:%M:%S' : time(datum.value) % 864e5 ? '%Y-%m-%d %H:%M'"
    " : utcdate(datum.value) > 1 ? '%Y-%m-%d' : utcmonth(datum.value) ? '%Y-%m' : '%Y')"
)
_NUMBER_LABEL = "!datum.value ? '0' : inrange(abs(datum.value), [1e-4, 1e7]) ? datum.label : format(datum.value, '~e')"


@dataclass(frozen=True)
class Chart:
    spec: Spec
    legend: list[tuple[str, str]] = field(default_factory=list)
    """Names with their colours."""


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    x: Sequence[Time]
    y: Sequence[float | None]


def layer(mark: Spec, *records: Spec, **encoding: Any) -> Spec:
    """A mark for each position in the records' lists. A record's other values apply to all its marks."""
    columns = [name for name, value in records[0].items() if isinstance(value, list)] if records else []
    transform = [{"flatten": columns}] if columns else []
    return {"data": {"values": records}, "transform": transform, "mark": mark, "encoding": encoding}


def layered(*layers: Spec, height: int = 220, **labels: Sequence[str]) -> Spec:
    """`labels` are the lists that `named` axes read."""
    params = [
        {"name": name, "value": [clipped(text, _LONGEST_LABEL) for text in texts]} for name, texts in labels.items()
    ]
    return {"layer": [part for part in layers if part["data"]["values"]], "height": height, "params": params}


def in_rows(names: Sequence[str], *layers: Spec) -> Spec:
    """A chart with one labelled row for each name. Its layers place their marks with `rows(names)`."""
    return layered(*layers, height=_ROW_HEIGHT * len(names), rows=names)


def rows(names: Sequence[str], **axis: Any) -> Spec:
    """The page breaks each long name in the list called `rows` into two lines."""
    centred = {"condition": {"test": "isArray(rows[datum.value])", "value": -6}, "value": 0}
    return named("row", "rows", len(names), labelOffset=centred, labelLineHeight=11, **axis)


def named(column: str, labels: str, size: int, **axis: Any) -> Spec:
    """An axis of the positions in `column`, each shown as its entry in the list called `labels`."""
    look = {"title": None, "ticks": False, "domain": False, "labelPadding": 6, "labelExpr": f"{labels}[datum.value]"}
    look["labelOverlap"] = False
    return {"field": column, "type": "ordinal", "scale": {"domain": list(range(size))}, "axis": look | axis}


def slanted(column: str, labels: str, size: int) -> Spec:
    """A `named` axis along the bottom."""
    return named(column, labels, size, labelAngle=-40, labelLimit=110, values=spread(size, MOST_ROWS))


def spread(size: int, most: int) -> list[int]:
    """At most `most` evenly spaced positions, with the first and the last."""
    return list(range(size)) if size <= most else [round(i * (size - 1) / (most - 1)) for i in range(most)]


def amount(column: str, title: str | None = None, *, axis: Spec | None = None, **scale: Any) -> Spec:
    look = {"title": title, "tickCount": 5, "labelExpr": _NUMBER_LABEL} | (axis or {})
    return {"field": column, "type": "quantitative", "scale": {"zero": False} | scale, "axis": look}


def time_axis(column: str, example: Time) -> Spec:
    """For the `ticks` of times like `example`."""
    if isinstance(example, str):
        axis = {"title": None, "tickCount": 6, "labelExpr": _DATE_LABEL}
        return {"field": column, "type": "temporal", "scale": {"type": "utc"}, "axis": axis}
    return amount(column, axis={"format": "d", "tickMinStep": 1, "labelExpr": "datum.label"}, nice=False)


def ticks(times: Sequence[Time]) -> list[float]:
    """Dates as milliseconds on their own wall clock, so that the reader's time zone cannot move them."""
    return [
        datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() * 1000 if isinstance(time, str) else time
        for time in times
    ]


def tips(*numbers: str, texts: Sequence[str] = ("name",)) -> list[Spec]:
    return [
        *({"field": column, "type": "nominal"} for column in texts),
        *({"field": column, "type": "quantitative", "format": ".5~g"} for column in numbers),
    ]


def rule_at(channel: str, value: float | None, colour: str = INK, **mark: Any) -> Spec:
    records = [] if value is None else [{"at": value}]
    position = {channel: {"field": "at", "type": "quantitative"}}
    return layer({"type": "rule", "color": colour, **mark}, *records, **position)


def bars(names: Sequence[str], values: Sequence[float | None], title: str) -> Spec:
    """A layer for `in_rows`."""
    record = {"row": list(range(len(names))), "name": list(names), "value": list(values)}
    x = amount("value", title, zero=True)
    return layer({"type": "bar", "color": SKY}, record, y=rows(names), x=x, tooltip=tips("value"))


def over_time(series: Sequence[Series], y: Spec, *behind: Spec, points: bool = False) -> Chart:
    """One line for each series. `y` encodes the column `value`."""
    records = [
        {"name": one.name, "colour": one.colour, "at": ticks(one.x), "time": list(one.x), "value": list(one.y)}
        for one in series
    ]
    x = time_axis("at", series[0].x[0])
    tooltip = tips("value", texts=("name", "time"))
    mark = {"type": "line", "point": points}
    lines = layer(mark, *records, x=x, y=y, color=COLOUR, **({"tooltip": tooltip} if points else {}))
    return Chart(layered(*behind, rule_at("y", 0, GREY), lines, height=240), legend_of(series))


def legend_of(series: Sequence[Series]) -> list[tuple[str, str]]:
    return [(one.name, one.colour) for one in series]
