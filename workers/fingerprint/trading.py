"""The rows that an attribution trades, and the checks that it can be made."""

from dataclasses import dataclass, replace

import numpy as np

from schemas.fingerprint import Attribution, LongShort, Rank
from schemas.problems import InvalidInput
from schemas.validation import Validation
from workers.arrays import Floats, Integers, Positions
from workers.fingerprint.performance import periods_per_year
from workers.fingerprint.positions import Book, side_sizes
from workers.storage import Storage
from workers.tables.feature_matrix import finite_numbers
from workers.tables.folds import Fold, make_folds
from workers.tables.observations import Observations, require_unique_keys

_RETURNS = "/attribution/returns"
_LARGEST_RETURN = 1e12


@dataclass(frozen=True)
class Trading:
    options: Attribution
    """With its defaults filled in."""
    rows: Positions
    dates: Integers
    book: Book
    returns: Floats
    folds: list[Fold]
    """Empty for a stored model. Otherwise their validation rows, in order, are `rows`."""
    notes: list[str]


def prepare_trading(options: Attribution, rows: Observations, storage: Storage, *, walk_forward: bool) -> Trading:
    _check_roles(options, rows, walk_forward=walk_forward)
    require_unique_keys(rows)
    column = storage.read_frame(rows.data.dataset_id, [options.returns])[options.returns]
    returns, period = finite_numbers(column, pointer=_RETURNS)[rows.position], rows.timeline.period
    has_returns = np.bincount(period, ~np.isnan(returns)) > 0
    traded, folds = np.flatnonzero(has_returns[period]), []
    if walk_forward:
        options = options.model_copy(update={"validation": options.validation or Validation()})
        folds = _folds(rows, traded, options.validation or Validation())
        traded = np.concatenate([fold.validation for fold in folds])
    if not traded.size or np.nanmax(np.abs(returns)) > _LARGEST_RETURN:
        raise InvalidInput(f"`{options.returns}` holds no returns on the dates to be traded.", pointer=_RETURNS)
    dates, date = np.unique(rows.timeline.origin[traded], return_inverse=True)
    book = Book(date, rows.entity[traded])
    per_year = options.periods_per_year or periods_per_year(rows.timeline.clock, rows.timeline.dates)
    notes = [*_thin_dates(options, book), *_return_notes(options, returns[traded], int((~has_returns).sum()))]
    if options.periods_per_year is None and not rows.timeline.clock.is_calendar:
        notes.append("Time is in whole numbers, so nothing is annualised. Set `attribution.periods_per_year` for that.")
    options = options.model_copy(update={"periods_per_year": per_year})
    return Trading(options, traded, dates, book, np.nan_to_num(returns[traded]), folds, notes + _overlap(options, rows))


def _check_roles(options: Attribution, rows: Observations, *, walk_forward: bool) -> None:
    data = rows.data
    if data.time is None:
        raise InvalidInput("Attribution needs to know each row's date. Name the `time` column.", pointer="/data/time")
    if options.returns in (data.features or []):
        raise InvalidInput(
            f"`{options.returns}` is a feature, so it is known when the forecast is made. Name the column with the "
            "return that follows the forecast.",
            pointer=_RETURNS,
        )
    if isinstance(options.rule, LongShort | Rank) and data.entity is None:
        raise InvalidInput(
            f"`{options.rule.type}` compares a panel's assets. Name the `entity` column, or for one series use "
            "`sign`, `threshold` or `tilt`.",
            pointer="/attribution/rule",
        )
    if walk_forward and data.label_available is None and data.label_delay is None:
        raise InvalidInput(
            "A model fitted in the job is attributed walk-forward, which needs to know when each outcome became known. "
            "Give `label_available` or `label_delay` (1 for the next period's return).",
            pointer="/data/label_available",
        )
    if options.validation is not None and not walk_forward:
        raise InvalidInput(
            "A stored model cannot be refitted, so it has no folds. Leave out `validation`, and set "
            "`model.trained_until` to mark what is in sample.",
            pointer="/attribution/validation",
        )


def _folds(rows: Observations, traded: Positions, validation: Validation) -> list[Fold]:
    """A row is traded whether or not it has a target, since nobody knew that at the time."""
    labelled = np.flatnonzero(~np.isnan(rows.target))
    try:
        folds = make_folds(rows.timeline.take(labelled), validation)
    except InvalidInput as error:
        raise InvalidInput(error.detail, pointer=f"/attribution{error.pointer}") from None
    origin = rows.timeline.origin[traded]
    return [
        replace(fold, train=labelled[fold.train], validation=traded[(origin >= fold.start) & (origin < fold.end)])
        for fold in folds
    ]


def _thin_dates(options: Attribution, book: Book) -> list[str]:
    if not isinstance(options.rule, LongShort | Rank):
        return []
    thin = side_sizes(options.rule, book.assets) == 0
    if thin.all():
        raise InvalidInput(
            f"No date has enough assets for both sides; the most is {book.assets.max():,}. Hold fewer on each side.",
            pointer="/attribution/rule",
        )
    return [f"Nothing is held on {thin.sum():,} dates with too few assets for both sides."] if thin.any() else []


def _return_notes(options: Attribution, returns: Floats, empty_dates: int) -> list[str]:
    name, gaps = options.returns, np.isnan(returns).sum()
    notes = [f"{empty_dates:,} dates have no `{name}` and are left out of the attribution."] if empty_dates else []
    if gaps:
        notes.append(f"{gaps:,} rows have no `{name}`. Nobody knew that beforehand, so they are held, and earn 0.")
    if np.nanmin(returns) < -1:
        notes.append(f"`{name}` falls below -1. Costs and drawdowns are right only if it is a fraction (0.01 for 1%).")
    return notes


def _overlap(options: Attribution, rows: Observations) -> list[str]:
    timeline = rows.timeline
    waits = np.searchsorted(timeline.dates, timeline.label_available) - timeline.period
    has_label_time = rows.data.label_available is not None or rows.data.label_delay is not None
    if options.returns != rows.data.target or not has_label_time or np.median(waits) <= 1:
        return []
    return [
        f"`{options.returns}` becomes known {np.median(waits):.0f} dates after its forecast. If it is earned over that "
        "time, the returns overlap and the means and Sharpe ratios are overstated: use each single period's return."
    ]
