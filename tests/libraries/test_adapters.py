"""The suite that every adapter passes."""

import itertools

import pytest
from django.core.management import CommandError

from ratings.models.libraries import Library, LibraryWrite
from ratings.sources.http import RequestLimits
from ratings.sources.media_servers.client import ServerClient
from ratings.sources.media_servers.directory import _replace_file
from tests.factories import make_film, make_verdict
from tests.libraries.fakes import TOKEN
from tests.libraries.helpers import (
    HARSH,
    MIDDLING,
    MILD,
    build_subtitles,
    get_own_tags,
    run_library,
    sync_library,
)
from tests.ml.scripts.writers import write_video
from tests.sources.fakes import FakeResponse, FakeServer


def populate(media):
    series = media.add("Lantern Bay", kind="series")
    return {
        "mild": media.add("Harbour Lights", subtitles=MILD),
        "harsh": media.add("Night Ferry", subtitles=HARSH, rating="NR"),
        "rated": media.add("Quiet Quay", subtitles=MILD, rating="R"),
        "silent": media.add("Fog"),
        "series": series,
        "pilot": media.add("Pilot", series, season=1, episode=1, subtitles=MILD),
        "finale": media.add("Finale", series, season=2, episode=1, subtitles=MIDDLING),
        "rated episode": media.add(
            "Storm", series, season=2, episode=2, subtitles=build_subtitles("storm"), rating="TV-G"
        ),
    }


def test_preview_apply_and_undo(media, model):
    items, original = populate(media), media.dump()
    rows = sync_library()
    assert media.dump() == original
    assert (rows["Night Ferry"]["current"], rows["Night Ferry"]["proposed"]) == ("NR", "R")
    assert rows["Harbour Lights"]["basis"] == ["dialogue"]
    assert rows["Fog"]["action"] == "unrated"

    output = run_library("sync", "home", "--apply").stdout
    assert "Items written: 5." in output and "To hide unrated items" in output
    assert {name: media.get(item).rating for name, item in items.items()} == {
        **{"mild": "PG", "harsh": "R", "rated": "R", "silent": ""},
        **{"series": "TV-14", "pilot": "TV-PG", "finale": "TV-14", "rated episode": "TV-G"},
    }
    harsh = media.get(items["harsh"])
    assert get_own_tags(harsh) == {"matinee-predicted", "matinee-age-17", "matinee-strong-violence"}
    assert "Holiday" in harsh.tags and "OfficialRating" in harsh.locks
    assert get_own_tags(media.get(items["pilot"])) == {"matinee-predicted", "matinee-age-0"}
    assert get_own_tags(media.get(items["rated episode"])) == set()
    assert media.list_visible_titles("PG") == {"Harbour Lights", "Pilot", "Storm"}

    applied = media.dump()
    assert "Items written: 0." in run_library("sync", "home", "--apply").stdout
    assert media.dump() == applied
    assert model.script_count == 6

    assert "Items restored: 5." in run_library("undo", "home").stdout
    assert media.dump() == original
    assert "no applied sync" in run_library("undo", "home").stdout


def test_a_later_edit_survives_sync_and_undo(media):
    raised, cleared = (media.add(title, subtitles=MILD) for title in ("Raised", "Cleared"))
    sync_library("--apply")
    media.edit(raised, rating="PG-13", tags=[*media.get(raised).tags, "Grandma"])
    media.edit(cleared, rating="")
    edited = media.dump()
    assert sync_library("--apply")["Cleared"]["action"] == "review"
    assert media.dump() == edited

    run_library("undo", "home")
    assert (media.get(raised).rating, media.get(raised).tags) == ("PG-13", ["Holiday", "Grandma"])
    assert media.get(cleared).rating == ""


def test_own_value_follows_verdicts_and_each_undo_reverts_one_sync(media):
    film = make_film("Harbour Lights")
    item = media.add(film.title, imdb_id=film.pk, subtitles=MIDDLING)
    dumps = [media.dump()]
    for verdict, expected in ((None, "PG-13"), ("R", "R"), ("PG", "PG")):
        if verdict:
            make_verdict(film, verdict)
        sync_library("--apply")
        assert media.get(item).rating == expected
        assert ("matinee-predicted" in get_own_tags(media.get(item))) == (verdict is None)
        dumps.append(media.dump())
    for expected in reversed(dumps[:-1]):
        run_library("undo", "home")
        assert media.dump() == expected


def test_embedded_track(media, tmp_path):
    cues = [
        (second, f"I think that we saw massacre number {second}.") for second in range(0, 5400, 15)
    ]
    content = build_subtitles("massacre")
    if media.type in ("directory", "plex"):
        content = write_video(tmp_path / "film.mkv", [("eng", False, cues)]).read_bytes()
    media.add("Night Ferry", subtitles=content, is_embedded=True)
    assert sync_library()["Night Ferry"]["proposed"] == "R"


class SimulatedKill(BaseException):
    pass


def test_a_kill_after_any_write_is_recovered(media, monkeypatch):
    series = media.add("Lantern Bay", kind="series")
    media.add("Pilot", series, season=1, episode=1, subtitles=MILD)
    media.add("Storm", series, season=1, episode=2, subtitles=MIDDLING, rating="TV-14")
    original = media.dump()
    sync_library("--apply")
    applied = media.dump()
    run_library("undo", "home")

    remaining_count = -1

    def patch(target, function, is_write):
        def call_then_kill(*arguments, **options):
            nonlocal remaining_count
            result = function(*arguments, **options)
            remaining_count -= is_write(*arguments)
            if remaining_count == 0:
                remaining_count = -1
                raise SimulatedKill
            return result

        monkeypatch.setattr(target, call_then_kill)

    package = "ratings.sources.media_servers"
    patch(
        f"{package}.client.ServerClient.fetch_body",
        ServerClient.fetch_body,
        lambda *a: a[1] != "GET",
    )
    patch(f"{package}.directory._replace_file", _replace_file, lambda *_: True)

    def run_until_killed(write_count, *arguments):
        nonlocal remaining_count
        remaining_count = write_count
        try:
            run_library(*arguments)
        except SimulatedKill:
            return True
        remaining_count = -1
        return False

    for write_count in itertools.count(1):
        if not run_until_killed(write_count, "sync", "home", "--apply"):
            break
        if write_count % 2:
            sync_library("--apply")
            assert media.dump() == applied
        # A resumed sync is still one sync, so one complete undo reverts it.
        if run_until_killed(write_count, "undo", "home"):
            run_library("undo", "home")
        assert media.dump() == original
        assert not LibraryWrite.objects.exists()
    assert write_count > 2


def test_an_unchanged_server_gets_no_subtitle_request_and_no_write(server):
    populate(server)
    sync_library("--apply")
    server.requests.clear()
    sync_library("--apply")
    assert (server.count_subtitle_requests(), server.count_writes()) == (0, 0)


def test_a_rejected_token_is_reported_and_never_shown(server, monkeypatch):
    monkeypatch.setenv("MATINEE_LIBRARY_TOKEN", "expired-token")
    with pytest.raises(CommandError, match="rejected the token"):
        run_library("add", "other", *server.arguments)
    assert Library.objects.count() == 1
    Library.objects.update(credentials={"token": "expired-token"})
    with pytest.raises(CommandError, match="401") as error:
        sync_library()
    assert "expired-token" not in str(error.value)
    assert not any(TOKEN in str(request.query) for request in server.requests)


def test_a_failed_write_is_reported_and_retried(server):
    first, second = (server.add(title, subtitles=MILD) for title in ("A", "B"))
    build_response, failures = server.build_response, [FakeResponse(500)]
    server.build_response = lambda request: (
        failures.pop() if failures and request.method != "GET" else build_response(request)
    )
    with pytest.raises(CommandError, match=r"written: 1\. Failed: 1.*A \(2015\).*HTTP 500"):
        sync_library("--apply")
    assert (first.rating, second.rating) == ("", "PG")
    sync_library("--apply")
    assert first.rating == "PG"


def test_a_failed_subtitle_download_keeps_the_rating_and_is_retried(server):
    item = server.add("Harbour Lights", subtitles=MILD)
    sync_library("--apply")
    item.subtitles = HARSH
    server.queue_response(FakeResponse(500), "/streams/" if server.type == "plex" else "Stream.srt")
    assert "HTTP 500" in sync_library("--apply")["Harbour Lights"]["note"]
    assert item.rating == "PG"
    sync_library("--apply")
    assert item.rating == "R"


def test_a_hang_times_out(server, monkeypatch):
    limits = RequestLimits(read_timeout_seconds=0.1)
    monkeypatch.setattr("ratings.sources.media_servers.client.API_LIMITS", limits)
    server.queue_response(server.hang)
    with pytest.raises(CommandError, match="timed out"):
        sync_library()


def test_the_token_goes_to_no_other_origin(server, monkeypatch):
    with FakeServer() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        run_library("test", "home")
        server.queue_response(FakeResponse(302, headers={"Location": other.url}))
        with pytest.raises(CommandError, match="redirect"):
            run_library("test", "home")
        assert other.requests == []


def test_a_web_page_at_the_url_is_reported(server):
    server.build_response = lambda request: FakeResponse(200, b"<!doctype html><p>Router<br>")
    with pytest.raises(CommandError, match="Check the URL"):
        run_library("test", "home")
