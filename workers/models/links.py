"""The functions between a model's margins and the number that is explained."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from schemas.models import Link
from workers.arrays import Floats

# Beyond a stored model's links: the log-odds of a margin that is a probability, and of a softmax.
AnyLink = Link | Literal["logit", "softmax_logit"]

# A forest's probability can be exactly 0 or 1. It is held this far inside before its log-odds are taken.
PROBABILITY_FLOOR = 1e-6


def apply_link(link: AnyLink, margins: Floats) -> Floats:
    """One number from the margins along the first axis. A softmax gives the first output's share."""
    if link in ("softmax", "softmax_logit"):
        log_odds: Floats = margins[0] - np.logaddexp.reduce(margins[1:], axis=0)
        return logistic(log_odds) if link == "softmax" else log_odds
    return _ELEMENTWISE[link](margins[0])


def all_predictions(link: AnyLink, margins: Floats) -> Floats:
    """The prediction of each output."""
    if link == "softmax":
        shares: Floats = np.exp(margins - np.logaddexp.reduce(margins, axis=0))
        return shares
    return _ELEMENTWISE[link](margins)


def logistic(x: Floats) -> Floats:
    with np.errstate(over="ignore"):
        probability: Floats = 1 / (1 + np.exp(-x))
    return probability


def _logit(probability: Floats) -> Floats:
    inside = np.clip(probability, PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR)
    return np.log(inside / (1 - inside))


_ELEMENTWISE: dict[AnyLink, Callable[[Floats], Floats]] = {
    "identity": lambda x: x,
    "logistic": logistic,
    "exp": np.exp,
    "logit": _logit,
}
