"""For each feature, whether it was built from targets that were not yet published, and how far ahead it reads."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats, Positions
from workers.leakage.audit import Audit
from workers.leakage.checks.target_copy import copies
from workers.leakage.exhibits import extent, scatter
from workers.leakage.foresight import Foresight, foresight, is_related
from workers.leakage.monotone import monotone_link
from workers.leakage.recursions import Recursion, exact_recursion, explosive_root
from workers.leakage.series import Series
from workers.leakage.windows import SAMPLE_ROWS, Layout, Views, Window

# A monotone transform keeps at least this much of its correlation.
MIN_CORRELATION = 0.3


@dataclass(frozen=True)
class Lookahead:
    lead: int
    """The latest target used, in rows from the feature's own; negative for an earlier row's."""
    evidence: Evidence


def lookaheads(audit: Audit) -> list[Lookahead]:
    series = audit.series
    views = Views(Layout(series))
    copied = {finding.features[0] for finding in audit.once(copies)}
    if len(series) > SAMPLE_ROWS:
        audit.notes.append(
            f"Each feature was compared with the targets around it on up to {SAMPLE_ROWS:,} of its rows."
        )

    def examine(name: str, values: Floats) -> Lookahead | None:
        if name in copied:
            return None
        windows, suspicions = [], []
        for window in views.windows(values, is_related):
            if (recursion := exact_recursion(window)) is not None:
                return _from_recursion(name, recursion)
            windows.append(window)
        if windows and (shifted := _shifted_transform(audit, name, values, windows[0])) is not None:
            return shifted
        for window in windows:
            if (suspicion := foresight(window, chance=audit.chance)) is not None:
                suspicions.append(suspicion)
        return _from_suspicion(name, max(suspicions, key=lambda found: found.share)) if suspicions else None

    return audit.each_feature(series.rows, examine)


def _from_recursion(name: str, recursion: Recursion) -> Lookahead | None:
    window, series = recursion.window, recursion.window.layout.series
    subject = window.form.format(f"`{name}`")
    rows, fitted = _rows_that_obey(recursion)
    plot = scatter(f"rebuilt from {window.driver.description}", fitted, window.form.format(name), window.values)
    measures: dict[str, float | None] = {"unexplained": recursion.unexplained}
    lead = max(recursion.offsets)
    late = _late_rows(series, lead, rows)
    if late.size:
        past = " and its own past" if recursion.lags else ""
        detail = f"Exactly rebuilt from {window.driver.description}{past}: {subject} reads {_target_at(lead)}"
        detail += f", which was not yet published in {len(late):,} rows."
        status, measures["lead"] = _status(series, lead, late), lead
        found = Evidence(
            status=status, features=[name], detail=detail, measures=measures, plot=plot, **extent(series.rows, late)
        )
        return Lookahead(lead, found)
    if (root := explosive_root(recursion)) is None:
        return None
    detail = (
        f"A two-sided filter, such as Hodrick-Prescott: {subject} obeys an exact recursion in "
        f"{window.driver.description} that explodes when run forwards, so it was solved from the end of the sample."
    )
    measures["root"] = root
    found = Evidence(
        status="violation", features=[name], detail=detail, measures=measures, plot=plot, **extent(series.rows, rows)
    )
    return Lookahead(series.length, found)


def _rows_that_obey(recursion: Recursion) -> tuple[Positions, Floats]:
    """Among all rows, not only the sample; and the recursion's value in each row."""
    window, slots = recursion.window, recursion.window.layout.slots
    constant, own, targets = recursion.solve()
    errors = window.spread[slots] - constant
    for lag, slope in zip(recursion.lags, own, strict=True):
        errors -= slope * window.spread[slots - lag]
    for offset, slope in zip(recursion.offsets, targets, strict=True):
        errors -= slope * window.driver.spread[slots + offset]
    typical = np.sqrt(np.mean(np.square(errors[window.rows[recursion.trusted]])))
    return np.flatnonzero(np.abs(errors) <= 10 * typical + window.round_off), window.values - errors


def _late_rows(series: Series, lead: int, rows: Positions) -> Positions:
    late = rows[series.is_unpublished(lead, rows)]
    # Where the unpublished target equals the one before it, a feature that waited would look the same.
    target = series.rows.target
    return late if np.any(np.abs(series.at(target, lead, late) - series.at(target, lead - 1, late)) > 0) else late[:0]


def _status(series: Series, lead: int, late: Positions) -> Literal["violation", "suspicious"]:
    """A delay of one month on last trading days misses the next row by a weekend now and then, which proves little."""
    timeline = series.rows.timeline
    if lead >= 0 or len(late) > len(series) / 2:
        return "violation"
    excess = timeline.label_available[late + lead] - timeline.origin[late]
    return "suspicious" if np.median(excess) < np.median(np.diff(timeline.dates)) / 4 else "violation"


def _target_at(lead: int) -> str:
    if lead == 0:
        return "its own row's target"
    return f"the target {abs(lead)} row{'s' * (abs(lead) > 1)} {'later' if lead > 0 else 'earlier'}"


def _shifted_transform(audit: Audit, name: str, values: Floats, window: Window) -> Lookahead | None:
    """A rank, sign or bucket of another row's target; or a price that moves with it."""
    series = audit.series
    for form, column in (("{}", values), ("the change in {}", series.changes(values))):
        some = np.nan_to_num(column[window.rows] - np.nanmean(column[window.rows]))
        correlations = np.abs(window.all_targets @ some) / np.linalg.norm(window.all_targets, axis=1)
        correlations = np.nan_to_num(correlations / np.linalg.norm(some))
        for index in np.argsort(-correlations, kind="stable")[:2]:
            lead = int(index) - window.layout.reach
            if correlations[index] < MIN_CORRELATION:
                break
            shifted = series.at(series.rows.target, lead)
            late = _late_rows(series, lead, np.flatnonzero(~np.isnan(column + shifted)))
            if late.size and monotone_link(column, shifted, chance=audit.chance / len(correlations)):
                finding = Evidence(
                    status=_status(series, lead, late),
                    features=[name],
                    detail=f"In every row, {form.format(f'`{name}`')} agrees in order with {_target_at(lead)}, "
                    f"which was not yet published in {len(late):,} rows.",
                    **extent(series.rows, late),
                    measures={"lead": lead},
                    plot=scatter(_target_at(lead), shifted, form.format(name), column),
                )
                return Lookahead(lead, finding)
    return None


def _from_suspicion(name: str, found: Foresight) -> Lookahead:
    source = "Later targets explain" if found.lead else "The row's own target explains"
    finding = Evidence(
        status="suspicious",
        features=[name],
        detail=f"{source} {found.share:.0%} of what is new in {found.window.form.format(f'`{name}`')}, beyond its "
        f"own past and the earlier targets. It seems to read as far as {_target_at(found.lead)}.",
        measures={"share": found.share, "lead": found.lead},
        plot=scatter("as explained by unpublished targets", found.explained, f"what is new in {name}", found.news),
    )
    return Lookahead(found.lead, finding)
