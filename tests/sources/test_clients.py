import gzip
import io

import pytest

from ratings.sources.errors import (
    AuthenticationError,
    InvalidFileError,
    QuotaExceededError,
    RateLimitError,
    SourceBlockedError,
    SourceError,
)
from tests.sources.fakes import HTML_ERROR, KEY, FakeResponse, FakeServer, build_imdb_page

IMDB_ID = "tt9000001"


def test_a_dataset_is_downloaded_with_progress(services, make_client):
    content = services.imdb_datasets.files["title.basics"] = gzip.compress(b"tconst\n")
    file, steps = io.BytesIO(), []
    make_client("imdb_datasets").download_dataset(
        "title.basics", file, lambda *step: steps.append(step)
    )
    assert file.read() == content
    assert steps[-1] == (len(content), len(content))


def test_a_web_page_is_not_taken_for_a_dataset(services, make_client):
    services.imdb_datasets.files["title.basics"] = HTML_ERROR
    with pytest.raises(SourceError, match="something other"):
        make_client("imdb_datasets").download_dataset("title.basics", io.BytesIO(), lambda *_: None)


def test_wikidata_gathers_each_titles_ratings_and_first_year(services, make_client):
    services.wikidata.add(IMDB_ID, "X", title="Night Bus", year=1971)
    services.wikidata.add(IMDB_ID, "R", title="Night Bus", year=1969)
    services.wikidata.add("nm0000001", "G")
    [metadata] = make_client("wikidata", contact="admin@example.org").fetch_rated_titles()
    assert (metadata.ratings, metadata.title, metadata.year) == (("R", "X"), "Night Bus", 1969)
    assert "admin@example.org" in services.wikidata.requests[0].headers["User-Agent"]


def test_a_truncated_wikidata_response_is_an_error(services, make_client):
    services.wikidata.queue_response(FakeResponse(200, b'{"results": {"bindings": [{"imdb"'))
    with pytest.raises(SourceError, match="expected form"):
        make_client("wikidata").fetch_statements("P1874")


@pytest.mark.parametrize(
    ("rated", "year", "is_kept"),
    [
        ("TV-MA", 2015, True),
        ("16+", 2015, True),
        ("M", 1969, True),
        ("M", 2015, False),
        ("12", 2015, False),
        ("N/A", 2015, False),
    ],
)
def test_omdb_keeps_only_american_ratings(services, make_client, rated, year, is_kept):
    services.omdb.add(IMDB_ID, "Night Bus", year, rated)
    [metadata] = make_client("omdb").fetch_metadata(IMDB_ID)
    assert metadata.ratings == ((rated,) if is_kept else ())


@pytest.mark.parametrize("status", [200, 401])
def test_omdbs_exceeded_quota_is_not_a_bad_key_or_a_miss(services, make_client, status):
    body = {"Response": "False", "Error": "Request limit reached!"}
    services.omdb.queue_response(FakeResponse(status, body))
    with pytest.raises(QuotaExceededError):
        list(make_client("omdb").fetch_metadata(IMDB_ID))


def test_opensubtitles_offers_only_full_human_english_files_of_this_film(services, make_client):
    add = services.opensubtitles.add
    add(IMDB_ID, b"1", b"2", release="split")
    add(IMDB_ID, b"", release="plain")
    add(IMDB_ID, b"", release="trusted", from_trusted=True)
    add(IMDB_ID, b"", release="lacks a disc", nb_cd=2)
    add(IMDB_ID, b"", language="de")
    for flag in ("foreign_parts_only", "ai_translated", "machine_translated"):
        add(IMDB_ID, b"", **{flag: True})
    assert [item.name for item in make_client("opensubtitles").search_subtitles(IMDB_ID)] == [
        "trusted",
        "plain",
        "split",
    ]
    query = services.opensubtitles.requests[0].query
    assert list(query) == sorted(query)
    assert query["imdb_id"] == "9000001"


def test_opensubtitles_logs_in_once_more_when_its_token_is_refused(services, make_client):
    client = make_client("opensubtitles")
    client.create_link("1")
    services.opensubtitles.queue_response(FakeResponse(401), path="/download")
    assert client.create_link("2").endswith("/file/2")
    assert services.opensubtitles.count_requests("/login") == 2


def test_opensubtitles_stops_after_a_refused_login(services, make_client):
    with pytest.raises(AuthenticationError, match="password"):
        make_client("opensubtitles", password="wrong").create_link("1")
    assert services.opensubtitles.count_requests() == 1


def test_opensubtitles_never_sends_its_token_to_another_host(services, make_client):
    with FakeServer() as foreign:
        login = {"token": "t", "base_url": foreign.host, "user": {"allowed_downloads": 20}}
        services.opensubtitles.queue_response(FakeResponse(200, login), path="/login")
        make_client("opensubtitles").create_link("1")
        assert foreign.requests == []


def test_the_last_download_of_the_day_still_gives_its_link(services, make_client):
    services.opensubtitles.limit = 1
    client = make_client("opensubtitles")
    assert client.create_link("1")
    with pytest.raises(QuotaExceededError):
        client.create_link("2")
    assert client.quota.limit == 1


def test_a_406_with_quota_left_is_about_the_file(services, make_client):
    services.opensubtitles.queue_response(
        FakeResponse(406, {"message": "Invalid file_id"}), path="/download"
    )
    with pytest.raises(InvalidFileError):
        make_client("opensubtitles").create_link("1")


def test_subdl_keeps_the_key_out_of_what_is_stored(services, make_client):
    services.subdl.add(IMDB_ID, b"words")
    services.subdl.add(IMDB_ID, b"mots", language="FR")
    services.subdl.add(IMDB_ID, b"episode", season=1)
    [candidate] = make_client("subdl").search_subtitles(IMDB_ID)
    assert KEY not in repr(candidate)


def test_subdl_ignores_another_titles_subtitles(services, make_client):
    listing = {"release_name": "Other", "language": "EN", "url": "/subtitle/1.zip"}
    other = {"status": True, "results": [{"imdb_id": "tt9000002"}], "subtitles": [listing]}
    services.subdl.queue_response(FakeResponse(200, other))
    assert make_client("subdl").search_subtitles(IMDB_ID) == []


@pytest.mark.parametrize(
    ("response", "error"),
    [
        (FakeResponse(429), QuotaExceededError),
        (FakeResponse(500, b"Download limit exceeded"), QuotaExceededError),
        (FakeResponse(429, headers={"Retry-After": "3"}), RateLimitError),
        (FakeResponse(200, bytes(5_000_001)), InvalidFileError),
    ],
)
def test_subdl_download_errors_are_distinguished(services, make_client, response, error):
    services.subdl.queue_response(response)
    client = make_client("subdl")
    with pytest.raises(error):
        client.download_file(client.create_link("/subtitle/0.zip"))


@pytest.mark.parametrize("path", ["/subtitles", ".zip"])
@pytest.mark.parametrize(
    ("response", "error"),
    [
        (FakeResponse(403, HTML_ERROR), SourceError),
        (FakeResponse(403, {"error": "download_token_required"}), AuthenticationError),
        (FakeResponse(429, {"error": "daily_limit"}, {"Retry-After": "3"}), QuotaExceededError),
        (FakeResponse(429, {"error": "api_download_limit_exceeded"}), QuotaExceededError),
        (FakeResponse(429, {"error": "rate_limit"}), RateLimitError),
        (FakeResponse(429, {"error": "service_busy"}), RateLimitError),
    ],
)
def test_subdls_error_field_decides_the_error(services, make_client, path, response, error):
    services.subdl.add(IMDB_ID, b"words")
    services.subdl.queue_response(response, path=path)
    client = make_client("subdl")
    with pytest.raises(SourceError) as exc_info:
        client.download_file(client.create_link(client.search_subtitles(IMDB_ID)[0].files[0]))
    assert exc_info.type is error


@pytest.mark.parametrize("is_logged_in", [True, False])
def test_opensubtitles_searches_with_the_token_on_the_vip_host(services, make_client, is_logged_in):
    services.opensubtitles.is_vip = True
    services.opensubtitles.add(IMDB_ID, b"words")
    client = make_client("opensubtitles")
    if is_logged_in:
        client.test_connection()
    assert len(client.search_subtitles(IMDB_ID)) == 1
    assert services.opensubtitles.count_requests("/login") == 1


@pytest.mark.parametrize(("contact", "max_per_minute"), [("", 10), ("admin@example.org", 60)])
def test_wikidata_is_slower_without_a_contact(services, make_client, contact, max_per_minute):
    client = make_client("wikidata", contact=contact)
    client.test_connection()
    assert 0.9 * max_per_minute < 60 / client.min_interval_seconds <= max_per_minute
    assert services.wikidata.requests[0].headers["User-Agent"].startswith("Matinee/")


def test_the_crawler_identifies_itself_and_reads_robots_txt_first_and_once(services, make_client):
    services.imdb.add(IMDB_ID)
    crawler = make_client("imdb")
    list(crawler.fetch_metadata(IMDB_ID))
    list(crawler.fetch_metadata(IMDB_ID))
    assert services.imdb.requests[0].path == "/robots.txt"
    assert services.imdb.count_requests("/robots.txt") == 1
    assert {item.headers["User-Agent"] for item in services.imdb.requests} == {"MatineeTest"}


def test_the_crawler_fetches_nothing_that_robots_txt_forbids(services, make_client):
    services.imdb.pages["/robots.txt"] = b"User-agent: Other\nAllow: /\nUser-agent: *\nDisallow: /"
    with pytest.raises(SourceBlockedError, match=r"robots\.txt"):
        list(make_client("imdb").fetch_metadata(IMDB_ID))
    assert services.imdb.count_requests() == 1


def test_the_crawler_obeys_wildcards_and_delays_even_after_a_redirect(services, make_client):
    services.imdb.add(IMDB_ID, ("US", "R", "MPAA", None))
    services.imdb.pages["/robots.txt"] = b"User-agent: *\nDisallow: /*/private\nCrawl-delay: 9"
    moved = FakeResponse(302, headers={"Location": "/title/private/robots.txt"})
    services.imdb.queue_response(moved, path="parentalguide")
    crawler = make_client("imdb")
    assert [metadata.ratings for metadata in crawler.fetch_metadata(IMDB_ID)] == [("R",)]
    assert services.imdb.count_requests("private") == 0
    assert crawler.state["gap"] == 9


@pytest.mark.parametrize(("country", "ratings"), [("US", ("PG",)), ("GB", ())])
def test_the_headline_certificate_counts_only_for_a_us_visitor(
    services, make_client, country, ratings
):
    services.imdb.pages[f"/title/{IMDB_ID}/"] = build_imdb_page(
        {
            "aboveTheFoldData": {"certificate": {"rating": "PG"}},
            "requestContext": {"sidecar": {"localizationResponse": {"userCountryCode": country}}},
        }
    )
    [metadata] = make_client("imdb").fetch_metadata(IMDB_ID)
    assert metadata.ratings == ratings


def test_a_page_in_an_unknown_layout_is_an_error_not_an_unrated_film(services, make_client):
    services.imdb.queue_response(FakeResponse(200, HTML_ERROR), path="/reference")
    with pytest.raises(SourceError, match="expected form"):
        list(make_client("imdb").fetch_metadata(IMDB_ID))
