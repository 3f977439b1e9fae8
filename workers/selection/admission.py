"""What a table and its folds must be like for a selection to mean something."""

import numpy as np

from schemas.data import Data
from schemas.estimators import Estimator
from schemas.problems import InvalidInput
from schemas.selection import Metric
from workers.arrays import Mask, Positions
from workers.tables.folds import Fold
from workers.tables.observations import Observations, require_unique_keys


def require_roles(data: Data) -> None:
    for role, meaning in (("target", "the outcome"), ("time", "when each forecast is made")):
        if getattr(data, role) is None:
            raise InvalidInput(f"Name the column that holds {meaning} in `data.{role}`.", pointer=f"/data/{role}")
    if data.label_available is None and data.label_delay is None:
        raise InvalidInput(
            "Say when each outcome became known, so that no fold trains on it earlier: name a `label_available` "
            'column, or give a `label_delay` such as 1 (period) or "P3M".',
            pointer="/data/label_available",
        )


def require_sound_rows(table: Observations) -> None:
    require_unique_keys(table)
    early = np.flatnonzero((table.timeline.label_available < table.timeline.origin) & ~np.isnan(table.target))
    if early.size:
        raise InvalidInput(
            f"In {early.size:,} rows, first {table.key_name(early[0])}, `{table.data.label_available}` is earlier than "
            f"`{table.data.time}`, so the outcome was known before its forecast. Check those two columns.",
            pointer="/data/label_available",
        )


def require_fitting(model: Estimator, metric: Metric, rows: Observations, *, pointer: str = "/model") -> None:
    target = rows.data.target
    if not rows.is_binary and model.type == "logistic":
        raise InvalidInput(f"`logistic` needs two labels, but `{target}` has more. Use `ridge`.", pointer=pointer)
    if not rows.is_binary and metric in ("brier", "log_loss", "auc"):
        raise InvalidInput(
            f"`{metric}` needs two labels, but `{target}` has more. Use `mse`, `mae` or `rank_ic`.", pointer="/metric"
        )
    if metric == "log_loss" and model.type in ("ridge", "lasso"):
        raise InvalidInput(
            f"`log_loss` needs probabilities, which `{model.type}` does not give. Use `logistic`, or `brier`.",
            pointer="/metric",
        )
    if metric == "rank_ic" and rows.data.entity is None:
        raise InvalidInput(
            "`rank_ic` ranks the entities of each date. Name the panel's `entity` column, or use another metric.",
            pointer="/metric",
        )


def require_usable(rows: Observations, folds: list[Fold], metric: Metric, *, name: str, pointer: str) -> None:
    for number, fold in enumerate(folds, 1):
        if (flaw := fold_flaw(rows, fold)) is not None:
            raise InvalidInput(
                f"{name} {number} (from {rows.timeline.clock.format(fold.start)}) {flaw}. "
                "Start the folds later or use fewer.",
                pointer=pointer,
            )
    if not is_scorable(rows, folds, metric):
        need = "a fold" if metric == "auc" else "a date"
        raise InvalidInput(
            f"`{metric}` needs {need} whose validation rows differ in their outcomes, and there is none. "
            "Use longer folds or another metric.",
            pointer="/metric",
        )


def fold_flaw(rows: Observations, fold: Fold) -> str | None:
    """Why a fold cannot be fitted or scored, if so."""
    outcomes = rows.target[_weighted(rows, fold.train)]
    if len(outcomes) < 2:
        return f"has {len(outcomes)} training rows whose labels are known in time and whose weights are above 0"
    if rows.is_binary and outcomes.min() == outcomes.max():
        return f"has {'only' if outcomes[0] else 'no'} events among its {len(outcomes):,} training rows"
    if len(fold.validation) and not rows.weight[fold.validation].any():
        return "has no validation row with a weight above 0"
    return None


def is_scorable(rows: Observations, folds: list[Fold], metric: Metric) -> bool:
    if metric not in ("auc", "rank_ic"):
        return True
    return any(
        _differs(rows, _weighted(rows, fold.validation), within_dates=metric == "rank_ic").any() for fold in folds
    )


def _weighted(rows: Observations, positions: Positions) -> Positions:
    return positions[rows.weight[positions] > 0]


def _differs(rows: Observations, positions: Positions, *, within_dates: bool) -> Mask:
    """Whether each row's outcome differs from the row's before."""
    differs: Mask = np.diff(rows.target[positions]) != 0
    return differs & (np.diff(rows.timeline.origin[positions]) == 0) if within_dates else differs
