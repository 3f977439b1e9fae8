"""Each kind of result for a person to read. These use the JSON, because importing pandas would slow the command."""

from collections.abc import Callable, Sequence
from typing import Any

from signalprint.cli.terminal import Terminal, shown
from signalprint.client.fields import Json

MOST_FINDINGS = 5
SCORE_DIGITS = 6

_STATUS_STYLES = {"violation": "bold red", "suspicious": "bold yellow", "passed": "bold green"}
_RETURN_PARTS = ("linear", "pairwise", "nonlinear", "higher_order", "total")


def show_result(kind: str, result: Json) -> None:
    out = Terminal()
    _SUMMARIES[kind](out, result)
    _notes(out, result["notes"])


def show_plan(plan: Json) -> None:
    out = Terminal()
    subsets = f", {plan['subsets']:,} subsets" if plan["subsets"] else ""
    out.line(f"{plan['rows']:,} rows, {plan['features']:,} features{subsets}, {plan['fits']:,} fits.", style="bold")
    out.line(f"About {plan['estimated_seconds']:,.1f} s on two cores. Nothing was run.")
    if plan["folds"]:
        out.heading("Folds")
        _table(out, plan["folds"], "start", "end", "train_rows", "validation_rows", most=None)
    _notes(out, plan["notes"])


def _selection(out: Terminal, result: Json) -> None:
    out.line(f"Selected: {shown(result['selected'])}", style="bold")
    event = "" if result["positive"] is None else f" The event is the label {result['positive']}."
    out.paragraph(f"The best of {result['subsets_evaluated']:,} subsets by {result['metric']}.{event}")
    out.heading("Against the baseline")
    scores = [("validation", result["ranking"][0]["score"], result["baseline_score"])]
    if holdout := result["holdout"]:
        scores.append(("holdout", holdout["score"], holdout["baseline_score"]))
    out.table(["rows", result["metric"], "baseline"], scores, digits=SCORE_DIGITS)
    if holdout:
        out.paragraph(_holdout_sentence(holdout))
    if (luck := result["luck"]) and luck["p_value"] is not None:
        out.paragraph(f"Luck: p = {luck['p_value']:.2g}, from {luck['repeats']:,} searches on a shifted target.")
    out.heading("Ranking; a tied subset cannot be told from the winner")
    _table(out, result["ranking"], "features", "score", "tied", digits=SCORE_DIGITS)
    if result["importance"]:
        out.heading("Importance: how much worse the score is with a feature shuffled")
        _table(out, _largest_first(result["importance"]["features"], "mean"), "feature", "mean", "sd")
    if result["walk_forward"]:
        out.heading("Walk-forward")
        _table(out, result["walk_forward"]["procedures"], "name", "score", "gain", "tied", most=None)


def _holdout_sentence(holdout: Json) -> str:
    interval = holdout["interval"]
    spread = (
        f"95% interval {shown(interval[0])} to {shown(interval[1])}" if interval else "too few dates for an interval"
    )
    looks = f" {holdout['looks']} selections have been scored on it." if holdout["looks"] > 1 else ""
    return f"On the holdout's {holdout['rows']:,} rows the gain is {shown(holdout['gain'])} ({spread}).{looks}"


def _leakage(out: Terminal, result: Json) -> None:
    out.line(f"Verdict: {result['verdict']}", style=_STATUS_STYLES[result["verdict"]])
    out.paragraph(result["summary"])
    checks = {
        status: [check for check in result["checks"] if check["status"] == status]
        for status in ("violation", "suspicious", "passed", "not_checked")
    }
    for check in checks["violation"] + checks["suspicious"]:
        _finding(out, check)
    if checks["passed"]:
        out.heading("Passed")
        out.paragraph(shown([check["check"] for check in checks["passed"]]))
    if checks["not_checked"]:
        out.heading("Not checked")
        _table(out, checks["not_checked"], "check", "detail", most=None)
    if result["studies"]:
        out.heading("The honest procedure and yours")
        studies = [study | {"shortcuts": study["shortcuts"] or "none"} for study in result["studies"]]
        _table(out, studies, "shortcuts", "selected", "score", "holdout_score", digits=SCORE_DIGITS)
    if result["strength"]:
        out.heading("Each feature alone, out of sample")
        _table(out, result["strength"], "feature", "metric", "score", most=MOST_FINDINGS)


def _finding(out: Terminal, check: Json) -> None:
    out.heading(f"{check['status']}: {check['check']}", style=_STATUS_STYLES[check["status"]])
    for evidence in check["evidence"][:MOST_FINDINGS] or [check]:
        out.paragraph(evidence["detail"], is_item=True)
    out.rest(len(check["evidence"]), MOST_FINDINGS)
    if check["cure"]:
        out.paragraph(f"Cure: {check['cure']}")


def _fingerprint(out: Terminal, result: Json) -> None:
    event = "" if result["positive"] is None else f" of the label {result['positive']}"
    out.line(f"Fingerprint of the {result['scale'].replace('_', '-')}{event}, on {result['rows']:,} rows", style="bold")
    accuracy = "exact" if result["exact"] else f"within about {result['approximation']['error']:.2g}"
    out.paragraph(f"Effects are {accuracy}. Higher-order terms add {shown(result['higher_order'])}.")
    out.heading("Features")
    _table(out, _largest_first(result["effects"], "linear", "nonlinear"), "feature", "linear", "nonlinear", "slope")
    if result["pairs"]:
        out.heading("Pairs")
        _table(out, result["pairs"], "features", "effect", "h2")
    if result["attribution"]:
        _attribution(out, result["attribution"])


def _attribution(out: Terminal, attribution: Json) -> None:
    whole, unseen = attribution["summary"], attribution["out_of_sample"]
    summaries = {"out of sample": unseen} if unseen else {}
    if not unseen or unseen["dates"] < whole["dates"]:
        summaries["not all known to be out of sample"] = whole
    for label, summary in summaries.items():
        periods = attribution["periods_per_year"]
        yearly = "per period" if periods == 1 else f"annualised from {periods:g} periods"
        out.heading(f"Returns after costs on {summary['dates']:,} dates, {label} ({yearly})")
        parts = [{"part": part, **summary[part]} for part in _RETURN_PARTS]
        _table(out, parts, "part", "mean", "volatility", "sharpe", "max_drawdown")


def _features(out: Terminal, result: Json) -> None:
    roles = dict(result["roles"])
    features = roles.pop("features")
    entities = f" of {result['entities']:,} entities" if result["entities"] else ""
    out.line(f"Built {result['rows']:,} rows{entities} with {len(features):,} features", style="bold")
    out.paragraph(f"From {result['first_time']} to {result['last_time']}, on the calendar `{result['calendar']}`.")
    if target := result["target"]:
        out.paragraph(f"{target['rows']:,} rows have a target, with a mean of {shown(target['mean'])}.")
    out.heading("Columns")
    named = [(role, name) for role, name in roles.items() if name is not None]
    out.table(["role", "column"], [*named, *(("feature", name) for name in features)], most=20)


def _notes(out: Terminal, notes: list[str]) -> None:
    if notes:
        out.heading("Notes")
    for note in notes:
        out.paragraph(note, is_item=True)


def _table(out: Terminal, rows: Sequence[Json], *names: str, **options: Any) -> None:
    out.table([name.replace("_", " ") for name in names], ([row[name] for name in names] for row in rows), **options)


def _largest_first(rows: list[Json], *names: str) -> list[Json]:
    return sorted(rows, key=lambda row: -sum(row[name] or 0 for name in names))


_SUMMARIES: dict[str, Callable[[Terminal, Json], None]] = {
    "selection": _selection,
    "leakage": _leakage,
    "fingerprint": _fingerprint,
    "features": _features,
}
