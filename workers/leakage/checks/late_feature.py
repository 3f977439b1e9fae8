"""Feature values that were published after the forecast that uses them."""

import numpy as np

from schemas.leakage import Evidence
from workers.arrays import Floats
from workers.leakage.audit import Audit, NotChecked, Rule, needs_time
from workers.leakage.exhibits import MAX_SAMPLES, extent, instant, rows_over_time, sample
from workers.tables.clock import NEVER


def find(audit: Audit) -> list[Evidence]:
    table, columns = audit.table, audit.request.feature_available
    if not columns:
        raise NotChecked("Needs `feature_available`: for a feature, the column that says when it was published.")
    frame = audit.context.storage.read_frame(table.data.dataset_id, list(columns.values()))
    ticks = {name: table.timeline.clock.ticks(frame[name], pointer="/feature_available") for name in frame}

    def examine(name: str, values: Floats) -> Evidence | None:
        if name not in columns:
            return None
        published = ticks[columns[name]][table.position]
        beyond = (published > table.timeline.origin) & ~np.isnan(values)
        late = np.flatnonzero(beyond & (published != NEVER))
        rows = late if late.size else np.flatnonzero(beyond)
        if not rows.size:
            return None
        fault = "was published after the forecast's time" if late.size else "has a value but no publication time"
        return Evidence(
            status="violation" if late.size else "suspicious",
            features=[name],
            detail=f"By `{columns[name]}`, `{name}` {fault} in {len(rows):,} rows, first in {table.key_name(rows[0])}.",
            **extent(table, rows),
            samples=[sample(table, row, {columns[name]: instant(table, published[row])}) for row in rows[:MAX_SAMPLES]],
            plot=rows_over_time(table, rows),
        )

    return audit.each_feature(table, examine, text=True)


RULE = Rule(
    "late_feature",
    find,
    needs=(needs_time,),
    passed="Every feature with a stated publication time was published by its forecast's time.",
    cure="Join the feature as of its publication time, not by the period that it describes.",
)
