"""The features of a model, and the columns that its preprocessing makes of them."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from signalprint.export.parts import Json, Part, unsupported


@dataclass(frozen=True)
class Column:
    feature: int
    level: str | None = None
    steps: tuple[Json, ...] = ()

    def then(self, **step: Any) -> Self:
        return replace(self, steps=(*self.steps, step))

    def gap_indicator(self) -> Self:
        return self.then(multiply=0.0).then(fill=1.0)

    @property
    def is_filled(self) -> bool:
        return any("fill" in step for step in self.steps)

    def scaled(self, values: Any) -> Any:
        """The column at these values of its feature, computed in their own float type."""
        for step in self.steps:
            values = (values + step.get("add", 0)) * step.get("multiply", 1) / step.get("divide", 1)
        return values

    def raw(self, value: Any) -> Any:
        """About the feature's value that gives the column this one."""
        for step in reversed(self.steps):
            value = value * step.get("divide", 1) / (step.get("multiply") or 1) - step.get("add", 0)
        return value


@dataclass
class Inputs:
    """What is known of the features, by position."""

    names: list[str]
    columns: list[Column]
    precision: str = "float64"
    """The type that the preprocessing is given, and so computes in."""
    levels: dict[int, list[Any]] = field(default_factory=dict)
    needs_value: set[int] = field(default_factory=set)
    needs_known_level: set[int] = field(default_factory=set)

    def add_levels(self, feature: int, labels: list[Any]) -> None:
        if self.levels.setdefault(feature, labels) != labels:
            raise unsupported(f"Encoding `{self.names[feature]}` in two ways")

    def feed(self, part: Part) -> None:
        """Takes in what the last step asks of its columns."""
        for index, labels in part.levels.items():
            if self.columns[index] != Column(feature := self.columns[index].feature):
                raise unsupported(f"Preprocessing `{self.names[feature]}` before it is read as a category")
            self.add_levels(feature, labels)
        if not part.takes_gaps:
            self.needs_value |= {column.feature for column in self.columns if not column.is_filled}

    def read(self) -> list[int]:
        """The features that some column follows from."""
        return sorted({column.feature for column in self.columns})

    def fields(self, kept: list[int]) -> Json:
        names = self.names
        fields = {
            "features": [names[feature] for feature in kept],
            "categories": {names[each]: list(map(str, self.levels[each])) for each in kept if each in self.levels},
            "needs_value": [names[feature] for feature in kept if feature in self.needs_value],
            "needs_known_level": [names[feature] for feature in kept if feature in self.needs_known_level],
        }
        if self.columns == [Column(feature) for feature in range(len(names))]:
            return fields
        columns = [vars(column) | {"feature": names[column.feature]} for column in self.columns]
        return fields | {"columns": columns, "precision": self.precision}
