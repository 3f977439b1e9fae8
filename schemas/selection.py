"""The selection job: which features to keep, and how sure that is."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt

from schemas.base import Answer, Id, Name, Number, Options, Result, Seed
from schemas.data import Label, TableRequest
from schemas.estimators import Estimator
from schemas.validation import FoldSummary, Holdout, Validation, Window

MAX_SUBSET_SIZE = 1000
MAX_OUTER_FOLDS = 100

Metric = Literal["brier", "log_loss", "auc", "mse", "mae", "rank_ic"]
Method = Literal["exhaustive", "forward", "backward", "floating", "beam", "lasso_path"]
Size = Annotated[int, Field(ge=1, le=MAX_SUBSET_SIZE)]
Group = Annotated[list[Name], Field(min_length=1, max_length=MAX_SUBSET_SIZE)]


class Filter(Options):
    """Narrows the candidates by their link to the target, on each fold's training rows."""

    method: Literal["correlation", "mutual_information"] = "correlation"
    keep: int = Field(30, ge=1, le=20_000)
    """How many candidates pass, besides the fixed ones. A group is one candidate."""


class Search(Options):
    method: Method | None = None
    """Default: exhaustive where that is quick, otherwise beam, otherwise forward."""
    min_size: Size = 1
    max_size: Size | None = None
    """Sizes count the fixed features, and a group counts once. Default: three more than are fixed."""
    top: int = Field(20, ge=1, le=1000)
    """How many subsets the ranking lists."""
    width: int = Field(20, ge=1, le=1000)
    """How many subsets of each size a beam search extends."""
    fixed: list[Name] = Field([], max_length=MAX_SUBSET_SIZE)
    """Features or groups that every subset holds."""
    groups: Annotated[dict[Name, Group], Field(max_length=20_000)] | Literal["dataset"] = {}
    """Features that enter and leave together. `dataset` takes the groups that a `features` job recorded."""
    filter: Filter | None = None


class Importance(Options):
    block: int | None = Field(None, ge=1, le=10**7)
    """How many consecutive dates move together. Default: from the number of dates and the label's delay."""
    repeats: int = Field(20, ge=2, le=1000)
    refit: bool | None = None
    """Also drop each feature and refit. Default: where that is quick."""


class Luck(Options):
    repeats: int = Field(99, ge=1, le=9999)


class Procedure(Options):
    """Another way to select. What is left out is as in the request."""

    model: Estimator | None = None
    search: Search | None = None


class WalkForward(Options):
    folds: (
        Annotated[StrictInt, Field(ge=1, le=MAX_OUTER_FOLDS)]
        | Annotated[list[Window], Field(min_length=1, max_length=MAX_OUTER_FOLDS)]
    ) = 4
    """The outer folds, before the holdout."""
    procedures: dict[Name, Procedure] = Field({}, max_length=10)
    """Rivals to the request's own procedure, by name."""


class SelectionOptions(TableRequest):
    """Everything in a selection request but its kind."""

    model: Estimator | None = None
    """Default: logistic for a binary target, ridge for a numeric one."""
    metric: Metric | None = None
    """Default: brier for a binary target, mse for a numeric one."""
    validation: Validation = Validation()
    holdout: Holdout | None = Holdout()
    search: Search = Search()
    inspect: Literal["selected", "all"] = "selected"
    """The features that importance and stability describe."""
    importance: Importance | None = Importance()
    luck: Luck | Literal["auto"] | None = "auto"
    """`auto` runs the test where it is quick."""
    walk_forward: WalkForward | None = None
    """Repeats the whole selection inside each outer fold."""
    seed: Seed = 0


class SelectionRequest(SelectionOptions):
    kind: Literal["selection"]


class RankedSubset(Answer):
    features: list[str]
    score: Number
    fold_scores: list[Number]
    tied: bool
    """Whether the 95% interval for its gap to the winner reaches 0. True for the winner."""
    fold_features: list[list[str]] | None = None
    """With a filter or the lasso path: what each fold fitted, as chosen on its own training rows."""


class HoldoutScore(Answer):
    start: int | str
    end: int | str
    """The last time that is scored."""
    train_start: int | str
    train_end: int | str
    train_rows: int
    rows: int
    score: Number
    baseline_score: Number
    metrics: dict[str, Number]
    gain: Number
    """How much better than the baseline; above 0 is better for every metric."""
    interval: tuple[float, float] | None
    """A 95% interval for `gain`; null where the holdout has too few dates."""
    looks: int
    """How many different selections have been scored on this dataset's target and holdout period."""


class FeatureImportance(Answer):
    feature: str
    mean: Number
    sd: Number
    refit: Number = None
    """How much worse the validation score is when the folds are refitted without it."""


class GroupImportance(Answer):
    group: str
    features: list[str]
    mean: Number
    sd: Number
    refit: Number = None


class ImportanceReport(Answer):
    base_score: Number
    features: list[FeatureImportance]
    groups: list[GroupImportance]


class Coefficients(Answer):
    """A category has one coefficient for each level, named `feature=level`."""

    cutoff: int | str
    standardized: dict[str, float]
    raw: dict[str, float]
    intercept: float
    """Goes with `raw`."""


class Stability(Answer):
    coefficients: list[Coefficients]
    """One fit for each fold; empty for trees and networks."""
    sign_changes: dict[str, int]
    """How often each coefficient changes sign from one fold to the next."""
    fold_winners: list[list[str]]
    """The best subset on each fold alone."""
    win_rates: dict[str, float]
    """The share of the fold winners that hold each feature."""
    list_overlap: Number
    """The mean Jaccard overlap of two fold winners' lists."""
    prediction_correlation: Number
    """The mean correlation of two fold winners' validation predictions."""
    refit_correlation: Number
    """The mean correlation of the fits at two consecutive cutoffs, on the later fold's validation rows."""


class Redundancy(Answer):
    columns: int
    rank: int
    """Of the encoded design, on the frozen model's training rows."""
    clusters: list[list[str]]
    """Features linked by a correlation of 0.9 or more in size."""
    constant: list[str]


class LuckReport(Answer):
    p_value: Number
    """Null where the test does not apply; `notes` says why."""
    repeats: int
    gain: Number
    """The winner's validation gain over the baseline."""
    rerun_gains: list[float]
    """The same for each rerun on a shifted target, ascending."""


class ProcedureScore(Answer):
    name: str
    score: Number
    fold_scores: list[Number]
    selected: list[list[str]]
    """What it chose in each outer fold."""
    gain: Number
    interval: tuple[float, float] | None
    """A 95% interval for `gain` over the baseline."""
    tied: bool
    """With the best procedure."""


class WalkForwardReport(Answer):
    folds: list[FoldSummary]
    baseline_score: Number
    procedures: list[ProcedureScore]
    """Best first. The request's own is named `requested`."""


class SelectionResult(Result):
    selected: list[str]
    metric: Metric
    positive: Label | None
    """The label that counts as the event; null for a numeric target."""
    subsets_evaluated: int
    baseline_score: Number
    ranking: list[RankedSubset]
    folds: list[FoldSummary]
    holdout: HoldoutScore | None
    importance: ImportanceReport | None
    stability: Stability
    redundancy: Redundancy
    luck: LuckReport | None
    walk_forward: WalkForwardReport | None
    model: Id
    """The frozen model, which a fingerprint job accepts."""
    predictions: Id
    """A dataset of the winner's validation and holdout predictions."""
