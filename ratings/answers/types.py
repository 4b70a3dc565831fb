"""The answer for one title."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from ml.scale import TV_RATINGS, TopicLevels, get_predictable_rank, is_stricter
from ratings.models import Film

STATUSES = ("official", "reviewed", "predicted", "labelled", "pending", "ambiguous", "unknown")


class Answer(Struct, frozen=True):
    status: str
    film: Film | None = None
    rating: str | None = None
    # The mildest rating that the film is unlikely to exceed. None satisfies no limit.
    ceiling: str | None = None
    topics: TopicLevels | None = None
    topic_ceilings: TopicLevels | None = None
    # Today's stricter prediction for an old G or PG.
    today: str | None = None
    edition: str | None = None
    uncertain: bool = False
    candidates: Sequence[Answer] = ()
    reason: str | None = None
    wait_seconds: int | None = None
    # For a prediction: the strictest rating that the evidence establishes, as opposed to doubt.
    floor: str | None = None
    # The members of ml.scale.BASES that a predicted rating, ceiling or topic level rests on.
    basis: Sequence[str] = ()
    # For a series with rated episodes: a ratings.predictions.series.Coverage.
    coverage: Mapping[str, Any] | None = None

    @property
    def tv_rating(self) -> str | None:
        """Return `rating` on the TV scale, for a series or an episode."""
        if not (self.rating and self.film and self.film.kind == Film.Kind.SERIES):
            return None
        return TV_RATINGS[get_predictable_rank(self.rating)]

    def is_within_limit(self, limit: str) -> bool:
        return self.ceiling is not None and not is_stricter(self.ceiling, limit)
