"""Creates a series' episodes on demand, and records the sizes of its seasons."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from ratings.models import Episode, Film, Season
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.sql import upsert_rows
from ratings.predictions.selection import select_prediction


def get_or_create_episode(
    series: Film,
    season: int | None,
    number: int | None,
    title: str = "",
    runtime_minutes: int | None = None,
) -> Episode:
    """Return the episode with these numbers or, if either is None, with this `title` too."""
    values = {"title": title[:MAX_TITLE_LENGTH], "runtime_minutes": runtime_minutes}
    key: dict[str, Any] = {"title": values["title"]} if season is None or number is None else {}
    episode, _ = Episode.objects.update_or_create(
        series=series,
        season=season,
        number=number,
        **key,
        defaults={name: value for name, value in values.items() if value},
    )
    return episode


@transaction.atomic
def record_seasons(series: Film, episode_counts: Mapping[int, int]) -> None:
    """Record the number of episodes by season. Seasons are never removed."""
    counts = episode_counts.items()
    seasons = [Season(series=series, number=number, episode_count=size) for number, size in counts]
    upsert_rows(seasons, ["series", "number"], ["episode_count"])
    select_prediction(series.pk)
