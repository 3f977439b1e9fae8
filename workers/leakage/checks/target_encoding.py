"""A category replaced by the mean of its own rows' targets."""

import numpy as np
import pandas as pd

from schemas.leakage import Evidence
from workers.arrays import Floats
from workers.leakage.audit import Audit, Rule, needs_target
from workers.leakage.checks.target_copy import copies
from workers.leakage.exhibits import extent, scatter

MIN_GROUPS = 3

# As a share of the feature's spread. Sampling noise keeps an honest group mean much further away.
TOLERANCE = 1e-4


def find(audit: Audit) -> list[Evidence]:
    table = audit.table
    labelled = ~np.isnan(table.target)
    copied = {finding.features[0] for finding in audit.once(copies)}

    def examine(name: str, values: Floats) -> Evidence | None:
        rows = np.flatnonzero(labelled & ~np.isnan(values))
        # Sorting counts the distinct values much faster than hashing does.
        if name in copied or not MIN_GROUPS <= np.count_nonzero(np.diff(np.sort(values[rows]))) + 1 <= len(rows) / 2:
            return None
        groups, levels = pd.factorize(values[rows])
        means = np.bincount(groups, table.target[rows]) / np.bincount(groups)
        # The noise in a mean of many rows is small, and a true probability lies within it.
        noise = np.std(table.target[rows] - means[groups]) / np.sqrt(len(rows) / len(levels))
        if not np.abs(means - levels).max() <= min(TOLERANCE * levels.std(), noise / 100):
            return None
        return Evidence(
            status="violation",
            features=[name],
            detail=f"Each of the {len(levels):,} values of `{name}` is the mean target of the rows that hold it, "
            "so every row's own outcome is part of the feature.",
            **extent(table, rows),
            measures={"groups": len(levels)},
            plot=scatter(name, levels, "mean target of those rows", means),
        )

    return audit.each_feature(table, examine)


RULE = Rule(
    "target_encoding",
    find,
    needs=(needs_target,),
    passed="No feature is the mean target of its own group of rows.",
    cure="Average only the targets published before each row, or pass the category itself as a text feature.",
)
