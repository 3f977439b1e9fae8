"""What a features job built, in words."""

from schemas.features import FeaturesResult
from service.reports.wording import Finding, count


def finding(result: FeaturesResult) -> Finding:
    headline = (
        f"The table has {count(len(result.roles.features or []), 'feature')} on {count(result.rows, 'row')}, "
        f"from {result.first_time} to {result.last_time}"
    )
    headline += f"; {result.target.rows:,} of the rows have a target." if result.target else ", and no target."
    timing = (
        "Values are dated by the delays and publication times that the recipe states. "
        "A delay that is too short, or a source that was revised later, still leaks."
    )
    return Finding("neutral", headline, [timing])
