"""What an audit found, and the plots of its evidence."""

from schemas.leakage import Check, LeakageResult, Plot, Status
from service.reports.charts import (
    COLOUR,
    DASHES,
    FEW_POINTS,
    MOST_ROWS,
    PALETTE,
    Chart,
    Spec,
    amount,
    bars,
    in_rows,
    layer,
    layered,
    rule_at,
    slanted,
    ticks,
    time_axis,
    tips,
)
from service.reports.wording import METRICS, Finding, count, listed

# A feature that is far worse than the mean would flatten every other bar.
_LOWEST_SCORE_SHOWN = -0.1


def finding(result: LeakageResult) -> Finding:
    proved, suspected = _with_status(result, "violation"), _with_status(result, "suspicious")
    unchecked = _with_status(result, "not_checked")
    ran = count(len(result.checks) - len(unchecked), "check")
    points = [f"{count(len(unchecked), 'check')} could not run; the table says what each needs."] if unchecked else []
    if proved:
        more = [f"{count(len(suspected), 'other check')} raised a suspicion{_about(suspected)}."] if suspected else []
        return Finding("bad", f"{len(proved)} of the {ran} that ran proved a fault{_about(proved)}.", more + points)
    if suspected:
        headline = f"No leak was proved, but {len(suspected)} of the {ran} that ran raised a suspicion"
        points.insert(0, "A suspicion may have an honest cause. Find out how and when those values were made.")
        return Finding("doubtful", f"{headline}{_about(suspected)}.", points)
    return Finding("neutral", f"The {ran} that ran found nothing, which does not prove that nothing leaks.", points)


def plot(evidence: Plot) -> Chart:
    """The axis titles may name a column, so the page writes them."""
    traces = list(zip(evidence.traces, PALETTE, strict=False))
    labels = list(dict.fromkeys(x for trace, _ in traces for x in trace.x)) if _has_bands(evidence) else []
    places = {label: place for place, label in enumerate(labels)}
    records = [
        {"name": trace.name, "trace": position, "colour": colour, "x": trace.x, "y": trace.y}
        | {"at": [places[x] for x in trace.x] if labels else ticks(trace.x)}
        for position, (trace, colour) in enumerate(traces)
    ]
    encoding = {"x": _x_axis(evidence, len(labels)), "y": amount("y", zero=evidence.mark == "bar"), "color": COLOUR}
    if evidence.mark == "bar":
        encoding["xOffset"] = {"field": "trace", "type": "ordinal"}
    marks = layer(_mark(evidence), *records, **encoding, tooltip=tips("y", texts=("name", "x")))
    legend = [(trace.name, colour) for trace, colour in traces] if len(traces) > 1 else []
    return Chart(layered(marks, height=170, labels=[str(label) for label in labels]), legend)


def strength(result: LeakageResult) -> Chart:
    shown = [one for one in result.strength if one.score is not None][:MOST_ROWS]
    names = [one.feature for one in shown]
    scores = bars(names, [one.score for one in shown], f"{METRICS[result.strength[0].metric]}, out of sample")
    if any((one.score or 0.0) < _LOWEST_SCORE_SHOWN for one in shown):
        scores["encoding"]["x"]["scale"] |= {"domainMin": _LOWEST_SCORE_SHOWN, "clamp": True}
    chance = 0.5 if result.strength[0].metric == "auc" else 0.0
    return Chart(in_rows(names, scores, rule_at("x", chance, strokeDash=DASHES)))


def _mark(evidence: Plot) -> Spec:
    if evidence.mark == "line":
        return {"type": "line", "point": all(len(trace.x) <= FEW_POINTS for trace in evidence.traces)}
    return {"type": "bar"} if evidence.mark == "bar" else {"type": "circle", "size": 30, "opacity": 0.6}


def _has_bands(evidence: Plot) -> bool:
    return evidence.x_type == "text" or evidence.mark == "bar"


def _x_axis(evidence: Plot, labels: int) -> Spec:
    if _has_bands(evidence):
        axis = slanted("at", "labels", labels)
        return axis if evidence.x_type == "text" else axis | {"axis": axis["axis"] | {"labelAngle": 0}}
    example = next((x for trace in evidence.traces for x in trace.x), 0)
    return time_axis("at", example) if evidence.x_type == "date" else amount("at")


def _with_status(result: LeakageResult, status: Status) -> list[Check]:
    return [check for check in result.checks if check.status == status]


def _about(checks: list[Check]) -> str:
    features = list(dict.fromkeys(name for check in checks for name in _features_at_fault(check)))
    if features:
        return f", involving {listed(features)}"
    return " in the procedure" if [check.check for check in checks] == ["future_perturbation"] else ""


def _features_at_fault(check: Check) -> list[str]:
    """A check that proved one feature's fault may only suspect another."""
    return [name for found in check.evidence if found.status == check.status for name in found.features]
