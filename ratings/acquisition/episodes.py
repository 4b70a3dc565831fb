"""Chooses a sample of a series' episodes to download, and validates the downloads."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

from ml.scripts import UnreadableScript
from ml.scripts.coverage import POLICIES
from ml.scripts.season_packs import split_season_pack
from ratings.acquisition.downloads import ScriptFile, filter_downloadable, wait_for_ratings
from ratings.acquisition.progress import FilmProgress
from ratings.acquisition.quota import require_quota
from ratings.acquisition.validation import validate_subtitles
from ratings.models import Download, Film, Prediction, Source
from ratings.predictions.episodes import record_seasons
from ratings.predictions.inputs import get_expected_minutes
from ratings.predictions.series import MIN_SAMPLE_SIZE
from ratings.sources.client import SubtitleCandidate, SubtitleClient, is_episode_number
from ratings.sources.errors import InvalidFileError

type EpisodeNumber = tuple[int, int]

# Episodes of a season that are searched for by number, before any other is accepted.
MAX_EPISODE_SEARCHES = 3
# Sampling stops after this many stored episodes that the model could not rate.
MAX_UNRATABLE_EPISODES = 3


def iter_sample_candidates(
    progress: FilmProgress, client: SubtitleClient
) -> Iterator[SubtitleCandidate]:
    """Yield candidates until the sample is whole. The caller downloads each before the next."""
    series, source = progress.film, client.service.name
    # With episodes stored, the seasons are listed even without quota: a new one voids the sample.
    if not progress.scripts:
        require_quota(Source.objects.get(pk=source), progress.quota_tier)
    listed_counts, is_complete = client.list_seasons(series.pk)
    counts = update_seasons(series, listed_counts, is_complete)
    available, has_waited = set(listed_counts), False
    while True:
        stored, sample = _load_stored_episodes(series)
        season = choose_season(counts, sample, available)
        if season is None or len(stored - sample) >= MAX_UNRATABLE_EPISODES:
            return
        is_end_season = season in {min(counts), max(counts)} - {item[0] for item in sample}
        if not (is_end_season or has_waited):
            # A harsh first or latest season makes the other downloads unnecessary.
            wait_for_ratings(series.pk)
            has_waited = True
        require_quota(Source.objects.get(pk=source), progress.quota_tier)
        numbers = rank_episodes(season, counts, stored)
        if candidate := next(_search_season(series, client, season, numbers, stored), None):
            yield candidate
            # A season pack may hold more episodes than were listed.
            counts = update_seasons(series, counts, is_complete)
        else:
            available.remove(season)


def update_seasons(series: Film, counts: Mapping[int, int], is_complete: bool) -> dict[int, int]:
    """Merge `counts` with the stored seasons and episodes, and return the result."""
    recorded = dict(series.seasons.filter(number__gt=0).values_list("number", "episode_count"))
    merged: dict[int, int] = {}
    for season, count in (*counts.items(), *recorded.items(), *_load_stored_episodes(series)[0]):
        merged[season] = max(count, merged.get(season, 0))
    # If a service has subtitles for only two episodes, those must not pass for the whole series.
    is_reliable = is_complete or recorded or sum(merged.values()) >= MIN_SAMPLE_SIZE
    if counts and is_reliable and merged != recorded:
        record_seasons(series, merged)
    return merged


def choose_season(
    seasons: Collection[int], sample: Collection[EpisodeNumber], available: Collection[int]
) -> int | None:
    """Return the next of `available` to download from, or None if `sample` needs no more."""
    if not available:
        return None
    sampled = Counter(season for season, _ in sample)
    for season in (min(seasons), max(seasons)):
        if season in available and not sampled[season]:
            return season
    if len(sample) >= MIN_SAMPLE_SIZE:
        return None
    return max(available, key=lambda item: (-sampled[item], _get_distance(item, sampled), item))


def rank_episodes(
    season: int, counts: Mapping[int, int], stored: Collection[EpisodeNumber]
) -> list[int]:
    """Return the episodes of `season` not yet stored, farthest from the stored ones first.

    The first season starts with its first episode, and any other with its last.
    """
    taken = {number for item, number in stored if item == season}
    numbers = sorted(set(range(1, counts[season] + 1)) - taken, reverse=season != min(counts))
    return sorted(numbers, key=lambda number: -_get_distance(number, taken))


def _get_distance(number: int, others: Iterable[int]) -> int:
    return min((abs(number - other) for other in others), default=0)


def _search_season(
    series: Film,
    client: SubtitleClient,
    season: int,
    numbers: list[int],
    stored: Collection[EpisodeNumber],
) -> Iterator[SubtitleCandidate]:
    """Yield packs, then single episodes in the order of `numbers`. Each search runs on demand."""
    source = client.service.name
    packs = series.downloads.filter(season=season, episode=None, state=Download.State.STORED)
    accepts_pack = not packs.exists()
    if accepts_pack:
        yield from filter_downloadable(
            client.search_season_packs(series.pk, season), series, source
        )
    for number in (*numbers[:MAX_EPISODE_SEARCHES], None):
        candidates = [
            item
            for item in client.search_episodes(series.pk, season, number)
            if (accepts_pack if item.episode is None else (season, item.episode) not in stored)
        ]
        yield from filter_downloadable(candidates, series, source)


def _load_stored_episodes(series: Film) -> tuple[set[EpisodeNumber], set[EpisodeNumber]]:
    """Return the numbered episodes that have a script, and those of them that count as rated."""
    scripts = series.scripts.filter(rejected=False, episode__season__gt=0, episode__number__gt=0)
    rows: Iterable[Any] = scripts.values_list(
        "episode__season", "episode__number", "predictions__status"
    )
    sample = {row[:2] for row in rows if row[2] in (None, Prediction.Status.RATED)}
    return {row[:2] for row in rows}, sample


def parse_episodes(download: Download, content: bytes) -> list[ScriptFile]:
    """Return each new, valid episode in `content`. Raise InvalidFileError if there is none."""
    series = download.film
    stored, _ = _load_stored_episodes(series)
    # The rater needs the running time only to accept an episode of a few minutes as whole.
    minutes = get_expected_minutes(series)
    minutes = minutes if minutes and minutes < POLICIES["episode"].typical_end_minutes else None
    files, last_error = [], InvalidFileError("It holds no new, numbered episode.")
    for number, (name, data) in _split_download(download, content).items():
        if number not in stored:
            try:
                validate_subtitles(data, series)
                files.append(ScriptFile(name, data, number, minutes))
            except InvalidFileError as error:
                last_error = error
    if not files:
        raise last_error
    return files


def _split_download(download: Download, content: bytes) -> dict[EpisodeNumber, tuple[str, bytes]]:
    """Return each episode's file name and content. File names override a service's numbering."""
    zip_path = None if download.episode else PurePath(f"Season {download.season}.zip")
    try:
        members = split_season_pack(content, zip_path)
    except UnreadableScript as error:
        raise InvalidFileError(str(error)) from None
    episodes = {
        (item.name.season, item.name.episodes[0]): (item.path, item.data)
        for item in members
        if item.name.season and item.name.episodes
        if is_episode_number(item.name.season, item.name.episodes[0])
    }
    if download.season and download.episode and not episodes:
        return {(download.season, download.episode): (download.name, content)}
    return episodes
