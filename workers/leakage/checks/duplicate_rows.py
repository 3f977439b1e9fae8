"""The same row on both sides of a split."""

import numpy as np
import pandas as pd

from schemas.leakage import Evidence
from workers.arrays import Floats, Integers, Positions
from workers.leakage.audit import FALSE_ALARM_RATE, Audit, Rule, needs_target
from workers.leakage.exhibits import MAX_SAMPLES, extent, instant, rows_over_time, sample
from workers.leakage.loading import row_hashes
from workers.leakage.splits import cutoffs
from workers.tables.observations import Observations

# Rows that match by chance often differ in their target. Copies never do.
MAX_DISAGREEMENT = 0.05
RAREST_CELLS = 3


def find(audit: Audit) -> list[Evidence]:
    table = audit.series.rows if audit.series.is_timed else audit.table
    copies, originals = _copies(table, is_timed=audit.series.is_timed)
    splits = cutoffs(audit)
    is_proved = bool(splits) and "shuffled_folds" not in audit.request.shortcuts
    if is_proved:
        side = np.searchsorted(splits, table.timeline.origin, side="right")
        straddles = side[copies] != side[originals]
        copies, originals = copies[straddles], originals[straddles]
    if not copies.size:
        return []
    where = "on the other side of a fold's or the holdout's start" if is_proved else "that a split can part them from"
    finding = Evidence(
        status="violation" if is_proved else "suspicious",
        features=[],
        detail=f"{len(copies):,} rows equal, in every feature and the target, a row {where}. "
        "A model is then scored on rows that it was trained on.",
        **extent(table, copies),
        samples=[
            sample(table, copy, _match(table, copy, original))
            for copy, original in zip(copies[:MAX_SAMPLES], originals, strict=False)
        ],
        plot=rows_over_time(table, copies),
    )
    return [finding]


def _match(table: Observations, copy: int, original: int) -> dict[str, int | str | None]:
    if table.data.time is None:
        first, second = sorted(table.position[[copy, original]].tolist())
        return {"row": second + 1, "same as row": first + 1}
    return {"same as": instant(table, table.timeline.origin[original])}


def _copies(table: Observations, *, is_timed: bool) -> tuple[Positions, Positions]:
    """Each row that repeats an earlier one beyond chance, and that earlier one."""
    rows = np.flatnonzero(~np.isnan(table.target))
    columns = [values for values in table.features.values if not _is_identifier(values)]
    if not columns:
        return rows[:0], rows[:0]
    features = pd.factorize(row_hashes(columns)[rows])[0]
    content = pd.factorize(row_hashes([features.astype(np.float64), table.target[rows]]))[0]
    if is_timed and _is_discrete(table.target[rows][np.unique(content, return_index=True)[1]]):
        # Slow features and a persistent state make neighbours alike, with no copying.
        is_new = (np.diff(content, prepend=-1) != 0) | (np.diff(table.entity[rows], prepend=-1) != 0)
        rows, features, content = rows[is_new], features[is_new], content[is_new]
    distinct = np.unique(content, return_index=True)[1]
    repeats = np.flatnonzero(distinct[content] != np.arange(len(rows)))
    disagreements = len(distinct) - len(pd.unique(features))
    if disagreements > MAX_DISAGREEMENT * len(repeats) and _is_discrete(table.target[rows[distinct]]):
        repeats = repeats[:0]
    copies, originals = rows[repeats], rows[distinct[content[repeats]]]
    is_telling = _chance_of_match([table.target, *columns], copies, rows[distinct]) * len(rows) ** 2 < FALSE_ALARM_RATE
    return copies[is_telling], originals[is_telling]


def _is_identifier(values: Floats) -> bool:
    """A row number or a serial differs even between copies."""
    return bool(values[0] % 1 == 0 and np.all(values % 1 == 0) and np.all(np.diff(np.sort(values)) > 0))


def _is_discrete(target: Floats) -> bool:
    return len(pd.unique(target)) < len(target) / 2


def _chance_of_match(columns: list[Floats], copies: Positions, distinct: Positions) -> Floats:
    """That another row has each copy's cells. Columns repeat one another, so only the rarest cells count in full."""
    surprises = np.zeros((len(columns), len(copies)))
    for surprise, values in zip(surprises, columns if copies.size else [], strict=False):
        codes: Integers = pd.factorize(values, use_na_sentinel=False)[0]
        counts = np.bincount(codes[distinct], minlength=codes.max() + 1)
        # Where no two rows share a value, the column is far finer than its rows can show.
        surprise[:] = np.log(len(distinct) / counts[codes[copies]]) * (2 if counts.max() == 1 else 1)
    surprises.sort(axis=0)
    return np.asarray(np.exp(-surprises[-RAREST_CELLS:].sum(axis=0) - surprises[:-RAREST_CELLS].sum(axis=0) / 3))


RULE = Rule(
    "duplicate_rows",
    find,
    needs=(needs_target,),
    passed="No row appears on both sides of a split, beyond matches that chance explains.",
    cure="Remove the copies. If rows are oversampled, or carried over days without data, do that after splitting.",
)
