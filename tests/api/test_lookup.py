import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from rest_framework.throttling import ScopedRateThrottle

from ratings.api.answers import AnswerSerializer
from tests.factories import PRIVATE_SCRIPT_LINE, make_film, make_prediction

pytestmark = pytest.mark.django_db
URL = "/api/v1/lookup"


def post_lookup(client, body, **headers):
    return client.post(URL, body, content_type="application/json", headers=headers)


def test_results_keep_the_order_and_the_documented_shape(client):
    official = make_film("Harbour Lights", certificate="PG-13")
    predicted = make_film("Paper Boats")
    make_prediction(predicted, "PG", "PG-13")
    titles = [
        {"imdb_id": predicted.pk},
        {"title": "Nothing"},
        {"title": "Harbour Lights", "year": 2015},
    ]
    response = post_lookup(client, {"titles": titles})
    results = response.json()["results"]
    assert [result["status"] for result in results] == ["predicted", "unknown", "official"]
    assert results[2]["film"] == {"imdb_id": official.pk, "title": "Harbour Lights", "year": 2015}
    assert all(result.keys() == AnswerSerializer().fields.keys() for result in results)
    assert PRIVATE_SCRIPT_LINE not in response.text
    assert not response.cookies


def test_queries_do_not_grow_with_the_titles(client):
    def count_queries(count):
        films = [make_film(f"Film {count} {index}") for index in range(count)]
        for film in films[::2]:
            make_prediction(film)
        with CaptureQueriesContext(connection) as queries:
            post_lookup(client, {"titles": [{"title": film.title, "year": 2015} for film in films]})
        return len(queries)

    count_queries(2)
    assert count_queries(60) <= count_queries(4)


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [
        ({}, "titles"),
        ([], "object"),
        ({"titles": "Heat"}, "array"),
        ({"titles": [None]}, "titles.0"),
        ({"titles": [{"title": "Heat"}, {"year": 1995}]}, "titles.1"),
        ({"titles": [{"service": "netflix"}]}, "service_id"),
        ({"titles": [{"title": "Heat", "year": 10**30}]}, "titles.0.year"),
        ({"titles": [{"title": "Heat", "kind": "opera"}]}, "titles.0.kind"),
        ({"titles": [{"title": "He\x00at"}]}, "titles.0.title"),
        ({"titles": [{"title": "\ud800"}]}, "JSON"),
        ({"titles": [{"title": "Heat", "kind": "\ud800"}]}, "JSON"),
        ({"titles": [{"imdb_id": "113277"}]}, "titles.0.imdb_id"),
        ({"titles": [{"title": "Heat"}] * 201}, "200"),
        ("{", "JSON"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_bad_requests_name_the_cause(client, body, expected_message):
    response = post_lookup(client, body)
    assert response.status_code == 400
    assert expected_message in response.json()["error"]["message"]


def test_an_oversized_body_returns_413(client):
    response = post_lookup(client, " " * 2_000_000)
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("https://elsewhere.example", 403),
        ("null", 403),
        ("http://testserver:9", 403),
        ("http://testserver", 200),
        ("chrome-extension://abc", 200),
        ("moz-extension://abc", 200),
    ],
)
def test_untrusted_origins_are_rejected(client, origin, status):
    assert post_lookup(client, {"titles": []}, Origin=origin).status_code == status


def test_an_unknown_host_name_is_refused(client):
    assert post_lookup(client, {"titles": []}, Host="rebound.example").status_code == 400


def test_lookups_are_throttled_whatever_address_the_client_claims(client, monkeypatch):
    monkeypatch.setitem(ScopedRateThrottle.THROTTLE_RATES, "lookup", "2/hour")
    responses = [
        post_lookup(client, {"titles": []}, **{"X-Forwarded-For": f"::{n}"}) for n in range(3)
    ]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert responses[2].json()["error"]["code"] == "throttled"
    assert responses[2].headers["Retry-After"]


def test_a_database_outage_returns_503(client):
    def raise_connection_error(*_):
        raise OperationalError("connection refused")

    with connection.execute_wrapper(raise_connection_error):
        responses = [post_lookup(client, {"titles": [{"title": "Heat"}]}), client.get("/healthz")]
    assert {(r.status_code, r.json()["error"]["code"]) for r in responses} == {(503, "unavailable")}
    assert client.get("/healthz").json()["status"] == "ok"
