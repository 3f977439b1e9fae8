"""Whether the coefficients, the list and the predictions hold still from fold to fold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

import numpy as np

from schemas.selection import Coefficients, Stability
from workers.arrays import Floats
from workers.models.encoding import GAP_LEVEL
from workers.selection.backtest import Fitted, LinearFit
from workers.selection.costs import COMPARED_WINNERS
from workers.selection.design import FoldDesign
from workers.selection.procedure import Choice
from workers.selection.study import Study
from workers.selection.units import FeatureSet

# A standardised coefficient this small beside the largest has no sign.
ZERO_SHARE = 1e-10


def stability_report(choice: Choice, features: FeatureSet, fits: Sequence[Fitted]) -> Stability:
    """`fits` are of `features`, one for each fold."""
    backtest, study, winners = choice.backtest, choice.backtest.study, choice.fold_winners
    coefficients = [
        _coefficients(study, design, fitted, fitted.fit)
        for design, fitted in zip(backtest.designs, fits, strict=True)
        if isinstance(fitted.fit, LinearFit)
    ]
    wins = Counter(feature for winner in winners for feature in winner)
    rated = tuple(sorted({*features, *wins}))
    return Stability(
        coefficients=coefficients,
        sign_changes=_sign_changes(coefficients),
        fold_winners=[study.names(winner) for winner in winners],
        win_rates={name: wins[one] / len(winners) for name, one in zip(study.names(rated), rated, strict=True)},
        list_overlap=_mean(len(a & b) / len(a | b) if a | b else 1 for a, b in combinations(map(set, winners), 2)),
        prediction_correlation=_prediction_correlation(choice),
        refit_correlation=_mean(_refit_correlations(study, backtest.designs, fits)),
    )


def _coefficients(study: Study, design: FoldDesign, fitted: Fitted, fit: LinearFit) -> Coefficients:
    encoding, columns, features = design.encoding, fitted.columns, study.rows.features
    names = []
    for source, level in zip(encoding.source[columns].tolist(), encoding.level[columns].tolist(), strict=True):
        name = features.names[source]
        if name in features.levels:
            name += "=" + ("(missing)" if level == GAP_LEVEL else features.levels[name][int(level)])
        names.append(name)
    raw = fit.coefficients * encoding.inverse_scale[columns]
    return Coefficients(
        cutoff=study.rows.timeline.clock.format(design.fold.start),
        standardized=dict(zip(names, fit.coefficients.tolist(), strict=True)),
        raw=dict(zip(names, raw.tolist(), strict=True)),
        intercept=fit.intercept - float(raw @ encoding.mean[columns]),
    )


def _sign_changes(coefficients: Sequence[Coefficients]) -> dict[str, int]:
    signs: dict[str, list[bool]] = {}
    for fit in coefficients:
        floor = ZERO_SHARE * max(map(abs, fit.standardized.values()), default=0)
        for name, value in fit.standardized.items():
            signs.setdefault(name, []).extend([value > 0] if abs(value) > floor else [])
    return {name: sum(a != b for a, b in pairwise(history)) for name, history in signs.items()}


def _prediction_correlation(choice: Choice) -> float | None:
    """Each fold's mean is removed, or the drift of the baseline would make any two lists look alike."""
    backtest, winners = choice.backtest, choice.fold_winners[:: -(-len(choice.fold_winners) // COMPARED_WINNERS)]
    signals = [backtest.signals([winner] * len(backtest.designs)) for winner in winners]
    centered = [np.concatenate([_centered(signal) for signal in by_fold]) for by_fold in signals]
    return _mean(_correlation(a, b) for a, b in combinations(centered, 2))


def _refit_correlations(study: Study, designs: Sequence[FoldDesign], fits: Sequence[Fitted]) -> Iterable[float]:
    for (before, old), (design, new) in pairwise(zip(designs, fits, strict=True)):
        as_before = before.encoding.apply(study.rows.features.take(design.fold.validation))
        stale, fresh = old.predict(as_before[old.columns]), new.predict(design.validation[new.columns])
        yield _correlation(_centered(stale), _centered(fresh))


def _centered(values: Floats) -> Floats:
    return values - values.mean() if values.min() < values.max() else np.zeros(len(values))


def _correlation(a: Floats, b: Floats) -> float:
    """Of centred values; NaN if either is constant."""
    return float(np.clip(a @ b / (np.sqrt(a @ a) * np.sqrt(b @ b) or np.nan), -1, 1))


def _mean(values: Iterable[float]) -> float | None:
    defined = [value for value in values if not np.isnan(value)]
    return sum(defined) / len(defined) if defined else None
