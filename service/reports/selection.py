"""What a selection found, in words that claim no more than its numbers do."""

from schemas.selection import HoldoutScore, LuckReport, SelectionResult
from service.reports.wording import METRICS, Finding, Tone, count, listed, number

LUCK_LEVEL = 0.05
HIGHER_IS_BETTER = ("auc", "rank_ic")


def finding(result: SelectionResult) -> Finding:
    subset = f"The subset {listed(result.selected)}"
    winner = f"{subset} scored best of {result.subsets_evaluated:,} tried"
    if result.subsets_evaluated == 1:
        winner = f"{subset} was the only one tried"
    if not _is_ahead(validation_gain(result)):
        winner += ", but did not beat the baseline in validation"
    link = "and" if _held_up(result.holdout) == _is_beyond_luck(result.luck) else "though"
    headline = f"{winner}; {_holdout_clause(result.holdout)}, {link} {_luck_clause(result.luck)}."
    points = [_scores(result), _ties(result), _looks(result.holdout)]
    return Finding(_tone(result), headline, [point for point in points if point])


def validation_gain(result: SelectionResult) -> float | None:
    score = result.ranking[0].score
    if score is None or result.baseline_score is None:
        return None
    return score - result.baseline_score if result.metric in HIGHER_IS_BETTER else result.baseline_score - score


def _holdout_clause(holdout: HoldoutScore | None) -> str:
    if holdout is None:
        return "no holdout was kept to test it on"
    place = "on the holdout" if holdout.looks == 1 else f"on a holdout that has had {holdout.looks:,} looks"
    if holdout.gain is None:
        return f"its score {place} is undefined"
    if holdout.gain <= 0:
        return f"it did no better than the baseline {place}"
    if holdout.interval is None:
        return f"its lead over the baseline {place} rests on too few dates to judge"
    if holdout.interval[0] <= 0:
        return f"its lead over the baseline {place} is within noise"
    return f"it beat the baseline {place}"


def _luck_clause(luck: LuckReport | None) -> str:
    if luck is None:
        return "luck was not tested"
    if luck.p_value is None:
        return "luck could not be tested"
    judgement = "luck is an unlikely explanation" if _is_beyond_luck(luck) else "luck is not ruled out"
    return f"{judgement} for its validation score (p = {number(luck.p_value, 3)})"


def _tone(result: SelectionResult) -> Tone:
    holdout, luck = result.holdout, result.luck
    if not _is_ahead(validation_gain(result)) or (holdout and holdout.gain is not None and holdout.gain <= 0):
        return "bad"
    return "good" if holdout and holdout.looks == 1 and _held_up(holdout) and _is_beyond_luck(luck) else "doubtful"


def _held_up(holdout: HoldoutScore | None) -> bool:
    return holdout is not None and holdout.interval is not None and holdout.interval[0] > 0


def _is_beyond_luck(luck: LuckReport | None) -> bool:
    return luck is not None and luck.p_value is not None and luck.p_value <= LUCK_LEVEL


def _scores(result: SelectionResult) -> str:
    direction = "higher" if result.metric in HIGHER_IS_BETTER else "lower"
    text = (
        f"Its {METRICS[result.metric]} ({direction} is better) is {number(result.ranking[0].score)} in validation, "
        f"against the baseline's {number(result.baseline_score)}"
    )
    if holdout := result.holdout:
        text += f", and {number(holdout.score)} on the holdout, against {number(holdout.baseline_score)}"
    return f"{text}."


def _ties(result: SelectionResult) -> str | None:
    others = result.ranking[1:]
    if tied := sum(subset.tied for subset in others):
        which = "any" if tied == len(others) > 1 else f"{tied:,}"
        return f"Validation cannot tell it from {which} of the {count(len(others), 'other subset')} listed."
    return None


def _looks(holdout: HoldoutScore | None) -> str | None:
    if holdout is None:
        return "The validation rows chose the winner, so their score flatters it."
    if holdout.looks > 1:
        return (
            f"{holdout.looks:,} different selections have been scored on this holdout. Choosing among them by that "
            "score flatters it, and the interval does not allow for that."
        )
    return None


def _is_ahead(gain: float | None) -> bool:
    return gain is not None and gain > 0
