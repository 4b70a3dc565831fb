"""The filters of the home page and the search endpoint, and their SQL approximation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Q

from ml.scale import CERTIFICATES, TopicLevels, get_rating_rank
from ratings.answers.age_limits import evaluate_limits, get_age_limits, get_youngest_age
from ratings.answers.types import Answer
from ratings.domain.labels import (
    CERTIFICATE_BY_LABEL,
    get_label_topic_ceilings,
    map_label_to_certificate,
)
from ratings.models import Film, Prediction, Verdict
from ratings.models.film import MAY_BE_ANSWERED

AGES = range(2, 18)
EXCLUSION_TITLES = {
    "over": "Over the limit",
    "unchecked": "Not checked",
    "filtered": "Outside your filters",
}
COMMON_LABELS = (
    *CERTIFICATE_BY_LABEL,
    *("Not Rated", "Unrated", "Approved", "Passed", "NR", "16+", "18+"),
)
_REVIEWED = Q(verdict__in=Verdict.objects.all())


class Exclusion(NamedTuple):
    """Why a title fails a filter."""

    code: str  # a key of EXCLUSION_TITLES
    reason: str

    @property
    def title(self) -> str:
        return EXCLUSION_TITLES[self.code]

    @property
    def detail(self) -> str:
        """Return `reason` without a leading `title`, for display beside it."""
        return self.reason.removeprefix(f"{self.title}: ")


@dataclass(frozen=True)
class FilmFilters:
    q: str = ""
    genre: str = ""
    limit: str | None = None
    topic_limits: TopicLevels = field(default_factory=dict)
    unrated: bool = False
    kind: str = ""

    def get_exclusion(self, answer: Answer) -> Exclusion | None:
        """Return why `answer` fails these filters, limits first, or None if it passes."""
        if self.limit or self.topic_limits:
            decision = evaluate_limits(answer, self.limit or CERTIFICATES[-1], self.topic_limits)
            if decision.cause == "rating":
                verb = "is" if answer.ceiling == answer.rating else "may be"
                return Exclusion("over", f"Over the limit: it {verb} {answer.ceiling}.")
            if decision.state != "passed":
                return Exclusion(decision.state, decision.message)
        assert answer.film is not None
        if self.genre and self.genre.lower() not in map(str.lower, answer.film.genre_list):
            return Exclusion("filtered", f"It is not listed as {self.genre}.")
        if self.unrated and answer.status == "official":
            return Exclusion("filtered", "It has an official rating.")
        if self.kind and self.kind != answer.film.kind:
            return Exclusion("filtered", f"It is a {answer.film.kind}.")
        return None


class AgeAdvice(NamedTuple):
    min_age: int | None  # the lowest age whose suggested limits the title passes
    reason: str | None  # why it fails for the next lower age; None if it passes every age


def get_age_advice(answer: Answer) -> AgeAdvice:
    min_age = get_youngest_age(answer)
    if min_age == 0:
        return AgeAdvice(min_age, None)
    failing_age = min_age - 1 if min_age else AGES[-1]
    return AgeAdvice(min_age, evaluate_limits(answer, *get_age_limits(failing_age)).message)


def build_prefilter(filters: FilmFilters) -> Q:
    """Return a condition that selects a superset of the titles that pass `filters`."""
    condition = Q(genres__icontains=filters.genre) if filters.genre else Q()
    if filters.kind:
        condition &= Q(kind=filters.kind)
    if filters.unrated:
        condition &= _build_uncertified_filter() | _REVIEWED
    if filters.limit or filters.topic_limits:
        condition &= MAY_BE_ANSWERED
    if filters.limit:
        condition &= _build_rating_prefilter(filters.limit)
    if filters.topic_limits:
        condition &= _build_topic_prefilter(filters.topic_limits)
    return condition


def _build_rating_prefilter(limit: str) -> Q:
    allowed = CERTIFICATES[: get_rating_rank(limit) + 1]
    predicted = Q(prediction__in=Prediction.objects.filter(ceiling__in=allowed))
    labelled = _build_label_filter(lambda label: map_label_to_certificate(label) in allowed)
    uncertified = _build_uncertified_filter() & (predicted | labelled)
    return Q(certificate__in=allowed) | _REVIEWED | uncertified


def _build_topic_prefilter(limits: TopicLevels) -> Q:
    predictions = Prediction.objects.filter(
        **{f"topics__{topic}__lte": level for topic, level in limits.items()}
    )
    guided = Q(**{f"guide_levels__{topic}__lte": level for topic, level in limits.items()})
    # A modern G and a children's TV label imply topic ceilings without any other evidence.
    implied = Q(certificate="G") | _build_label_filter(get_label_topic_ceilings)
    return Q(prediction__in=predictions) | guided | implied


def _build_uncertified_filter() -> Q:
    # decide_answer ignores a series' certificate.
    return Q(certificate="") | Q(kind=Film.Kind.SERIES)


def _build_label_filter(is_allowed: Callable[[str], object]) -> Q:
    """Select by exclusion, since a label has many spellings that only Python can map."""
    return ~Q(label__in=["", *(label for label in COMMON_LABELS if not is_allowed(label))])
