"""What becomes of a request to check a title, and why a title cannot be matched."""

import pytest

from ratings.acquisition.demand import prioritize_film
from ratings.acquisition.imports import start_import
from ratings.acquisition.scheduling import requeue_stale_demand
from ratings.catalogue.query import Query
from ratings.lookup.check_status import get_check_status
from ratings.models import Film, FinishedImport, Worker
from tests.acquisition.subtitles import build_srt
from tests.sources.fakes import FakeResponse


@pytest.fixture(
    params=[
        {},
        {"certificate": "PG"},
        {"label": "TV-MA"},
        {"label": "TV-G"},
        {"kind": "series", "label": "TV-MA"},
    ],
    ids=str,
)
def film(request, matinee, services):
    film = matinee.make_film(**request.param)
    if film.kind == "series":
        services.opensubtitles.add_episode(film.pk, 1, 1, build_srt(40))
    else:
        services.opensubtitles.add(film.pk, build_srt())
    matinee.look_up(film)
    assert get_status(film) is None
    prioritize_film(film, "192.0.2.1")
    return film


def get_status(film):
    return get_check_status(Film.objects.with_answers().get(pk=film.pk))


def test_a_request_is_kept_until_there_is_a_source(matinee, film):
    matinee.run_pending_jobs()
    assert get_status(film).state == "no_source"
    matinee.enable_sources("opensubtitles")
    assert get_status(film).state == "running"
    matinee.run_pending_jobs()
    assert get_status(film).state == "running"
    matinee.rate_stored_evidence()
    assert (get_status(film).state, film.scripts.count()) == ("done", 1)


def test_a_request_waits_for_quota(matinee, services, film):
    matinee.enable_sources("opensubtitles")
    services.opensubtitles.used = 20
    matinee.run_pending_jobs()
    status = get_status(film)
    assert status.state == "waiting"
    assert "hours" in status.message


def test_a_failed_request_says_so_and_is_tried_again(matinee, services, film):
    matinee.enable_sources("opensubtitles")
    services.opensubtitles.queue_response(FakeResponse(503), times=5)
    for _ in range(5):
        matinee.run_pending_jobs(hours=1)
    assert get_status(film).state == "failed"
    matinee.run_pending_jobs(days=1)
    requeue_stale_demand()
    matinee.run_pending_jobs()
    assert film.scripts.count() == 1


def test_a_request_that_finds_no_subtitles_says_so(matinee, film):
    matinee.enable_sources("subdl")
    matinee.run_pending_jobs()
    status = get_status(film)
    assert status.state == "failed"
    assert status.message.endswith(f"No English subtitles were found for this {film.kind}.")


def test_a_request_is_not_running_without_a_worker(matinee, film):
    matinee.enable_sources("subdl")
    Worker.objects.all().delete()
    assert get_status(film).state == "stopped"


def test_a_missing_imdb_list_is_named_with_its_remedy(matinee):
    queries = Query(matinee.make_film(certificate="G").title), Query("Night Bus")
    for answer in matinee.look_up(*queries):
        assert "lacks IMDb's full list" in answer.reason
        assert "matinee setup --free" in answer.reason

    start_import("imdb")
    answers = matinee.look_up(*queries)
    assert [answer.status for answer in answers] == ["official", "pending"]
    assert all("still importing" in answer.reason for answer in answers)

    FinishedImport("imdb", 1).save()
    assert not any("IMDb" in (answer.reason or "") for answer in matinee.look_up(*queries))
