"""The charts of a fingerprint report."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, groupby

from schemas.fingerprint import AttributionResult, Curve, Effect, FingerprintResult, Period, Surface
from service.reports.charts import (
    BLUE,
    COLOUR,
    DASHES,
    FEW_POINTS,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    PALETTE,
    PURPLE,
    Chart,
    Series,
    Spec,
    amount,
    in_rows,
    layer,
    layered,
    named,
    over_time,
    rows,
    spread,
    ticks,
    time_axis,
    tips,
)
from service.reports.fingerprint import PARTS, sample, size, strongest
from service.reports.wording import number

PART_COLOURS = {"linear": BLUE, "pairwise": GREEN, "nonlinear": ORANGE, "higher_order": PURPLE, "total": INK}

_MOST_DATES = 1000
_MOST_PAIRED = 14
_CURVE_HEIGHT = 130
_FEATURE_AXIS = amount("x", axis={"tickCount": 4}, nice=False)
RETURN_AXIS = amount("value", "sum of returns", axis={"format": "~%", "labelExpr": "datum.label"})


def effects(result: FingerprintResult, names: Sequence[str], *, reach: float | None = None) -> Chart:
    """`reach` is the end of the axis, where charts share one."""
    by_name = {effect.feature: effect for effect in result.effects}
    records = [
        {"row": row, "name": name, "part": part, "colour": PART_COLOURS[part]}
        | {"effect": value, "start": start, "end": start + value}
        for row, name in enumerate(names)
        if (effect := by_name.get(name))
        for part, start, value in (("linear", 0.0, effect.linear), ("nonlinear", effect.linear, effect.nonlinear))
    ]
    scale: Spec = {"domainMax": reach} if reach else {}
    x = amount("start", "mean absolute effect", zero=True, **scale)
    tooltip = tips("effect", texts=("name", "part"))
    stacks = layer({"type": "bar"}, *records, y=rows(names), x=x, x2={"field": "end"}, color=COLOUR, tooltip=tooltip)
    absent = [{"row": row} for row, name in enumerate(names) if name not in by_name]
    remark = {"type": "text", "text": "not in this model", "align": "left", "x": 4, "color": GREY}
    spec = in_rows(names, stacks, layer(remark, *absent, y=rows(names)))
    return Chart(spec, [("linear", BLUE), ("nonlinear", ORANGE)])


def pairs(result: FingerprintResult) -> Chart:
    """The features of the strongest pairs, each against each. Columns are too narrow for names, so take numbers."""
    paired = dict.fromkeys(name for pair in result.pairs if pair.effect for name in pair.features)
    places = {name: place for place, name in enumerate(list(paired)[:_MOST_PAIRED])}
    records = [
        {"row": places[first], "column": places[second], "name": " and ".join(pair.features)}
        | {"effect": pair.effect, "h2": pair.h2}
        for pair in result.pairs
        if places.keys() >= set(pair.features)
        for first, second in (pair.features, pair.features[::-1])
    ]
    numbers = [str(place + 1) for place in places.values()]
    names = [f"{name} ({place + 1})" for name, place in places.items()]
    cells = layer(
        {"type": "rect", "stroke": "white"},
        *records,
        x=named("column", "columns", len(names), labelAngle=0, orient="top"),
        y=rows(names),
        color=_shade("effect", range=["#e6f2ee", GREEN, "#00382a"], zero=True),
        tooltip=tips("effect", "h2"),
    )
    return Chart(layered(cells, height=30 * len(names), rows=names, columns=numbers))


def surface(pair: Surface) -> Chart:
    reach = max(abs(value) for column in pair.z for value in column) or 1.0
    records = [{"column": column, "row": list(range(len(pair.y))), "effect": z} for column, z in enumerate(pair.z)]
    y = named("row", "levels", len(pair.y), values=_label_places(pair.y), labelLimit=70)
    cells = layer(
        {"type": "rect"},
        *records,
        x=named("column", "columns", len(pair.x), values=_label_places(pair.x), labelAngle=-40, labelLimit=70),
        y=y | {"scale": y["scale"] | {"reverse": True}},
        color=_shade("effect", scheme="blueorange", domain=[-reach, reach]),
        tooltip=tips("effect", texts=()),
    )
    return Chart(layered(cells, height=170, columns=_labels(pair.x), levels=_labels(pair.y)))


def prediction_range(shown: Sequence[Curve]) -> list[float]:
    """Curves share one axis, so that a weak feature looks weak. A line may run off it."""
    values = [value for one in shown for value in one.y]
    return [min(values, default=0.0), max(values, default=0.0)]


def curve(effect: Effect, span: list[float]) -> Chart:
    if _is_category(effect.curve):
        return curves([(BLUE, effect.curve)], span)
    values = effect.curve
    x, y = _FEATURE_AXIS, _prediction_axis(span)
    ends = {"x": values.x[:1] + values.x[-1:], "y": values.line[:1] + values.line[-1:]}
    line = layer(
        {"type": "line", "color": GREY, "strokeDash": DASHES, "strokeWidth": 1.5, "clip": True}, ends, x=x, y=y
    )
    tick = {"type": "tick", "color": INK, "size": 6, "y": _CURVE_HEIGHT - 3}
    mark = {"type": "line", "color": BLUE, "point": len(values.x) <= FEW_POINTS and {"color": BLUE}}
    dependence = layer(mark, {"x": values.x, "y": values.y}, x=x, y=y)
    return Chart(layered(line, dependence, layer(tick, {"x": _deciles(values)}, x=x), height=_CURVE_HEIGHT))


def curves(shown: Sequence[tuple[str, Curve]], span: list[float]) -> Chart:
    """One feature's curves, each with its colour. They are drawn as levels if any is a category's."""
    y = _prediction_axis(span)
    if not any(_is_category(one) for _, one in shown):
        records: list[Spec] = [{"colour": colour, "x": one.x, "y": one.y} for colour, one in shown]
        lines = layer({"type": "line"}, *records, x=_FEATURE_AXIS, y=y, color=COLOUR)
        return Chart(layered(lines, height=_CURVE_HEIGHT))
    levels = list(dict.fromkeys(label for _, one in shown for label in _labels(one.x)))
    places = {level: place for place, level in enumerate(levels)}
    records = [
        {"colour": colour, "name": _labels(one.x), "x": [places[label] for label in _labels(one.x)], "y": one.y}
        for colour, one in shown
    ]
    x = named("x", "levels", len(levels), values=spread(len(levels), 10), labelAngle=-40, labelLimit=60)
    dots = layer({"type": "circle", "size": 50, "opacity": 0.9}, *records, x=x, y=y, color=COLOUR, tooltip=tips("y"))
    return Chart(layered(dots, height=_CURVE_HEIGHT, levels=levels))


def periods(result: FingerprintResult, spans: Sequence[Period]) -> Chart:
    starts = [span.start for span in spans]
    sizes = [{effect.feature: size(effect) for effect in span.effects} for span in spans]
    series = [
        Series(effect.feature, colour, starts, [by_name.get(effect.feature) for by_name in sizes])
        for effect, colour in zip(strongest(result), PALETTE, strict=False)
    ]
    return over_time(series, amount("value", "linear plus nonlinear effect"), points=True)


def returns(attribution: AttributionResult) -> Chart:
    names = PARTS | {"total": "full model"}
    series = [running_sum(attribution, part, name, PART_COLOURS[part]) for part, name in names.items()]
    stretches = []
    for is_clean, dates in groupby(attribution.series, key=lambda dated: dated.in_sample is False):
        if not is_clean:
            times = [dated.time for dated in dates]
            stretches.append(dict(zip(("at", "until"), ticks([times[0], times[-1]]), strict=True)))
    x = time_axis("at", attribution.series[0].time)
    shade = layer({"type": "rect", "color": PALE, "opacity": 0.6}, *stretches, x=x, x2={"field": "until"})
    chart = over_time(series, RETURN_AXIS, shade)
    shaded = "possibly in sample" if sample(attribution) == "possibly in sample" else "in sample"
    return Chart(chart.spec, chart.legend + ([(shaded, PALE)] if stretches else []))


def running_sum(attribution: AttributionResult, part: str, name: str, colour: str) -> Series:
    sums = list(accumulate(getattr(dated, part) for dated in attribution.series))
    kept = spread(len(sums), _MOST_DATES)
    return Series(name, colour, [attribution.series[i].time for i in kept], [sums[i] for i in kept])


def _prediction_axis(span: list[float]) -> Spec:
    return amount("y", axis={"tickCount": 4}, domain=span, padding=10, nice=False)


def _shade(column: str, **scale: object) -> Spec:
    legend = {"title": None, "gradientLength": 120, "gradientThickness": 8, "format": ".2~g", "tickCount": 3}
    return {"field": column, "type": "quantitative", "scale": scale, "legend": legend}


def _is_category(values: Curve) -> bool:
    return any(isinstance(x, str) for x in values.x[:1])


def _labels(values: Sequence[float] | Sequence[str]) -> list[str]:
    """Numbers get as few digits as tell them apart."""
    for digits in range(3, 10):
        labels = [value if isinstance(value, str) else number(value, digits) for value in values]
        if len(set(labels)) == len(labels):
            break
    return labels


def _label_places(values: Sequence[float] | Sequence[str]) -> list[int]:
    return spread(len(values), 12 if isinstance(values[0], str) else 5)


def _deciles(values: Curve) -> list[float | str]:
    reached = list(accumulate(values.share))
    return [values.x[bisect_left(reached, reached[-1] * tenth / 10)] for tenth in range(1, 10)] if reached else []
