"""Default limits by age, and the rule that compares an answer with a child's limits.

extension/worker/limits.js implements the same rule. Both run
tests/extension/rules/limit-cases.json.
"""

import json
from typing import Literal, NamedTuple

from django.conf import settings

from ml.scale import (
    TOPIC_PHRASES,
    TopicLevels,
    get_strictest_rating,
    is_stricter,
)
from ratings.answers.types import Answer

# The youngest range is PG with topic limits, because almost no film has a G ceiling today.
_AGE_RANGES = json.loads((settings.EXTENSION_DIR / "rules" / "age-limits.json").read_bytes())
_UNCHECKED_PHRASES = {
    "uncertain": "it was matched by name alone",
    "edition": "this cut may be stronger than the one that was rated",
    "ambiguous": "several titles have this name",
    "pending": "its answer has not arrived yet",
    "unlisted": "it is not in the catalogue",
    "no_ceiling": "too little is known about it",
}


class LimitDecision(NamedTuple):
    state: Literal["passed", "over", "unchecked"]
    # "within" if passed; "rating" or "topics" if over; else "no_topics" or a key of
    # _UNCHECKED_PHRASES.
    cause: str
    message: str


def get_age_limits(age: int) -> tuple[str, TopicLevels]:
    """Return the rating limit and the topic limits for a non-negative `age`."""
    age_range = next(row for row in reversed(_AGE_RANGES) if age >= row["min_age"])
    return age_range["limit"], dict(age_range["topics"])


def evaluate_limits(answer: Answer, limit: str, topic_limits: TopicLevels) -> LimitDecision:
    """Compare `answer` with the rating `limit` and with `topic_limits`, the highest levels allowed.

    A rating or a level can exceed a limit, but only a ceiling can satisfy one.
    """
    if is_stricter(get_strictest_rating([answer.ceiling, answer.rating, answer.today]), limit):
        return LimitDecision("over", "rating", f"Over the {limit} limit.")

    levels = answer.topic_ceilings or answer.topics or {}
    exceeded = [
        phrase
        for topic, phrase in TOPIC_PHRASES.items()
        if topic in topic_limits and levels.get(topic, 0) > topic_limits[topic]
    ]
    if exceeded:
        return LimitDecision("over", "topics", f"May be over the limit for {', '.join(exceeded)}.")

    if not answer.ceiling:
        cause = _get_unchecked_cause(answer)
        return LimitDecision("unchecked", cause, f"Not checked: {_UNCHECKED_PHRASES[cause]}.")
    if topic_limits.keys() - (answer.topic_ceilings or {}).keys():
        message = f"Not checked: it is within {limit}, but its topics are not known."
        return LimitDecision("unchecked", "no_topics", message)
    return LimitDecision("passed", "within", f"Within the {limit} limit.")


def get_youngest_age(answer: Answer) -> int | None:
    """Return the lowest age (0, 7, 10, 13 or 17) whose suggested limits `answer` passes, if any."""
    passing_ages = (
        row["min_age"]
        for row in _AGE_RANGES
        if evaluate_limits(answer, row["limit"], row["topics"]).state == "passed"
    )
    return min(passing_ages, default=None)


def _get_unchecked_cause(answer: Answer) -> str:
    if answer.uncertain:
        return "uncertain"
    if answer.edition:
        return "edition"
    if answer.status in ("ambiguous", "pending"):
        return answer.status
    return "no_ceiling" if answer.film else "unlisted"
