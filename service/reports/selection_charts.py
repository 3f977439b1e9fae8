"""The charts of a selection report."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from schemas.selection import (
    HoldoutScore,
    ImportanceReport,
    LuckReport,
    SelectionResult,
    Stability,
    WalkForwardReport,
)
from service.reports.charts import (
    BLUE,
    COLOUR,
    DASHES,
    GREY,
    INK,
    MOST_ROWS,
    ORANGE,
    PALE,
    PALETTE,
    SKY,
    Chart,
    Series,
    amount,
    bars,
    in_rows,
    layer,
    layered,
    over_time,
    rows,
    rule_at,
    ticks,
    time_axis,
    tips,
)
from service.reports.selection import validation_gain
from service.reports.wording import METRICS

Gain = tuple[str, float | None, tuple[float, float] | None]

_BINS = 30


def folds(result: SelectionResult) -> Chart:
    names = [f"Fold {position + 1}" for position in range(len(result.folds))]
    spans = []
    for row, fold in enumerate(result.folds):
        spans.append((row, "training", PALE, fold.train_start, fold.train_end, fold.train_rows))
        spans.append((row, "validation", BLUE, fold.start, fold.end, fold.validation_rows))
    if holdout := result.holdout:
        spans.append((len(names), "training", PALE, holdout.train_start, holdout.train_end, holdout.train_rows))
        spans.append((len(names), "holdout", ORANGE, holdout.start, holdout.end, holdout.rows))
        names.append("Holdout")
    records = [
        {"row": row, "name": name, "colour": colour, "from": start, "to": end, "rows": f"{size:,}"}
        | dict(zip(("left", "right"), ticks([start, end]), strict=True))
        for row, name, colour, start, end, size in spans
    ]
    windows = layer(
        {"type": "bar"},
        *records,
        y=rows(names, values=list(range(len(names)))[:: -ceil(len(names) / MOST_ROWS)]),
        x=time_axis("left", result.folds[0].start),
        x2={"field": "right"},
        color=COLOUR,
        tooltip=tips(texts=("name", "from", "to", "rows")),
    )
    spec = layered(windows, height=22 * min(len(names), MOST_ROWS), rows=names)
    return Chart(spec, list({name: colour for _, name, colour, *_ in spans}.items()))


def ranking(result: SelectionResult) -> Chart:
    subsets = result.ranking[:MOST_ROWS]
    names = [" + ".join(subset.features) for subset in subsets]
    record = {
        "row": list(range(len(names))),
        "name": names,
        "score": [subset.score for subset in subsets],
        "colour": [BLUE, *(SKY if subset.tied else GREY for subset in subsets[1:])],
    }
    scores = layer(
        {"type": "circle", "size": 110, "opacity": 1},
        record,
        y=rows(names, grid=True),
        x=amount("score", f"{METRICS[result.metric]} in validation", padding=12),
        color=COLOUR,
        tooltip=tips("score"),
    )
    legend = [("winner", BLUE), ("tied with the winner", SKY), ("behind it", GREY), ("baseline (dashed)", INK)]
    return Chart(in_rows(names, scores, rule_at("x", result.baseline_score, strokeDash=DASHES)), legend)


def luck(test: LuckReport) -> Chart:
    low = min(test.rerun_gains)
    width = (max(*test.rerun_gains, test.gain or 0.0) - low) / _BINS or 1.0
    counts = Counter((gain - low) // width for gain in test.rerun_gains)
    reruns = layer(
        {"type": "rect", "color": GREY, "stroke": "white"},
        *({"gain": low + at * width, "until": low + (at + 1) * width, "reruns": n} for at, n in counts.items()),
        x=amount("gain", "gain over the baseline in validation", padding=12),
        x2={"field": "until"},
        y=amount("reruns", "reruns", axis={"tickMinStep": 1, "format": "d"}, zero=True),
        y2={"datum": 0},
    )
    spec = layered(reruns, rule_at("x", test.gain, BLUE, strokeWidth=3), height=130)
    return Chart(spec, [("the winner", BLUE), ("winners on a shifted target", GREY)])


def holdout(result: SelectionResult, score: HoldoutScore) -> Chart:
    return _gains([("Validation", validation_gain(result), None), ("Holdout", score.gain, score.interval)], step=65)


def walk_forward(report: WalkForwardReport) -> Chart:
    return _gains([(procedure.name, procedure.gain, procedure.interval) for procedure in report.procedures], step=30)


def importance(report: ImportanceReport) -> Chart:
    members = [(one.feature, one.mean, one.sd or 0.0) for one in report.features if one.mean is not None]
    members += [(f"{one.group} (group)", one.mean, one.sd or 0.0) for one in report.groups if one.mean is not None]
    shown = sorted(members, key=lambda member: -member[1])[:MOST_ROWS]
    names = [name for name, _, _ in shown]
    spreads = [{"row": row, "value": mean - sd, "high": mean + sd} for row, (_, mean, sd) in enumerate(shown)]
    title = "how much worse the score gets"
    whiskers = layer(
        {"type": "rule", "color": INK},
        *spreads,
        y=rows(names),
        x=amount("value", title, zero=True),
        x2={"field": "high"},
    )
    return Chart(in_rows(names, bars(names, [mean for _, mean, _ in shown], title), whiskers))


def coefficient_names(stability: Stability) -> list[str]:
    """Largest first. A category's level may be absent from some fits."""
    sizes: dict[str, float] = {}
    for fit in stability.coefficients:
        for name, value in fit.standardized.items():
            sizes[name] = max(sizes.get(name, 0.0), abs(value))
    return sorted(sizes, key=lambda name: -sizes[name])


def coefficients(stability: Stability) -> Chart:
    cutoffs = [fit.cutoff for fit in stability.coefficients]
    series = [
        Series(name, colour, cutoffs, [fit.standardized.get(name) for fit in stability.coefficients])
        for name, colour in zip(coefficient_names(stability), PALETTE, strict=False)
    ]
    return over_time(series, amount("value", "standardised coefficient"), points=True)


def _gains(gains: Sequence[Gain], *, step: int) -> Chart:
    names = [name for name, _, _ in gains]
    x = amount("gain", "gain over the baseline", padding=12)
    intervals = [{"row": row, "gain": span[0], "high": span[1]} for row, (_, _, span) in enumerate(gains) if span]
    points = {"row": list(range(len(names))), "name": names, "gain": [gain for _, gain, _ in gains]}
    dot = {"type": "circle", "size": 110, "opacity": 1, "color": BLUE}
    spec = layered(
        layer({"type": "rule", "color": SKY, "strokeWidth": 4}, *intervals, y=rows(names), x=x, x2={"field": "high"}),
        layer(dot, points, y=rows(names), x=x, tooltip=tips("gain")),
        rule_at("x", 0, strokeDash=DASHES),
        height=step * len(names),
        rows=names,
    )
    return Chart(spec, [("gain", BLUE), ("95% interval", SKY), ("baseline (dashed)", INK)])
