"""The leakage job: every check in turn, then the verdict."""

from schemas.leakage import Check, LeakageRequest, LeakageResult, Verdict
from workers.context import Context, provenance
from workers.leakage.audit import Audit
from workers.leakage.checks import (
    backfill,
    duplicate_keys,
    duplicate_rows,
    future_targets,
    interpolation,
    label_before_origin,
    label_overlap,
    late_feature,
    missingness,
    rebuild,
    strength,
    target_copy,
    target_encoding,
    target_rebuilt,
    unpublished_target,
    whole_sample_scaling,
)
from workers.leakage.preparation import prepare

TABLE_RULES = (
    label_before_origin.RULE,
    duplicate_keys.RULE,
    duplicate_rows.RULE,
    late_feature.RULE,
    target_copy.RULE,
    target_rebuilt.RULE,
    target_encoding.RULE,
    future_targets.RULE,
    unpublished_target.RULE,
    backfill.RULE,
    interpolation.RULE,
    whole_sample_scaling.RULE,
    missingness.RULE,
    label_overlap.RULE,
    strength.RULE,
    rebuild.RULE,
)


def run(request: LeakageRequest, context: Context) -> LeakageResult:
    request, table, notes = prepare(request, context.storage)
    audit = Audit(request, table, context, notes)
    checks = [rule.apply(audit) for rule in TABLE_RULES]
    return LeakageResult(
        verdict=_verdict(checks),
        summary=_summary(checks),
        checks=checks,
        strength=audit.once(strength.strengths),
        studies=[],
        notes=audit.notes,
        provenance=provenance(request),
    )


def _verdict(checks: list[Check]) -> Verdict:
    statuses = {check.status for check in checks}
    return "violation" if "violation" in statuses else "suspicious" if "suspicious" in statuses else "passed"


def _summary(checks: list[Check]) -> str:
    ran = [check for check in checks if check.status != "not_checked"]
    parts = [f"{len(ran)} of {len(checks)} checks ran."]
    for status, label in (("violation", "Proved"), ("suspicious", "Suspected")):
        if names := [f"`{check.check}`" for check in ran if check.status == status]:
            parts.append(f"{label}: {', '.join(names)}.")
    if len(parts) == 1:
        parts.append("They found nothing.")
    return " ".join([*parts, "Some leaks leave no trace in a table, so others may remain."])
