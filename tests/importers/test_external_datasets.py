import gzip
from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.acquisition import setup
from ratings.acquisition.imports import start_import
from ratings.catalogue.matching import match_titles
from ratings.catalogue.metadata import record_metadata
from ratings.catalogue.query import Query
from ratings.importers import imdb
from ratings.importers.jobs import import_catalogue, refresh_imports
from ratings.jobs.queue import JobDeferredError, PermanentJobError
from ratings.models import Film, FinishedImport, Job, ServiceId
from tests.sources.conftest import services  # noqa: F401
from tests.sources.fakes import CREDENTIALS, FakeResponse

pytestmark = pytest.mark.django_db

UUID = "0a1b2c3d-0000-4000-8000-123456789abc"
COLUMNS = (
    "tconst|titleType|primaryTitle|originalTitle|isAdult|startYear|endYear|runtimeMinutes|genres"
)
BASICS = rf"""{COLUMNS}
tt0000101|movie|"Salt Marsh|Marais salé|0|2011|\N|101|Drama,Mystery
tt10000102|tvSeries|Reeds|Reeds|0|2010|2014|\N|\N
tt0000103|tvEpisode|Pilot|Pilot|0|2010|\N|40|Drama
tt0000104|videoGame|Reeds|Reeds|0|2012|\N|\N|Action
tt0000105|movie|Backstage|Backstage|1|2012|\N|80|Adult
tt0000106|short|Unseen|Unseen|0|2012|\N|4|Short
tt0000107|short|Mud|Mud|0|\N|\N|\N|Short
""".replace("|", "\t").encode()
RATINGS = (
    b"tconst\taverageRating\tnumVotes\ntt10000102\t8\t77\ntt0000101\t6\t900\ntt0000107\t5\t9\n"
)


@pytest.fixture
def dataset_services(services, monkeypatch):  # noqa: F811
    """Return the mock services, with rate limiting disabled."""
    monkeypatch.setattr("ratings.acquisition.clients._wait_for_rate_limit", lambda *_: None)
    files = {"title.basics": gzip.compress(BASICS), "title.ratings": gzip.compress(RATINGS)}
    services.imdb_datasets.files = files
    return services


@pytest.fixture
def import_imdb_files(run_command, tmp_path, monkeypatch):
    monkeypatch.setattr(imdb, "MIN_FULL_DATASET_ROWS", 7)
    monkeypatch.setattr(imdb, "MAX_HANDWRITTEN_ROWS", 5)

    def import_basics(basics):
        (tmp_path / "basics").write_bytes(basics)
        (tmp_path / "ratings").write_bytes(RATINGS)
        return run_command("import_imdb", tmp_path / "basics", tmp_path / "ratings")

    return import_basics


def enable_sources(*names):
    for name in names:
        setup.enable_source(name, CREDENTIALS[name])


def run_import_job(name):
    start_import(name)
    job = Job.objects.get(key=name)
    import_catalogue(job)
    job.refresh_from_db()
    return job


def has_full_dataset():
    return FinishedImport.objects.filter(name="imdb", is_full=True).exists()


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_imdbs_films_and_series_are_imported_with_their_votes(import_imdb_files, compress):
    assert not import_imdb_files(compress(BASICS)).failed
    fields = ("title", "kind", "year", "end_year", "votes", "genres")
    assert [*Film.objects.order_by("pk").values_list(*fields)] == [
        ('"Salt Marsh', "film", 2011, None, 900, "Drama|Mystery"),
        ("Mud", "film", None, None, 9, "Short"),
        ("Reeds", "series", 2010, 2014, 77, ""),
    ]
    [match] = match_titles([Query("Marais sale")])
    assert (match.films[0].pk, match.uncertain) == ("tt0000101", False)


@pytest.mark.parametrize(
    "basics, message",
    [
        (gzip.compress(BASICS)[:-20], "damaged or incomplete"),
        (BASICS[:-9], "line 8: is cut short"),
        (RATINGS, "must start with IMDb's columns"),
        (BASICS[: BASICS.index(b"tt0000103")], "only part of the list"),
        (BASICS.replace(b"\t0\t", b" "), "line 2: has 7 cells"),
    ],
    ids=["truncated gzip", "truncated text", "wrong file", "excerpt", "malformed"],
)
def test_a_partial_dataset_is_never_marked_full(import_imdb_files, basics, message):
    assert message in import_imdb_files(basics).output
    assert not has_full_dataset()


def test_the_imdb_import_keeps_certificates_and_edits(import_imdb_files):
    film = record_metadata("tt0000101", "omdb", title="Salt Marsh", year=2012, certificate="R")
    film.mark_edited(["year"])
    import_imdb_files(BASICS)
    film.refresh_from_db()
    assert (film.year, film.certificate, film.provenance["votes"]) == (2012, "R", "imdb_datasets")


def test_nothing_is_downloaded_while_a_source_is_disabled(dataset_services, run_command):
    for name in ("imdb", "wikidata"):
        result = run_command(f"import_{name}")
        assert result.failed
        assert "matinee setup" in result.output
        with pytest.raises(PermanentJobError):
            run_import_job(name)
    assert (
        dataset_services.imdb_datasets.count_requests()
        == dataset_services.wikidata.count_requests()
        == 0
    )


def test_the_imdb_job_downloads_the_dataset_and_queues_the_wikidata_job(dataset_services):
    enable_sources("imdb_datasets", "wikidata")
    assert run_import_job("imdb").note == "Titles: 3, new: 3."
    assert Job.objects.filter(key="wikidata", state="waiting").exists()


def test_wikidata_gives_the_strictest_certificate_and_creates_named_films(dataset_services):
    enable_sources("wikidata")
    record_metadata("tt0000101", "file:films.csv", title="Salt Marsh", year=2011)
    for rating in ("R", "PG", "X"):
        dataset_services.wikidata.add("tt0000101", rating, title="Saltmarsh", year=2012)
    dataset_services.wikidata.add("tt0000102", "X", title="Reeds", year=1971)
    dataset_services.wikidata.add("tt0000103", "G")
    run_import_job("wikidata")
    assert [*Film.objects.order_by("pk").values_list("title", "year", "certificate", "label")] == [
        ("Salt Marsh", 2011, "R", ""),
        ("Reeds", 1971, "", "X"),
    ]


def test_service_ids_are_normalized_and_updated(dataset_services):
    enable_sources("wikidata")
    film = record_metadata("tt0000101", "omdb", title="Salt Marsh")
    ServiceId.objects.create(film=film, service="netflix", service_id="70000")
    rows = dataset_services.wikidata.rows
    rows["P13902"] = [{"imdb": film.pk, "value": f"entity-{UUID}"}]
    rows["P8298"] = [{"imdb": film.pk, "value": "feature/urn:hbo:feature:OLD"}]
    for netflix_id in ("80001", "80002"):
        rows["P1874"] = [{"imdb": id_, "value": netflix_id} for id_ in (film.pk, "tt0000404")]
        run_import_job("wikidata")
    stored = sorted(map(str, ServiceId.objects.all()))
    assert stored == [f"disney {UUID}", "netflix 70000", "netflix 80002"]


def test_the_job_is_deferred_on_http_429(dataset_services):
    enable_sources("wikidata")
    dataset_services.wikidata.queue_response(FakeResponse(429, headers={"Retry-After": "120"}))
    with pytest.raises(JobDeferredError):
        run_import_job("wikidata")
    assert not FinishedImport.objects.exists()


def test_stale_datasets_are_refreshed_while_their_source_is_enabled():
    enable_sources("wikidata")
    for name in ("imdb", "wikidata"):
        FinishedImport(name, 1).save()
    refresh_imports()
    assert not Job.objects.exists()
    FinishedImport.objects.update(finished_at=timezone.now() - timedelta(days=20))
    refresh_imports()
    assert Job.objects.get().key == "wikidata"


def test_a_certificate_that_wikidata_withdraws_is_removed(dataset_services):
    enable_sources("wikidata")
    record_metadata("tt0000101", "wikidata", title="Salt Marsh", certificate="G")
    record_metadata("tt0000102", "wikidata", title="Reeds", certificate="G")
    record_metadata("tt0000103", "omdb", title="Mud", certificate="PG")
    ratings = Film.objects.order_by("pk").values_list("certificate", "label")
    run_import_job("wikidata")
    assert [*ratings.all()] == [("G", ""), ("G", ""), ("PG", "")], "an empty response is ignored"
    dataset_services.wikidata.add("tt0000102", "X")
    run_import_job("wikidata")
    assert [*ratings.all()] == [("", ""), ("", "X"), ("PG", "")]


def test_an_excerpt_needs_no_line_break_at_its_end(import_imdb_files):
    assert not import_imdb_files(BASICS[: BASICS.index(b"\ntt0000103")]).failed
    assert Film.objects.count() == 2
