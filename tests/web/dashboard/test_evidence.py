"""A title's page shows the evidence other than dialogue, and a series' episodes."""

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ml.types import DIALOGUE_DISCLAIMER, format_disclaimer
from ratings.lookup.seasons import MAX_UNRATED_EPISODES_PER_SEASON
from ratings.models import Plot
from ratings.predictions.episodes import record_seasons
from tests.factories import (
    PRIVATE_SCRIPT_LINE,
    make_episode_prediction,
    make_film,
    make_prediction,
)

pytestmark = pytest.mark.django_db

SPOILER = "The keeper <b>drowns</b> his brother."


def get_page(client, film):
    return BeautifulSoup(client.get(film.get_absolute_url()).text, "html.parser")


def get_text(element):
    return " ".join(element.text.split())


def make_plot_prediction(**plot_fields):
    prediction = make_prediction(film := make_film(), "PG-13", basis=["plot"])
    quote = {"at": "sentence 1", "text": SPOILER, "topic": "violence", "line": 0}
    prediction.details["plot_evidence"] = [quote]
    prediction.save()
    Plot.objects.create(film=film, text=f"{SPOILER} Then spring comes.", **plot_fields)
    return film


def test_a_prediction_names_its_basis_and_what_that_cannot_show(client):
    page = get_page(client, make_plot_prediction())
    assert "Predicted from its plot summary" in page.text
    assert page.select_one(".badge")["title"] == "From its plot summary"
    assert format_disclaimer(["plot"]) in page.text
    assert DIALOGUE_DISCLAIMER not in page.text


def test_plot_sentences_are_behind_a_click_and_attributed(client):
    film = make_plot_prediction(article="Harbour & Lights (film)", revision=42)
    page = get_page(client, film)
    quote = page.select_one("details:not([open]) q")
    assert quote.text == SPOILER
    assert page.text.count(SPOILER) == 1
    assert "spring comes" not in page.text
    attribution = page.select_one(".attribution")
    assert "excerpts from the Wikipedia article" in get_text(attribution)
    assert [link["href"] for link in attribution.select("a")] == [
        "https://en.wikipedia.org/w/index.php?title=Harbour%20%26%20Lights%20%28film%29&oldid=42",
        "https://creativecommons.org/licenses/by-sa/4.0/",
    ]
    assert "drowns" not in client.get(f"/api/v1/films/{film.pk}").text


def test_certificates_are_listed_by_country(client):
    film = make_film()
    for country, label in (("GB", "12A"), ("FR", "Tous publics"), ("GB", "12"), ("XW", "16")):
        film.certificates.create(country=country, label=label)
    section = get_page(client, film).find("h2", string="In other countries").parent
    assert [cell.text for cell in section.select("dt, dd")] == [
        *("France", "Tous publics", "United Kingdom", "12, 12A", "XW", "16")
    ]


def test_a_series_shows_its_coverage_and_a_grid(client):
    record_seasons(series := make_film(kind="series", label="TV-PG"), {1: 3, 2: 2, 3: 500})
    make_episode_prediction(series, 1, 2, "PG")
    make_episode_prediction(series, 3, 400, "R")
    make_episode_prediction(series, None, None, "PG-13")
    page = get_page(client, series)
    assert "read 3 of 505 episodes, from seasons 1, 3 (of 3)" in get_text(page)
    grid = [[get_text(cell) for cell in row.select("li")] for row in page.select(".seasons tr")]
    assert grid[0] == ["Episode 1 not read", "Episode 2 TV-PG", "Episode 3 not read"]
    assert grid[2][MAX_UNRATED_EPISODES_PER_SEASON:] == ["Episode 400 TV-MA"]
    assert grid[3] == ["Episode ? TV-14"]
    assert PRIVATE_SCRIPT_LINE not in page.text


def test_a_mild_sample_does_not_make_a_series_look_mild(client):
    make_episode_prediction(series := make_film(kind="series"), 1, 1, "PG")
    page = get_page(client, series)
    assert page.select_one(".badge")["data-rating"] == ""
    assert "but not that it is mild" in page.text


def test_query_count_is_independent_of_episode_count(client):
    series = make_film(kind="series", label="TV-PG")

    def count_queries(season):
        for number in range(1, 3 * season):
            make_episode_prediction(series, season, number)
        with CaptureQueriesContext(connection) as captured:
            get_page(client, series)
        return len(captured)

    assert count_queries(1) == count_queries(2)
