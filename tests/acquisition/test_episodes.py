import random

import pytest

from ratings.acquisition.episodes import choose_season, rank_episodes
from ratings.catalogue.query import Query
from ratings.models import Script
from ratings.predictions.series import MIN_SAMPLE_SIZE
from tests.acquisition.subtitles import ENGLISH, HARSH_LINE, SPANISH, build_srt
from tests.acquisition.test_lookups import capture_statement_types
from tests.factories import make_episode_prediction
from tests.sources.fakes import build_zip


def build_episode(season, number, minutes=21, lines=ENGLISH):
    lines = [*lines, f"{lines[0]} {season} {number}"]
    return build_srt(minutes, lines, interval=minutes * 60 // 80)


def build_pack(season, count):
    numbers = range(1, count + 1)
    return build_zip({f"Tide.S{season:02}E{n:02}.srt": build_episode(season, n) for n in numbers})


def get_stored_numbers():
    return sorted(Script.objects.values_list("episode__season", "episode__number"))


def finish_sample(matinee, series):
    matinee.look_up_after_jobs(series, minutes=11)
    for _ in range(3):
        matinee.rate_stored_evidence()
    return matinee.look_up(series)


@pytest.fixture
def series(matinee):
    return matinee.make_film(kind="series", runtime_minutes=30)


@pytest.fixture
def add_seasons(matinee, services, series):
    matinee.enable_sources("opensubtitles")

    def add(counts, harsh_season=None):
        services.opensubtitles.seasons.setdefault(series.pk, {}).update(counts)
        for season, count in counts.items():
            lines = [*ENGLISH, HARSH_LINE] if season == harsh_season else ENGLISH
            for number in range(1, count + 1):
                content = build_episode(season, number, lines=lines)
                services.opensubtitles.add_episode(series.pk, season, number, content)

    return add


@pytest.mark.parametrize("lists_features", [True, False])
def test_a_series_goes_from_pending_to_predicted(
    matinee, services, series, add_seasons, lists_features
):
    add_seasons(dict.fromkeys(range(1, 8), 10))
    if not lists_features:
        services.opensubtitles.seasons.clear()
    assert matinee.look_up(series).status == matinee.look_up_after_jobs(series).status == "pending"
    answer = finish_sample(matinee, series)
    assert (answer.status, answer.tv_rating, answer.ceiling) == ("predicted", "TV-PG", "PG")
    assert answer.coverage["episode_count"] == 70
    assert get_stored_numbers() == [(1, 1), (4, 10), (6, 10), (7, 10)]
    assert services.opensubtitles.used == 4


def test_a_harsh_latest_season_ends_the_sample(matinee, services, series, add_seasons):
    add_seasons({1: 6, 2: 6, 3: 6}, harsh_season=3)
    assert finish_sample(matinee, series).tv_rating == "TV-MA"
    assert services.opensubtitles.used == 2


def test_a_new_harsh_season_raises_a_mild_series(matinee, services, series, add_seasons):
    add_seasons({1: 6})
    assert finish_sample(matinee, series).ceiling == "PG"
    add_seasons({2: 6}, harsh_season=2)
    matinee.run_pending_jobs(days=31)
    assert finish_sample(matinee, series).ceiling == "R"
    assert services.opensubtitles.used == 5


def test_a_series_whose_latest_season_has_no_subtitles_is_not_mild(
    matinee, services, series, add_seasons
):
    add_seasons({1: 6})
    services.opensubtitles.seasons[series.pk][2] = 6
    answer = finish_sample(matinee, series)
    assert (answer.status, answer.ceiling) == ("unknown", None)
    assert "Too few of its episodes" in answer.reason


def test_the_only_episodes_with_subtitles_do_not_pass_for_the_series(matinee, services, series):
    matinee.enable_sources("subdl")
    for number in (1, 2):
        services.subdl.add(series.pk, build_episode(1, number), season=1, episode=number)
    assert finish_sample(matinee, series).ceiling is None
    assert get_stored_numbers() == [(1, 1), (1, 2)]


def test_season_packs_are_preferred(matinee, services, series, add_seasons):
    matinee.enable_sources("subdl")
    add_seasons({1: 3, 2: 3, 3: 3})
    for season in (1, 2, 3):
        services.subdl.add(series.pk, build_episode(season, 1), season=season, episode=1)
        services.subdl.add(series.pk, build_pack(season, 3), season=season, full_season=True)
    coverage = finish_sample(matinee, series).coverage
    assert (coverage["episodes_read"], coverage["episode_count"]) == (6, 9)
    assert (services.subdl.count_requests(".zip"), services.opensubtitles.used) == (2, 0)


def test_a_misnumbered_pack_counts_for_the_season_of_its_files(matinee, services, series):
    matinee.enable_sources("subdl")
    services.subdl.add(series.pk, build_pack(1, 4), season=1, full_season=True)
    services.subdl.add(series.pk, build_pack(1, 5), season=2, full_season=True)
    assert finish_sample(matinee, series).ceiling is None
    assert get_stored_numbers() == [(1, number) for number in range(1, 6)]


def test_partial_and_foreign_episodes_of_a_pack_are_dropped(matinee, services, series):
    matinee.enable_sources("subdl")
    files = {
        "E01.srt": build_episode(1, 1),
        "E02.srt": build_episode(1, 2, minutes=11),
        "E03.srt": build_episode(1, 3, lines=SPANISH),
    }
    services.subdl.add(series.pk, build_zip(files), season=1, episode_from=1, episode_end=3)
    finish_sample(matinee, series)
    assert get_stored_numbers() == [(1, 1)]


def test_a_very_short_episode_keeps_its_running_time(matinee, services):
    matinee.enable_sources("subdl")
    series = matinee.make_film(kind="series", runtime_minutes=7)
    services.subdl.add(series.pk, build_episode(1, 1, minutes=7), season=1, episode=1)
    finish_sample(matinee, series)
    assert 0 < series.episodes.get().runtime_minutes <= 7


def test_a_sample_resumes_after_the_quota_resets(matinee, services, series, add_seasons):
    add_seasons({1: 3, 2: 3})
    services.opensubtitles.used = 19
    assert finish_sample(matinee, series).status == "pending"
    services.opensubtitles.used = 0
    matinee.run_pending_jobs(days=1)
    assert finish_sample(matinee, series).status == "predicted"
    assert services.opensubtitles.used == 3


def test_an_adult_series_costs_no_request(matinee, services, add_seasons):
    finish_sample(matinee, matinee.make_film(kind="series", label="TV-MA"))
    assert services.opensubtitles.requests == []


@pytest.mark.parametrize("seed", range(30))
def test_any_sample_is_small_and_covers_the_first_and_latest_season(seed):
    generator = random.Random(seed)
    seasons = generator.sample(range(1, 12), generator.randint(1, 6))
    counts = {season: generator.randint(1, 4) for season in seasons}
    sample, available = set(), set(counts)
    while season := choose_season(counts, sample, available):
        if numbers := rank_episodes(season, counts, sample):
            sample.add((season, numbers[0]))
        else:
            available.remove(season)
    assert len(sample) == min(MIN_SAMPLE_SIZE, sum(counts.values()))
    assert {min(seasons), max(seasons)} <= {season for season, _ in sample}


def test_a_lookup_answers_for_one_episode_or_else_for_its_series(matinee, series):
    make_episode_prediction(series, 1, 2, "PG")
    make_episode_prediction(series, 2, 1, "R")
    film = matinee.make_film(certificate="G")
    numbers = [(1, 2), (2, 1), (1, 1), (1, None)]
    queries = [Query(imdb_id=series.pk, season=item[0], episode=item[1]) for item in numbers]
    answers = matinee.look_up(*queries, Query(imdb_id=film.pk, season=1, episode=2))
    assert [answer.tv_rating for answer in answers[:4]] == ["TV-PG", "TV-MA", "TV-MA", "TV-MA"]
    assert (answers[4].status, answers[4].rating) == ("unknown", None)


def test_episode_lookups_run_a_fixed_number_of_queries(matinee):
    def count_queries(size):
        queries = []
        for number in range(1, size + 1):
            series = matinee.make_film(kind="series")
            make_episode_prediction(series, 1, number)
            queries += [Query(imdb_id=series.pk, season=item, episode=number) for item in (1, 2)]
        return len(capture_statement_types(lambda: matinee.look_up(*queries)))

    assert count_queries(1) == count_queries(8)
