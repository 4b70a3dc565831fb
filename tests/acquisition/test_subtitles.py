import pytest

from ratings.acquisition.demand import prioritize_film, refetch_films
from ratings.acquisition.validation import is_complete_candidate
from ratings.models import Download, Film, Script, Source
from ratings.predictions.selection import select_prediction
from ratings.sources.client import SubtitleCandidate
from tests.acquisition.subtitles import ADVERT, SPANISH, build_srt
from tests.factories import make_prediction, make_verdict
from tests.sources.fakes import FakeResponse, FakeServer, build_zip


@pytest.fixture
def film(matinee):
    matinee.enable_sources("opensubtitles", "subdl")
    return matinee.make_film()


def test_opensubtitles_comes_first_and_one_download_is_enough(matinee, services, film):
    services.opensubtitles.add(film.pk, build_srt())
    services.opensubtitles.add(film.pk, build_srt(91))
    answer = matinee.look_up_after_jobs(film)
    matinee.look_up_after_jobs(film, days=40)
    assert film.scripts.get().content == build_srt()
    assert (answer.status, services.opensubtitles.used) == ("pending", 1)
    assert "waiting to be rated" in answer.reason
    assert services.subdl.requests == []


def test_subdl_is_tried_when_opensubtitles_has_nothing(matinee, services, film):
    services.subdl.add(film.pk, build_zip({"film.srt": build_srt(), "about.nfo": b"hello"}))
    matinee.look_up_after_jobs(film)
    assert film.scripts.get().source == "subdl"
    assert dict(film.checks.values_list("source", "outcome")) == {
        "opensubtitles": "missing",
        "subdl": "found",
    }


@pytest.mark.parametrize("source", ["opensubtitles", "subdl"])
def test_a_split_file_is_joined(matinee, services, film, source):
    first, second = build_srt(45), build_srt(47, ["This is what the second disc has to say."])
    if source == "subdl":
        services.subdl.add(film.pk, build_zip({"Film.CD2.srt": second, "Film.CD1.srt": first}))
    else:
        services.opensubtitles.add(film.pk, first, second)
    matinee.look_up_after_jobs(film)
    script = film.scripts.get().read()
    assert (len(script.lines), script.format_position(-1)[:5]) == (92 * 4, "01:31")
    assert "second disc" in script.lines[-1]


BAD_FILES = {
    "advert": (ADVERT * 3 + build_srt(1), "too little text"),
    "forced": (build_srt(interval=200), "too little text"),
    "first half": (build_srt(48), "too little text"),
    "second half": (build_srt(start_minute=45), "too little text"),
    "a longer film": (build_srt(200), "could not be used"),
    "Spanish": (build_srt(lines=SPANISH), "not in English"),
    "not subtitles": (b"Dear reader, there is nothing here.\n" * 500, "could not be used"),
    "zip bomb": (build_zip({"film.srt": b" " * 21_000_000}), "could not be used"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_not_stored_and_the_answer_says_why(matinee, services, film, name):
    content, reason = BAD_FILES[name]
    services.opensubtitles.add(film.pk, content)
    answer = matinee.look_up_after_jobs(film)
    assert (answer.status, film.scripts.count()) == ("unknown", 0)
    assert reason in answer.reason
    assert film.downloads.get().note in film.checks.get(source="opensubtitles").note


def test_the_next_candidate_is_tried_after_a_bad_one(matinee, services, film):
    for content in (ADVERT, build_srt(48), build_srt()):
        services.opensubtitles.add(film.pk, content)
    matinee.look_up_after_jobs(film)
    assert film.scripts.get().content == build_srt()


def test_bad_files_cost_three_downloads_a_month_and_are_never_repeated(matinee, services, film):
    for _ in range(5):
        services.opensubtitles.add(film.pk, ADVERT)
    matinee.look_up_after_jobs(film)
    matinee.look_up_after_jobs(film, days=2)
    assert services.opensubtitles.used == 3
    matinee.look_up_after_jobs(film, days=30)
    matinee.look_up_after_jobs(film, days=31)
    assert services.opensubtitles.used == 5


def test_half_a_film_is_refused_even_if_its_running_time_is_unknown(matinee, services, film):
    film = matinee.make_film(runtime_minutes=None)
    services.opensubtitles.add(film.pk, build_srt(66))
    services.opensubtitles.add(film.pk, build_srt(130))
    matinee.look_up_after_jobs(film)
    assert film.scripts.get().content == build_srt(130)


@pytest.mark.parametrize(
    ("name", "title", "expected"),
    [
        ("Night.Bus.2015.1080p", "Night Bus", True),
        ("Night Bus (Commentary)", "Night Bus", False),
        ("Night.Bus.FORCED", "Night Bus", False),
        ("Night.Bus.EngForced", "Night Bus", False),
        ("night.bus.engforced", "Night Bus", False),
        ("Night.Bus.BDForcedSubs", "Night Bus", False),
        ("Night.Bus.DirectorsCommentary", "Night Bus", False),
        ("Night.Bus.NonForced.UnCensored", "Night Bus", True),
        ("Night.Bus.Reinforced.Enforced", "Night Bus", True),
        ("Night.Bus.non-forced", "Night Bus", True),
        ("Night.Bus.UNCENSORED", "Night Bus", True),
        ("Night Bus, Google translated", "Night Bus", False),
        ("Night Bus, machine translation", "Night Bus", False),
        ("night-bus-cd1", "Night Bus", False),
        ("Night Bus CD1 + CD2", "Night Bus", True),
        ("Forced.Landing.2015", "Forced Landing", True),
    ],
)
def test_a_name_can_rule_a_file_out_before_it_uses_quota(name, title, expected):
    assert is_complete_candidate(SubtitleCandidate(("1",), name), Film(title=title)) == expected


@pytest.mark.parametrize(
    ("metadata", "downloads"),
    [
        ({"certificate": "PG"}, 0),
        ({"certificate": "R", "year": 1975}, 0),
        ({"certificate": "PG", "year": 1975}, 1),
        ({"certificate": "G", "year": 1984}, 1),
        ({"label": "TV-MA"}, 0),
        ({"label": "TV-14"}, 1),
    ],
)
def test_a_modern_certificate_or_adult_label_saves_the_download(
    matinee, services, film, metadata, downloads
):
    film = matinee.make_film(**metadata)
    services.opensubtitles.add(film.pk, build_srt())
    assert matinee.look_up_after_jobs(film).status == (
        "labelled" if "label" in metadata else "official"
    )
    assert services.opensubtitles.used == downloads


@pytest.mark.parametrize(
    ("rating", "ceiling", "floor", "downloads"),
    [("PG", "PG", "G", 0), ("R", "R", "R", 0), ("R", "R", "PG-13", 1), ("PG", "PG-13", "PG", 1)],
)
def test_a_plot_prediction_saves_the_download_only_if_it_is_conclusive(
    matinee, services, film, rating, ceiling, floor, downloads
):
    make_prediction(film, rating, ceiling, basis=["plot"], floor=floor)
    services.opensubtitles.add(film.pk, build_srt())
    assert matinee.look_up_after_jobs(film).status == "predicted"
    assert services.opensubtitles.used == downloads


def test_a_short_is_validated_as_a_short(matinee, services, film):
    short = matinee.make_film(runtime_minutes=12)
    services.opensubtitles.add(short.pk, build_srt(6, interval=5))
    services.opensubtitles.add(short.pk, build_srt(12, interval=10))
    matinee.look_up_after_jobs(short)
    assert short.scripts.get().content == build_srt(12, interval=10)


def test_a_rar_archive_is_refused_and_the_next_file_is_tried(matinee, services, film):
    services.subdl.add(film.pk, b"Rar!\x1a\x07\x00" + bytes(99))
    services.subdl.add(film.pk, build_srt(91), comment="Director's commentary")
    services.subdl.add(film.pk, build_srt(90), ai_translated=True)
    services.subdl.add(film.pk, build_srt())
    matinee.look_up_after_jobs(film)
    assert film.scripts.get().read().format_position(-1).startswith("01:31")
    assert "RAR" in film.downloads.get(state="refused").note
    assert services.subdl.count_requests(".zip") == Source.objects.get(pk="subdl").used == 2


def test_a_certificate_that_was_set_aside_does_not_count(matinee, services, film):
    film = matinee.make_film(certificate="PG")
    make_verdict(film, "", sets_aside_certificate=True)
    services.opensubtitles.add(film.pk, build_srt())
    matinee.look_up_after_jobs(film)
    assert film.scripts.count() == 1


def test_a_certified_film_is_downloaded_when_asked_for(matinee, services, film):
    film = matinee.make_film(certificate="PG")
    services.opensubtitles.add(film.pk, build_srt())
    services.opensubtitles.add(film.pk, build_srt(91))
    for _ in range(2):
        prioritize_film(film, "192.0.2.1")
        matinee.run_pending_jobs()
    assert services.opensubtitles.used == film.scripts.count() == 1


def test_asking_spends_nothing_if_a_certificate_is_then_found(matinee, services, film):
    matinee.enable_sources("wikidata")
    services.wikidata.add(film.pk, "PG")
    prioritize_film(film, "192.0.2.1")
    matinee.run_pending_jobs()
    assert matinee.look_up(film).status == "official"
    assert services.opensubtitles.requests == []


def test_a_rejected_script_is_neither_downloaded_nor_accepted_again(matinee, services, film):
    for content in (build_srt(), build_srt(), build_srt(91)):
        services.opensubtitles.add(film.pk, content)
    matinee.look_up_after_jobs(film)
    make_prediction(film, script=film.scripts.get())
    Script.objects.update(rejected=True)
    select_prediction(film.pk)
    matinee.look_up_after_jobs(film, hours=1)
    assert film.scripts.get(rejected=False).content == build_srt(91)
    assert services.opensubtitles.count_requests("/file/0") == 1


def test_staff_can_have_other_subtitles_fetched(matinee, services, film):
    services.opensubtitles.add(film.pk, build_srt())
    matinee.look_up_after_jobs(film)
    make_prediction(film, script=film.scripts.get())
    services.subdl.add(film.pk, build_srt(91))
    refetch_films(Film.objects.all())
    matinee.run_pending_jobs()
    assert (film.scripts.count(), services.opensubtitles.used) == (2, 1)


def test_a_saved_link_is_used_after_a_failure_even_with_no_quota_left(matinee, services, film):
    services.opensubtitles.limit = 1
    services.opensubtitles.add(film.pk, build_srt())
    services.subdl.add(film.pk, build_srt(91))
    services.opensubtitles.queue_response(FakeResponse(502), path="/file")
    matinee.look_up_after_jobs(film)
    matinee.run_pending_jobs(minutes=1)
    assert film.scripts.get().source == "opensubtitles"
    assert (services.opensubtitles.used, services.subdl.count_requests()) == (1, 0)
    assert not Download.objects.exclude(link="", received=[]).exists()


def test_an_expired_link_is_asked_for_again(matinee, services, film):
    services.opensubtitles.add(film.pk, build_srt())
    services.opensubtitles.queue_response(FakeResponse(502), path="/file")
    services.opensubtitles.queue_response(FakeResponse(410), path="/file")
    matinee.look_up_after_jobs(film)
    matinee.run_pending_jobs(hours=4)
    assert (film.scripts.count(), services.opensubtitles.used) == (1, 2)


def test_the_first_disc_is_kept_while_the_second_waits_for_quota(matinee, services, film):
    services.opensubtitles.limit = 1
    services.opensubtitles.add(film.pk, build_srt(45), build_srt(47))
    assert matinee.look_up_after_jobs(film).status == "pending"
    services.opensubtitles.used = 0
    matinee.run_pending_jobs(days=1)
    assert (film.scripts.count(), services.opensubtitles.count_requests("/file/0")) == (1, 1)


def test_a_link_to_another_host_is_not_followed_or_charged_twice(matinee, services, film):
    services.opensubtitles.add(film.pk, build_srt())
    with FakeServer() as foreign:
        services.opensubtitles.queue_response(
            FakeResponse(200, {"link": foreign.url}), path="/download"
        )
        matinee.look_up_after_jobs(film)
        for _ in range(4):
            matinee.run_pending_jobs(hours=1)
        assert foreign.requests == []
    assert "own hosts" in film.checks.get(source="opensubtitles", outcome="failed").note
    assert Source.objects.get(pk="opensubtitles").used == 1

    matinee.look_up_after_jobs(film, days=1)
    assert film.scripts.count() == 1


def test_workers_share_one_login(matinee, services, film):
    for item in (film, matinee.make_film()):
        services.opensubtitles.add(item.pk, build_srt())
        matinee.look_up_after_jobs(item)
    assert (services.opensubtitles.used, services.opensubtitles.count_requests("/login")) == (2, 1)
