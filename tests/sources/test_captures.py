"""Tests the clients with responses recorded from the real services."""

import csv
import json

import pytest

from ratings.sources.boards import LABEL_BY_ITEM
from ratings.sources.errors import AuthenticationError, SourceBlockedError
from ratings.sources.wikidata import RATING_ITEMS
from tests.sources.fakes import FakeResponse, build_imdb_page

pytestmark = pytest.mark.shared


@pytest.fixture
def read_capture(shared):
    return lambda name: (shared / "services" / "captures" / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "ratings"),
    [("r", ("R",)), ("not_rated", ("Not Rated",)), ("no_certificate", ())],
)
def test_title_pages(services, make_client, read_capture, name, ratings):
    services.imdb.pages["/title/tt9000001/"] = read_capture(f"imdb_title_{name}.html")
    [metadata] = make_client("imdb").fetch_metadata("tt9000001")
    assert metadata.ratings == ratings
    assert metadata.genres


def test_a_reference_page_seen_from_italy_gives_the_us_certificate(
    services, make_client, read_capture
):
    data = json.loads(read_capture("imdb_reference_next_data_from_italy.json"))
    services.imdb.pages["/title/tt0133093/reference/"] = build_imdb_page(data["props"]["pageProps"])
    [metadata] = make_client("imdb").fetch_metadata("tt0133093")
    assert metadata.ratings == ("R",)
    assert metadata.reasons[0].startswith("Rated R for ")
    assert (metadata.genres, metadata.runtime_minutes) == (("Action", "Sci-Fi"), 136)
    assert len(metadata.directors) == 2
    certificates = {*metadata.certificates}
    assert {("GB", "15"), ("CA", "13+ (Quebec)"), ("JP", "PG12"), ("IN", "A")} <= certificates
    assert not {("US", "R"), ("SA", "Not Rated"), ("IN", "UA")} & certificates


@pytest.mark.parametrize(
    ("name", "status"), [("challenge_202", 202), ("captcha_405", 405), ("challenge_202", 200)]
)
def test_firewall_pages_are_blocks(services, make_client, read_capture, name, status):
    services.imdb.queue_response(
        FakeResponse(status, read_capture(f"imdb_waf_{name}.html")), path="/title"
    )
    with pytest.raises(SourceBlockedError):
        list(make_client("imdb").fetch_metadata("tt1375666"))


def test_omdb_hit_and_misses(services, make_client, read_capture):
    for name in ("by_id", "unknown_id", "unknown_title"):
        services.omdb.queue_response(FakeResponse(200, read_capture(f"omdb_{name}.json")))
    omdb = make_client("omdb")
    [metadata] = omdb.fetch_metadata("tt0770828")
    assert (metadata.ratings, metadata.year, metadata.runtime_minutes) == (("PG-13",), 2013, 143)
    assert list(omdb.fetch_metadata("tt9999999")) == []
    assert omdb.search_titles("Meen of Stal", None, 1) == ([], 0)


@pytest.mark.parametrize(
    ("name", "imdb_id", "count"),
    [("en", "tt0770828", 11), ("imdb_id_de", "tt0770828", 0), ("page2", "tt0059800", 0)],
)
def test_opensubtitles_searches(services, make_client, read_capture, name, imdb_id, count):
    services.opensubtitles.queue_response(
        FakeResponse(200, read_capture(f"opensubtitles_search_{name}.json"))
    )
    assert len(make_client("opensubtitles").search_subtitles(imdb_id)) == count


def test_opensubtitles_split_files_keep_their_parts(services, make_client, read_capture):
    services.opensubtitles.queue_response(
        FakeResponse(200, read_capture("opensubtitles_search_page2.json"))
    )
    [candidate] = make_client("opensubtitles").search_subtitles("tt0097742")
    assert len(candidate.files) == 2


def test_opensubtitles_login_and_download(services, make_client, read_capture):
    for name in ("login", "download"):
        services.opensubtitles.queue_response(
            FakeResponse(200, read_capture(f"opensubtitles_{name}.json")), name
        )
    client = make_client("opensubtitles")
    assert client.create_link("1").endswith(".srt")
    assert (client.quota.limit, client.quota.used) == (20, 1)


def test_opensubtitles_wrong_password(services, make_client, read_capture):
    services.opensubtitles.queue_response(
        FakeResponse(401, read_capture("opensubtitles_login_401.json"))
    )
    with pytest.raises(AuthenticationError):
        make_client("opensubtitles").test_connection()


def test_wikidatas_labels_are_spelled_as_in_the_training_data(shared):
    known = set()
    for name in ("certificates.csv", "scales.csv"):
        with (shared / "boards" / name).open(encoding="utf-8") as file:
            known |= {(row["country"], row["label"]) for row in csv.DictReader(file)}
    assert {*LABEL_BY_ITEM.values()} <= known


def test_wikidatas_item_for_a_rating(read_capture):
    [statement] = json.loads(read_capture("wikidata_rest_item_inception.json"))["statements"][
        "P1657"
    ]
    assert RATING_ITEMS[statement["value"]["content"]] == "PG-13"
