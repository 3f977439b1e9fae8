"""What a check is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np

from schemas.leakage import Check, CheckName, Evidence, LeakageRequest
from workers.arrays import Floats
from workers.context import Context
from workers.leakage.procedures import Procedures
from workers.leakage.series import Series, has_label_time
from workers.tables.observations import Observations
from workers.tables.roles import listed

Value = TypeVar("Value")

MAX_PLOTS = 20

# The chance that a statistical check raises a false alarm anywhere in a table, however wide it is.
FALSE_ALARM_RATE = 0.001

# Fewer rows than this show no pattern that chance could not.
MIN_ROWS = 10


class NotChecked(Exception):
    """A check cannot run. The message says what it would need."""


@dataclass(frozen=True, eq=False)
class Audit:
    request: LeakageRequest
    table: Observations
    procedures: Procedures | str
    """Or the reason why none can run."""
    context: Context
    notes: list[str] = field(default_factory=list)
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict)

    def once(self, analysis: Callable[["Audit"], Value]) -> Value:
        """The result of an analysis that several checks read."""
        if analysis not in self._results:
            self._results[analysis] = analysis(self)
        return cast("Value", self._results[analysis])

    @property
    def series(self) -> Series:
        return self.once(_series)

    @property
    def names(self) -> list[str]:
        return self.table.features.names

    @property
    def chance(self) -> float:
        """The false alarm rate that one feature may have."""
        return FALSE_ALARM_RATE / len(self.names)

    def each_feature(
        self, rows: Observations, examine: Callable[[str, Floats], Value | None], *, text: bool = False
    ) -> list[Value]:
        """What `examine(name, values)` finds in the numeric features, or with `text` in all."""
        features = rows.features
        columns = zip(features.names, features.values, strict=True)

        def quietly(column: tuple[str, Floats]) -> Value | None:
            # Gaps and constant columns give NaN, which fails every test of guilt. Threads do not inherit this.
            with np.errstate(all="ignore"):
                return examine(*column)

        found = self.context.map(quietly, [column for column in columns if text or column[0] not in features.levels])
        return [finding for finding in found if finding is not None]


def _series(audit: Audit) -> Series:
    return Series.of(audit.table)


def needs_target(audit: Audit) -> None:
    if audit.table.data.target is None:
        raise NotChecked("Needs `data.target`.")
    if np.count_nonzero(~np.isnan(audit.table.target)) < MIN_ROWS:
        raise NotChecked(f"Needs at least {MIN_ROWS} rows with a target.")


def needs_time(audit: Audit) -> None:
    if audit.table.data.time is None:
        raise NotChecked("Needs `data.time`.")


def needs_series(audit: Audit) -> None:
    needs_time(audit)
    if not audit.series.is_timed:
        raise NotChecked("Needs one row for each time. Name the `entity` column, or give a finer `time`.")
    if audit.series.length < MIN_ROWS:
        raise NotChecked(f"Needs series of at least {MIN_ROWS} rows.")


def needs_label_time(audit: Audit) -> None:
    needs_time(audit)
    if not has_label_time(audit.table.data):
        raise NotChecked("Needs `data.label_available`, or a `data.label_delay` that fits the table's calendar.")


@dataclass(frozen=True)
class Rule:
    name: CheckName
    find: Callable[[Audit], list[Evidence]]
    needs: tuple[Callable[[Audit], None], ...]
    passed: str
    cure: str

    def apply(self, audit: Audit) -> Check:
        try:
            for require in self.needs:
                require(audit)
            with np.errstate(all="ignore"):
                evidence = sorted(self.find(audit), key=lambda finding: finding.status != "violation")
        except NotChecked as reason:
            return Check(check=self.name, status="not_checked", features=[], detail=str(reason), cure=None, evidence=[])
        if not evidence:
            return Check(check=self.name, status="passed", features=[], detail=self.passed, cure=None, evidence=[])
        for finding in evidence[MAX_PLOTS:]:
            finding.plot = None
        return Check(
            check=self.name,
            status=evidence[0].status,
            features=list(dict.fromkeys(name for finding in evidence for name in finding.features)),
            detail=_summary(evidence),
            cure=self.cure,
            evidence=evidence,
        )


def _summary(evidence: list[Evidence]) -> str:
    first, *others = evidence
    if not others:
        return first.detail
    names = dict.fromkeys(name for finding in others for name in finding.features if name not in first.features)
    return f"{first.detail} Further findings: {len(others):,}" + (f", in {listed(names)}." if names else ".")
