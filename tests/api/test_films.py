import pytest

from ml.types import DIALOGUE_DISCLAIMER, format_disclaimer
from ratings.models.sources import Demand
from ratings.predictions.episodes import record_seasons
from tests.factories import (
    PRIVATE_SCRIPT_LINE,
    make_episode_prediction,
    make_film,
    make_prediction,
    make_verdict,
)

pytestmark = pytest.mark.django_db


def test_film_details_are_a_superset_of_the_lookup_result(client):
    make_prediction(film := make_film(genres="Drama|War"), "PG-13", "R")
    details = client.get(f"/api/v1/films/{film.pk}").json()
    lookup = client.post("/api/v1/lookup", {"titles": [{"imdb_id": film.pk}]}, "application/json")
    assert details.items() > lookup.json()["results"][0].items()
    assert details["genres"] == ["Drama", "War"]
    assert details["prediction"]["probabilities"]["PG-13"] == 0.85
    assert details["prediction"]["blind_spot"] == DIALOGUE_DISCLAIMER


def test_details_give_the_basis_and_other_countries_certificates(client):
    make_prediction(film := make_film(), basis=["plot", "certificates"])
    film.certificates.create(country="GB", label="12A")
    details = client.get(f"/api/v1/films/{film.pk}").json()
    assert details["basis"] == details["prediction"]["basis"] == ["plot", "certificates"]
    assert details["prediction"]["blind_spot"] == format_disclaimer(["plot", "certificates"])
    assert details["certificates"] == [
        {"country": "GB", "name": "United Kingdom", "labels": ["12A"]}
    ]


def test_details_of_a_series_list_its_seasons(client):
    record_seasons(series := make_film(kind="series"), {1: 8, 2: 6})
    make_episode_prediction(series, 2, 5, "R")
    response = client.get(f"/api/v1/films/{series.pk}")
    details = response.json()
    assert (details["tv_rating"], details["coverage"]["episode_count"]) == ("TV-MA", 14)
    first, second = details["seasons"]
    assert first == {"number": 1, "episode_count": 8, "rated_episodes": []}
    assert [(row["number"], row["tv_rating"]) for row in second["rated_episodes"]] == [(5, "TV-MA")]
    assert PRIVATE_SCRIPT_LINE not in response.text


def test_search_lists_excluded_titles_only_on_request(client):
    make_film(certificate="R")
    assert client.get("/api/v1/films?q=harbour&age=9").json()["results"] == []
    [result] = client.get("/api/v1/films?q=harbour&age=9&include_excluded=true").json()["results"]
    assert result["exclusion"] == {"code": "over", "reason": "Over the limit: it is R."}


def test_script_text_and_verdict_reason_are_not_exposed(client):
    make_prediction(film := make_film())
    make_verdict(film, "R", reason="Quotes the worst line")
    for url in (f"/api/v1/films/{film.pk}", "/api/v1/films", "/api/v1/films?q=harbour"):
        body = client.get(url).text
        assert '"reviewed"' in body
        assert PRIVATE_SCRIPT_LINE not in body
        assert "worst line" not in body


def test_next_url_paginates_with_the_same_filters(client):
    expected_ids = [make_film(certificate="PG", votes=100 - index).pk for index in range(30)]
    make_film(certificate="R")
    actual_ids, url = [], "/api/v1/films?rating=PG"
    while url:
        page = client.get(url).json()
        actual_ids += [answer["film"]["imdb_id"] for answer in page["results"]]
        url = page["next"]
    assert actual_ids == expected_ids


def test_check_prioritizes_the_film(client):
    film = make_film()
    answer = client.post(f"/api/v1/films/{film.pk}/check", {}, "application/json").json()
    assert answer["film"]["imdb_id"] == film.pk
    assert Demand.objects.get(film=film).is_prioritized
    assert answer["check"]["state"] == "no_source"
    assert client.get(f"/api/v1/films/{film.pk}").json()["check"] == answer["check"]


def test_cross_origin_check_is_rejected(client):
    url = f"/api/v1/films/{make_film().pk}/check"
    assert client.post(url, headers={"Origin": "https://other.example"}).status_code == 403
    assert not Demand.objects.exists()


def test_an_empty_limit_is_refused_rather_than_ignored(client):
    assert client.get("/api/v1/films?q=").status_code == 200
    assert client.get("/api/v1/films?rating=").status_code == 400
