"""A feature built from an earlier row's target that had not been published yet."""

from workers.leakage.audit import Rule, needs_label_time, needs_series, needs_target
from workers.leakage.lookahead import lookaheads

RULE = Rule(
    "unpublished_target",
    lambda audit: [found.evidence for found in audit.once(lookaheads) if found.lead < 0],
    needs=(needs_target, needs_series, needs_label_time),
    passed="No feature is built from an earlier target that was still unpublished.",
    cure="Lag the feature by at least the label's delay, or join past targets as of their publication time. "
    "If those targets were in fact known by then, correct the label times.",
)
