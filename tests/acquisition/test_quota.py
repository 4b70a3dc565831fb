from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from ratings.acquisition import clients
from ratings.acquisition.client_quota import claim_client_quota
from ratings.acquisition.demand import prioritize_film
from ratings.acquisition.quota import reserve_quota
from ratings.models import Demand, Script, Source
from ratings.sources.errors import RateLimitError, RetryLaterError
from ratings.sources.services import SERVICES
from tests.acquisition.subtitles import build_srt
from tests.factories import make_verdict
from tests.sources.fakes import FakeResponse

SUBTITLES = build_srt(interval=35)


@pytest.fixture
def make_subtitled_films(matinee, services):
    """Return a factory for films with subtitles, on a source with 20 downloads a day."""
    matinee.enable_sources("subdl", daily_limit=20)

    def make(count=1, **metadata):
        films = [matinee.make_film(**metadata) for _ in range(count)]
        for film in films:
            services.subdl.add(film.pk, SUBTITLES)
        return films

    return make


def test_asked_films_go_first_then_the_most_seen_and_reviewed_films_last(
    matinee, make_subtitled_films
):
    reviewed, once, twice, prioritized = make_subtitled_films(4)
    make_verdict(reviewed)
    for films in ([reviewed, once, twice], [reviewed, twice], [reviewed]):
        matinee.look_up(*films)
        matinee.clock.shift(timedelta(minutes=11))
    prioritize_film(prioritized, "192.0.2.1")
    matinee.run_pending_jobs()
    order = Script.objects.order_by("pk").values_list("film", flat=True)
    assert list(order) == [prioritized.pk, twice.pk, once.pk, reviewed.pk]


def test_one_client_cannot_drain_the_quota_or_the_reserve(matinee, make_subtitled_films):
    films = make_subtitled_films(22)
    matinee.look_up(*films)
    matinee.run_pending_jobs()
    for film in films:
        prioritize_film(film, "192.0.2.1")
    matinee.run_pending_jobs()
    assert Script.objects.count() == 10 + 3

    seen, prioritized = make_subtitled_films(2)
    matinee.look_up(seen, client="192.0.2.2")
    matinee.run_pending_jobs()
    prioritize_film(prioritized, "192.0.2.2")
    matinee.run_pending_jobs()
    assert seen.scripts.exists()
    assert prioritized.scripts.exists()


def test_the_reserve_is_only_for_films_that_were_asked_for(matinee, make_subtitled_films):
    films = make_subtitled_films(16)
    for number, film in enumerate(films):
        matinee.look_up(film, client=f"192.0.2.{number}")
    matinee.run_pending_jobs()
    matinee.run_pending_jobs(hours=14.5)
    assert Script.objects.count() == 14
    assert "held for more urgent" in films[-1].checks.get().note
    prioritize_film(films[-1], "192.0.2.1")
    matinee.run_pending_jobs()
    assert films[-1].scripts.exists()


def test_a_single_client_gets_the_unused_quota_in_the_last_hour(matinee, make_subtitled_films):
    matinee.look_up(*make_subtitled_films(16))
    matinee.run_pending_jobs()
    assert Script.objects.count() == 10
    matinee.run_pending_jobs(hours=14.1)
    assert Script.objects.count() == 14


def test_the_wait_counts_the_films_ahead(matinee, make_subtitled_films, services):
    matinee.enable_sources("subdl", daily_limit=3)
    films = make_subtitled_films(7)
    matinee.look_up(*films)
    matinee.run_pending_jobs()
    answers = matinee.look_up(*films)[2:]
    assert [round(answer.wait_seconds / 3600) for answer in answers] == [15, 15, 39, 39, 63]
    assert services.subdl.count_requests("/subtitles") == 2


def test_a_labelled_film_stays_labelled_while_it_waits(matinee, make_subtitled_films):
    [film] = make_subtitled_films(label="TV-14")
    answer = matinee.look_up(film)
    assert (answer.status, answer.ceiling, answer.wait_seconds) == ("labelled", "PG-13", None)
    assert "Fetching its subtitles" in answer.reason


def test_subdl_is_used_when_the_opensubtitles_quota_is_exceeded(
    matinee, make_subtitled_films, services
):
    matinee.enable_sources("opensubtitles")
    [film] = make_subtitled_films()
    services.opensubtitles.add(film.pk, SUBTITLES)
    services.opensubtitles.used = 20
    matinee.look_up_after_jobs(film)
    assert film.scripts.get().source == "subdl"


def test_the_reported_quota_overrides_the_local_count(matinee, services):
    matinee.enable_sources("opensubtitles")
    film = matinee.make_film()
    services.opensubtitles.add(film.pk, SUBTITLES)
    services.opensubtitles.limit, services.opensubtitles.used = 1000, 41
    matinee.look_up_after_jobs(film)
    assert Source.objects.get().remaining == 958


def test_an_outage_costs_no_quota(matinee, make_subtitled_films, services):
    services.subdl.queue_response(FakeResponse(503), path=".zip")
    matinee.look_up_after_jobs(*make_subtitled_films())
    assert Source.objects.get().remaining == 20


def test_separate_clients_queue_behind_one_rate_limit(matinee, monkeypatch):
    matinee.enable_sources("wikidata")
    matinee.clock.move_to(timezone.now(), tick=False)
    monkeypatch.setitem(SERVICES, "wikidata", replace(SERVICES["wikidata"], min_interval_seconds=4))
    sleeps = []
    monkeypatch.setattr(clients.time, "sleep", sleeps.append)
    with pytest.raises(RateLimitError):
        for _ in range(4):
            with clients.open_source("wikidata") as client:
                client.test_connection()
    assert sleeps == [0, 4, 8]


def test_simultaneous_workers_never_exceed_the_quota(transactional_db):
    Source.objects.create(
        name="subdl", daily_limit=10, resets_at=timezone.now() + timedelta(days=1)
    )

    def try_reserve(_):
        try:
            with reserve_quota("subdl", Demand.QuotaTier.RESERVED):
                return True
        except RetryLaterError:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as workers:
        assert sum(workers.map(try_reserve, range(24))) == 10


def test_addresses_in_one_ipv6_network_are_one_client():
    assert claim_client_quota("2001:db8::1", "common", 9, {}) == 5
    assert claim_client_quota("2001:db8::2", "common", 9, {}) == 0
    assert claim_client_quota("2001:db8:0:1::1", "common", 9, {}) == 5
