"""For each feature, whether it was built from targets that were not yet published, and how far ahead it reads."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from schemas.leakage import Evidence, Plot
from workers.arrays import Floats, Positions
from workers.leakage.audit import MIN_ROWS, Audit
from workers.leakage.checks.target_copy import copies
from workers.leakage.exhibits import bars, extent, scatter
from workers.leakage.foreseen import Source
from workers.leakage.foresight import Foresight, Stages, foresight, stages
from workers.leakage.forms import Forms
from workers.leakage.monotone import monotone_link
from workers.leakage.recursions import EXACT, Recursion, exact_recursion, explosive_root
from workers.leakage.regression import Fit
from workers.leakage.series import Series
from workers.leakage.underlying import carriers, underlying_moves
from workers.leakage.windows import SAMPLE_ROWS, Layout, Window

# Shares of a feature's changes that the targets explain: enough to try other forms, and to look for a recursion.
NEAR = 0.35
CLOSE = 0.5

# A column explains at least this share of its own monotone transform.
MIN_GAIN = 0.1


@dataclass(frozen=True)
class Lookahead:
    lead: int
    """The latest target used, in rows from the feature's own; negative for an earlier row's."""
    evidence: Evidence


def lookaheads(audit: Audit) -> list[Lookahead]:
    series = audit.series
    if not series.is_timed or series.length < MIN_ROWS:
        return []
    if len(series) > SAMPLE_ROWS:
        audit.notes.append(f"Each feature was compared with the targets around it on up to {SAMPLE_ROWS} of its rows.")
    settled = {finding.features[0] for finding in audit.once(copies)}
    found = _sweep(audit, Forms(Layout(series), "the target"), settled, suspects=True)
    if (moves := audit.once(underlying_moves)) is not None:
        settled |= {name for name, one in found.items() if one.evidence.status == "violation"}
        # A true predictor of a sum over several periods does foresee the later moves, so there only proof counts.
        found |= _sweep(audit, moves, settled, suspects=moves.layout.series.delay == series.delay)
    settled |= {name for name, one in found.items() if one.evidence.status == "violation"}
    found |= _foreseen_values(audit, settled)
    return [found[name] for name in audit.names if name in found]


def follows_published_targets(audit: Audit, name: str) -> bool:
    """Whether the feature is rebuilt exactly from what was known, and so cannot be the source of a leak."""
    series = audit.series
    if not series.is_timed or series.length < MIN_ROWS:
        return False
    values = series.rows.features.select([name]).values[0]
    for forms in filter(None, (Forms(Layout(series), "the target"), audit.once(underlying_moves))):
        if (recursion := next(filter(None, map(_recursion, _readings(forms, values))), None)) is not None:
            return _from_recursion(forms, name, recursion) is None
    return False


def _recursion(reading: Stages) -> Recursion | None:
    return exact_recursion(reading.window) if reading.explained >= CLOSE else None


def _foreseen_values(audit: Audit, skipped: Collection[str]) -> dict[str, Lookahead]:
    rows, layout = audit.series.rows, Layout(audit.series)
    prices = [carrier.name for carrier in audit.once(carriers) if carrier.is_price][:2]
    sources = [Source(layout, f"`{name}`", rows.features.select([name]).values[0], 1) for name in prices]
    sources.append(Source(layout, "the target", rows.target, 0))

    def examine(name: str, values: Floats) -> Lookahead | None:
        for source in () if name in skipped else sources:
            if (foreseen := source.foreseen_by(values)) is not None:
                early, leads = foreseen
                offsets, counts = np.unique(leads, return_counts=True)
                finding = Evidence(
                    status="violation",
                    features=[name],
                    detail=f"In {len(early):,} rows `{name}` holds a value of {source.noun} that was not yet known, "
                    f"from up to {np.quantile(leads, 0.95, method='lower')} rows later.",
                    plot=bars("rows later", offsets.tolist(), "rows", {name: counts.tolist()}),
                    **extent(rows, early),
                )
                return Lookahead(int(leads.max()), finding)
        return None

    return {one.evidence.features[0]: one for one in audit.each_feature(rows, examine)}


def _sweep(audit: Audit, forms: Forms, skipped: Collection[str], *, suspects: bool) -> dict[str, Lookahead]:
    def examine(name: str, values: Floats) -> Lookahead | None:
        """An exact recursion settles the matter either way."""
        readings = []
        for reading in () if name in skipped else _readings(forms, values):
            if (recursion := _recursion(reading)) is not None:
                return _from_recursion(forms, name, recursion)
            readings.append(reading)
        if not readings:
            return None
        proof = _shifted_transform(forms, name, values, readings[0].window.rows, audit.chance)
        return proof or (_from_suspicions(forms, name, readings, audit.chance) if suspects else None)

    return {one.evidence.features[0]: one for one in audit.each_feature(audit.series.rows, examine)}


def _readings(forms: Forms, values: Floats) -> Iterator[Stages]:
    for family in forms.families(values):
        for position, pair in enumerate(family):
            reading = None if (window := Window.of(*pair)) is None else stages(window)
            if reading is not None:
                yield reading
            if position == 0 and (reading is None or reading.explained < NEAR):
                break


def _from_recursion(forms: Forms, name: str, recursion: Recursion) -> Lookahead | None:
    series, feature = forms.layout.series, recursion.window.feature
    subject = _capitalised(feature.description.format(f"`{name}`"))
    (rows, fitted), lead = recursion.on_all_rows(), max(recursion.offsets)
    late = _late_rows(series, lead, rows)
    root = None if late.size else explosive_root(recursion)
    if root is None and not late.size:
        return None
    plot = scatter("as rebuilt", fitted, feature.description.format(name), feature.values)
    sources = recursion.window.target.description + (" and its own past" if recursion.lags else "")
    if root is None:
        return _reads_ahead(forms, name, f"{subject} is rebuilt exactly from {sources}. It reads", lead, late, plot)
    # The price of a bond that pays a fixed coupon comes close to such a recursion honestly.
    is_proved = root.imag != 0 or recursion.unexplained <= EXACT**2
    finding = Evidence(
        status="violation" if is_proved else "suspicious",
        features=[name],
        detail=f"{subject} is a two-sided filter, such as Hodrick-Prescott. It is rebuilt exactly from {sources} by a "
        "recursion that explodes when run forwards, so it was solved from the end of the sample.",
        measures={"root": abs(root)},
        plot=plot,
        **extent(series.rows, rows),
    )
    return Lookahead(series.length, finding)


def _shifted_transform(forms: Forms, name: str, values: Floats, rows: Positions, chance: float) -> Lookahead | None:
    """A rank, sign or bucket of another row's target; or a price that moves with it."""
    series, reach = forms.layout.series, forms.layout.reach
    for form, column in (("{}", values), ("the change in {}", series.changes(values))):
        gains = forms.target.gains(Fit.of(column[rows], np.empty((0, len(rows)))), -reach, reach, rows)
        best = np.argsort(-gains, kind="stable")[:2]
        for lead in (best[gains[best] >= MIN_GAIN] - reach).tolist():
            shifted = series.at(series.rows.target, lead)
            if monotone_link(column, shifted, chance=chance / len(gains)) is None:
                continue
            if (late := _late_rows(series, lead, np.flatnonzero(~np.isnan(column + shifted)))).size:
                claim = f"In every row, {form.format(f'`{name}`')} agrees in order with"
                plot = scatter(_shifted_name(forms, lead), shifted, form.format(name), column)
                return _reads_ahead(forms, name, claim, lead, late, plot)
    return None


def _reads_ahead(forms: Forms, name: str, claim: str, lead: int, late: Positions, plot: Plot) -> Lookahead:
    series = forms.layout.series
    finding = Evidence(
        status=_status(series, lead, late),
        features=[name],
        detail=f"{claim} {_shifted_name(forms, lead)}, which was not yet known in {len(late):,} rows.",
        measures={"lead": lead},
        plot=plot,
        **extent(series.rows, late),
    )
    return Lookahead(lead, finding)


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


def _from_suspicions(forms: Forms, name: str, readings: list[Stages], chance: float) -> Lookahead | None:
    suspicions: Iterator[Foresight] = filter(None, (foresight(reading, chance=chance) for reading in readings))
    if (found := max(suspicions, key=lambda one: one.share, default=None)) is None:
        return None
    finding = Evidence(
        status="suspicious",
        features=[name],
        detail=f"Values of {forms.noun} that were not yet known explain {found.share:.0%} of what is new in "
        f"{found.window.feature.description.format(f'`{name}`')}, beyond its own past and the known ones. "
        f"It seems to read {_shifted_name(forms, found.lead)}.",
        measures={"share": found.share, "lead": found.lead},
        plot=scatter("as explained by values not yet known", found.explained, f"what is new in {name}", found.news),
    )
    return Lookahead(found.lead, finding)


def _shifted_name(forms: Forms, lead: int) -> str:
    if lead == 0:
        return f"{forms.noun} of its own row"
    return f"{forms.noun} {abs(lead)} row{'s' * (abs(lead) > 1)} {'later' if lead > 0 else 'earlier'}"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
