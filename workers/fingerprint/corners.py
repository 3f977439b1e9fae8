"""An interaction as a sum of quadrants.

Moving a row's feature to x changes a leaf's side from [row inside] to [x inside]. That change is a sum of terms
`(fixed + if_inside * [row inside]) * [x >= level]`: one at level 0, and one at each later edge. Two features interact
only in the leaves that have both, through the product of their changes, so each pair of terms is a quadrant's corner.
"""

from itertools import pairwise
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from workers.arrays import Integers
from workers.fingerprint.boxes import BOXES, Boxes
from workers.fingerprint.levels import Codes, grouped, read_only
from workers.kernels import bare_step, kernel, reads, writes


class Terms(NamedTuple):
    """The terms of all the sides on one feature, in the order of the leaves."""

    leaf: Codes
    side: Codes
    level: Codes
    fixed: Codes
    """`if_inside` is -1 at level 0 and 0 elsewhere."""


class Corners(NamedTuple):
    """Pairs of terms, as positions in two `Terms`, in the order of the leaves."""

    first: Codes
    second: Codes
    by_level: Codes
    """The corners in the order of their first term's level."""
    start: Integers
    """Where each level starts in `by_level`."""


TERMS = numba.types.NamedUniTuple(reads("int32"), 4, Terms)
CORNERS = numba.types.NamedTuple([*[reads("int32")] * 3, reads("int64")], Corners)


def terms_by_feature(boxes: Boxes, features: int) -> list[Terms]:
    sides, starts = grouped(boxes.feature, features)
    return [_terms(boxes, sides[first:last]) for first, last in pairwise(starts)]


def corners_of(first: Terms, second: Terms, levels: int) -> Corners:
    """`levels` is the number that the first feature has."""
    positions = np.empty((2, _match(first, second, np.empty((2, 0), np.int32))), np.int32)
    _match(first, second, positions)
    return Corners(*map(read_only, (*positions, *grouped(first.level.take(positions[0]), levels))))


def _terms(boxes: Boxes, sides: Codes) -> Terms:
    node = boxes.node[sides]
    fields = np.empty((4, len(sides) + (boxes.edge_start[node + 1] - boxes.edge_start[node]).sum()), np.int32)
    return Terms(*map(read_only, fields[:, : _write_terms(boxes, sides, fields)]))


@kernel(BOXES, reads("int32"), writes("int32", 2), allocates=False)
def _write_terms(boxes: Boxes, sides: Codes, fields: NDArray[np.int32]) -> int:
    written = 0
    for side in sides:
        first, last = boxes.edge_start[boxes.node[side]], boxes.edge_start[boxes.node[side] + 1]
        starts_inside = first < last and boxes.edges[first] == 0
        # A side that starts outside gets its term at level 0 from an edge before its first.
        for edge in range(first - (not starts_inside), last):
            fields[0, written], fields[1, written] = boxes.leaf[side], side
            fields[2, written] = boxes.edges[edge] if edge >= first else 0
            fields[3, written] = 1 - 2 * ((edge - first) % 2) if edge >= first else 0
            written += 1
    return written


@kernel(TERMS, TERMS, writes("int32", 2), allocates=False)
def _match(first: Terms, second: Terms, positions: NDArray[np.int32]) -> int:
    """Counts the pairs of terms that share a leaf, and writes them if given room."""
    j = written = 0
    for i in range(len(first.leaf)):
        while j < len(second.leaf) and second.leaf[j] < first.leaf[i]:
            j += 1
        other = j
        while other < len(second.leaf) and second.leaf[other] == first.leaf[i]:
            if positions.shape[1]:
                positions[0, written], positions[1, written] = i, other
            written, other = written + 1, other + 1
    return written


@bare_step
def side_number(boxes: Boxes, terms: Terms, term: int) -> int:
    """Counts from 1 within the leaf."""
    return int(terms.side[term] - boxes.side_start[terms.leaf[term]] + 1)
