"""Summarizes a series' rated episodes in one prediction, so that a lookup reads one row."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from ml.scale import get_highest_levels, get_strictest_rating
from ml.types import Assessment
from ratings.models import Episode, Prediction, Season

# A sample proves a series mild only with this many episodes, from its first and latest seasons.
MIN_SAMPLE_SIZE = 4


class Coverage(TypedDict):
    episodes_read: int
    episode_count: int | None  # None if no source has listed the seasons
    seasons_read: list[int]
    season_count: int | None
    is_representative: bool


def summarize_series(imdb_id: str, episodes: Sequence[Episode]) -> Prediction | None:
    """Store and return the prediction of the series `imdb_id`."""
    stored = Prediction.objects.filter(film=imdb_id, origin=Prediction.Origin.SERIES)
    counts = dict(Season.objects.filter(series=imdb_id).values_list("number", "episode_count"))
    if prediction := build_series_prediction(episodes, counts):
        prediction.film_id, prediction.pk = imdb_id, stored.values_list("pk", flat=True).first()
        prediction.save()
    else:
        stored.delete()
    return prediction


def build_series_prediction(
    episodes: Sequence[Episode], episode_counts: Mapping[int, int]
) -> Prediction | None:
    """Return an unsaved prediction that is as strict as the strictest of `episodes`."""
    predictions = [episode.prediction for episode in episodes if episode.prediction]
    if not predictions:
        return None
    bounds = [row.topic_ceilings for row in predictions]
    assessment = Assessment(
        "rated",
        get_strictest_rating(row.rating for row in predictions),
        get_strictest_rating(row.ceiling for row in predictions),
        topics=get_highest_levels(row.topics for row in predictions),
        topic_ceilings=get_highest_levels(bounds) if all(bounds) else None,
        model=predictions[-1].model,
        basis=["dialogue"],
        floor=get_strictest_rating(row.floor for row in predictions),
    )
    coverage = _measure_coverage(episodes, episode_counts)
    return Prediction.from_assessment(
        assessment, origin=Prediction.Origin.SERIES, coverage=coverage
    )


def _measure_coverage(episodes: Sequence[Episode], episode_counts: Mapping[int, int]) -> Coverage:
    # Season 0 holds specials.
    counts = {season: count for season, count in episode_counts.items() if season}
    rated = [episode for episode in episodes if episode.prediction]
    seasons_read = sorted({episode.season for episode in rated if episode.season})
    known_seasons = {*counts, *(episode.season for episode in episodes if episode.season)}
    episode_count = max(sum(counts.values()), len(rated)) if counts else None
    return Coverage(
        episodes_read=len(rated),
        episode_count=episode_count,
        seasons_read=seasons_read,
        season_count=max(known_seasons) if counts else None,
        # Without a list of seasons, the latest one is unknown.
        is_representative=bool(
            episode_count
            and len(rated) >= min(MIN_SAMPLE_SIZE, episode_count)
            and {min(known_seasons), max(known_seasons)} <= {*seasons_read}
        ),
    )
