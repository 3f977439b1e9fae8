"""LightGBM's text format."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schemas.models import Link
from workers.arrays import Floats, Integers, Mask
from workers.models.assembly import Damaged, Tree, Unsupported, assemble
from workers.models.formats.imported import Imported, class_numbers
from workers.models.model import Model

Section = dict[str, str]

# LightGBM reads anything this close to zero as zero.
ZERO = float(np.float32(1e-35))

CATEGORICAL_BIT, DEFAULT_LEFT_BIT = 1, 2
GAP_IS_ZERO, ZERO_IS_GAP = 0, 1

_ADDITIVE = ("regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg", "custom")
_REGRESSIONS: dict[str, Link] = {
    **dict.fromkeys(_ADDITIVE, "identity"),
    "poisson": "exp",
    "gamma": "exp",
    "tweedie": "exp",
}
_CLASSIFIERS: dict[str, Link] = {
    "binary": "logistic",
    "cross_entropy": "logistic",
    "multiclassova": "logistic",
    "multiclass": "softmax",
}


def read_lightgbm(text: str) -> Imported:
    """A file saved after early stopping already ends at the best iteration."""
    header, sections, footer = _sections(text)
    names, outputs = header["feature_names"].split(" "), int(header["num_tree_per_iteration"])
    link, is_classifier, factor = _objective(header.get("objective", "custom"), outputs)
    if "average_output" in header:
        factor /= len(sections) // outputs
    ranges = dict(zip(names, header["feature_infos"].split(" "), strict=True))
    labels = _pandas_labels(ranges, footer)
    # The code behind each level, by feature.
    codes = {
        index: np.arange(len(labels[name])) if name in labels else _codes(ranges[name])
        for index, name in enumerate(names)
        if name in labels or _is_categorical(ranges[name])
    }
    trees = [_tree(section, codes, index % outputs) for index, section in enumerate(sections)]
    counts = [len(codes[index]) if index in codes else None for index in range(len(names))]
    body = assemble(trees, base=np.zeros(outputs), level_counts=counts).rescaled(factor)
    levels = {names[index]: labels.get(names[index], list(map(str, codes[index]))) for index in codes}
    return Imported(
        Model(names, body, link, class_numbers(outputs) if is_classifier else (), levels),
        "lightgbm",
        named=names != [f"Column_{index}" for index in range(len(names))],
        coded=[index for index in codes if names[index] not in labels],
    )


def _sections(text: str) -> tuple[Section, list[Section], str]:
    body, _, footer = text.replace("\r\n", "\n").partition("\nend of trees\n")
    if not re.search(r"\nend of parameters\s*(\npandas_categorical:.+\s*)?\Z", footer):
        raise Damaged("it is cut short")
    header, *trees = (dict(line.partition("=")[::2] for line in part.split("\n")) for part in body.split("\nTree="))
    if len(trees) != len(header["tree_sizes"].split()):
        raise Damaged("it holds another number of trees than its header lists")
    return header, trees, footer


def _objective(line: str, outputs: int) -> tuple[Link, bool, float]:
    """The link, whether the model is a classifier, and the factor on its margins."""
    name, *options = line.split()
    if "sqrt" in options:
        raise Unsupported("LightGBM's `reg_sqrt`", "Train on the transformed target instead.")
    if name in _CLASSIFIERS:
        return _CLASSIFIERS[name], True, float(dict(option.split(":") for option in options).get("sigmoid", 1))
    if name not in _REGRESSIONS or outputs > 1:
        raise Unsupported(f"LightGBM's objective `{name}`", "Train with a regression, binary or multiclass objective.")
    return _REGRESSIONS[name], False, 1.0


def _is_categorical(seen: str) -> bool:
    """`seen` is a feature's training range: `[low:high]`, a category's `code:code:...`, or `none` if it is unused."""
    return seen != "none" and not seen.startswith("[")


def _codes(seen: str) -> Integers:
    codes = np.unique(np.array(seen.split(":"), dtype=np.int64))
    return codes[codes >= 0]


def _pandas_labels(ranges: dict[str, str], footer: str) -> dict[str, list[str]]:
    """The file lists the labels of each pandas category in column order, but not which columns those were."""
    lists = json.loads(footer.partition("\npandas_categorical:")[2] or "null") or []
    declared = re.search(r"^\[categorical_feature: ([0-9,]+)\]$", footer, re.MULTILINE)
    positions = set(map(int, declared[1].split(","))) if declared else set()
    columns = [name for index, name in enumerate(ranges) if index in positions or _is_categorical(ranges[name])]
    if len(columns) != len(lists) or _earliest(lists, columns, ranges) != columns:
        # An ordered category is trained as a number, and a column of plain codes has no labels.
        columns = _earliest(lists, ranges, ranges)
        if len(columns) != len(lists) or columns != _earliest(lists[::-1], reversed(ranges), ranges)[::-1]:
            raise Unsupported(
                "pandas categories that its file does not tie to columns",
                "Give the category dtype to exactly the columns in `categorical_feature`, ordered ones too.",
            )
    return {name: list(map(str, labels)) for name, labels in zip(columns, lists, strict=True)}


def _earliest(lists: Sequence[Sequence[object]], names: Iterable[str], ranges: dict[str, str]) -> list[str]:
    """For each list of labels in turn, the next column whose training range could be its codes."""
    columns: list[str] = []
    for name in names:
        if len(columns) < len(lists):
            ends = [] if ranges[name] == "none" else [float(end) for end in ranges[name].strip("[]").split(":")]
            lowest = -1 if _is_categorical(ranges[name]) else 0
            if all(end.is_integer() and lowest <= end < len(lists[len(columns)]) for end in ends):
                columns.append(name)
    return columns


def _numbers(section: Section, key: str, dtype: type = np.int64) -> NDArray[Any]:
    return np.array(section[key].split(), dtype=dtype)


def _tree(section: Section, codes: dict[int, Integers], output: int) -> Tree:
    if section.get("is_linear", "0") != "0":
        raise Unsupported("LightGBM's `linear_tree`", "Train with constant leaves.")
    feature, kind = _numbers(section, "split_feature"), _numbers(section, "decision_type")
    threshold, value = _numbers(section, "threshold", np.float64), _numbers(section, "leaf_value", np.float64)
    if not len(value) == len(feature) + 1 == int(section["num_leaves"]):
        raise Damaged("a tree has another number of leaves than it states")
    by_set = (kind & CATEGORICAL_BIT) > 0
    gap_left = _gaps_left(kind, threshold, by_set)
    left_levels = {}
    for node in np.flatnonzero(np.isin(feature, list(codes)) | by_set).tolist():
        known = codes[feature[node]]
        left = _in_set(section, int(threshold[node]), known) if by_set[node] else known <= threshold[node]
        # An unseen level is read as a gap.
        left_levels[node] = np.flatnonzero(np.append(left, gap_left[node]))

    def children(key: str) -> Integers:
        child = _numbers(section, key)
        return np.concatenate([np.where(child < 0, len(feature) + ~child, child), np.full(len(value), -1)])

    blank = np.zeros(len(value), dtype=np.int64)
    return Tree(
        feature=np.concatenate([feature, blank]),
        threshold=np.concatenate([_around_zero(threshold), blank]),
        left=children("left_child"),
        right=children("right_child"),
        gap_left=np.concatenate([gap_left, blank]),
        value=np.concatenate([blank[1:], value]),
        output=output,
        left_levels=left_levels,
    )


def _gaps_left(kind: Integers, threshold: Floats, by_set: Mask) -> Mask:
    gaps, default_left, zero_left = kind >> 2 & 3, (kind & DEFAULT_LEFT_BIT) > 0, threshold >= 0
    if ((gaps == ZERO_IS_GAP) & ~by_set & (default_left != zero_left)).any():
        raise Unsupported("LightGBM's `zero_as_missing`", "Turn those zeros into NaN and train without it.")
    return np.where(gaps == GAP_IS_ZERO, zero_left, default_left) & ~by_set


def _around_zero(threshold: Floats) -> Floats:
    return np.where(np.abs(threshold) > ZERO, threshold, np.where(threshold < 0, np.nextafter(-ZERO, -1), ZERO))


def _in_set(section: Section, number: int, codes: Integers) -> Mask:
    start, end = map(int, section["cat_boundaries"].split()[number : number + 2])
    words = np.array(section["cat_threshold"].split(maxsplit=end)[start:end], dtype="<u4")
    return np.isin(codes, np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")))
