"""Decides the topic levels of an answer."""

from ml.scale import TOPICS, TopicLevels, get_highest_levels, is_stricter
from ratings.domain.labels import get_label_topic_ceilings
from ratings.models import Film, Prediction

# A G from this year on was judged by a standard close to today's.
MODERN_G_MIN_YEAR = 1985
_MILD_LEVELS = dict.fromkeys(TOPICS, 1)


def get_topic_levels(
    film: Film, prediction: Prediction | None, ceiling: str | None
) -> tuple[TopicLevels | None, TopicLevels | None]:
    """Return the topic levels to display, and the upper bounds that limits are compared with."""
    if implied := _get_implied_ceilings(film, ceiling):
        levels = prediction.topics if prediction else None
        if prediction and levels and "dialogue" not in prediction.basis:
            # A guess from the plot is weaker evidence than the rating itself.
            levels = {topic: min(level, implied[topic]) for topic, level in levels.items()}
        known = [levels, film.guide_levels]
        return get_highest_levels(known), get_highest_levels([implied, *known])

    guide = get_highest_levels([film.guide_levels]) if film.guide_levels else None
    if prediction is None:
        return guide, guide
    # If the ceiling exceeds the prediction's, the evidence omits relevant content.
    if not guide and is_stricter(ceiling, prediction.ceiling):
        return None, None
    topics = get_highest_levels([prediction.topics, film.guide_levels])
    if guide and "dialogue" not in prediction.basis:
        return guide, guide
    # Part of a script, or a few episodes of a series, give levels but no upper bounds.
    is_complete = not prediction.coverage or prediction.coverage["is_representative"]
    has_bounds = guide or (prediction.topic_ceilings and is_complete)
    return topics, get_highest_levels([topics, prediction.topic_ceilings]) if has_bounds else None


def _get_implied_ceilings(film: Film, ceiling: str | None) -> TopicLevels | None:
    """Return the levels that a modern G or a children's TV label implies, unless overruled."""
    if ceiling not in ("G", "PG") or (film.verdict and film.verdict.rating not in ("", "G")):
        return None
    if film.certificate and film.kind == Film.Kind.FILM:
        is_modern_g = film.effective_certificate == "G" and (film.year or 0) >= MODERN_G_MIN_YEAR
        return _MILD_LEVELS if is_modern_g else None
    return get_label_topic_ceilings(film.label) if film.label else None
