"""A few features that together give the target: its parts, or the two prices whose ratio it is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats, Positions
from workers.leakage.audit import Audit, Rule, needs_target
from workers.leakage.checks.target_copy import MIN_EVENTS_FOR_PROOF, copies
from workers.leakage.exhibits import extent, scatter, thinned
from workers.leakage.forms import as_fractions
from workers.leakage.lookahead import follows_published_targets, lookaheads
from workers.leakage.monotone import monotone_link
from workers.leakage.regression import Fit, coefficients
from workers.tables.roles import listed

MAX_COLUMNS = 8
MAX_FINDINGS = 5
SAMPLE_ROWS = 2000
SPARE_ROWS = 8
PAIR_BLOCK = 500

# As a share of what earlier targets leave unexplained. It admits columns that were rounded when saved.
EXACT = 3e-3


@dataclass(frozen=True)
class Problem:
    """Columns of shape (features, sampled rows), with NaN for a gap."""

    description: str
    target: Floats
    columns: Floats
    tolerance: float

    def where_known(self, chosen: list[int]) -> "Problem":
        rows = ~np.isnan(self.columns[chosen]).any(axis=0)
        return replace(self, target=self.target[rows], columns=self.columns[:, rows])

    def fit(self, chosen: list[int]) -> Fit | None:
        rows = ~np.isnan(self.columns[chosen]).any(axis=0)
        # On rows where the target hardly varies, as between rare events, anything fits.
        varied = len(self.target[rows]) - np.unique(self.target[rows], return_counts=True)[1].max(initial=0)
        return Fit.of(self.target[rows], self.columns[chosen][:, rows]) if varied >= len(chosen) + SPARE_ROWS else None

    def is_exact(self, chosen: list[int]) -> bool:
        fit = self.fit(chosen)
        return fit is not None and fit.error <= self.tolerance


def find(audit: Audit) -> list[Evidence]:
    features = audit.series.rows.features
    # A leak and its honest counterpart often give the target between them. Where the leak is known, it is named alone.
    known = [*audit.once(copies), *(found.evidence for found in audit.once(lookaheads))]
    spent = {finding.features[0] for finding in known if finding.status == "violation"} | set(features.levels)
    rows = _sample(audit)
    findings: list[Evidence] = []
    while len(findings) < MAX_FINDINGS and len(names := [name for name in features.names if name not in spent]) > 1:
        columns = features.take(rows).select(names).values
        found = (_rebuilt(audit, problem, names, rows) for problem in _problems(audit, columns, rows))
        if (finding := next(filter(None, found), None)) is None:
            break
        findings.append(finding)
        spent.update(finding.features)
    return findings


def _sample(audit: Audit) -> Positions:
    """Rows with a target, the most complete first."""
    table = audit.series.rows
    rows = thinned(np.flatnonzero(~np.isnan(table.target)), 5 * SAMPLE_ROWS)
    gaps = np.isnan(table.features.values[:, rows]).sum(axis=0)
    return thinned(rows[gaps <= np.sort(gaps)[:SAMPLE_ROWS].max()], SAMPLE_ROWS)


def _problems(audit: Audit, columns: Floats, rows: Positions) -> Iterator[Problem]:
    """Sums of the columns, then products and ratios as sums of their logarithms."""
    table = audit.series.rows
    target = table.target
    forms = [("a weighted sum", target, columns)]
    logarithms = np.log(np.where((columns <= 0).any(axis=1, keepdims=True), np.nan, columns))
    if not np.isnan(logarithms).all():
        outcomes = [target] if table.is_binary else [target, np.log(target), np.log1p(as_fractions(target))]
        forms += [("a product or ratio", outcome, logarithms) for outcome in outcomes]
    for description, outcome, design in forms:
        if (
            np.isfinite(outcome[rows]).all()
            and (news := _news(audit, outcome, rows)) > 1e-10 * np.abs(outcome[rows]).max()
        ):
            yield Problem(description, outcome[rows], design, EXACT * news)


def _news(audit: Audit, target: Floats, rows: Positions) -> float:
    """A smooth level is all but rebuilt by its own honest lags, so exactness is judged beside what they leave."""
    series = audit.series
    earlier = np.array([series.at(target, -lag, rows) for lag in (1, 2, 3)])
    known = ~np.isnan(earlier).any(axis=0)
    if not series.is_timed or known.sum() < 2 * SPARE_ROWS:
        return float(target[rows].std())
    return Fit.of(target[rows][known], earlier[:, known]).error


def _rebuilt(audit: Audit, problem: Problem, names: list[str], rows: Positions) -> Evidence | None:
    table = audit.series.rows
    filled = np.nan_to_num(problem.columns - _means(problem.columns))
    pair = _best_pair(problem.target, filled)
    chosen = _exact_subset(problem, _forward(problem, filled, pair)) or _exact_subset(
        problem, _backward(problem, filled)
    )
    if chosen:
        known = problem.where_known(chosen)
        constant, slopes = coefficients(known.target, known.columns[chosen])
    elif table.is_binary and (signs := _threshold_signs(problem, pair, audit.chance / len(names))) is not None:
        chosen, constant, slopes = pair, 0.0, signs
    else:
        return None
    combination = constant + slopes @ problem.columns[chosen]
    parts = [names[index] for index in chosen]
    present = ~np.isnan(table.features.select(parts).values).any(axis=0) & ~np.isnan(table.target)
    suspects = [name for name in parts if not follows_published_targets(audit, name)] or parts
    cleared = "" if suspects == parts else f" All but {listed(suspects, most=MAX_COLUMNS)} follow from known outcomes."
    return Evidence(
        status="violation",
        features=suspects,
        detail=f"`{table.data.target}` follows exactly from {problem.description} of "
        f"{listed(parts, most=MAX_COLUMNS)}. At least one of them cannot be known before the outcome is.{cleared}",
        **extent(table, np.flatnonzero(present)),
        measures=dict(zip(parts, slopes.tolist(), strict=True)),
        plot=scatter(f"{problem.description} of the columns", combination, table.data.target or "", table.target[rows]),
    )


def _threshold_signs(problem: Problem, pair: list[int], chance: float) -> Floats | None:
    """An event that is one column passing another, or their sum passing a level."""
    for signs in (np.array([1.0, -1.0]), np.ones(2)) if len(pair) == 2 else ():
        if monotone_link(signs @ problem.columns[pair], problem.target, chance=chance):
            return signs if min(problem.target.sum(), (1 - problem.target).sum()) >= MIN_EVENTS_FOR_PROOF else None
    return None


def _means(columns: Floats) -> Floats:
    means: Floats = np.nansum(columns, axis=1, keepdims=True) / (~np.isnan(columns)).sum(axis=1, keepdims=True)
    return means


def _best_pair(target: Floats, filled: Floats) -> list[int]:
    """Tries every pair, because neither of two prices alone says anything about their difference."""
    unit = np.nan_to_num(filled / np.linalg.norm(filled, axis=1, keepdims=True))
    alone = unit @ (target - target.mean())
    best, pair = 0.0, []
    for first in range(0, len(unit), PAIR_BLOCK):
        block = slice(first, first + PAIR_BLOCK)
        overlap = unit[block] @ unit[first:].T
        left = np.where(1 - overlap**2 > 1e-12, 1 - overlap**2, np.inf)
        together = alone[block, None] ** 2 + (alone[first:] - overlap * alone[block, None]) ** 2 / left
        if together.max() > best:
            best, pair = together.max(), [first + int(at) for at in np.unravel_index(together.argmax(), together.shape)]
    return list(dict.fromkeys(pair))


def _forward(problem: Problem, filled: Floats, chosen: list[int]) -> list[int]:
    while len(chosen) < min(MAX_COLUMNS + 2, len(filled)) and not problem.is_exact(chosen):
        rows = ~np.isnan(problem.columns[chosen]).any(axis=0)
        if (fit := problem.fit(chosen)) is None or (gains := fit.gains(filled[:, rows])).max() * fit.freedom < 4:
            break
        chosen = [*chosen, int(gains.argmax())]
    return chosen


def _backward(problem: Problem, filled: Floats) -> list[int]:
    """The largest terms of the regression on all complete columns, which finds parts that only work together."""
    complete = np.flatnonzero(~np.isnan(problem.columns).any(axis=1))
    if not 0 < len(complete) <= min(PAIR_BLOCK, len(problem.target) / 2):
        return []
    unit = np.nan_to_num(filled[complete] / np.linalg.norm(filled[complete], axis=1, keepdims=True))
    slopes = np.linalg.solve(unit @ unit.T + 1e-11 * np.eye(len(unit)), unit @ problem.target)
    return [int(index) for index in complete[np.argsort(-np.abs(slopes), kind="stable")[: 2 * MAX_COLUMNS]]]


def _exact_subset(problem: Problem, chosen: list[int]) -> list[int]:
    """The columns that an exact fit cannot do without; none if the fit is not exact."""
    if not problem.is_exact(chosen):
        return []
    # On fixed rows, or a column would seem needed merely because its gaps hide the rows that fit worst.
    problem = problem.where_known(chosen)
    for index in reversed(chosen):
        if problem.is_exact(rest := [other for other in chosen if other != index]):
            chosen = rest
    return sorted(chosen)


RULE = Rule(
    "target_rebuilt",
    find,
    needs=(needs_target,),
    passed=f"No sum, product or ratio of up to {MAX_COLUMNS} features was found to give the target.",
    cure="Remove whichever of these columns is known only once the outcome is, or lag it until it was published.",
)
