"""The table that a job works on, and the role of each column."""

from typing import Annotated, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from schemas.base import Id, JobRequest, Name, Options, Span

MAX_INLINE_ROWS = 100_000

Cell = StrictBool | StrictInt | float | str | None
Label = StrictBool | StrictInt | float | str


class Data(Options):
    """A role left out here is taken from the dataset, where a `features` job recorded one."""

    dataset: Id | None = None
    rows: Annotated[list[dict[Name, Cell]], Field(min_length=1, max_length=MAX_INLINE_ROWS)] | None = None
    """A small table inline, instead of `dataset`."""
    time: Name | None = None
    """When the forecast is made: dates, timestamps or whole numbers."""
    entity: Name | None = None
    """The asset column of a panel."""
    target: Name | None = None
    weight: Name | None = None
    positive: Label | None = None
    """The label that counts as the event. Default: the later one in sorted order."""
    features: Annotated[list[Name], Field(min_length=1)] | None = None
    """Default: every column that has no other role."""
    label_available: Name | None = None
    """The column that says when each outcome became known."""
    label_delay: Span | None = None
    """How long after `time` the outcome became known, instead of `label_available`."""

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        if (self.dataset is None) == (self.rows is None):
            raise ValueError("give either `dataset` or `rows`")
        if self.label_available is not None and self.label_delay is not None:
            raise ValueError("give `label_available` or `label_delay`, not both")
        return self

    @property
    def dataset_id(self) -> str:
        """Inline rows are stored at submission, so an analysis always finds an id."""
        assert self.dataset is not None
        return self.dataset


class TableRequest(JobRequest):
    """A job on one table."""

    data: Data

    def dataset_ids(self) -> list[str]:
        return [self.data.dataset_id]
