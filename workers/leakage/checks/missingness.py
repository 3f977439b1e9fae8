"""Gaps that tell what the target is."""

import numpy as np
import pandas as pd
from scipy import special

from schemas.leakage import Evidence
from workers.arrays import Floats, Mask, Positions
from workers.leakage.audit import Audit, Rule, needs_target
from workers.leakage.exhibits import bars, extent

# Goodman and Kruskal's gamma. For a binary target, 0.8 means odds nine times as high in the rows with a gap.
MIN_GAMMA = 0.8
MIN_GAPS = 4
PLOT_BINS = 10


def find(audit: Audit) -> list[Evidence]:
    series = audit.series
    target = series.rows.target
    rows = np.flatnonzero(~np.isnan(target))
    aspects = {"value": target}
    if not series.rows.is_binary:
        aspects["distance from its median"] = np.abs(target - np.nanmedian(target))
    ranks = {aspect: np.unique(values[rows], return_inverse=True)[1] for aspect, values in aspects.items()}
    verdicts: dict[bytes, tuple[str, float] | None] = {}

    def examine(name: str, values: Floats) -> Evidence | None:
        gaps = np.isnan(values[rows])
        if not MIN_GAPS <= gaps.sum() <= len(rows) - MIN_GAPS:
            return None
        if (pattern := np.packbits(gaps).tobytes()) not in verdicts:
            told = (_tells(audit, gaps, rows, aspect, aspects[aspect], ranks[aspect]) for aspect in aspects)
            verdicts[pattern] = next(filter(None, told), None)
        verdict = verdicts[pattern]
        return None if verdict is None else _finding(audit, name, gaps, rows, *verdict)

    return audit.each_feature(series.rows, examine, text=True)


def _tells(
    audit: Audit, gaps: Mask, rows: Positions, aspect: str, values: Floats, ranks: Positions
) -> tuple[str, float] | None:
    series = audit.series
    gamma = _gamma(gaps, ranks)
    if not abs(gamma) >= MIN_GAMMA:
        return None
    if series.is_timed:
        # A gap that follows a published target, such as the logarithm of a loss, is honest.
        published = series.at(values, -series.delay, rows)
        known = ~np.isnan(published)
        if known.any() and _strength(gaps[known], published[known]) > _strength(gaps, values[rows]):
            return None
    return (aspect, gamma) if _chance(audit, gaps, rows, ranks) < audit.chance else None


def _gamma(gaps: Mask, ranks: Positions) -> float:
    """Over pairs of a row with a gap and one without, ties aside: the share with the higher target less the rest."""
    with_gap, without = (np.bincount(ranks, side).astype(np.float64) for side in (gaps, ~gaps))
    higher, lower = with_gap @ (np.cumsum(without) - without), without @ (np.cumsum(with_gap) - with_gap)
    return float((higher - lower) / (higher + lower))


def _strength(gaps: Mask, values: Floats) -> float:
    return float(abs(np.corrcoef(gaps, pd.Series(values).rank())[0, 1]))


def _chance(audit: Audit, gaps: Mask, rows: Positions, ranks: Positions) -> float:
    """By the best split of the target: a likelihood ratio, counted on as many rows as are independent."""
    with_gap, total = (np.cumsum(np.bincount(ranks, counted), dtype=np.float64) for counted in (gaps, None))
    split = _entropy(with_gap[:-1], total[:-1]) + _entropy(with_gap[-1] - with_gap[:-1], total[-1] - total[:-1])
    information = (_entropy(with_gap[-1:], total[-1:])[0] - split.min()) / len(gaps)
    independent = audit.series.effective_rows(gaps.astype(np.float64), np.asarray(pd.Series(ranks).rank()), rows)
    return float(special.chdtrc(1, 2 * independent * information) * np.sqrt(len(split)))


def _entropy(gaps: Floats, rows: Floats) -> Floats:
    return np.asarray(rows * (special.entr(gaps / rows) + special.entr(1 - gaps / rows)))


def _finding(audit: Audit, name: str, gaps: Mask, rows: Positions, aspect: str, gamma: float) -> Evidence:
    table = audit.series.rows
    target = table.target[rows]
    is_exact = abs(gamma) == 1 and not np.isin(target[gaps], target[~gaps]).any()
    bins = target if table.is_binary else pd.qcut(pd.Series(target).rank(method="first"), PLOT_BINS, labels=False) + 1
    shares = pd.Series(gaps).groupby(np.asarray(bins, dtype=np.int64)).mean()
    return Evidence(
        status="violation" if is_exact else "suspicious",
        features=[name],
        detail=f"`{name}` is empty {'exactly' if is_exact else 'mostly'} where the target's {aspect} is "
        f"{'high' if gamma > 0 else 'low'} ({gaps.sum():,} gaps), so the gap alone gives the outcome away.",
        **extent(table, rows[gaps]),
        measures={"gamma": gamma},
        plot=bars(
            "event" if table.is_binary else "tenth of the target",
            shares.index.tolist(),
            "share of rows with a gap",
            {name: shares.tolist()},
        ),
    )


RULE = Rule(
    "missingness",
    find,
    needs=(needs_target,),
    passed="No feature's gaps give the target away.",
    cure="Find out when the cell is filled in or erased. If that follows the outcome, as with delisted stocks or "
    "fields kept only for defaults, use the value as it stood at the forecast's time, or remove the feature.",
)
