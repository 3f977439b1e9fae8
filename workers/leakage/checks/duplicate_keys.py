"""Rows that share a time and an entity."""

from schemas.leakage import Evidence
from workers.leakage.audit import Audit, Rule, needs_time
from workers.leakage.exhibits import MAX_SAMPLES, extent, rows_over_time, sample


def find(audit: Audit) -> list[Evidence]:
    table = audit.table
    repeated = table.repeated_keys()
    if not repeated.size:
        return []
    finding = Evidence(
        status="violation",
        features=[name for name in (table.data.time, table.data.entity) if name is not None],
        detail=f"{len(repeated):,} rows repeat another row's key, first {table.key_name(repeated[0])}. Lags and "
        "windows counted in rows then reach the wrong dates, and a split can put one observation on both sides.",
        **extent(table, repeated),
        samples=[sample(table, row, {}) for row in repeated[:MAX_SAMPLES]],
        plot=rows_over_time(table, repeated),
    )
    return [finding]


RULE = Rule(
    "duplicate_keys",
    find,
    needs=(needs_time,),
    passed="No two rows share a time and an entity.",
    cure="Keep one row for each time and entity; a join on a key that is not unique is the usual cause. "
    "If the table is a panel, name its `entity` column.",
)
