"""Subsets as the kernels take them: in families, each a parent that is extended in turn by every unit in a span.

Unit u owns the design's columns from `edges[u]` to `edges[u + 1]`.
"""

from numba import int64

from workers.arrays import Integers
from workers.kernels import bare_step, kernel, writes


@bare_step
def shared_prefix(parents: Integers, family: int) -> int:
    """How many leading units a family's parent has in common with the one before; -1 for the first."""
    if family == 0:
        return -1
    depth = 0
    while depth < parents.shape[1] and parents[family, depth] == parents[family - 1, depth]:
        depth += 1
    return depth


@kernel(writes("int64"), int64, int64, writes("int64", 2), writes("int64", 2))
def list_families(subset: Integers, units: int, count: int, parents: Integers, spans: Integers) -> int:
    """The `count` combinations from `subset` on, in lexicographic order. Returns the number of families."""
    family, last = 0, len(subset) - 1
    while count > 0:
        for depth in range(last):
            parents[family, depth] = subset[depth]
        children = min(count, units - subset[last])
        spans[family, 0], spans[family, 1] = subset[last], subset[last] + children
        family, count = family + 1, count - children
        depth = last - 1
        while depth >= 0 and subset[depth] == units - len(subset) + depth:
            depth -= 1
        if depth >= 0:
            subset[depth] += 1
            for later in range(depth + 1, len(subset)):
                subset[later] = subset[later - 1] + 1
    return family
