"""One whole selection: encode, filter, search and rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workers.arrays import Floats
from workers.context import Context
from workers.selection.backtest import Backtest
from workers.selection.design import FoldDesign, encode_all
from workers.selection.filters import lasso_order, make_pool, passing_units
from workers.selection.pool import Layout, Pool, lay_out
from workers.selection.searches import Searcher
from workers.selection.study import Study
from workers.selection.units import FeatureSet, union

# The search keeps a few more than are listed, in case round-off splits a tie at the end of the list.
SPARE_SUBSETS = 3


@dataclass(frozen=True)
class Candidate:
    features: FeatureSet
    by_fold: list[FeatureSet]
    """What each fold fits, which a filter or the lasso path can make differ from `features`."""
    losses: Floats


@dataclass(frozen=True)
class Choice:
    backtest: Backtest
    ranking: list[Candidate]
    """Best first."""
    fold_winners: list[FeatureSet]
    evaluated: int

    @property
    def winner(self) -> Candidate:
        return self.ranking[0]


@dataclass(frozen=True)
class Groundwork:
    """What does not depend on the target, and so serves any number of searches."""

    designs: list[FoldDesign]
    layouts: list[Layout] | None
    """None where a filter or the lasso path chooses the columns."""

    @classmethod
    def of(cls, study: Study, context: Context) -> "Groundwork":
        designs = encode_all(study, context.part(0, 0.7))
        if study.narrows:
            return cls(designs, None)
        return cls(designs, lay_out(study, designs[:-1], make_pool(study, designs), context.part(0.7, 1)))


def select(study: Study, context: Context, groundwork: Groundwork | None = None) -> Choice:
    """Every listed loss comes from a converged fit's own predictions, whatever found the subset."""
    groundwork = groundwork or Groundwork.of(study, context.part(0, 0))
    backtest = Backtest(study, groundwork.designs)
    if study.search.method == "lasso_path":
        ranking = _ranked(backtest, _path_candidates(backtest, context))
        folds = np.flatnonzero(backtest.masses).tolist()
        winners = [min(ranking, key=lambda one: one.losses[fold]).by_fold[fold] for fold in folds]
        return Choice(backtest, ranking[: study.search.top], winners, len(ranking))
    pool, searcher = _search(backtest, groundwork, context, keep=study.search.top + SPARE_SUBSETS, by_fold=True)
    found = [(pool.features(subset), pool.by_fold(subset)) for subset in searcher.leaders.best()]
    ranking = _ranked(backtest, _scored(backtest, found, context.part(1, 1)))
    winners = [pool.by_fold(searcher.leaders.best(fold)[0])[fold] for fold in np.flatnonzero(backtest.masses).tolist()]
    return Choice(backtest, ranking[: study.search.top], winners, searcher.count())


def best_gain(study: Study, context: Context, groundwork: Groundwork) -> float:
    """The winner's gain over the baseline, with none of the work that only a ranking needs."""
    backtest = Backtest(study, groundwork.designs)
    if study.search.method == "lasso_path":
        return max(backtest.gain(candidate.losses) for candidate in _path_candidates(backtest, context))
    leaders = _search(backtest, groundwork, context, keep=1, by_fold=False)[1].leaders
    return backtest.gain(leaders.entries[leaders.best()[0]])


def features_on(study: Study, design: FoldDesign, features: FeatureSet) -> FeatureSet:
    """What a fold fits in place of the features it fitted before, once its filter or lasso path is learned again."""
    chosen, fixed = set(features), study.units.fixed
    if study.search.method == "lasso_path":
        size = sum(unit[0] in chosen for unit in study.units.free)
        return union(fixed + lasso_order(study, design)[:size])
    return union(fixed + [unit for unit in passing_units(study, design) if unit[0] in chosen])


def _search(
    backtest: Backtest, groundwork: Groundwork, context: Context, *, keep: int, by_fold: bool
) -> tuple[Pool, Searcher]:
    pool, layouts = make_pool(backtest.study, groundwork.designs), groundwork.layouts
    if layouts is None:
        layouts = lay_out(backtest.study, backtest.designs, pool, context.part(0, 0))
    searcher = Searcher(backtest, pool, layouts, context, keep=keep, by_fold=by_fold)
    searcher.run()
    return pool, searcher


def _path_candidates(backtest: Backtest, context: Context) -> list[Candidate]:
    """For each size, the first units on the final path; each fold fits the first on its own."""
    study = backtest.study
    orders = context.part(0, 0.5).map(lambda design: lasso_order(study, design), [*backtest.designs, backtest.final])
    if len(orders[-1]) < study.sizes[0]:
        # The path has ended, so nothing tells the other units apart.
        orders[-1] += [unit for unit in study.units.free if unit not in orders[-1]][: study.sizes[0] - len(orders[-1])]
    sets = [
        [union(study.units.fixed + order[:size]) for order in orders] for size in study.sizes if size <= len(orders[-1])
    ]
    return _scored(backtest, [(final, by_fold) for *by_fold, final in sets], context.part(0.5, 1))


def _scored(
    backtest: Backtest, found: Sequence[tuple[FeatureSet, list[FeatureSet]]], context: Context
) -> list[Candidate]:
    return context.map(lambda one: Candidate(*one, backtest.losses(backtest.signals(one[1]))), found)


def _ranked(backtest: Backtest, candidates: list[Candidate]) -> list[Candidate]:
    """By loss. Those that differ only by round-off go by their number of features, then by their names."""
    keyed, anchor = [], -np.inf
    for candidate in sorted(candidates, key=lambda one: one.losses.sum()):
        if candidate.losses.sum() > anchor + backtest.resolution:
            anchor = candidate.losses.sum()
        keyed.append(((anchor, len(candidate.features), sorted(backtest.study.names(candidate.features))), candidate))
    return [candidate for _, candidate in sorted(keyed, key=lambda pair: pair[0])]
