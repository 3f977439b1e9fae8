"""The fingerprint job."""

from dataclasses import replace
from itertools import islice, pairwise
from math import comb

import numpy as np

from schemas.fingerprint import (
    MAX_LISTED_PAIRS,
    Approximation,
    FingerprintRequest,
    FingerprintResult,
    Pair,
    Period,
)
from schemas.models import ModelInfo
from workers.context import Context, provenance
from workers.fingerprint import costs
from workers.fingerprint.attribution import attribute, fitted, on_scale, walk_forward
from workers.fingerprint.components import save_components, save_pairs
from workers.fingerprint.decomposition import Decomposition, decompose
from workers.fingerprint.dependence import FeaturePair, Table
from workers.fingerprint.periods import Span
from workers.fingerprint.plots import effect_of, surface_of
from workers.fingerprint.scope import Scope
from workers.fingerprint.setup import Setup, prepare
from workers.models.alignment import align
from workers.models.links import PROBABILITY_FLOOR
from workers.models.model import Model
from workers.models.store import load_model
from workers.tables.feature_matrix import Features
from workers.tables.roles import listed

PAIRS_BY_PERIOD = 20


def run(request: FingerprintRequest, context: Context) -> FingerprintResult:
    setup = prepare(request, context.storage)
    rows, trading, scope = setup.rows, setup.trading, Scope.of(setup.request, setup.rows.features.names)
    for_folds, for_whole, for_periods = _stages(setup, context)
    walked = None
    # The folds come first, because a worker that helps with them runs all that precedes them.
    if trading and not isinstance(setup.model, ModelInfo):
        walked = walk_forward(setup.model, setup, trading.folds, replace(scope, by_feature=False), for_folds)
    model, features, notes = _model(setup, for_whole.part(0, 0.3))
    parts = decompose(model, Table(features, rows.weight, len(rows)), scope, for_whole.part(0.3, 0.95))
    approximation, attribution = _approximation(parts), None
    notes += _method_notes(setup, parts, approximation)
    if trading:
        forecasts, exact = walked or (parts.steps()[:, trading.rows], approximation is None)
        attribution, attribution_notes = attribute(setup, trading, forecasts, exact=exact)
        notes += attribution_notes
    plotted = [pair for pair in islice(parts.pairs, request.surfaces) if parts.pairs[pair][0] > parts.round_off]
    return FingerprintResult(
        scale=setup.scale,
        positive=setup.request.data.positive,
        exact=approximation is None,
        approximation=approximation,
        rows=len(rows),
        intercept=parts.intercept,
        effects=for_whole.part(0.95, 0.97).map(lambda feature: effect_of(parts, feature), range(len(features.names))),
        pairs=_listed(parts, list(islice(parts.pairs, MAX_LISTED_PAIRS))),
        all_pairs=save_pairs(parts, context.storage) if len(parts.pairs) > MAX_LISTED_PAIRS else None,
        surfaces=for_whole.part(0.97, 1).map(lambda pair: surface_of(parts, pair), plotted),
        higher_order=parts.higher_order,
        components=save_components(parts, rows, context.storage),
        periods=_periods(setup, model, parts, scope, for_periods) if setup.periods else None,
        attribution=attribution,
        notes=setup.notes + notes,
        provenance=provenance(setup.request),
    )


def _stages(setup: Setup, context: Context) -> list[Context]:
    """The contexts of the folds, the whole table and the periods."""
    folds = sum(setup.seconds(len(fold.train)) for fold in setup.trading.folds) if setup.trading else 0.0
    periods = sum(setup.workload.seconds(len(span.rows)) for span in setup.periods)
    ends = np.cumsum([0.0, folds, setup.seconds(len(setup.rows)), periods])
    return [context.part(start / ends[-1], end / ends[-1]) for start, end in pairwise(ends.tolist())]


def _model(setup: Setup, context: Context) -> tuple[Model, Features, list[str]]:
    rows = setup.rows
    if isinstance(setup.model, ModelInfo):
        stored = load_model(context.storage, setup.model)
        return on_scale(stored, setup), *align(stored, rows.features)
    numbers = zip(rows.features.names, rows.features.values, strict=True)
    gappy = [name for name, values in numbers if name not in rows.features.levels and np.isnan(values).any()]
    notes = [f"The model fills the gaps in {listed(gappy)} with its training rows' mean."] if gappy else []
    return fitted(setup.model, setup, np.flatnonzero(~np.isnan(rows.target)), context), rows.features, notes


def _listed(parts: Decomposition, pairs: list[FeaturePair]) -> list[Pair]:
    names = parts.table.features.names
    return [Pair(features=(names[k], names[j]), effect=parts.pairs[k, j][0], h2=parts.pairs[k, j][1]) for k, j in pairs]


def _approximation(parts: Decomposition) -> Approximation | None:
    if (accuracy := parts.dependence.accuracy()) is None:
        return None
    singles = (max(single.strength.linear, single.strength.nonlinear) for single in parts.singles)
    largest = max([*singles, *(effect for effect, _ in parts.pairs.values())])
    return Approximation(
        **vars(accuracy), relative_error=accuracy.error / largest if largest > parts.round_off else None
    )


def _method_notes(setup: Setup, parts: Decomposition, approximation: Approximation | None) -> list[str]:
    notes, work = [], setup.workload
    if setup.link == "logit":
        notes.append(f"The model gives probabilities. For log-odds they are kept {PROBABILITY_FLOOR:g} inside 0 and 1.")
    if approximation is not None:
        share = approximation.relative_error or 0.0
        notes.append(
            f"The effects are estimated from up to {approximation.grid:,} points a feature and "
            f"{approximation.background_rows:,} rows, to within about {approximation.error:.2g} ({share:.1%} of the "
            "largest)." + (" Raise `grid` and `background_rows` to do better." if share > costs.TOLERANCE else "")
        )
        if not work.is_additive and costs.finalists(work.top, work.pairs) < work.pairs:
            notes.append("The strongest pairs were shortlisted on a coarse grid and a small sample of the rows.")
    if len(parts.pairs) < comb(len(parts.singles), 2):
        notes.append("`higher_order` includes the pairs that are not listed.")
    if len(parts.pairs) > MAX_LISTED_PAIRS:
        notes.append(f"`pairs` lists the strongest {MAX_LISTED_PAIRS:,}; the dataset `all_pairs` has every one.")
    return notes


def _periods(setup: Setup, model: Model, whole: Decomposition, scope: Scope, context: Context) -> list[Period]:
    clock, shown = setup.rows.timeline.clock, list(islice(whole.pairs, PAIRS_BY_PERIOD))
    scope = replace(scope, pairs=sorted(whole.pairs), top=None, by_feature=False)

    def one(span: Span) -> Period:
        table = Table(whole.table.features.take(span.rows), whole.table.weight[span.rows], len(span.rows))
        parts = decompose(model, table, scope, context.serial())
        return Period(
            start=clock.format(span.start),
            end=clock.format(span.end),
            rows=len(span.rows),
            exact=parts.dependence.accuracy() is None,
            intercept=parts.intercept,
            effects=[single.strength for single in parts.singles],
            pairs=_listed(parts, shown),
            higher_order=parts.higher_order,
        )

    return context.map(one, setup.periods)
