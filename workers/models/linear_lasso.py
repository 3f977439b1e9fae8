"""The lasso on a Gram matrix, by an active set: exact after finitely many solves, however correlated the columns."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64, typeof

from workers.arrays import Floats, Integers
from workers.kernels import bare_step, kernel, writes
from workers.models.linear_algebra import extend_cholesky, solve_lower, solve_upper

# A column enters only if it beats the penalty by more than round-off, so a copy of an active one never does.
ENTRY_MARGIN = 1 + 1e-10


class ActiveSet(NamedTuple):
    members: Integers
    sign: Floats
    factor: Floats
    right_side: Floats
    proposal: Floats


def active_set_for(size: int) -> ActiveSet:
    return ActiveSet(np.zeros(size, np.int64), np.zeros(size), np.zeros((size, size)), np.zeros(size), np.zeros(size))


ACTIVE_SET = typeof(active_set_for(1))


@bare_step
def _strongest_outsider(
    gram: Floats, moment: Floats, size: int, coefficients: Floats, members: Integers, count: int
) -> tuple[int, float]:
    entrant, strongest = 0, 0.0
    for j in range(size):
        if coefficients[j] == 0.0:
            pull = moment[j]
            for slot in range(count):
                pull -= gram[max(j, members[slot]), min(j, members[slot])] * coefficients[members[slot]]
            if abs(pull) > abs(strongest) * ENTRY_MARGIN:
                entrant, strongest = j, pull
    return entrant, strongest


@bare_step
def _move(gram: Floats, moment: Floats, penalty: float, out: Floats, work: ActiveSet, factored: int, count: int) -> int:
    """Heads for the optimum under the current signs. Returns the slot that reaches 0 on the way, or -1."""
    members = work.members
    for slot in range(factored, count):
        j = members[slot]
        work.right_side[slot] = moment[j] - penalty * work.sign[j]
        for other in range(slot + 1):
            work.factor[slot, other] = gram[max(j, members[other]), min(j, members[other])]
    extend_cholesky(work.factor, factored, count)
    solve_lower(work.factor, work.right_side, factored, count)
    solve_upper(work.factor, work.right_side, work.proposal, count)
    leaver, length = -1, 1.0
    for slot in range(count):
        now, proposed = out[members[slot]], work.proposal[slot]
        if proposed * work.sign[members[slot]] <= 0:
            crossing = now / (now - proposed) if now != 0 else 0.0
            if crossing <= length:
                leaver, length = slot, crossing
    for slot in range(count):
        out[members[slot]] += length * (work.proposal[slot] - out[members[slot]])
    return leaver


@kernel(
    writes("float64", 2),
    writes("float64"),
    int64,
    float64,
    writes("float64"),
    ACTIVE_SET,
    fast_math=True,
    allocates=False,
)
def solve_lasso(gram: Floats, moment: Floats, size: int, penalty: float, out: Floats, work: ActiveSet) -> None:
    """Minimises `b'Gb / 2 - moment'b + penalty |b|`. Only the lower triangle of `gram` is read."""
    for j in range(size):
        out[j] = 0.0
    count = 0
    # Each round lowers the objective, so only round-off could use them all.
    for _ in range(20 * size):
        entrant, pull = _strongest_outsider(gram, moment, size, out, work.members, count)
        if abs(pull) <= penalty * ENTRY_MARGIN:
            return
        work.members[count], work.sign[entrant] = entrant, 1.0 if pull > 0 else -1.0
        count, factored = count + 1, count
        while True:
            leaver = _move(gram, moment, penalty, out, work, factored, count)
            if leaver < 0:
                break
            out[work.members[leaver]] = 0.0
            count, factored = count - 1, leaver
            work.members[leaver] = work.members[count]
        if out[entrant] == 0.0:
            return
