"""Plots and other countries' certificates: for lookups, in bulk and in the background."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.acquisition import clients, plot_scan, setup
from ratings.acquisition.demand import refetch_films
from ratings.acquisition.scheduling import queue_demanded_films, requeue_stale_demand
from ratings.catalogue.progress import ImportProgress
from ratings.importers.wikidata import import_wikidata
from ratings.models import CountryCertificate, Film, Job, Plot, ServiceId, StaleTitle
from ratings.predictions.evidence import PlotText, store_plots
from ratings.sources.services import SERVICES
from ratings.tasks import run_jobs
from tests.acquisition.subtitles import build_srt
from tests.sources.fakes import FakeResponse

PLOT = "A boy sails to the lighthouse, and comes home for supper."


@pytest.fixture
def make_plotted_film(matinee, services):
    matinee.enable_sources("wikipedia")

    def make(**metadata):
        film = matinee.make_film(**metadata)
        services.wikipedia.add(film.pk, PLOT)
        return film

    return make


def get_certificates():
    return sorted(map(str, CountryCertificate.objects.all()))


def test_a_film_is_pending_until_its_plot_is_rated(matinee, services, make_plotted_film):
    film = make_plotted_film()
    answer = matinee.look_up(film)
    assert (answer.status, answer.wait_seconds) == ("pending", 5)
    assert "plot is waiting to be rated" in matinee.look_up_after_jobs(film).reason
    plot = Plot.objects.get()
    assert (plot.text, plot.revision) == (PLOT, services.wikipedia.revision)
    assert StaleTitle.objects.get().priority > 0
    matinee.rate_stored_evidence()
    assert (matinee.look_up(film).status, matinee.look_up(film).basis) == ("predicted", ["plot"])


def test_a_label_holds_while_the_plot_is_pending(matinee, make_plotted_film):
    film = make_plotted_film(label="TV-G")
    for answer in (matinee.look_up(film), matinee.look_up_after_jobs(film)):
        assert (answer.status, answer.ceiling) == ("labelled", "G")


def test_a_rated_film_gets_its_plot_and_a_series_does_not(matinee, make_plotted_film):
    film, series = make_plotted_film(certificate="PG"), make_plotted_film(kind="series")
    matinee.look_up(film, series)
    matinee.run_pending_jobs()
    assert Plot.objects.get().film == film


@pytest.mark.parametrize(("ceiling", "downloads"), [("PG", 0), ("R", 1)])
def test_subtitles_wait_for_the_plots_prediction(
    matinee, services, make_plotted_film, ceiling, downloads
):
    matinee.enable_sources("opensubtitles")
    film = make_plotted_film()
    services.opensubtitles.add(film.pk, build_srt())
    matinee.look_up_after_jobs(film)
    assert services.opensubtitles.requests == []
    matinee.rate_stored_evidence("PG", ceiling)
    assert services.opensubtitles.used == downloads


def test_an_outage_of_one_source_does_not_delay_the_other(matinee, services, make_plotted_film):
    matinee.enable_sources("omdb")
    first, second = make_plotted_film(), make_plotted_film()
    services.omdb.queue_response(FakeResponse(503))
    matinee.look_up_after_jobs(first)
    services.wikipedia.queue_response(FakeResponse(503))
    services.omdb.add(second.pk, second.title, rated="R")
    assert matinee.look_up_after_jobs(second).rating == "R"
    assert Plot.objects.get().film == first


def test_a_film_with_no_article_says_so(matinee):
    matinee.enable_sources("wikipedia")
    answer = matinee.look_up_after_jobs(matinee.make_film())
    assert answer.status == "unknown"
    assert answer.reason.startswith("No rating or plot summary was found")


def test_an_edited_plot_is_only_proposed(matinee, services, make_plotted_film):
    film = make_plotted_film()
    matinee.look_up_after_jobs(film)
    matinee.rate_stored_evidence()
    services.wikipedia.add(film.pk, "Nothing happens.")
    matinee.look_up_after_jobs(film, days=20)
    assert Plot.objects.get().proposed_text == ""
    matinee.run_pending_jobs(days=11)
    requeue_stale_demand()
    matinee.run_pending_jobs()
    plot = Plot.objects.get()
    assert (plot.text, plot.proposed_text) == (PLOT, "Nothing happens.")
    assert plot.revision < plot.proposed_revision


@pytest.mark.parametrize(
    ("source", "article", "expected"),
    [("file:plots.csv", "Harbour", PLOT), ("file:plots.csv", "", ""), ("admin", "Harbour", "")],
)
def test_only_a_plot_from_wikipedia_is_refetched(
    matinee, make_plotted_film, source, article, expected
):
    film = make_plotted_film()
    store_plots([PlotText(film.pk, "A storm.", article)], source, is_trusted=True)
    refetch_films([film])
    matinee.run_pending_jobs()
    assert Plot.objects.get().proposed_text == expected


def test_a_lookup_moves_an_imported_plot_to_the_front_of_the_queue(matinee):
    film = matinee.make_film()
    store_plots([PlotText(film.pk, PLOT)], "file:plots.csv", is_trusted=True)
    assert matinee.look_up_after_jobs(film).status == "pending"
    assert StaleTitle.objects.get().priority > 0


def test_a_lookup_stores_other_boards_certificates(matinee, services):
    matinee.enable_sources("imdb", "wikidata")
    film = matinee.make_film()
    services.imdb.add(film.pk, ("GB", "12A", None, None), ("XWG", "6", None, None))
    services.wikidata.add_certificate(film.pk, "FR", "Tous publics")
    services.wikidata.rows["P1981"].append({"imdb": film.pk, "value": "http://x/entity/Q1"})
    assert matinee.look_up_after_jobs(film).status == "pending"
    assert get_certificates() == ["FR:Tous publics", "GB:12A"]
    assert services.wikidata.count_requests() == 1


def test_the_wikidata_import_updates_certificates_and_prime_ids(matinee, services):
    matinee.enable_sources("wikidata")
    film = matinee.make_film()
    prime_ids = {
        "P8055": "B00EXAMPLE",
        "P14440": "0ABCDEFGHIJKLMNOPQRSTUVWXY",
        "P14462": "amzn1.dv.gti.0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f",
    }
    for property_id, value in prime_ids.items():
        services.wikidata.rows[property_id] = [{"imdb": film.pk, "value": value}]
    for label in ("6", "16"):
        services.wikidata.rows["P1981"].clear()
        services.wikidata.add_certificate(film.pk, "DE", label)
        services.wikidata.add_certificate("tt0000404", "DE", label)
        import_wikidata(ImportProgress(lambda _: None))
        assert get_certificates() == [f"DE:{label}"]
    assert Film.objects.count() == StaleTitle.objects.count() == 1
    assert {*ServiceId.objects.values_list("service_id", flat=True)} == {*prime_ids.values()}


def run_scan():
    plot_scan.queue_plot_scan()
    run_jobs("scan_plots")
    return list(Plot.objects.order_by("stored_at").values_list("film__votes", flat=True))


def test_the_scan_goes_by_popularity_and_repeats_nothing(matinee, services, make_plotted_film):
    for votes in (10, 300, 20):
        make_plotted_film(votes=votes)
    matinee.make_film(votes=999)
    assert run_scan() == [300, 20, 10]
    assert all("maxlag" in request.query for request in services.wikipedia.requests)
    request_count = services.wikidata.count_requests()
    run_scan()
    assert services.wikidata.count_requests() == request_count
    assert plot_scan.get_scan_progress()[:4] == (True, 4, 3, 3)


def test_the_scan_stops_at_its_rank_limit(make_plotted_film, monkeypatch):
    monkeypatch.setattr(plot_scan, "MAX_SCANNED_FILMS", 2)
    for votes in (10, 300, 20):
        make_plotted_film(votes=votes)
    assert run_scan() == [300, 20]


def test_the_scan_yields_to_lookups_and_resumes(matinee, make_plotted_film):
    make_plotted_film(votes=300)
    matinee.look_up(make_plotted_film(votes=1))
    queue_demanded_films()
    assert run_scan() == []
    matinee.run_pending_jobs(seconds=6)
    assert run_scan() == [1, 300]


@pytest.mark.parametrize(
    "response", [FakeResponse(429, headers={"Retry-After": "50"}), FakeResponse(500)]
)
def test_the_scan_pauses_after_an_error(matinee, services, make_plotted_film, response):
    for votes in (10, 300):
        make_plotted_film(votes=votes)
    services.wikipedia.queue_response(response)
    assert run_scan() == run_scan() == []
    matinee.clock.shift(timedelta(seconds=61))
    assert run_scan() == [300, 10]


def test_the_scan_stops_when_its_source_is_turned_off(services, make_plotted_film):
    make_plotted_film()
    plot_scan.queue_plot_scan()
    setup.disable_source("wikipedia")
    assert run_scan() == run_scan() == services.wikidata.requests == []
    assert not Job.objects.unfinished().exists()


def test_lookups_may_burst_after_the_scan_within_the_rate_limit(matinee, monkeypatch):
    matinee.enable_sources("wikipedia")
    matinee.clock.move_to(timezone.now(), tick=False)
    service = replace(SERVICES["wikipedia"], min_interval_seconds=0.4)
    monkeypatch.setitem(SERVICES, "wikipedia", service)
    monkeypatch.setattr(clients.time, "sleep", matinee.clock.shift)

    def count_requests(seconds, is_background):
        end, count = timezone.now() + timedelta(seconds=seconds), 0
        with clients.open_source("wikipedia", is_background) as client:
            while timezone.now() < end:
                client.before_request("")
                count += 1
        return count

    assert count_requests(4, is_background=True) <= 12
    burst_count = count_requests(1, is_background=False)
    assert burst_count >= 30
    assert burst_count + count_requests(59, is_background=False) <= 200
