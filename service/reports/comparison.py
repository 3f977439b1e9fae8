"""Several fingerprints side by side."""

from collections.abc import Mapping
from string import ascii_uppercase

from schemas.fingerprint import Curve, FingerprintResult
from service.reports import fingerprint_charts
from service.reports.charts import MOST_ROWS, PALETTE, Chart, over_time
from service.reports.fingerprint import ABOUT_THE_MODEL, error_bound, reliance, sample, size
from service.reports.wording import Finding, listed, quoted

Results = Mapping[str, FingerprintResult]


def finding(results: Results) -> Finding:
    points = [f"{quoted(label)}: {error}" for label, result in results.items() if (error := error_bound(result))]
    if not share_a_unit(results):
        points.append("They differ in scale, target or class, so each has its own axis. Compare shapes, not sizes.")
    if len({tuple(result.provenance.datasets) for result in results.values()}) > 1:
        points.append("They were taken on different tables, and effects depend on the rows as well as the model.")
    ending = "." if all(result.exact for result in results.values()) else "; not all the effects are exact."
    return Finding("neutral", _reliances(results) + ending, [*points, ABOUT_THE_MODEL])


def default_label(place: int, result: FingerprintResult) -> str:
    model = result.provenance.request["model"].get("type", "stored model")
    return f"{ascii_uppercase[place]}: {model.replace('_', ' ')}"


def share_a_unit(results: Results) -> bool:
    """As far as the results say: a stored model's request need not name its target."""
    targets = {result.provenance.request["data"].get("target") for result in results.values()} - {None}
    return len(targets) <= 1 and len({(result.scale, str(result.positive)) for result in results.values()}) == 1


def leading_features(results: Results) -> list[str]:
    """By their largest share of any one model's effect, since the models' units may differ."""
    shares: dict[str, float] = {}
    for result in results.values():
        total = sum(map(size, result.effects)) or 1.0
        for effect in result.effects:
            shares[effect.feature] = max(shares.get(effect.feature, 0.0), size(effect) / total)
    return sorted(shares, key=lambda name: -shares[name])


def legend(results: Results) -> list[tuple[str, str]]:
    return list(zip(results, PALETTE, strict=False))


def effects(results: Results) -> dict[str, Chart]:
    names = leading_features(results)[:MOST_ROWS]
    largest = max(size(effect) for result in results.values() for effect in result.effects)
    reach = largest if share_a_unit(results) else None
    return {label: fingerprint_charts.effects(result, names, reach=reach) for label, result in results.items()}


def curves(results: Results, most: int) -> dict[str, Chart]:
    shown: dict[str, list[tuple[str, Curve]]] = {name: [] for name in leading_features(results)[:most]}
    for label, colour in legend(results):
        for effect in results[label].effects:
            if effect.feature in shown:
                shown[effect.feature].append((colour, effect.curve))
    span = fingerprint_charts.prediction_range([curve for lines in shown.values() for _, curve in lines])
    return {name: fingerprint_charts.curves(lines, span) for name, lines in shown.items()}


def returns(results: Results) -> Chart | None:
    series = [
        fingerprint_charts.running_sum(attribution, "total", f"{label} ({sample(attribution)})", colour)
        for label, colour in legend(results)
        if (attribution := results[label].attribution) and attribution.series
    ]
    share_a_clock = len({type(one.x[0]) for one in series}) == 1
    return over_time(series, fingerprint_charts.RETURN_AXIS) if share_a_clock else None


def _reliances(results: Results) -> str:
    groups: dict[str, list[str]] = {}
    for label, result in results.items():
        groups.setdefault(reliance(result), []).append(label)
    if len(groups) == 1:
        return f"Each of the {len(results)} models {next(iter(groups))}"
    text = "; ".join(
        f"{'each of ' if len(labels) > 1 else ''}{listed(labels, len(labels))} {habit}"
        for habit, labels in groups.items()
    )
    return text[0].upper() + text[1:]
