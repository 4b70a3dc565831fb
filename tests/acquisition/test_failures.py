"""Each documented failure is reported accurately to the parent and to the admin."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.acquisition import setup
from ratings.models import Check, Download, Job, Source
from ratings.sources import http
from tests.acquisition.subtitles import ADVERT, build_srt
from tests.sources.fakes import HTML_ERROR, SECRETS, FakeResponse


@pytest.fixture
def film(matinee, caplog):
    yield matinee.make_film()
    notes = [list(model.objects.values_list("note")) for model in (Check, Download, Job, Source)]
    output = f"{notes} {[record.getMessage() for record in caplog.get_records('call')]}"
    assert not [secret for secret in SECRETS if secret in output]


@pytest.mark.parametrize(
    "response",
    [
        FakeResponse(202, b"", {"x-amzn-waf-action": "challenge"}),
        FakeResponse(202, b"<html><script>window.gokuProps = {}</script></html>"),
        FakeResponse(405, b"<title>Human Verification</title>", {"x-amzn-waf-action": "captcha"}),
        FakeResponse(403, b"Forbidden"),
    ],
    ids=["202 empty", "202 page", "405", "403"],
)
def test_a_challenge_is_recorded_as_blocked_and_never_retried(matinee, services, film, response):
    matinee.enable_sources("imdb")
    services.imdb.queue_response(response, path="/title")
    assert matinee.look_up_after_jobs(film).status == "unknown"
    assert matinee.look_up_after_jobs(matinee.make_film(), days=2).status == "unknown"
    check = film.checks.get()
    assert (check.outcome, Source.objects.get().state) == ("blocked", "blocked")
    assert f"HTTP {response.status}" in check.note
    assert services.imdb.count_requests("/title") == 1


def test_the_chain_continues_after_a_block(matinee, services, film):
    matinee.enable_sources("imdb", "omdb")
    services.imdb.queue_response(FakeResponse(202), path="/title")
    services.omdb.add(film.pk, film.title, rated="R")
    assert matinee.look_up_after_jobs(film).rating == "R"


@pytest.mark.parametrize(
    ("name", "path", "response"),
    [
        ("omdb", "", FakeResponse(401)),
        ("opensubtitles", "/login", FakeResponse(401)),
        ("subdl", "", FakeResponse(403, {"status": False, "error": "Not authorized"})),
    ],
)
def test_a_refused_key_stops_the_source_until_it_is_fixed(
    matinee, services, film, name, path, response
):
    matinee.enable_sources(name)
    services.opensubtitles.add(film.pk, build_srt())
    getattr(services, name).queue_response(response, path=path)
    assert matinee.look_up_after_jobs(film).status == "unknown"
    assert film.checks.get().outcome == Source.objects.get().state == "bad_key"
    assert "refused" in Source.objects.get().note

    assert setup.verify_source(name) is None
    assert matinee.look_up(film).status == "pending"
    matinee.run_pending_jobs()
    assert film.checks.get().outcome in ("found", "missing")


def test_a_406_waits_for_the_reset_and_then_resumes(matinee, services, film):
    matinee.enable_sources("opensubtitles")
    services.opensubtitles.add(film.pk, build_srt())
    services.opensubtitles.used = 20
    answer = matinee.look_up_after_jobs(film)
    assert (answer.status, round(answer.wait_seconds / 3600)) == ("pending", 15)
    assert "about 15 hours" in answer.reason
    check = film.checks.get()
    assert (check.outcome, check.note) == ("waiting", "Today's quota is spent.")
    assert Source.objects.get().remaining == 0

    # No retry at exactly midnight, since the service's clock may be behind.
    matinee.look_up_after_jobs(film, hours=15)
    assert services.opensubtitles.count_requests("/download") == 1
    services.opensubtitles.used = 0
    matinee.run_pending_jobs(hours=1)
    assert film.scripts.count() == 1


def test_a_429_pauses_the_source_for_every_film(matinee, services, film):
    matinee.enable_sources("opensubtitles")
    other = matinee.make_film()
    services.opensubtitles.add(film.pk, build_srt())
    services.opensubtitles.queue_response(FakeResponse(429, HTML_ERROR, {"Retry-After": "600"}))
    matinee.look_up_after_jobs(film)
    answer = matinee.look_up_after_jobs(other)
    assert (answer.status, round(answer.wait_seconds / 60)) == ("pending", 10)
    assert "rate limit" in film.checks.get(outcome="waiting").note
    assert services.opensubtitles.count_requests() == 1
    matinee.run_pending_jobs(minutes=11)
    assert film.scripts.count() == 1


def test_a_miss_sent_as_200_is_a_miss(matinee, services, film):
    matinee.enable_sources("omdb", "subdl")
    answer = matinee.look_up_after_jobs(film)
    assert (answer.status, answer.rating) == ("unknown", None)
    assert answer.reason == "No English subtitles were found for this film."
    assert list(film.checks.values_list("outcome", flat=True)) == ["missing", "missing"]


@pytest.mark.parametrize("status", [200, 502])
@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("wikidata", ""),
        ("wikipedia", ""),
        ("omdb", ""),
        ("imdb", "/robots.txt"),
        ("imdb", "/title"),
        ("opensubtitles", "/subtitles"),
        ("opensubtitles", "/login"),
        ("opensubtitles", "/download"),
        ("opensubtitles", "/file"),
        ("subdl", "/subtitles"),
        ("subdl", ".zip"),
    ],
)
def test_an_html_error_is_retried_not_taken_for_a_miss(matinee, services, film, name, path, status):
    matinee.enable_sources(name)
    services.opensubtitles.add(film.pk, build_srt())
    services.subdl.add(film.pk, build_srt())
    services.wikipedia.add(film.pk, "A boy sails to the lighthouse.")
    getattr(services, name).queue_response(FakeResponse(status, HTML_ERROR), path=path)
    assert matinee.look_up_after_jobs(film).status == "pending"
    assert film.checks.get(outcome="retrying").note == Source.objects.get().note != ""
    matinee.run_pending_jobs(minutes=1)
    assert film.checks.get().outcome == (
        "missing" if name in ("wikidata", "omdb", "imdb") else "found"
    )
    assert Source.objects.get().note == ""


def test_a_timeout_is_recorded_and_retried(matinee, services, film, monkeypatch):
    matinee.enable_sources("omdb")
    services.omdb.add(film.pk, film.title, rated="PG")
    services.omdb.queue_response(services.omdb.hang)
    with monkeypatch.context() as patch:
        patch.setattr(
            http.HttpClient.send_request,
            "__defaults__",
            (http.RequestLimits(read_timeout_seconds=0.1),),
        )
        assert matinee.look_up_after_jobs(film).status == "pending"
    assert film.checks.get(outcome="retrying").note == "The service timed out."
    services.omdb.queued_responses.clear()
    assert matinee.look_up_after_jobs(film, minutes=1).status == "official"


def test_retries_back_off_and_then_stop_being_pending(matinee, services, film):
    matinee.enable_sources("subdl")
    services.subdl.queue_response(FakeResponse(503), times=5)
    matinee.look_up_after_jobs(film)
    delays = []
    while (check := film.checks.get()).outcome == "retrying":
        delays.append(round((check.expires_at - check.checked_at) / timedelta(seconds=30)))
        matinee.run_pending_jobs(seconds=(check.expires_at - timezone.now()).total_seconds() + 1)
    answer = matinee.look_up(film)
    assert delays == [1, 4, 16, 64]
    assert (check.outcome, check.note) == ("failed", "The service answered with HTTP 503.")
    assert answer.status == "unknown"
    assert "did not answer" in answer.reason


def test_an_advert_only_file_is_never_rated(matinee, services, film):
    matinee.enable_sources("subdl")
    services.subdl.add(film.pk, ADVERT)
    answer = matinee.look_up_after_jobs(film)
    assert (answer.status, answer.rating, film.scripts.count()) == ("unknown", None, 0)
    assert film.downloads.get().state == "refused"
    assert film.checks.get().note.startswith("Files tried: 1.")
