"""The leakage job: every check in turn, then the verdict."""

from dataclasses import replace

from schemas.leakage import Check, LeakageRequest, LeakageResult, Verdict
from workers.context import Context, provenance
from workers.leakage.audit import Audit
from workers.leakage.checks import (
    backfill,
    duplicate_keys,
    duplicate_rows,
    future_perturbation,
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
from workers.selection.sharding import threads_if_worthwhile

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


# On fewer rows the checks are mostly Python, for whose lock threads would only queue.
THREADED_ROWS = 5000


def run(request: LeakageRequest, context: Context) -> LeakageResult:
    prepared = prepare(request, context.storage)
    share = prepared.procedure_seconds / (prepared.procedure_seconds + prepared.table_seconds)
    searching = threads_if_worthwhile(context.part(0, share), seconds=prepared.procedure_seconds)
    audit = Audit(prepared.request, prepared.table, prepared.procedures, searching, prepared.notes)
    # First, so that another worker need not repeat the table checks to reach a shard of the search.
    perturbation, trial = future_perturbation.RULE.apply(audit), audit.once(future_perturbation.trial)
    threads = context.threads if len(prepared.table) >= THREADED_ROWS else 1
    audit = replace(audit, context=Context(context.storage, threads))
    in_turn = replace(context.part(share, 1), threads=1)
    checks = [*in_turn.map(lambda rule: rule.apply(audit), TABLE_RULES), perturbation]
    return LeakageResult(
        verdict=_verdict(checks),
        summary=_summary(checks),
        checks=checks,
        strength=audit.once(strength.strengths),
        studies=trial.scores if trial else [],
        notes=audit.notes,
        provenance=provenance(prepared.request),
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
