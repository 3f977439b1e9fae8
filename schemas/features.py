"""A recipe that turns raw datasets into one point-in-time table with a forward target."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictFloat, StrictInt, StringConstraints, model_validator

from schemas.base import Answer, Duration, Id, Instant, JobRequest, Name, Number, Options, Result, Span
from schemas.datasets import Roles

MAX_STEPS = 200
MAX_PERIODS = 100_000

Period = Literal["year", "quarter", "month", "week", "day", "instant"]
CalendarName = Literal["year", "quarter", "month", "week", "day", "trading_day", "even", "observed"]
Aggregate = Literal["last", "first", "mean", "sum", "compound", "sd", "min", "max"]
Statistic = Literal["mean", "sum", "compound", "sd", "min", "max", "zscore"]

Names = Annotated[list[Name], Field(max_length=20_000)]
Periods = Annotated[StrictInt, Field(ge=1, le=MAX_PERIODS)]
Lag = Annotated[StrictInt, Field(ge=0, le=MAX_PERIODS)]


class BaseStep(Options):
    """Makes new columns from each of `columns`."""

    columns: Annotated[Names, Field(min_length=1)] | None = None
    """Names, in which `*` matches anything. Default: every numeric column that no earlier step has used."""
    without: Names = []
    """Names to leave out of `columns`."""
    name: Name | None = None
    """The new column's name, in which `{column}` stands for the old one."""


class Lags(BaseStep):
    """The value so many periods earlier, named `{name}_lag{k}`. One column's lags form a group."""

    op: Literal["lags"]
    lags: Annotated[list[Lag], Field(min_length=1, max_length=1000)]


class Change(BaseStep):
    op: Literal["difference", "log_difference", "return"]
    periods: Periods = 1


class Logarithm(BaseStep):
    op: Literal["log"]


class Arithmetic(BaseStep):
    op: Literal["spread", "ratio", "log_ratio", "sum", "product"]
    other: Name | StrictFloat
    """The second operand: a column or a number."""


class Trailing(BaseStep):
    op: Literal["trailing"]
    statistic: Statistic = "mean"
    window: Periods | None
    """This period and the ones before it; null for all of the history so far."""
    min_periods: Periods | None = None
    """The fewest values that give a result. Default: the whole window."""

    @model_validator(mode="after")
    def _fits_the_window(self) -> Self:
        if self.window is not None and (self.min_periods or 0) > self.window:
            raise ValueError("`min_periods` cannot exceed `window`")
        return self


class Exponential(BaseStep):
    op: Literal["exponential"]
    statistic: Literal["mean", "sd"] = "mean"
    halflife: float = Field(ge=0.1, le=MAX_PERIODS)
    min_periods: Periods = 1


class CrossSection(BaseStep):
    """Compares the entities that have a row on the same date."""

    op: Literal["rank", "zscore"]
    within: Name | None = None
    """Compare only entities that share this column's value, such as a sector."""


class TransformCodes(BaseStep):
    """FRED-MD's transformation of each column, by the code that the file gives it."""

    op: Literal["transform_codes"]


SourceStep = Annotated[
    Lags | Change | Logarithm | Arithmetic | Trailing | Exponential | TransformCodes, Field(discriminator="op")
]
Step = Annotated[
    Lags | Change | Logarithm | Arithmetic | Trailing | Exponential | CrossSection | TransformCodes,
    Field(discriminator="op"),
]


class Source(Options):
    dataset: Id
    time: Name | None = None
    """The column that says what time each row describes. Default: the only date column."""
    period: Period | None = None
    """What a row covers. Its values count as unknown until that period has ended. Default: from the dates' spacing."""
    entity: Name | None = None
    """The asset column of a panel; with `wide`, the name to give it."""
    wide: Annotated[dict[Name, Name], Field(min_length=1, max_length=200)] | None = None
    """For one column per asset: each new column, and how the old ones are named, such as `{entity}_close`."""
    columns: Annotated[Names, Field(min_length=1)] | None = None
    """The dataset's columns to take, in which `*` matches anything. Default: all."""
    published: Name | None = None
    """The column that says when each row came out. A period may then have several rows, one per revision."""
    delay: Span | None = None
    """How long after its period's end, or after `published`, a row is known. Weekly and slower data must give it."""
    delays: Annotated[dict[Name, Span], Field(max_length=20_000)] = {}
    """The delay of single columns, instead of `delay`."""
    max_age: Duration | Lag | None = None
    """How long a value stays in force while no newer one is known. Default: until the next one is due."""
    steps: Annotated[list[SourceStep], Field(max_length=MAX_STEPS)] = []
    """Run on the source's own calendar, before the join."""
    aggregate: Annotated[dict[Name, Aggregate], Field(max_length=20_000)] = {}
    """How a column's values within one period of a coarser calendar become one. Default: `last`."""
    prefix: Annotated[str, StringConstraints(max_length=100)] = ""
    """Put before each column's name at the join."""


class Target(Options):
    column: Name
    type: Literal["value", "change", "return", "log_return", "sum", "compound", "event", "any_event"] = "value"
    horizon: Lag = 1
    """Periods ahead; 0 for a value that describes the present but is not published yet."""
    above: float | None = None
    """Makes the target 1 where the outcome is above this, and 0 elsewhere."""
    below: float | None = None
    equals: Name | None = None
    """For a text column, the label that counts as the event."""
    name: Name = "target"

    @model_validator(mode="after")
    def _is_meaningful(self) -> Self:
        if sum(condition is not None for condition in (self.above, self.below, self.equals)) > 1:
            raise ValueError("give only one of `above`, `below` and `equals`")
        if self.horizon == 0 and self.type not in ("value", "event"):
            raise ValueError(f"a `{self.type}` needs a `horizon` of 1 or more")
        return self


class FeaturesRequest(JobRequest):
    kind: Literal["features"]
    sources: Annotated[list[Source], Field(min_length=1, max_length=200)]
    """The first one decides which dates and entities get a row."""
    calendar: CalendarName | None = None
    """The dates on which forecasts are made. Default: the first source's own."""
    steps: Annotated[list[Step], Field(max_length=MAX_STEPS)] = []
    """Run in order on the calendar, after the join."""
    target: Target | None = None
    features: Annotated[Names, Field(min_length=1)] | None = None
    """Names, in which `*` matches anything. Default: every column that no step and no target has used."""
    keep: Names = []
    """Further columns to store, though not as features, such as weights."""
    start: Instant | None = None
    """Keep the rows with `start <= time < end`. The history outside still feeds lags and targets."""
    end: Instant | None = None

    def dataset_ids(self) -> list[str]:
        return list(dict.fromkeys(source.dataset for source in self.sources))


class TargetSummary(Answer):
    rows: int
    """How many rows have a target."""
    mean: Number


class FeaturesResult(Result):
    dataset: Id
    """The new dataset. It records `roles` and `groups`, so other jobs need only this id."""
    rows: int
    entities: int | None
    calendar: CalendarName
    first_time: int | str
    last_time: int | str
    roles: Roles
    groups: dict[str, list[str]]
    target: TargetSummary | None
