"""Lists the seasons of a series, with the answer for each rated episode."""

from collections import defaultdict
from dataclasses import dataclass

from ratings.answers.decision import decide_episode_answer
from ratings.answers.types import Answer
from ratings.models import Film

# Bounds the page for a daily show. Rated episodes past this number are still listed.
MAX_UNRATED_EPISODES_PER_SEASON = 60


@dataclass(frozen=True)
class EpisodeResult:
    number: int | None
    title: str = ""
    answer: Answer | None = None  # None if the episode has not been rated


@dataclass(frozen=True)
class SeasonResult:
    number: int | None  # 0 for specials; None for episodes with no season
    episode_count: int | None
    rated_episodes: list[EpisodeResult]

    @property
    def episodes(self) -> list[EpisodeResult]:
        """Return `rated_episodes`, with a placeholder for each missing episode number."""
        numbers = {episode.number for episode in self.rated_episodes if episode.number}
        last = min(max([self.episode_count or 0, *numbers]), MAX_UNRATED_EPISODES_PER_SEASON)
        unrated = [EpisodeResult(number) for number in {*range(1, last + 1)} - numbers]
        return sorted(self.rated_episodes + unrated, key=lambda row: _get_sort_key(row.number))


def list_seasons(series: Film) -> list[SeasonResult]:
    """Return the known seasons of `series` in order. Runs two queries; none for a film."""
    if series.kind != Film.Kind.SERIES:
        return []
    counts: dict[int | None, int] = dict(series.seasons.values_list("number", "episode_count"))
    rated = series.episodes.filter(prediction__isnull=False).order_by("number", "title")
    by_season = defaultdict(list)
    for episode in rated.select_related("prediction").defer("prediction__details"):
        answer = decide_episode_answer(series, episode.prediction)
        by_season[episode.season].append(EpisodeResult(episode.number, episode.title, answer))
    return [
        SeasonResult(number, counts.get(number), by_season[number])
        for number in sorted({*counts, *by_season}, key=_get_sort_key)
    ]


def _get_sort_key(number: int | None) -> tuple[bool, int]:
    return number is None, number or 0
