"""What a fingerprint found, in words."""

from schemas.fingerprint import AttributionResult, Effect, FeatureStrength, FingerprintResult, Summary
from service.reports.wording import Finding, count, listed, number, percent, quoted, series

PARTS = {"linear": "linear", "pairwise": "pairwise", "nonlinear": "nonlinear", "higher_order": "higher-order"}

# Effects this small beside the prediction are round-off.
_ROUND_OFF = 1e-12
# Features within this share of the strongest are named with it.
_CLOSE = 0.05
ABOUT_THE_MODEL = "A fingerprint shows what a model does, not whether it is right, nor what causes what."


class Fingerprint(FingerprintResult):
    """A result whose round-off reads as zero, so that no sentence or colour scale makes a finding of it."""

    def model_post_init(self, context: object) -> None:
        noise = _ROUND_OFF * max(abs(self.intercept), self.higher_order, *map(size, self.effects))

        def cleaned(effect: float) -> float:
            return effect if effect > noise else 0.0

        for effect in self.effects:
            effect.linear, effect.nonlinear = cleaned(effect.linear), cleaned(effect.nonlinear)
        for pair in self.pairs:
            pair.effect = cleaned(pair.effect)
        self.higher_order = cleaned(self.higher_order)
        interacting = {frozenset(pair.features) for pair in self.pairs if pair.effect}
        self.surfaces = [surface for surface in self.surfaces if frozenset(surface.features) in interacting]


def finding(result: FingerprintResult) -> Finding:
    headline = f"The model {reliance(result)}" + ("." if result.exact else "; these effects are not exact.")
    points = [_shape(result), error_bound(result), result.attribution and _returns(result.attribution), ABOUT_THE_MODEL]
    return Finding("neutral", headline, [point for point in points if point])


def size(effect: FeatureStrength) -> float:
    return effect.linear + effect.nonlinear


def strongest(result: FingerprintResult) -> list[Effect]:
    return sorted(result.effects, key=size, reverse=True)


def with_effect(result: FingerprintResult) -> list[Effect]:
    return [effect for effect in strongest(result) if size(effect)]


def unit(result: FingerprintResult) -> str:
    name = result.scale.replace("_", "-")
    return name if result.positive is None else f"{name} of {quoted(str(result.positive))}"


def sample(attribution: AttributionResult) -> str:
    """Whether the model had learned from the dates whose returns are shown."""
    kinds = {dated.in_sample for dated in attribution.series}
    if kinds == {False}:
        return "out of sample"
    if None in kinds:
        return "possibly in sample"
    return "in sample" if kinds == {True} else "partly in sample"


def per_period(attribution: AttributionResult) -> str:
    return "a period" if attribution.periods_per_year == 1 else "a year"


def reliance(result: FingerprintResult) -> str:
    top = max(map(size, result.effects))
    pair = result.pairs[0].effect if result.pairs else 0.0
    if not (top or pair or result.higher_order):
        return "shows no effect of any feature on these rows"
    if result.higher_order > max(top, pair):
        return "has a higher-order remainder larger than the effect of any feature or listed pair"
    if pair > top:
        return f"leans most on the interaction of {listed(result.pairs[0].features)}"
    # A size is the sum of two effects, and two sizes are compared.
    doubt = 4 * result.approximation.error if result.approximation else 0.0
    leaders = [effect.feature for effect in strongest(result) if size(effect) >= top - max(doubt, _CLOSE * top)]
    closeness = ", which are too close to rank" if doubt > _CLOSE * top else ", about equally"
    return f"leans most on {listed(leaders)}" + (closeness if len(leaders) > 1 else "")


def _shape(result: FingerprintResult) -> str | None:
    total = sum(map(size, result.effects))
    if not total:
        return None
    linear = sum(effect.linear for effect in result.effects)
    text = f"Summed over {count(len(result.effects), 'feature')}, {percent(linear / total, 0)} of the effect is linear."
    if result.pairs and (pair := result.pairs[0]).effect:
        text += (
            f" The strongest pair, {listed(pair.features)}, has"
            f" {number(100 * pair.effect / max(map(size, result.effects)), 2)}% of the strongest feature's effect."
        )
    return text


def error_bound(result: FingerprintResult) -> str | None:
    if (approximation := result.approximation) is None:
        return None
    share = approximation.relative_error
    beside = "" if share is None else f", or {number(100 * share, 2)}% of the largest"
    return f"Each effect may be off by an estimated {number(approximation.error, 2)}{beside}."


def _returns(attribution: AttributionResult) -> str:
    summary = attribution.out_of_sample or attribution.summary
    where = "out of sample" if attribution.out_of_sample else f"{sample(attribution)}, which flatters a model"
    return (
        f"Over {count(summary.dates, 'date')} {where}, the rule returned {percent(summary.total.mean, 2)} "
        f"{per_period(attribution)} after the stated costs: {_parts(summary)}."
        + ("" if attribution.exact else " That split is not exact.")
    )


def _parts(summary: Summary) -> str:
    return series([f"{percent(getattr(summary, part).mean, 2)} {name}" for part, name in PARTS.items()])
