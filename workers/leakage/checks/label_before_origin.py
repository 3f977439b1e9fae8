"""Labels that are dated before the forecast they belong to."""

import numpy as np

from schemas.leakage import Evidence
from workers.leakage.audit import Audit, Rule, needs_label_time
from workers.leakage.exhibits import MAX_SAMPLES, extent, instant, rows_over_time, sample


def find(audit: Audit) -> list[Evidence]:
    table = audit.table
    available = table.timeline.label_available
    # A row with no outcome often holds a placeholder for its time.
    has_label = ~np.isnan(table.target) | (table.data.target is None)
    early = np.flatnonzero((available < table.timeline.origin) & has_label)
    if not early.size:
        return []
    column = table.data.label_available or "label_available"
    finding = Evidence(
        status="violation",
        features=[column],
        detail=f"In {len(early):,} rows `{column}` is earlier than the forecast's own time, first in "
        f"{table.key_name(early[0])}. Such a label enters training before its outcome can have been known.",
        **extent(table, early),
        samples=[sample(table, row, {column: instant(table, available[row])}) for row in early[:MAX_SAMPLES]],
        plot=rows_over_time(table, early),
    )
    return [finding]


RULE = Rule(
    "label_before_origin",
    find,
    needs=(needs_label_time,),
    passed="No label is dated before its forecast.",
    cure="Date each label by when its outcome was published: the end of the forecast period, or later. "
    "Check that the two time columns are not swapped.",
)
