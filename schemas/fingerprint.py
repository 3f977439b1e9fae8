"""What a model does with each feature and pair, and which of those parts earns the return."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, StrictInt, Tag, model_validator

from schemas.base import Answer, Duration, Id, Instant, Name, Number, Options, Result, Seed
from schemas.data import Label, TableRequest
from schemas.estimators import Estimator
from schemas.validation import FoldSummary, Validation, Window

MAX_LISTED_PAIRS = 5000
MAX_PERIODS = 200

Scale = Literal["prediction", "probability", "log_odds", "margin"]
Position = Annotated[float, Field(ge=-1000, le=1000)]


class StoredModel(Options):
    """An uploaded model, or the one that a selection job froze."""

    id: Id
    trained_until: Instant | None = None
    """The last `time` that the model learned from. Returns up to and including it are marked as in sample."""


class TopPairs(Options):
    top: int = Field(ge=0, le=MAX_LISTED_PAIRS)


class LongShort(Options):
    """Equal amounts in the highest forecasts, and against the lowest. Each side sums to 1."""

    type: Literal["long_short"]
    count: int | None = Field(None, ge=1, le=10**6)
    """Assets on each side."""
    quantile: float | None = Field(None, gt=0, le=0.5)
    """The share of a date's assets on each side, rounded down but at least one, instead of `count`."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if (self.count is None) == (self.quantile is None):
            raise ValueError("give either `count` or `quantile`")
        return self


class Rank(Options):
    """In proportion to the forecast's rank less the middle rank. Each side sums to 1."""

    type: Literal["rank"]


class Sign(Options):
    """Long above the neutral forecast (0, or a probability of 0.5) and short below it."""

    type: Literal["sign"]


class Threshold(Options):
    """A switch between two positions."""

    type: Literal["threshold"]
    threshold: float | None = Field(None, ge=-1e100, le=1e100)
    """Default: the neutral forecast."""
    above: Position = 1.0
    below: Position = 0.0
    """Also held at the threshold itself."""


class Tilt(Options):
    """`base + multiplier * (forecast - neutral forecast)`, kept between `min` and `max`."""

    type: Literal["tilt"]
    multiplier: float = Field(1.0, ge=-1e12, le=1e12)
    base: Position = 0.0
    min: Position | None = None
    max: Position | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` must not exceed `max`")
        return self


Rule = Annotated[LongShort | Rank | Sign | Threshold | Tilt, Field(discriminator="type")]


class Attribution(Options):
    returns: Name
    """The column with the return earned from each row's `time` to the next, as a fraction (0.01 is 1%)."""
    rule: Rule
    cost_bps: float = Field(0.0, ge=0, le=10_000)
    """Charged on each unit of turnover."""
    periods_per_year: float | None = Field(None, gt=0, le=1e9)
    """Default: read from the dates; 1 (nothing annualised) where `time` holds whole numbers."""
    validation: Validation | None = None
    """The walk-forward folds of a model fitted in the job. Default: five, over the later half of the dates."""


def _model_form(model: Any) -> str:
    is_stored = "id" in model if isinstance(model, dict) else isinstance(model, StoredModel)
    return "stored" if is_stored else "fitted"


class FingerprintRequest(TableRequest):
    kind: Literal["fingerprint"]
    model: Annotated[
        Annotated[StoredModel, Tag("stored")] | Annotated[Estimator, Tag("fitted")], Discriminator(_model_form)
    ]
    """A stored model's `id`, or a `type` to fit on `data.target`. `data.positive` names a classifier's class."""
    pairs: Literal["all"] | Annotated[list[tuple[Name, Name]], Field(max_length=MAX_LISTED_PAIRS)] | TopPairs = "all"
    """The pairs that make up `pairwise`. Any others are part of `higher_order`."""
    scale: Scale | None = None
    """For a classifier `probability` (the default) or `log_odds`. Otherwise `prediction`.

    `margin` is the sum that goes into the model's link, such as the logarithm of a Poisson model's prediction.
    """
    grid: int | None = Field(None, ge=3, le=4096)
    """Most points per feature where the result cannot be exact. Default: as many as the accuracy needs."""
    background_rows: int | None = Field(None, ge=16, le=10**8)
    """Most rows to average over where the result cannot be exact. Default: as many as the accuracy needs."""
    surfaces: int = Field(6, ge=0, le=50)
    """How many of the strongest pairs get a surface."""
    by_feature: bool = False
    """Add `linear:NAME`, `nonlinear:NAME` and `pairwise:NAME` for each feature to the components."""
    by_period: (
        Annotated[StrictInt, Field(ge=1, le=MAX_PERIODS)]
        | Duration
        | Annotated[list[Window], Field(min_length=1, max_length=MAX_PERIODS)]
        | None
    ) = None
    """Also fingerprint the same model on each period's rows: a number of equal periods, their length, or windows."""
    attribution: Attribution | None = None
    seed: Seed = 0

    def model_ids(self) -> list[str]:
        return [self.model.id] if isinstance(self.model, StoredModel) else []


class Curve(Answer):
    """Partial dependence at observed values, thinned for plotting."""

    x: list[float] | list[str]
    """Ascending numbers, or a category's labels."""
    y: list[float]
    line: list[float]
    """The least-squares line at `x`; level for a category."""
    share: list[float]
    """The share of the rows from each `x` up to the next, or with each label."""
    missing: Number
    """Partial dependence at a missing value; null if the feature has none."""


class FeatureStrength(Answer):
    feature: str
    linear: float
    nonlinear: float
    slope: Number
    """Null for a category."""


class Effect(FeatureStrength):
    curve: Curve


class Pair(Answer):
    features: tuple[str, str]
    effect: float
    h2: float
    """Friedman's H²: the share of the pair's joint variation that is interaction."""


class Surface(Answer):
    features: tuple[str, str]
    x: list[float] | list[str]
    """Values of the first feature."""
    y: list[float] | list[str]
    z: list[list[float]]
    """The de-meaned interaction; `z[i][j]` is at `x[i]`, `y[j]`."""
    joint: list[list[float]]
    """The joint partial dependence at the same points, which includes each feature's own curve."""


class Approximation(Answer):
    error: float
    """Estimated bound on the error of any linear, nonlinear or pair effect, in the prediction's unit."""
    relative_error: Number
    """`error` as a share of the largest effect."""
    grid: int
    """The most points used for a feature."""
    background_rows: int
    """The most rows averaged over."""


class Period(Answer):
    start: int | str
    end: int | str
    rows: int
    exact: bool
    intercept: float
    effects: list[FeatureStrength]
    """In the order of the result's `effects`."""
    pairs: list[Pair]
    """The whole table's twenty strongest pairs, in that order."""
    higher_order: float


class DatedReturn(Answer):
    """The four performance effects, after costs. They sum to `total`."""

    time: int | str
    linear: float
    pairwise: float
    nonlinear: float
    higher_order: float
    total: float
    turnover: float
    """Of the full model's portfolio, as is `cost`."""
    cost: float
    in_sample: bool | None
    """Null where it is not known when the model's training ended."""


class Performance(Answer):
    """Of returns after costs. The first three are annualised with `periods_per_year`."""

    mean: float
    volatility: Number
    sharpe: Number
    max_drawdown: float
    """The largest fall of compounded wealth from its peak, as a positive fraction."""


class Portfolio(Performance):
    turnover: float
    """Mean per date."""
    cost: float
    """Annualised."""


class Step(Performance):
    """One performance effect."""

    portfolio: Portfolio
    """The portfolio built from this part of the prediction and those before it."""


class Summary(Answer):
    dates: int
    linear: Step
    pairwise: Step
    nonlinear: Step
    higher_order: Step
    total: Portfolio


class AttributionResult(Answer):
    series: list[DatedReturn]
    summary: Summary
    out_of_sample: Summary | None
    """The summary of the dates known to be out of sample, if there are any."""
    walk_forward: bool
    folds: list[FoldSummary]
    periods_per_year: float
    exact: bool


class FingerprintResult(Result):
    scale: Scale
    positive: Label | None
    """The class whose probability or log-odds is explained."""
    exact: bool
    approximation: Approximation | None
    """Null when `exact`."""
    rows: int
    intercept: float
    """The mean prediction."""
    effects: list[Effect]
    """In the order of the features."""
    pairs: list[Pair]
    """Strongest first, and at most 5,000."""
    all_pairs: Id | None
    """Where `pairs` is cut short, a dataset of them all: `first`, `second`, `effect`, `h2`."""
    surfaces: list[Surface]
    higher_order: float
    """Mean absolute remainder of the prediction."""
    components: Id
    """A dataset with each row's prediction split into its parts."""
    periods: list[Period] | None
    attribution: AttributionResult | None
