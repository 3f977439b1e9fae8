"""The result of each kind of job. The page of each kind says what the fields mean."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from signalprint.client.errors import SignalprintError
from signalprint.client.records import WINDOW, Field, Maybe, Record, frame_of, table
from signalprint.client.report import Report

if TYPE_CHECKING:
    import pandas as pd

    from signalprint.client.jobs import Job

Label = bool | int | float | str
Number = float | None
Time = int | str


class Result(Record):
    notes: list[str]
    provenance: dict[str, Any]

    _headline: ClassVar[tuple[str, ...]] = ()

    def __init__(self, fields: Mapping[str, Any], job: "Job") -> None:
        super().__init__(fields)
        self.job = job

    @property
    def reading_notes(self) -> list[str]:
        """What was skipped or converted when the job's tables were read."""
        return [note for dataset in self.provenance["datasets"] for note in self.job.client.dataset(dataset).notes]

    def report(self) -> Report:
        return self.job.report()

    def _download(self, field: str) -> "pd.DataFrame":
        return self.job.client.download_dataset(self[field])

    def _repr_html_(self) -> str | None:
        with suppress(SignalprintError):
            return self.report()._repr_html_()
        return None

    def __repr__(self) -> str:
        headline = "".join(f"{name}={self[name]!r}, " for name in self._headline)
        return f"{type(self).__name__}({headline}job={self.job.id!r})"


class Holdout(Record):
    start: Time
    end: Time
    train_start: Time
    train_end: Time
    train_rows: int
    rows: int
    score: Number
    baseline_score: Number
    metrics: dict[str, Number]
    gain: Number
    interval: list[float] | None
    looks: int


class Importance(Record):
    base_score: Number
    features = table("feature")
    groups = table("group")


class Stability(Record):
    coefficients = table("cutoff", times=["cutoff"])
    sign_changes: dict[str, int]
    fold_winners: list[list[str]]
    win_rates: dict[str, float]
    list_overlap: Number
    prediction_correlation: Number
    refit_correlation: Number

    @property
    def standardized(self) -> "pd.DataFrame":
        """Coefficients on the scaled features: a row for each cutoff, a column for each feature."""
        return self._by_cutoff("standardized")

    @property
    def raw(self) -> "pd.DataFrame":
        """Likewise, in the features' own units."""
        return self._by_cutoff("raw")

    def _by_cutoff(self, unit: str) -> "pd.DataFrame":
        return frame_of([fit[unit] for fit in self["coefficients"]]).set_axis(self.coefficients.index)


class Redundancy(Record):
    columns: int
    rank: int
    clusters: list[list[str]]
    constant: list[str]


class Luck(Record):
    p_value: Number
    repeats: int
    gain: Number
    rerun_gains: list[float]


class WalkForward(Record):
    folds = table(times=WINDOW)
    baseline_score: Number
    procedures = table("name")


class SelectionResult(Result):
    selected: list[str]
    metric: str
    positive: Label | None
    subsets_evaluated: int
    baseline_score: Number
    ranking = table()
    folds = table(times=WINDOW)
    holdout = Maybe(Holdout)
    importance = Maybe(Importance)
    stability = Field(Stability)
    redundancy = Field(Redundancy)
    luck = Maybe(Luck)
    walk_forward = Maybe(WalkForward)
    model: str

    _headline = ("selected", "metric")

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """The winner's validation and holdout predictions, downloaded on first use."""
        return self._download("predictions")


class LeakageResult(Result):
    verdict: str
    summary: str
    checks = table("check")
    strength = table("feature")
    studies = table()

    _headline = ("verdict", "summary")

    @property
    def findings(self) -> "pd.DataFrame":
        """A row for each piece of evidence, with its check and cure."""
        return frame_of(
            [
                {"check": check["check"], **evidence, "cure": check["cure"]}
                for check in self["checks"]
                for evidence in check["evidence"]
            ],
            times=["first"],
            columns=("check", "status", "features", "detail", "cure"),
        )


class Approximation(Record):
    error: float
    relative_error: Number
    grid: int
    background_rows: int


def _performance(summary: dict[str, Any] | None) -> "pd.DataFrame":
    parts = [{"part": name, **part} for name, part in (summary or {}).items() if isinstance(part, dict)]
    return frame_of(parts, "part")


class Attribution(Record):
    series = table("time", times=["time"])
    summary = Field(_performance)
    out_of_sample = Field(_performance)
    walk_forward: bool
    folds = table(times=WINDOW)
    periods_per_year: float
    exact: bool


class FingerprintResult(Result):
    scale: str
    positive: Label | None
    exact: bool
    approximation = Maybe(Approximation)
    rows: int
    intercept: float
    effects = Field(lambda effects: frame_of(effects, "feature").drop(columns="curve"))
    pairs = Field(lambda pairs: frame_of([_split(pair) for pair in pairs], columns=("first", "second", "effect", "h2")))
    surfaces: list[dict[str, Any]]
    higher_order: float
    periods = table(times=WINDOW)
    attribution = Maybe(Attribution)

    _headline = ("rows", "scale", "exact")

    @cached_property
    def components(self) -> "pd.DataFrame":
        """Each row's prediction split into its parts, downloaded on first use."""
        return self._download("components")

    @cached_property
    def all_pairs(self) -> "pd.DataFrame":
        """`pairs`, however many there are."""
        return self._download("all_pairs") if self["all_pairs"] else self.pairs

    def curve(self, feature: str) -> "pd.DataFrame":
        """A feature's partial dependence `y` and its `line`, by `x`."""
        import pandas as pd

        curve = {effect["feature"]: effect["curve"] for effect in self["effects"]}[feature]
        return pd.DataFrame({name: curve[name] for name in ("x", "y", "line", "share")}).set_index("x")


def _split(pair: dict[str, Any]) -> dict[str, Any]:
    first, second = pair["features"]
    return {"first": first, "second": second} | {name: value for name, value in pair.items() if name != "features"}


class FeaturesResult(Result):
    dataset: str
    rows: int
    entities: int | None
    calendar: str
    first_time: Time
    last_time: Time
    roles: dict[str, Any]
    groups: dict[str, list[str]]
    target: dict[str, Number] | None

    _headline = ("dataset", "rows", "calendar")

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The new dataset, downloaded on first use."""
        return self._download("dataset")


RESULTS: dict[str, type[Result]] = {
    "selection": SelectionResult,
    "leakage": LeakageResult,
    "fingerprint": FingerprintResult,
    "features": FeaturesResult,
}
