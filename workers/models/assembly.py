"""Builds `Trees` from trees as a library lists them, and checks them: the kernels check no bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from schemas.problems import InvalidInput
from workers.arrays import Floats, Integers, Mask
from workers.models.trees import LEAF, NO_LEVELS, Trees

MAX_DEPTH = 1000
MAX_NODES = 2**25
MAX_LEVEL_ENTRIES = 2**29

# Far beyond any forecast, and small enough that sums of squares stay finite.
MAX_MAGNITUDE = 1e100


class Damaged(InvalidInput):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The model file is damaged: {cause}. Save the model again and upload the whole file.")


class Unsupported(InvalidInput):
    def __init__(self, what: str, cure: str) -> None:
        super().__init__(f"The model uses {what}, which cannot be reproduced exactly. {cure}")


@dataclass(frozen=True)
class Tree:
    """One entry a node, in any order with the root first. `left` is negative at a leaf; `x <= threshold` goes left."""

    feature: ArrayLike
    threshold: ArrayLike
    left: ArrayLike
    right: ArrayLike
    gap_left: ArrayLike
    value: ArrayLike
    output: int = 0
    left_levels: Mapping[int, ArrayLike] = field(default_factory=dict)
    """For each node that splits a category, the positions of the levels that go left."""


def assemble(trees: Sequence[Tree], *, base: ArrayLike, level_counts: Sequence[int | None]) -> Trees:
    """`level_counts` has each feature's number of levels, or None for a number. Unreachable nodes are dropped."""
    sizes = np.array([np.size(tree.left) for tree in trees], dtype=np.int64)
    _require(sizes.size > 0 and sizes.min() > 0, "it has no trees, or an empty one")
    if sizes.sum() > MAX_NODES:
        raise InvalidInput(f"The model has {sizes.sum():,} nodes, and the limit is {MAX_NODES:,}. Use smaller trees.")
    offsets = np.cumsum(sizes) - sizes

    def joined(name: str, dtype: type) -> NDArray[Any]:
        parts: list[NDArray[Any]] = [np.asarray(getattr(tree, name), dtype=dtype) for tree in trees]
        _require([part.shape for part in parts] == [(size,) for size in sizes], f"a tree's `{name}` has a wrong length")
        return np.concatenate(parts)

    owner = np.repeat(np.arange(len(trees)), sizes)
    left = joined("left", np.int64)
    order = _breadth_first(left, joined("right", np.int64), owner, offsets, sizes)
    position = np.full(len(left), -1)
    position[order] = np.arange(len(order))
    split = left[order] >= 0
    feature = np.where(split, joined("feature", np.int64)[order], LEAF)
    _require(((feature >= 0) & (feature < len(level_counts)))[split].all(), "a split names a feature that it lacks")
    sets = {
        int(position[offset + node]): levels
        for tree, offset, size in zip(trees, offsets, sizes, strict=True)
        for node, levels in tree.left_levels.items()
        if 0 <= node < size and position[offset + node] >= 0 and left[offset + node] >= 0
    }
    level_start, level_left = _level_masks(sets, feature, level_counts)
    return _checked(
        Trees(
            starts=np.append(position[offsets], len(order)),
            output=np.array([tree.output for tree in trees], dtype=np.int64),
            base=np.array(base, dtype=np.float64, ndmin=1),
            feature=feature.astype(np.int32),
            left=np.where(split, position[np.maximum(left[order], 0) + offsets[owner[order]]], LEAF).astype(np.int32),
            threshold=np.where(split & (level_start == NO_LEVELS), joined("threshold", np.float64)[order], 0.0),
            gap_left=joined("gap_left", np.bool_)[order] & split,
            level_start=level_start,
            level_left=level_left,
            value=np.where(split, 0.0, joined("value", np.float64)[order]),
        )
    )


def level_slots(feature: NDArray[Any], level_counts: Sequence[int | None]) -> tuple[Integers, Integers]:
    """How many entries each node has in `level_left`, and where they start."""
    # The last width is the one that LEAF picks.
    widths = np.array([*(0 if count is None else count + 1 for count in level_counts), 0])[feature]
    if widths.sum() > MAX_LEVEL_ENTRIES:
        raise InvalidInput("The model's splits of categories are too many and too wide. Merge rare levels.")
    return widths, np.where(widths > 0, np.cumsum(widths) - widths, NO_LEVELS)


def float32_at_most(threshold: ArrayLike) -> Floats:
    """The largest float64 that rounds to a float32 at or below `threshold`."""
    exact = np.asarray(threshold, dtype=np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        nearest = exact.astype(np.float32)
        below = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
        return np.where(middle.astype(np.float32) <= below, middle, np.nextafter(middle, -np.inf))


def float32_below(threshold: ArrayLike) -> Floats:
    """The largest float64 that rounds to a float32 below `threshold`."""
    return float32_at_most(np.nextafter(np.asarray(threshold, dtype=np.float64), -np.inf))


def _breadth_first(left: Integers, right: Integers, owner: Integers, offsets: Integers, sizes: Integers) -> Integers:
    """The reachable nodes, tree by tree and level by level, each right child after its left one."""
    levels, count = [offsets], len(offsets)
    while (splits := levels[-1][left[levels[-1]] >= 0]).size:
        children = np.stack([left[splits], right[splits]], axis=1)
        _require(((children > 0) & (children < sizes[owner[splits], None])).all(), "a node's child is outside its tree")
        levels.append((children + offsets[owner[splits], None]).ravel())
        count += children.size
        _require(count <= len(left), "a tree has a loop")
        if len(levels) > MAX_DEPTH + 1:
            raise InvalidInput(f"A tree is more than {MAX_DEPTH:,} splits deep. Limit the depth.")
    order = np.concatenate(levels)
    _require(np.bincount(order).max() == 1, "a node has two parents")
    return order[np.argsort(owner[order], kind="stable")]


def _level_masks(
    sets: Mapping[int, ArrayLike], feature: Integers, level_counts: Sequence[int | None]
) -> tuple[Integers, Mask]:
    widths, level_start = level_slots(feature, level_counts)
    _require(set(np.flatnonzero(widths).tolist()) == sets.keys(), "a split's kind does not match its feature's")
    level_left = np.zeros(widths.sum(), dtype=np.bool_)
    for node, levels in sets.items():
        positions = np.asarray(levels, dtype=np.int64)
        _require(((positions >= 0) & (positions < widths[node])).all(), "a split names a level that its feature lacks")
        level_left[level_start[node] + positions] = True
    return level_start, level_left


def _checked(trees: Trees) -> Trees:
    outputs = np.unique(trees.output)
    _require(trees.base.shape == outputs.shape and outputs[0] == 0, "its trees and its outputs do not match")
    _require(outputs[-1] == trees.outputs - 1, "a tree adds to an output that the model lacks")
    _require((np.abs(np.append(trees.value, trees.base)) < MAX_MAGNITUDE).all(), "a leaf or the base is not a number")
    _require(not np.isnan(trees.threshold).any(), "a threshold is not a number")
    return trees


def _require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise Damaged(otherwise)
