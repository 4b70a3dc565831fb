import random

import pytest

from ratings.sources.errors import RateLimitError, SourceBlockedError, SourceError
from ratings.sources.wikipedia import extract_plot
from tests.sources.fakes import FakeResponse

IMDB_ID = "tt9000001"
PLOT = "A boy sails to the lighthouse.\nHe comes home for supper."


@pytest.fixture
def wikipedia(services):
    services.wikipedia.add(IMDB_ID, PLOT, "Night Bus (film)")
    return services.wikipedia


def test_the_article_is_found_through_wikidata(services, wikipedia, make_client):
    plot = make_client("wikipedia").fetch_plot(IMDB_ID)
    assert plot == (PLOT, "Night Bus (film)", wikipedia.revision)
    assert (len(services.wikidata.requests), len(wikipedia.requests)) == (2, 1)


@pytest.mark.parametrize("wikipedia_path", ["", "/", "/w/api.php"])
@pytest.mark.parametrize("wikidata_path", [None, "", "/sparql", "/w/api.php"])
def test_an_overridden_address_may_be_a_root_or_an_endpoint(
    services, wikipedia, make_client, monkeypatch, wikipedia_path, wikidata_path
):
    monkeypatch.setenv("MATINEE_WIKIPEDIA_URL", wikipedia.url + wikipedia_path)
    wikidata_url = "" if wikidata_path is None else services.wikidata.url + wikidata_path
    monkeypatch.setenv("MATINEE_WIKIDATA_URL", wikidata_url)
    assert make_client("wikipedia").fetch_plot(IMDB_ID).text == PLOT


def test_a_wikidata_mirror_without_the_api_is_skipped(services, wikipedia, make_client):
    services.wikidata.queue_response(FakeResponse(404), path="api.php", times=2)
    assert make_client("wikipedia").fetch_plot(IMDB_ID).text == PLOT


def test_a_redirect_is_followed_unless_it_leads_to_a_section(wikipedia, make_client):
    wikipedia.add("tt9000002", "Another plot.", "Night Bus")
    wikipedia.redirects["Night Bus (film)"] = {"to": "Night Bus"}
    assert make_client("wikipedia").fetch_plot(IMDB_ID).article == "Night Bus"
    wikipedia.redirects["Night Bus (film)"]["tofragment"] = "Film adaptation"
    assert make_client("wikipedia").fetch_plot(IMDB_ID) is None


def test_no_item_no_page_or_two_articles_give_no_plot(wikipedia, make_client):
    wikipedia.add(IMDB_ID, "Another plot.", "Night Bus (novel)")
    wikipedia.add("tt9000002", PLOT, "Deleted")
    del wikipedia.pages["Deleted"]
    client = make_client("wikipedia")
    assert [client.fetch_plot(f"tt900000{number}") for number in (1, 2, 3)] == [None] * 3


@pytest.mark.parametrize(
    ("response", "error"),
    [
        (FakeResponse(200, {"error": {"code": "maxlag"}}, {"Retry-After": "5"}), RateLimitError),
        (FakeResponse(429), RateLimitError),
        (FakeResponse(503, headers={"Retry-After": "5"}), RateLimitError),
        (FakeResponse(403), SourceBlockedError),
        (FakeResponse(200, {"error": {"code": "internal_api_error"}}), SourceError),
        (FakeResponse(200, {"query": {}}), SourceError),
    ],
)
@pytest.mark.parametrize("host", ["wikidata", "wikipedia"])
def test_an_error_is_never_taken_for_a_miss(
    services, wikipedia, make_client, host, response, error
):
    getattr(services, host).queue_response(response)
    with pytest.raises(SourceError) as exc_info:
        make_client("wikipedia").fetch_plot(IMDB_ID)
    assert exc_info.type is error


@pytest.mark.parametrize(
    ("extract", "expected"),
    [
        ("Intro\n== Plot ==\nA.\n\n=== Part 2 ===\nB.\n== Cast ==\nC.", "A.\nB."),
        ("== Premise ==\nA.\n==Plot summary==\r\nB.", "B."),
        ("== Plot ==\n\n== Synopsis ==\nA.", "A."),
        ("== Content ==\n=== Plot ===\nA.\n=== Cast ===\nB.", "A."),
        ("== Production ==\n=== Story ===\nA.\n== Storyboards ==\nB.", ""),
        ("Only an introduction.", ""),
    ],
)
def test_the_plot_section_is_extracted(extract, expected):
    assert extract_plot(extract) == expected


@pytest.mark.parametrize("seed", range(20))
def test_the_plot_is_extracted_whole_wherever_its_section_is(seed):
    generator = random.Random(seed)
    paragraphs = [f"Event {index} == a turn." for index in range(generator.randint(1, 6))]
    separators = ["\n", "\n\n", "\n=== Act ===\n", "\n\n==== Plot twist ====\n"]
    body = "".join(generator.choice(separators) + paragraph for paragraph in paragraphs)
    sections = [f"== {name} ==\nNot the plot." for name in ("Cast", "Overview", "Reception")]
    sections.append(f"== Plot =={body}")
    generator.shuffle(sections)
    assert extract_plot("\n\n\n".join(["Intro", *sections])) == "\n".join(paragraphs)
