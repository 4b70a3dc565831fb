import pytest

from ratings.acquisition import unknown_titles
from ratings.acquisition.scheduling import requeue_stale_demand
from ratings.catalogue.query import Query
from ratings.models import Film, Job
from tests.acquisition.subtitles import build_srt
from tests.factories import make_verdict
from tests.sources.fakes import CREDENTIALS, FakeResponse


def test_nothing_is_contacted_until_an_admin_turns_it_on(matinee, services):
    answer = matinee.look_up_after_jobs(matinee.make_film())
    matinee.look_up_after_jobs(Query("Night Bus", 2015))
    assert answer.status == "unknown"
    assert "no working source" in answer.reason
    assert not Job.objects.exists()
    assert not any(getattr(services, name).requests for name in CREDENTIALS)


def test_a_film_seen_earlier_is_checked_once_a_source_is_on(matinee, services):
    film = matinee.make_film()
    matinee.look_up_after_jobs(film)
    services.wikidata.add(film.pk, "PG")
    matinee.enable_sources("wikidata")
    matinee.run_pending_jobs()
    assert matinee.look_up(film).status == "official"


def test_the_chain_stops_at_the_first_certificate_and_spends_no_download(matinee, services):
    matinee.enable_sources("wikidata", "omdb", "subdl")
    film = matinee.make_film()
    services.wikidata.add(film.pk, "PG-13")
    services.wikidata.add(film.pk, "R")
    assert matinee.look_up(film).status == "pending"
    answer = matinee.look_up_after_jobs(film)
    assert (answer.status, answer.rating) == ("official", "R")
    assert services.omdb.requests == services.subdl.requests == []


def test_the_crawler_keeps_the_us_certificate_its_reason_and_the_guide(matinee, services):
    matinee.enable_sources("imdb")
    film = matinee.make_film()
    levels = dict.fromkeys(["NUDITY", "PROFANITY", "ALCOHOL"], "None")
    services.imdb.add(
        film.pk,
        ("GB", "PG", None, None),
        ("US", "TV-14", None, None),
        ("US", "R", "MPAA", "Rated R for peril at sea"),
        levels=levels | {"VIOLENCE": "Severe", "FRIGHTENING": "Mild"},
    )
    answer = matinee.look_up_after_jobs(film)
    assert (answer.rating, answer.topics["violence"], answer.topics["sex"]) == ("R", 3, 0)
    film = answer.film
    assert (film.certificate_reason, film.label) == ("Rated R for peril at sea", "")
    assert film.genres == "Thriller"


def test_another_countrys_certificate_is_not_taken(matinee, services):
    matinee.enable_sources("imdb")
    film = matinee.make_film()
    services.imdb.add(film.pk, ("GB", "PG", None, None), ("CA", "G", None, None))
    assert matinee.look_up_after_jobs(film).rating is None


@pytest.mark.parametrize("rated", ["Not Rated", "UNRATED", "Approved", "N/A"])
def test_an_uninformative_rating_gives_no_answer(matinee, services, rated):
    matinee.enable_sources("omdb")
    film = matinee.make_film()
    services.omdb.add(film.pk, film.title, rated=rated)
    assert matinee.look_up_after_jobs(film).status == "unknown"
    assert film.checks.get().outcome == "missing"


@pytest.mark.parametrize("rated", ["TV-MA", "R", "N/A"])
def test_a_series_gets_a_label_and_never_a_certificate(matinee, services, rated):
    matinee.enable_sources("omdb")
    series = matinee.make_film(kind="series", label="Not Rated")
    services.omdb.add(series.pk, series.title, "2015–2019", rated, "series")
    answer = matinee.look_up_after_jobs(series)
    assert (answer.status, answer.rating) == (
        ("unknown", None) if rated == "N/A" else ("labelled", "R")
    )


def test_no_download_is_spent_before_the_certificate_check_ends(matinee, services):
    matinee.enable_sources("omdb", "subdl")
    film = matinee.make_film()
    services.subdl.add(film.pk, build_srt())
    services.omdb.queue_response(FakeResponse(503))
    assert matinee.look_up_after_jobs(film).status == "pending"
    assert services.subdl.requests == []
    matinee.run_pending_jobs(minutes=1)
    assert film.scripts.count() == 1


def test_a_miss_is_cached_and_checked_again_when_stale(matinee, services):
    matinee.enable_sources("omdb")
    film = matinee.make_film()
    matinee.look_up_after_jobs(film)
    matinee.look_up_after_jobs(film, days=20)
    assert services.omdb.count_requests() == 1
    services.omdb.add(film.pk, film.title, rated="R")
    matinee.run_pending_jobs(days=11)
    requeue_stale_demand()
    matinee.run_pending_jobs()
    assert Film.objects.get(pk=film.pk).certificate == "R"


def test_the_schedule_picks_up_a_job_that_was_lost(matinee, services):
    matinee.enable_sources("omdb")
    film = matinee.make_film()
    services.omdb.queue_response(FakeResponse(503))
    services.omdb.add(film.pk, film.title, rated="R")
    matinee.look_up_after_jobs(film)
    Job.objects.all().delete()
    requeue_stale_demand()
    matinee.run_pending_jobs(minutes=1)
    assert Film.objects.get(pk=film.pk).certificate == "R"


@pytest.mark.parametrize(
    "query", [Query("Night Bus (4K UHD)", 2015), Query(imdb_id="tt9000001")], ids=["name", "id"]
)
def test_a_title_that_the_catalogue_lacks_is_resolved(matinee, services, query):
    matinee.enable_sources("omdb")
    services.omdb.add("tt9000001", "Night Bus", 2015, "PG")
    services.omdb.add("tt9000002", "The Last Night Bus Home", 2015, "R")
    assert matinee.look_up(query).status == "pending"
    answer = matinee.look_up_after_jobs(query)
    assert (answer.status, answer.rating, answer.film.pk) == ("official", "PG", "tt9000001")
    assert Film.objects.count() == 1


def test_a_name_resolved_through_omdb_keeps_all_its_candidates(matinee, services):
    matinee.enable_sources("omdb")
    services.omdb.add("tt9000001", "Night Bus", 1995, "G")
    for number in range(12):
        services.omdb.add(f"tt91000{number:02}", f"Night Bus Stop {number}")
    services.omdb.add("tt9000002", "Night Bus", 2020, "TV-MA", "series")
    answer = matinee.look_up_after_jobs(Query("Night Bus"))
    assert answer.status == "ambiguous"
    assert {candidate.rating for candidate in answer.candidates} == {"G", "R"}
    assert not answer.is_within_limit("PG-13")


def test_a_single_match_by_name_gets_no_ceiling(matinee, services):
    matinee.enable_sources("omdb")
    services.omdb.add("tt9000001", "Night Bus", 1995, "G")
    answer = matinee.look_up_after_jobs(Query("Night Bus"))
    assert (answer.rating, answer.uncertain, answer.ceiling) == ("G", True, None)


def test_a_name_too_common_to_list_in_full_is_resolved_only_with_a_year(matinee, services):
    matinee.enable_sources("omdb")
    services.omdb.add("tt9000001", "Bus", 1995, "G")
    for number in range(40):
        services.omdb.add(f"tt91000{number:02}", f"Bus {number}")
    assert matinee.look_up_after_jobs(Query("Bus")).film is None
    assert matinee.look_up_after_jobs(Query("Bus", 1995)).rating == "G"


def test_a_title_that_omdb_lacks_too_stops_being_pending(matinee, services):
    matinee.enable_sources("omdb")
    assert matinee.look_up_after_jobs(Query("Night Bus")).status == "unknown"
    assert matinee.look_up_after_jobs(Query("Night Bus"), days=1).status == "unknown"
    assert services.omdb.count_requests() == 1


def test_a_title_that_failed_on_a_bad_key_is_tried_again_once_it_is_fixed(matinee, services):
    matinee.enable_sources("omdb")
    services.omdb.add("tt9000001", "Night Bus", 2015, "PG")
    services.omdb.queue_response(FakeResponse(401))
    assert matinee.look_up_after_jobs(Query("Night Bus", 2015)).status == "unknown"
    matinee.enable_sources("omdb")
    assert matinee.look_up_after_jobs(Query("Night Bus", 2015)).status == "official"


def test_a_title_that_no_source_could_resolve_is_not_stored(matinee):
    matinee.enable_sources("omdb")
    answers = matinee.look_up(Query(service="netflix", service_id="81"), Query("???"))
    assert [answer.status for answer in answers] == ["unknown", "unknown"]
    assert not Job.objects.exists()


def test_unknown_titles_are_bounded_for_each_client_and_in_all(matinee, monkeypatch):
    monkeypatch.setattr(unknown_titles, "MAX_TITLE_JOBS", 250)
    matinee.enable_sources("omdb")
    pages = [[Query(f"Nowhere {page}-{n}") for n in range(150)] for page in range(4)]
    matinee.look_up(*pages[0])
    answers = matinee.look_up(*pages[1])
    assert Job.objects.count() == 200
    assert sum(answer.status == "pending" for answer in answers) == 50
    matinee.look_up(*pages[2], client="192.0.2.2")
    matinee.look_up(*pages[3], client="192.0.2.3")
    assert Job.objects.count() == 250


def test_other_sources_are_asked_once_a_certificate_is_set_aside(matinee, services):
    matinee.enable_sources("wikidata")
    film = matinee.make_film(certificate="G")
    make_verdict(film, "", sets_aside_certificate=True)
    services.wikidata.add(film.pk, "R")
    assert matinee.look_up_after_jobs(film).film.certificate == "R"
