"""The leakage job: what to audit, and what was found."""

from typing import Annotated, Literal

from pydantic import Field

from schemas.base import Answer, Id, Instant, Name, Number, Options, Result
from schemas.selection import SelectionOptions

MAX_REBUILDS = 50

Status = Literal["violation", "suspicious", "passed", "not_checked"]
Verdict = Literal["violation", "suspicious", "passed"]
Shortcut = Literal["no_purge", "scale_on_all_rows", "filter_on_all_rows", "shuffled_folds", "select_on_holdout"]
CheckName = Literal[
    "label_before_origin",
    "duplicate_keys",
    "duplicate_rows",
    "late_feature",
    "target_copy",
    "target_rebuilt",
    "target_encoding",
    "unpublished_target",
    "future_targets",
    "backfill",
    "interpolation",
    "whole_sample_scaling",
    "missingness",
    "label_overlap",
    "strength",
    "future_perturbation",
    "rebuild",
]


class Rebuild(Options):
    dataset: Id
    """The same table, built from history cut at `cutoff`; or an earlier vintage of it."""
    cutoff: Instant | None = None
    """The last time that the cut history reached. Default: the last time in that dataset."""


class LeakageRequest(SelectionOptions):
    kind: Literal["leakage"]
    shortcuts: Annotated[list[Shortcut], Field(max_length=5)] = []
    """What the caller's own study did. The job runs that procedure beside the honest one."""
    rebuilds: Annotated[list[Rebuild], Field(max_length=MAX_REBUILDS)] = []
    feature_available: dict[Name, Name] = {}
    """For a feature, the column that says when each of its values was published."""
    strength_ceiling: Annotated[float, Field(gt=0, le=1)] | None = None
    """The highest out-of-sample AUC (binary target) or R² (numeric target) that one honest feature could have."""

    def dataset_ids(self) -> list[str]:
        return list(dict.fromkeys([self.data.dataset_id, *(rebuild.dataset for rebuild in self.rebuilds)]))


class Trace(Answer):
    name: str
    x: list[int | float | str]
    y: list[Number]


class Plot(Answer):
    """A few hundred points at most, ready to draw."""

    mark: Literal["line", "point", "bar"]
    x_type: Literal["number", "date", "text"]
    x_title: str
    y_title: str
    traces: list[Trace]


class Sample(Answer):
    """One row that shows a finding."""

    time: int | str | None
    entity: str | None
    values: dict[str, int | float | str | None]


class Evidence(Answer):
    """One finding. Every check gives its findings in this shape."""

    status: Literal["violation", "suspicious"]
    features: list[str]
    """The columns at fault; empty where the fault lies in the rows or the procedure."""
    detail: str
    rows: int | None = None
    """How many rows show it."""
    first: int | str | None = None
    """The time of the earliest of those rows."""
    measures: dict[str, Number] = {}
    samples: list[Sample] = []
    plot: Plot | None = None
    """Given for a check's first 20 findings."""


class Check(Answer):
    check: CheckName
    status: Status
    """`violation` is proved. With `not_checked`, `detail` says what the check would need."""
    features: list[str]
    detail: str
    cure: str | None
    """How to mend it; null unless something was found."""
    evidence: list[Evidence]
    """Violations first."""


class Strength(Answer):
    feature: str
    metric: Literal["auc", "r2"]
    score: Number
    """Out of sample, from this feature alone."""


class Study(Answer):
    """What one procedure would have reported."""

    shortcuts: list[Shortcut]
    """Empty for the honest procedure."""
    selected: list[str]
    metric: str
    score: Number
    """The winner's score on the rows that chose it."""
    baseline_score: Number
    holdout_score: Number


class LeakageResult(Result):
    verdict: Verdict
    """The worst status among the checks that ran. `passed` means that they found nothing, not that nothing leaks."""
    summary: str
    checks: list[Check]
    """Always every check, in the same order."""
    strength: list[Strength]
    """Strongest first."""
    studies: list[Study]
    """The honest procedure, then the caller's, where the request has `shortcuts`."""
