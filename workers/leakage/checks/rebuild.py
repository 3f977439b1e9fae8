"""The table against the same table built from a shorter history, or against an earlier vintage."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from schemas.leakage import Evidence, Plot, Rebuild
from workers.arrays import Floats, Integers, Mask, Positions
from workers.leakage.audit import Audit, NotChecked, Rule, needs_time
from workers.leakage.exhibits import MAX_SAMPLES, Cell, bars, extent, over_time, rows_over_time, sample
from workers.leakage.series import has_label_time
from workers.tables.clock import NEVER
from workers.tables.feature_matrix import LARGEST
from workers.tables.observations import Observations
from workers.tables.timeline import Timeline

# Of the column's root mean square.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Pairing:
    """The rows of both builds up to the cutoff, matched by key."""

    table: Observations
    cutoff: int
    full: pd.DataFrame
    """In the table's order."""
    cut: pd.DataFrame
    cut_times: Integers
    rows: Positions
    """Matched rows of the table, in order."""
    partners: Positions
    """Their rows in `cut`."""

    @property
    def name(self) -> str:
        return f"the build cut at {self.table.timeline.clock.format(self.cutoff)}"


def find(audit: Audit) -> list[Evidence]:
    if not audit.request.rebuilds:
        raise NotChecked("Needs `rebuilds`: the same table built from history cut at a date, or an earlier vintage.")
    data = audit.table.data
    outcomes = [name for name in (data.target, data.label_available, data.weight) if name is not None]
    if outcomes and not has_label_time(data):
        audit.notes.append("Rebuilds did not compare the target or weight, because no label time says when it was due.")
        outcomes = []
    keys = [name for name in (data.time, data.entity) if name is not None]
    full = audit.context.storage.read_frame(data.dataset_id, [*keys, *audit.names, *outcomes]).iloc[
        audit.table.position
    ]
    findings = []
    for rebuild in audit.request.rebuilds:
        pairing = _pair(audit, full, rebuild)
        published = pairing.table.timeline.label_available[pairing.rows] <= pairing.cutoff
        findings += [*_missing_rows(pairing), *_extra_rows(pairing, audit.notes)]
        for name in dict.fromkeys([*audit.names, *outcomes]):
            findings += _column(pairing, name, published if name in outcomes else np.ones_like(published))
    return sorted(findings, key=lambda finding: -(finding.rows or 0))


def _pair(audit: Audit, full: pd.DataFrame, rebuild: Rebuild) -> Pairing:
    table, storage = audit.table, audit.context.storage
    shared = [column.name for column in storage.dataset(rebuild.dataset).columns if column.name in full]
    cut = storage.read_frame(rebuild.dataset, shared)
    times = table.timeline.clock.ticks(cut[table.data.time], pointer="/rebuilds")
    assert rebuild.cutoff is not None
    cutoff = table.timeline.clock.parse(rebuild.cutoff, pointer="/rebuilds")
    cut, times = cut[times <= cutoff], times[times <= cutoff]
    early = table.timeline.origin <= cutoff
    features = [name for name in audit.names if name in shared]
    ours = _keys(full[early], table.timeline.origin[early], table.data.entity, features)
    partners = _keys(cut, times, table.data.entity, features).get_indexer(ours)
    rows = np.flatnonzero(partners >= 0)
    return Pairing(table, cutoff, full, cut, times, rows, partners[rows])


def _keys(frame: pd.DataFrame, times: Integers, entity: str | None, features: list[str]) -> pd.MultiIndex:
    """Time, entity, and a count that pairs off the rows of a repeated key in the order of their cells."""
    keys = pd.DataFrame({"time": times, "entity": _labels(frame[entity]).to_numpy() if entity else ""})
    order = frame.reset_index(drop=True).sort_values(features).index if keys.duplicated().any() else keys.index
    keys["count"] = keys.loc[order].groupby(["time", "entity"], dropna=False).cumcount()
    return pd.MultiIndex.from_frame(keys)


def _labels(column: pd.Series) -> pd.Series:
    """As text, with 7.0 the same as 7: a gap anywhere turns a column of whole numbers into floats."""
    labels = column.astype("str")
    return labels.str.removesuffix(".0") if column.dtype.kind == "f" else labels


def _missing_rows(pairing: Pairing) -> Iterator[Evidence]:
    """A pipeline may drop a row until its label is known."""
    table = pairing.table
    absent = np.setdiff1d(np.flatnonzero(table.timeline.origin <= pairing.cutoff), pairing.rows)
    is_proved = True
    if has_label_time(table.data):
        absent = absent[table.timeline.label_available[absent] <= pairing.cutoff]
    elif table.data.target is not None:
        is_proved = bool(np.any(table.timeline.origin[absent] <= pairing.cut_times.max(initial=-NEVER)))
    if absent.size:
        reason = (
            "Whether they exist depends on later data."
            if is_proved
            else ("They are its last rows, which is honest if their labels were pending: give the label time to tell.")
        )
        yield Evidence(
            status="violation" if is_proved else "suspicious",
            features=[],
            detail=f"{len(absent):,} rows of the full table are missing from {pairing.name}, first "
            f"{table.key_name(absent[0])}. {reason}",
            **extent(table, absent),
            measures={"rows_only_in_full": len(absent)},
            samples=[sample(table, row, {}) for row in absent[:MAX_SAMPLES]],
            plot=rows_over_time(table, absent),
        )


def _extra_rows(pairing: Pairing, notes: list[str]) -> Iterator[Evidence]:
    table, times = pairing.table, pairing.cut_times
    extra = np.setdiff1d(np.arange(len(times)), pairing.partners)
    # A cut in the middle of a month may give that month a row which the full table dates later.
    is_open = times[extra] > table.timeline.origin[table.timeline.origin <= pairing.cutoff].max()
    if is_open.any():
        notes.append(f"{is_open.sum():,} rows of {pairing.name} belong to a period still open then, and were left out.")
    if not (extra := extra[~is_open]).size:
        return
    entity = table.data.entity
    codes, labels = pd.factorize(_labels(pairing.cut[entity]).iloc[extra] if entity else extra * 0, sort=True)
    order = np.lexsort((codes, times[extra]))
    lost = _rows_at(table, times[extra][order], codes[order], pd.Index(labels))
    rows = np.arange(len(extra))
    yield Evidence(
        status="violation",
        features=[],
        detail=f"{len(extra):,} rows of {pairing.name} have vanished from the full table, first {lost.key_name(0)}. "
        "They were dropped for what happened later, as when only survivors are kept.",
        **extent(lost, rows),
        measures={"rows_only_in_cut": len(extra)},
        samples=[sample(lost, row, {}) for row in rows[:MAX_SAMPLES].tolist()],
        plot=rows_over_time(lost, rows),
    )


def _rows_at(table: Observations, times: Integers, entity: Integers, labels: pd.Index) -> Observations:
    """Rows that have keys and nothing else."""
    timeline = Timeline(table.timeline.clock, np.unique(times), times, times)
    return replace(table, timeline=timeline, entity=entity, entity_labels=labels)


def _column(pairing: Pairing, name: str, is_due: Mask) -> Iterator[Evidence]:
    rows, partners = pairing.rows[is_due], pairing.partners[is_due]
    ours = pairing.full[name].iloc[rows]
    if name not in pairing.cut:
        yield from _absent_column(pairing, name, ours)
        return
    theirs = pairing.cut[name].iloc[partners]
    differs = _differences(ours, theirs)
    if not differs.any():
        return
    table, shown = pairing.table, np.flatnonzero(differs)
    where = extent(table, rows[shown])
    yield Evidence(
        status="violation",
        features=[name],
        detail=f"`{name}` differs from {pairing.name} in {len(shown):,} of {len(rows):,} cells, first at "
        f"{where['first']}. Those values depend on data that came later.",
        **where,
        measures={"cells_compared": len(rows)},
        samples=[
            sample(table, rows[at], {"full": _cell(ours.iloc[at]), "cut": _cell(theirs.iloc[at])})
            for at in shown[:MAX_SAMPLES]
        ],
        plot=_both_builds(table, rows, shown, ours, theirs),
    )


def _absent_column(pairing: Pairing, name: str, ours: pd.Series) -> Iterator[Evidence]:
    """An indicator for a category that had not occurred yet is absent from an early build, and says nothing."""
    if ours.nunique() > 1:
        yield Evidence(
            status="suspicious",
            features=[name],
            detail=f"`{name}` is absent from {pairing.name}, although it varies before that. It may have been chosen "
            "or added with hindsight.",
            plot=bars("build", ["full", "cut"], "cells with a value", {name: [int(ours.count()), 0]}),
        )


def _is_numeric(column: pd.Series) -> bool:
    return not isinstance(column.dtype, pd.StringDtype) and column.dtype.kind != "M"


def _numbers(column: pd.Series) -> Floats:
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def _differences(ours: pd.Series, theirs: pd.Series) -> Mask:
    """A value against a gap is a difference."""
    if ours.dtype.kind == theirs.dtype.kind == "M":
        is_same = ours.to_numpy("datetime64[us]") == theirs.to_numpy("datetime64[us]")
    elif _is_numeric(ours) and _is_numeric(theirs):
        finite = (full := _numbers(ours))[np.isfinite(full)]
        scale = np.sqrt(np.mean(np.square(np.minimum(np.abs(finite), LARGEST)))) if finite.size else 0.0
        is_same = np.isclose(full, _numbers(theirs), rtol=0, atol=TOLERANCE * scale)
    else:
        is_same = _labels(ours).to_numpy() == _labels(theirs).to_numpy()
    return np.asarray(~is_same & ~(ours.isna().to_numpy() & theirs.isna().to_numpy()))


def _cell(value: Any) -> Cell:
    if pd.isna(value):
        return None
    return float(value) if isinstance(value, int | float | np.number) and np.isfinite(value) else str(value)


def _both_builds(table: Observations, rows: Positions, shown: Positions, ours: pd.Series, theirs: pd.Series) -> Plot:
    """One entity's values, from a little before its first difference."""
    if not (_is_numeric(ours) and _is_numeric(theirs)):
        return rows_over_time(table, rows[shown])
    own = np.flatnonzero(table.entity[rows] == table.entity[rows[shown[0]]])
    own = own[max(int(np.searchsorted(own, shown[0])) - 20, 0) :]
    return over_time(table, rows[own], str(ours.name), {"full": _numbers(ours)[own], "cut": _numbers(theirs)[own]})


RULE = Rule(
    "rebuild",
    find,
    needs=(needs_time,),
    passed="Up to each cutoff, the rebuilt tables have the same rows and cells as the full one.",
    cure="Change the step that makes each named column, or that drops rows, so that it reads nothing later than the "
    "row's own time. For revised data, use the vintage that was current at each date.",
)
