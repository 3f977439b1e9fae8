"""A feature built from its own row's target or later ones: a wrong shift, a centred window, a two-sided filter."""

from workers.leakage.audit import Rule, needs_series, needs_target
from workers.leakage.lookahead import lookaheads

RULE = Rule(
    "future_targets",
    lambda audit: [found.evidence for found in audit.once(lookaheads) if found.lead >= 0],
    needs=(needs_target, needs_series),
    passed="No feature is explained by later targets, once its own past and the published targets are allowed for.",
    cure="Build the feature from past values only: check the sign of each shift, use trailing windows instead of "
    "centred ones, and rerun any two-sided filter at each date on the history up to it. A rebuild confirms the repair.",
)
