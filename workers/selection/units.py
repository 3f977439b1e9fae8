"""What a search adds and removes: single features, and groups of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from schemas.problems import InvalidInput
from schemas.selection import Search
from workers.tables.roles import escaped, require_name

# Positions among the request's features, ascending.
FeatureSet = tuple[int, ...]


@dataclass(frozen=True)
class Units:
    free: list[FeatureSet]
    """Sorted by their features' names, so that comparing positions here breaks ties by name."""
    fixed: list[FeatureSet]
    groups: dict[str, FeatureSet]


def union(sets: Sequence[FeatureSet]) -> FeatureSet:
    return tuple(sorted(feature for features in sets for feature in features))


def recorded_groups(groups: Mapping[str, list[str]], features: Sequence[str]) -> dict[str, list[str]]:
    """A dataset's groups, cut down to the features in use."""
    known = set(features)
    return {name: kept for name, members in groups.items() if (kept := [one for one in members if one in known])}


def make_groups(groups: Mapping[str, list[str]], features: Sequence[str]) -> dict[str, FeatureSet]:
    position = {name: index for index, name in enumerate(features)}
    kept = recorded_groups(groups, features)
    return {group: tuple(sorted(position[name] for name in members)) for group, members in kept.items()}


def make_units(search: Search, features: Sequence[str], *, pointer: str) -> Units:
    """`search.groups` is spelt out. Fixing one of a group's features fixes the group."""
    assert isinstance(search.groups, dict)
    position = {name: index for index, name in enumerate(features)}
    _check_groups(search.groups, position, pointer=f"{pointer}/groups")
    groups = make_groups(search.groups, features)
    unit_of: dict[str, FeatureSet] = {name: (index,) for name, index in position.items()}
    unit_of |= {features[index]: members for members in groups.values() for index in members}
    units = list(dict.fromkeys(unit_of[name] for name in sorted(features)))
    named = unit_of | groups
    for index, name in enumerate(search.fixed):
        require_name(name, named, pointer=f"{pointer}/fixed/{index}", what="feature or group")
    fixed = {named[name] for name in search.fixed}
    return Units([unit for unit in units if unit not in fixed], [unit for unit in units if unit in fixed], groups)


def _check_groups(stated: Mapping[str, list[str]], position: Mapping[str, int], *, pointer: str) -> None:
    owner: dict[str, str] = {}
    for group, members in stated.items():
        where = f"{pointer}/{escaped(group)}"
        if group in position and group not in members:
            raise InvalidInput(f"The group `{group}` has the name of a feature outside it. Rename it.", pointer=where)
        for index, name in enumerate(members):
            require_name(name, position, pointer=f"{where}/{index}", what="feature")
            if name in owner:
                raise InvalidInput(
                    f"`{name}` is already in the group `{owner[name]}`. List each feature in one group, once.",
                    pointer=f"{where}/{index}",
                )
            owner[name] = group
