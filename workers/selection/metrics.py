"""Scores predictions. Inside the search every metric is a loss, and a rank metric's baseline is 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from schemas.selection import Metric
from workers.arrays import Floats, Integers, Positions
from workers.selection.kernels.losses import (
    ABSOLUTE,
    AUC,
    LOG,
    RANK_IC,
    SMALLEST_PROBABILITY,
    SQUARED,
    Judge,
    judge_for,
    losses,
)
from workers.tables.observations import Observations

_CODES = {"brier": SQUARED, "mse": SQUARED, "mae": ABSOLUTE, "log_loss": LOG, "auc": AUC, "rank_ic": RANK_IC}


def score_of(metric: Metric, loss: float, mass: float) -> float | None:
    """The metric as it is reported, from a summed loss."""
    if mass == 0:
        return None
    mean = float(loss / mass)
    return 0.5 - mean if metric == "auc" else 0.0 - mean if metric == "rank_ic" else mean


@dataclass(frozen=True)
class Yardstick:
    """One metric on one fold's validation rows."""

    code: int
    target: Floats
    reference: Floats
    weight: Floats
    edges: Integers
    shares: Floats
    """Each row's part in the sum that a summed loss is divided by."""

    @classmethod
    def of(cls, metric: Metric, rows: Observations, positions: Positions) -> "Yardstick":
        code, target, weight = _CODES[metric], rows.target[positions], rows.weight[positions]
        edges, reference, shares = np.array([0, len(positions)]), target, weight
        if code == AUC:
            pairs = (weight @ target) * (weight @ (1 - target))
            reference, shares = target / (pairs or np.inf), np.zeros(len(target))
            shares[0] = pairs > 0
        elif code == RANK_IC:
            edges = np.append(np.unique(rows.timeline.origin[positions], return_index=True)[1], len(positions))
            reference, shares = _rank_reference(target, weight, edges)
        return cls(code, target, reference, weight, edges, shares)

    @property
    def mass(self) -> float:
        return float(self.shares.sum())

    def judge(self) -> Judge:
        return judge_for(self.code, self.reference, self.weight, self.edges)

    def losses(self, predictions: Floats) -> Floats:
        """Of each row of a matrix of predictions."""
        out = np.empty(len(predictions))
        losses(np.ascontiguousarray(predictions), self.judge(), out)
        return out

    def loss(self, predictions: Floats) -> float:
        return float(self.losses(predictions[None])[0])

    def terms(self, predictions: Floats) -> Floats:
        """Each row's part in the loss; for AUC, to first order."""
        if self.code == SQUARED:
            return self.weight * (predictions - self.target) ** 2
        if self.code == ABSOLUTE:
            return self.weight * np.abs(predictions - self.target)
        if self.code == LOG:
            chance = np.where(self.target > 0, predictions, 1 - predictions)
            return np.asarray(-self.weight * np.log(chance.clip(SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)))
        if self.code == AUC:
            return self._placements(predictions)
        ranks, spread = _ranks(predictions, self.weight, self.edges)
        return -self.weight * self.reference * ranks / spread

    def _placements(self, predictions: Floats) -> Floats:
        """DeLong's terms, from each row's rank within the other class. They sum to 0."""
        if not self.mass:
            return np.zeros(len(predictions))
        events, others = (share / share.sum() for share in (self.weight * self.target, self.weight * (1 - self.target)))
        above, below = _ranks(predictions, others, self.edges)[0], -_ranks(predictions, events, self.edges)[0]
        gain = events @ above
        return np.asarray(events * (gain - above) + others * (gain - below))


def influence(yardsticks: Sequence[Yardstick], predictions: Sequence[Floats]) -> Floats:
    """Each row's part in the error of the pooled mean loss. Resampling these is resampling the score."""
    terms = np.concatenate([one.terms(values) for one, values in zip(yardsticks, predictions, strict=True)])
    shares = np.concatenate([one.shares for one in yardsticks])
    shares_total = shares.sum()
    return np.asarray((terms - shares * (terms.sum() / shares_total)) / shares_total)


def _ranks(values: Floats, weight: Floats, edges: Integers) -> tuple[Floats, Floats]:
    """Centred ranks between the edges, and for each row its group's norm, infinite where all are tied."""
    judge = judge_for(RANK_IC, np.zeros(len(values)), weight, edges)
    losses(np.ascontiguousarray(values[None]), judge, np.empty(1))
    norms = np.sqrt(np.add.reduceat(weight * judge.ranks**2, edges[:-1]))
    return judge.ranks, np.repeat(np.where(norms > 0, norms, np.inf), np.diff(edges))


def _rank_reference(target: Floats, weight: Floats, edges: Integers) -> tuple[Floats, Floats]:
    """A date counts by its rows' mean weight, and not at all if its outcomes are all equal."""
    ranks, norms = _ranks(target, weight, edges)
    counts = np.diff(edges)
    shares = np.where(np.isinf(norms), 0.0, weight / np.repeat(counts, counts))
    return ranks / norms * np.repeat(np.add.reduceat(shares, edges[:-1]), counts), shares
