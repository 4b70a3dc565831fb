"""API responses conform to the OpenAPI schema for arbitrary input."""

import io
import json

import jsonschema
import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client
from drf_spectacular.generators import SchemaGenerator
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.samples import MILD
from ratings.api.search import SearchSerializer
from ratings.predictions.episodes import record_seasons
from tests.factories import make_episode_prediction, make_film, make_prediction

pytestmark = pytest.mark.django_db

EDGE_CASE_STRINGS = [
    "",
    "\0",
    "\ud800",
    "9" * 30,
    "-1",
    "1e999",
    "%",
    "tt9000000",
    "too_low",
    "PG",
    "1.tt1",
]
strings = st.sampled_from(EDGE_CASE_STRINGS) | st.text(max_size=12)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | strings,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(strings, inner, max_size=2),
    max_leaves=3,
)
fuzz_settings = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def paths():
    return SchemaGenerator().get_schema(public=True)["paths"]


def assert_documented(response, operation):
    cache.clear()
    assert str(response.status_code) in operation["responses"]
    if response.status_code >= 400:
        assert response.json()["error"].keys() == {"code", "message", "fields"}


def test_the_schema_validates_without_warnings():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


def test_populated_responses_match_the_schema(client):
    make_prediction(film := make_film(label="TV-14"), basis=["plot", "certificates"])
    film.certificates.create(country="GB", label="12A")
    record_seasons(series := make_film(kind="series"), {1: 8})
    make_episode_prediction(series, 1, 2, "R")
    make_episode_prediction(series, None, None)
    text = MILD.path.read_text() + "\n\n9999\n01:00:00,000 --> 01:00:02,000\nFuck, fuck!\n"
    upload = {"text": text, "target": "PG-13", "kind": "episode", "include_edited_script": True}
    components = SchemaGenerator().get_schema(public=True)["components"]
    for name, response in (
        ("CheckedAnswer", client.post(f"/api/v1/films/{film.pk}/check")),
        ("Film", client.get(f"/api/v1/films/{film.pk}")),
        ("Film", client.get(f"/api/v1/films/{series.pk}")),
        ("FilmPage", client.get("/api/v1/films?q=harbour&age=9&include_excluded=true")),
        ("Rating", client.post("/api/v1/rate", upload, "application/json")),
    ):
        schema = {**components["schemas"][name], "components": components}
        jsonschema.validate(response.json(), schema)
        assert response.json().keys() <= schema["properties"].keys()


def test_any_search_gets_a_documented_response(paths):
    make_film()

    @fuzz_settings
    @given(st.dictionaries(st.sampled_from(list(SearchSerializer().fields)), strings, max_size=3))
    def check_response(query):
        encoded = {name: text.encode(errors="surrogatepass") for name, text in query.items()}
        assert_documented(Client().get("/api/v1/films", encoded), paths["/api/v1/films"]["get"])

    check_response()


@pytest.mark.parametrize(
    ("path", "valid", "fields"),
    [
        ("/api/v1/reports", {"imdb_id": "tt9000000", "kind": "too_low"}, "imdb_id kind note title"),
        ("/api/v1/rate", {"text": "Hello"}, "text file genres target kind runtime_minutes"),
    ],
)
def test_any_body_gets_a_documented_response(paths, path, valid, fields):
    make_film(imdb_id="tt9000000")
    changes = st.dictionaries(st.sampled_from(fields.split()), json_values, max_size=2)

    @fuzz_settings
    @given(changes.map(lambda changed: valid | changed) | json_values)
    def check_response(body):
        response = Client().post(path, json.dumps(body), "application/json")
        assert_documented(response, paths[path]["post"])

    check_response()
    for content_type in ("text/plain", "multipart/form-data", "multipart/form-data; boundary=x"):
        assert_documented(Client().generic("POST", path, b"{", content_type), paths[path]["post"])


@pytest.mark.parametrize("imdb_id", ["tt0000404", "%00", "tt" + "9" * 99, "tt9000000%0A"])
def test_any_id_gets_a_documented_response(client, paths, imdb_id):
    response = client.get(f"/api/v1/films/{imdb_id}")
    assert response.status_code == 404
    assert_documented(response, paths["/api/v1/films/{imdb_id}"]["get"])
