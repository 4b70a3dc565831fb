"""Looks up the answers for a batch of titles."""

from collections.abc import Sequence
from functools import cache

from ratings.acquisition.demand import record_demand
from ratings.acquisition.progress import get_usable_sources
from ratings.answers.decision import decide_episode_answer, decide_match_answer
from ratings.answers.types import Answer
from ratings.catalogue.matching import Match, match_titles
from ratings.catalogue.query import Query
from ratings.lookup.imdb_list import add_missing_list_reasons
from ratings.lookup.pending import add_pending_reasons
from ratings.models import Episode, Film, Prediction

type EpisodeKey = tuple[str, int | None, int | None]


def look_up_titles(queries: Sequence[Query], client: str) -> list[Answer]:
    """Answer `queries`. `client`, the caller's IP address, keys their quota and is never stored."""
    answers = _decide_answers(queries)
    get_sources = cache(get_usable_sources)
    record_demand(queries, answers, client, get_sources)
    return add_missing_list_reasons(add_pending_reasons(queries, answers, get_sources))


def _decide_answers(queries: Sequence[Query]) -> list[Answer]:
    matches = list(map(_exclude_films_for_episode, queries, match_titles(queries), strict=True))
    keys = list(map(_get_episode_key, queries, matches, strict=True))
    predictions = _load_episode_predictions([key for key in keys if key])
    return [
        decide_episode_answer(match.films[0], predictions.get(key))
        if key
        else decide_match_answer(match.films, match.edition, match.uncertain)
        for match, key in zip(matches, keys, strict=True)
    ]


def _exclude_films_for_episode(query: Query, match: Match) -> Match:
    """An id may match a film, whose rating must not answer for a season or an episode."""
    if query.season is None and query.episode is None:
        return match
    return Match() if any(film.kind != Film.Kind.SERIES for film in match.films) else match


def _get_episode_key(query: Query, match: Match) -> EpisodeKey | None:
    """Return None unless `query` names one episode, and `match` is certain of its series."""
    if query.season is None or query.episode is None:
        return None
    is_certain = len(match.films) == 1 and not (match.edition or match.uncertain)
    return (match.films[0].pk, query.season, query.episode) if is_certain else None


def _load_episode_predictions(keys: list[EpisodeKey]) -> dict[EpisodeKey, Prediction | None]:
    if not keys:
        return {}
    imdb_ids, seasons, numbers = map(set, zip(*keys, strict=True))
    episodes = Episode.objects.filter(series__in=imdb_ids, season__in=seasons, number__in=numbers)
    return {
        (episode.series_id, episode.season, episode.number): episode.prediction
        for episode in episodes.select_related("prediction").defer("prediction__details")
    }
