"""The fingerprint's statistics, and each row's prediction split into its parts."""

from dataclasses import dataclass

import numba
import numpy as np

from schemas.problems import InvalidInput
from workers.arrays import Floats
from workers.context import Context
from workers.fingerprint.approximate import Approximate
from workers.fingerprint.background import Sampler
from workers.fingerprint.costs import Rate
from workers.fingerprint.dependence import Dependence, FeaturePair, Table
from workers.fingerprint.evaluators import BlackBox, Evaluator
from workers.fingerprint.exact_linear import ExactLinear
from workers.fingerprint.exact_trees import ExactTrees
from workers.fingerprint.linked_trees import LinkedTrees
from workers.fingerprint.networks import Layers
from workers.fingerprint.scope import Scope
from workers.fingerprint.singles import Single, split_curve
from workers.kernels import kernel, reads, writes
from workers.models.dense import Linear, Network
from workers.models.links import apply_link
from workers.models.model import Model
from workers.models.packing import describe
from workers.models.predict import margins
from workers.models.trees import Trees

# Variation below this share of the largest prediction is round-off.
ROUND_OFF = 1e-12

# The pairs of one batch hold a value for each row, this many in all.
_BATCH_CELLS = 2**21


@dataclass(frozen=True)
class Decomposition:
    table: Table
    dependence: Dependence
    intercept: float
    singles: list[Single]
    pairs: dict[FeaturePair, tuple[float, float]]
    """Effect and H², strongest first."""
    linear: Floats
    nonlinear: Floats
    pairwise: Floats
    prediction: Floats
    pairwise_by_feature: Floats | None
    """Each pair's term is shared equally between its features."""

    @property
    def remainder(self) -> Floats:
        return self.prediction - self.intercept - self.linear - self.nonlinear - self.pairwise

    @property
    def higher_order(self) -> float:
        return self.table.mean(np.abs(self.remainder))

    @property
    def round_off(self) -> float:
        return ROUND_OFF * float(np.abs(self.prediction).max())

    def steps(self) -> Floats:
        """The forecasts of the four nested portfolios."""
        linear = self.intercept + self.linear
        return np.array([linear, linear + self.pairwise, linear + self.pairwise + self.nonlinear, self.prediction])


def decompose(model: Model, table: Table, scope: Scope, context: Context) -> Decomposition:
    """`model` gives one number a row, as from `response`."""
    row_margins = margins(model, table.features, context.part(0, 0.1))
    prediction = _finite_predictions(model, row_margins)
    is_additive = model.link == "identity" and isinstance(model.body, Linear | Trees)
    middle = 0.5 if is_additive else 0.9
    dependence = _dependence(model, table, row_margins, prediction, scope, context.part(0.1, middle))
    singles = context.part(middle, middle + 0.02).map(
        lambda feature: split_curve(dependence.curve(feature), table, feature), range(len(model.features))
    )
    linear, curves = np.zeros_like(prediction), np.zeros_like(prediction)
    for single, values in zip(singles, table.features.values, strict=True):
        linear += single.line.at(values)
        curves += single.curve
    pairs = _Pairs(dependence, table, singles, scope, unit=np.abs(prediction[: table.known]).max() or 1.0)
    strengths = pairs.measure(context.part(middle + 0.02, 1))
    parts = linear, curves - linear, pairs.total, prediction, pairs.by_feature
    return Decomposition(table, dependence, table.mean(prediction), singles, strengths, *parts)


def _finite_predictions(model: Model, row_margins: Floats) -> Floats:
    with np.errstate(all="ignore"):
        prediction = apply_link(model.link, row_margins)
    if wild := np.count_nonzero(~(np.abs(prediction) < 1e150)):
        raise InvalidInput(
            f"The model's prediction overflows in {wild:,} rows. Give the features in the units of its training.",
            pointer="/data/features",
        )
    return prediction


def _dependence(
    model: Model, table: Table, row_margins: Floats, prediction: Floats, scope: Scope, context: Context
) -> Dependence:
    body = model.body
    if model.link == "identity" and isinstance(body, Linear):
        return ExactLinear(body, table, table.mean(prediction))
    if model.link == "identity" and isinstance(body, Trees):
        return ExactTrees(body, table, context)
    evaluator: Evaluator = BlackBox(model, table.features)
    if isinstance(body, Trees):
        evaluator = LinkedTrees(body, model.link, table, row_margins, context.part(0, 0.01))
    elif isinstance(body, Linear | Network):
        evaluator = Layers(body, model.link, table.features)
    description = describe(Model(model.features, body), "job")
    rate = Rate.of(description.body, description.size, len(model.features))
    return Approximate(evaluator, rate, table, Sampler(table, prediction, scope.seed), scope, context.part(0.01, 1))


class _Pairs:
    """Measures the pairs in batches, and sums their terms in each row."""

    def __init__(self, dependence: Dependence, table: Table, singles: list[Single], scope: Scope, *, unit: float):
        self._dependence, self._table, self._singles, self._scope, self._unit = dependence, table, singles, scope, unit
        self.total = np.zeros(len(table.weight))
        self.by_feature = np.zeros(table.features.values.shape) if scope.by_feature else None

    def measure(self, context: Context) -> dict[FeaturePair, tuple[float, float]]:
        pairs, top = self._scope.pairs, self._scope.top
        if top is not None and top < len(pairs):
            candidates = self._dependence.interacting(pairs)
            found = context.part(0, 0.8).map(lambda pair: self._dependence.interaction(pair).effect, candidates)
            effects = dict(zip(candidates, found, strict=True))
            pairs, context = sorted(pairs, key=lambda pair: -effects.get(pair, 0.0))[:top], context.part(0.8, 1)
        strengths, active = dict.fromkeys(pairs, (0.0, 0.0)), self._dependence.interacting(pairs)
        size = max(8, _BATCH_CELLS // len(self.total))
        for start in range(0, len(active), size):
            batch = active[start : start + size]
            part = context.part(start / len(active), (start + len(batch)) / len(active))
            for pair, (effect, h2, term) in zip(batch, part.map(self._one, batch), strict=True):
                strengths[pair] = effect, h2
                self.total += term
                if self.by_feature is not None:
                    self.by_feature[list(pair)] += term / 2
        return dict(sorted(strengths.items(), key=lambda item: -item[1][0]))

    def _one(self, pair: FeaturePair) -> tuple[float, float, Floats]:
        found = self._dependence.interaction(pair)
        first, second = (self._singles[feature].curve for feature in pair)
        return found.effect, _center_and_h2(found.at_rows, first, second, self._table.share, self._unit), found.at_rows


@kernel(writes("float64"), *[reads("float64")] * 3, numba.float64, fast_math=True, allocates=False)
def _center_and_h2(term: Floats, first: Floats, second: Floats, share: Floats, unit: float) -> float:
    """Takes its mean off a pair's term. The joint partial dependence is that term plus the two curves."""
    mean = own = joint = 0.0
    for row in range(len(term)):
        mean += share[row] * term[row]
    for row in range(len(term)):
        term[row] -= mean
        own += share[row] * (term[row] / unit) ** 2
        joint += share[row] * ((term[row] + first[row] + second[row]) / unit) ** 2
    return own / joint if min(own, joint) > ROUND_OFF**2 else 0.0
