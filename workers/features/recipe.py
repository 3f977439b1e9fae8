"""A recipe's steps as a graph of named series, checked before any value is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from schemas.features import Arithmetic, Change, CrossSection, Exponential, Lags, Step, Trailing, TransformCodes
from schemas.problems import InvalidInput
from workers.features.names import matching
from workers.limits import MAX_COLUMNS
from workers.tables.roles import require_name

MAX_SERIES = 5 * MAX_COLUMNS
MAX_NAME_LENGTH = 500

_JOINING_WORDS = {"spread": "minus", "ratio": "over", "log_ratio": "log_over", "sum": "plus", "product": "times"}
_CHANGE_WORDS = {"difference": "diff", "log_difference": "logdiff", "return": "return"}


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    is_panel: bool
    is_text: bool = False
    step: Step | None = None
    """What makes it from `inputs`; None for a column that is read or joined."""
    inputs: tuple["Series", ...] = ()
    setting: int = 0
    """Which of its step's lags it is, or its transform code."""
    stage: int = 0
    """Its step's number, from 1. Series of one stage do not depend on each other."""

    @property
    def unlagged(self) -> tuple["Series", int]:
        """The series that this one lags, and by how much; itself and 0 if it is no lag."""
        return (self.inputs[0], self.setting) if isinstance(self.step, Lags) else (self, 0)


@dataclass
class Recipe:
    series: dict[str, Series]
    """In the order in which they can be computed."""
    used: set[str] = field(default_factory=set)
    """The names that some step has taken as input."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    transform_codes: Mapping[str, int] = field(default_factory=dict)

    def unused(self) -> list[str]:
        return [name for name in self.series if name not in self.used]

    def named(self, name: str, *, pointer: str) -> Series:
        require_name(name, self.series, pointer=pointer)
        return self.series[name]

    def add(self, series: Series, *, cure: str, pointer: str) -> None:
        if series.name in self.series:
            raise InvalidInput(f"There is already a column `{series.name}`. {cure}", pointer=pointer)
        if len(series.name) > MAX_NAME_LENGTH:
            raise InvalidInput(f"The name `{series.name[:60]}...` is too long. {cure}", pointer=pointer)
        if len(self.series) >= MAX_SERIES:
            raise InvalidInput(f"The recipe makes more than {MAX_SERIES:,} columns. Take fewer.", pointer=pointer)
        self.series[series.name] = series

    def extend(self, steps: Iterable[Step], *, pointer: str) -> None:
        for index, step in enumerate(steps):
            self._apply(step, index + 1, f"{pointer}/{index}")

    def _apply(self, step: Step, stage: int, pointer: str) -> None:
        operands = self._operands(step, pointer)
        for column in self._columns(step, operands, pointer):
            setting = self.transform_codes[column.name] if isinstance(step, TransformCodes) else 0
            name = (step.name or "{column}" + _suffix(step)).replace("{column}", column.name)
            made = {f"{name}_lag{lag}": lag for lag in step.lags} if isinstance(step, Lags) else {name: setting}
            inputs = (column, *operands)
            is_panel = any(series.is_panel for series in inputs)
            for new_name, setting in made.items():
                series = Series(new_name, is_panel, column.is_text, step, inputs, setting, stage)
                self.add(series, cure="Give the step another `name`, such as `{column}_2`.", pointer=pointer)
            if isinstance(step, Lags):
                self.groups.setdefault(column.name, []).extend(made)
            self.used.add(column.name)
        if isinstance(step, Arithmetic):
            self.used.update(series.name for series in operands)

    def _operands(self, step: Step, pointer: str) -> tuple[Series, ...]:
        if isinstance(step, Arithmetic) and isinstance(step.other, str):
            other = self.named(step.other, pointer=f"{pointer}/other")
            if other.is_text:
                raise InvalidInput(f"`{other.name}` is text, but `{step.op}` needs numbers.", pointer=pointer)
            return (other,)
        if isinstance(step, CrossSection) and step.within is not None:
            return (self.named(step.within, pointer=f"{pointer}/within"),)
        return ()

    def _columns(self, step: Step, operands: tuple[Series, ...], pointer: str) -> list[Series]:
        """A name that is spelt out must suit the step. A wildcard, or the default, takes the columns that do."""
        names = matching(step.columns, self.series, pointer=f"{pointer}/columns") if step.columns else self.unused()
        left_out = set(matching(step.without, self.series, pointer=f"{pointer}/without"))
        spelt_out, columns, objection = set(step.columns or []), [], ""
        for series in (self.series[name] for name in names if name not in left_out):
            if series.name in spelt_out and (objection := self._objection(step, series)):
                raise InvalidInput(objection, pointer=f"{pointer}/columns")
            if series.name in spelt_out or not (series.is_text or series in operands or self._objection(step, series)):
                columns.append(series)
            else:
                objection = self._objection(step, series)
        if not columns:
            raise InvalidInput(
                f"No column is left for this step. {objection or 'Name its `columns`.'}", pointer=pointer
            )
        return columns

    def _objection(self, step: Step, series: Series) -> str:
        if isinstance(step, TransformCodes) and series.name not in self.transform_codes:
            return (
                f"`{series.name}` has no transform code. Codes come from a file's `Transform:` row, and apply in the "
                "`steps` of its source, or after the join if the calendar is the source's own."
            )
        if series.is_text and not isinstance(step, Lags):
            return f"`{series.name}` is text, but `{step.op}` needs numbers."
        if isinstance(step, CrossSection) and not series.is_panel:
            return f"`{series.name}` has one value a date, so `{step.op}` has no entities to compare."
        return ""


def ancestry(wanted: Iterable[Series]) -> list[Series]:
    """The series, and all that they are made from, in an order in which they can be computed."""
    found = dict.fromkeys(wanted)
    pending = list(found)
    while pending:
        fresh = [series for series in pending.pop().inputs if series not in found]
        found.update(dict.fromkeys(fresh))
        pending.extend(fresh)
    return sorted(found, key=lambda series: series.stage)


def _suffix(step: Step) -> str:
    match step:
        case Lags():
            return ""
        case Change():
            return f"_{_CHANGE_WORDS[step.op]}{step.periods}"
        case Arithmetic():
            return f"_{_JOINING_WORDS[step.op]}_{step.other if isinstance(step.other, str) else f'{step.other:g}'}"
        case Trailing():
            return f"_{step.statistic}{step.window or '_so_far'}"
        case Exponential():
            return f"_ew{step.statistic}{step.halflife:g}"
        case TransformCodes():
            return "_t"
    return f"_{step.op}"
