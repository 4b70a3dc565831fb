import itertools
import random

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ml.scale import CERTIFICATES, RATINGS, TOPICS
from ratings.answers.decision import decide_answer
from ratings.lookup import browsing
from ratings.lookup.browsing import find_film_page
from ratings.lookup.filters import FilmFilters
from ratings.models import Film
from ratings.models.catalogue import FinishedImport
from tests.factories import make_episode_prediction, make_film, make_prediction, make_verdict

pytestmark = pytest.mark.django_db


def search_titles(client, **query):
    page = client.get("/", query).context["page"]
    return {answer.film.title for answer in page.answers}


def collect_all_pages(filters):
    imdb_ids, after = [], None
    while True:
        page = find_film_page(filters, after)
        imdb_ids += [answer.film.pk for answer in page.answers]
        if not (after := page.next):
            return imdb_ids


def get_ticket_texts(client, **query):
    tickets = BeautifulSoup(client.get("/", query).text, "html.parser").select(".ticket")
    return {ticket.h3.text: " ".join(ticket.text.split()) for ticket in tickets}


def test_without_an_admin_the_welcome_page_locates_the_link(client):
    html = client.get("/").text
    assert "<code>matinee serve</code> printed" in html
    assert 'href="/admin/setup/"' not in html


def test_an_empty_catalogue_leads_to_the_demo_and_to_set_up(client, admin_user):
    html = client.get("/").text
    assert "still empty" in html
    assert 'href="/demo/"' in html
    assert 'href="/admin/setup/"' in html


def test_search_works_without_javascript(client):
    make_film("Harbour Lights")
    make_film("Winter Orchard")
    assert search_titles(client, q="harb", age="", rating="", genre="", sex="") == {
        "Harbour Lights"
    }


def test_a_limit_is_compared_with_the_ceiling(client):
    make_prediction(make_film("Sure"), "PG")
    make_prediction(make_film("Doubtful"), "PG", "PG-13")
    make_prediction(make_film("Labelled adult", label="TV-MA"), "PG")
    make_prediction(make_film("Old", year=1975, certificate="PG"), "R")
    make_verdict(make_film("Overruled", certificate="PG"), "R", sets_aside_certificate=True)
    make_film("Unknown")
    assert search_titles(client, rating="PG") == {"Sure"}
    assert search_titles(client, rating="PG-13") == {"Sure", "Doubtful"}


def test_unrated_films_for_a_nine_year_old(client):
    make_prediction(make_film("Gentle"), "PG", level=1)
    make_prediction(make_film("Rough"), "PG", level=2)
    make_film("Certified", certificate="G")
    make_film("Topics unknown", certificate="PG")
    make_film("Old", certificate="G", year=1968)
    assert search_titles(client, age=9, unrated="true") == {"Gentle"}
    assert search_titles(client, age=9) == {"Gentle", "Certified"}
    assert search_titles(client, age=11) == {"Gentle", "Rough", "Certified", "Topics unknown"}
    assert "Old" in search_titles(client, age=13)


def test_the_stricter_of_an_age_and_a_chosen_limit_counts(client):
    make_film("Teen", certificate="PG-13")
    make_prediction(make_film("Rough"), "PG", level=2)
    assert search_titles(client, age=9, rating="R", profanity=3) == set()


def test_unknown_levels_pass_no_topic_limit(client):
    make_film("Certified", certificate="PG")
    make_film("Guided", certificate="PG", guide_levels=dict.fromkeys(TOPICS, 1))
    assert search_titles(client, violence=1) == {"Guided"}


def test_a_modern_g_and_childrens_labels_pass_unless_known_levels_exceed_the_limits(client):
    make_film("Modern G", certificate="G")
    make_film("Preschool", kind="series", label="TV-Y")
    make_film("Cartoon violence", kind="series", label="TV-Y7")
    make_film("Frightening G", certificate="G", guide_levels=dict.fromkeys(TOPICS, 2))
    make_prediction(make_film("Crime", label="TV-G"), "R", basis=["plot"], level=3)
    assert search_titles(client, age=5) == {"Modern G", "Preschool"}
    assert search_titles(client, age=8) == {"Modern G", "Preschool", "Cartoon violence"}


def test_a_filter_marks_a_named_title_instead_of_hiding_it(client):
    make_film("Harbour Gentle", certificate="G", genres="Drama")
    make_film("Harbour Harsh", certificate="R", genres="Drama")
    make_film("Harbour No Topics", certificate="PG", genres="Drama")
    make_film("Harbour Unknown", genres="Drama")
    make_film("Harbour Comic", certificate="G", genres="Comedy")
    tickets = get_ticket_texts(client, q="harbour", age=9, genre="Drama")
    assert "Over the limit" in tickets["Harbour Harsh"]
    assert "Not checked It is within PG, but its topics" in tickets["Harbour No Topics"]
    assert "Not checked" in tickets["Harbour Unknown"]
    assert "not listed as Drama" in tickets["Harbour Comic"]
    assert tickets["Harbour Gentle"] == "Harbour Gentle 2015 · Drama G"


def test_a_ticket_names_the_basis_or_the_origin_of_its_label(client):
    claims = [{"source": "file:films.csv#1a2b3c4d", "label": "TV-G"}]
    make_film("Labelled", label="TV-G", claims=claims)
    make_prediction(make_film("Predicted"), basis=["plot"])
    tickets = get_ticket_texts(client)
    assert tickets["Labelled"].endswith("Label TV-G from the imported file films.csv")
    assert tickets["Predicted"].endswith("Likely PG from its plot summary")
    assert "A plot summary leaves out language" in client.get("/").text


def test_browsing_lists_series_too(client):
    make_film("Film", certificate="PG")
    make_film("Labelled", kind="series", label="TV-PG")
    make_episode_prediction(make_film("Raised", kind="series", label="TV-PG"), 2, 1, "R")
    assert search_titles(client, rating="PG") == {"Film", "Labelled"}
    assert search_titles(client, kind="series") == {"Labelled", "Raised"}
    assert search_titles(client, kind="film") == {"Film"}


def test_the_genre_filter_matches_whole_names(client):
    make_film("Band", genres="Drama|Music")
    make_film("Show", genres="Musical")
    assert search_titles(client, genre="Music") == {"Band"}


def test_pagination_returns_exactly_the_matching_films(monkeypatch):
    monkeypatch.setattr(browsing, "PAGE_SIZE", 7)
    monkeypatch.setattr(browsing, "MAX_FILMS_EXAMINED", 11)
    choice = random.Random(0).choice
    for _ in range(150):
        film = make_film(
            kind=choice(["film", "film", "series"]),
            year=choice([1970, 2010]),
            votes=choice([0, 5, 900]),
            certificate=choice(["", "", "", "", *CERTIFICATES]),
            label=choice(["", "", "TV-G", "TV-Y7", "GP", "M", "tv 14", "7+", "TV-MA", "Not Rated"]),
            guide_levels=choice([None, None, {"sex": 0}, dict.fromkeys(TOPICS, choice(range(3)))]),
        )
        rating, level = choice(RATINGS), choice(range(3))
        fields = {"level": level, "ceiling": choice([rating, "R"]), "floor": choice(["G", rating])}
        if choice([True, False]) and film.kind == "series":
            make_episode_prediction(film, 1, 1, rating, **fields)
        elif choice([True, False]):
            make_prediction(film, rating, basis=[choice(["dialogue", "plot"])], **fields)
        if choice([True, False, False, False]):
            make_verdict(film, choice(["", *RATINGS]), sets_aside_certificate=choice([True, False]))
    films = list(Film.objects.with_answers().order_by("-votes", "imdb_id"))

    for limit, levels, unrated in itertools.product(
        [None, "G", "PG", "PG-13", "R"], [{}, {"sex": 1, "violence": 1}, {"sex": 0}], [True, False]
    ):
        filters = FilmFilters("", "", limit, levels, unrated)
        assert collect_all_pages(filters) == [
            film.pk for film in films if not filters.get_exclusion(decide_answer(film))
        ]


def test_a_search_is_paged_too():
    ids = {make_film(f"Harbour {index}", votes=index % 3).pk for index in range(60)}
    assert sorted(collect_all_pages(FilmFilters("harbour"))) == sorted(ids)


@pytest.mark.parametrize("url", ["/", "/?q=harbour", "/?age=9&unrated=1", "/api/v1/films"])
def test_query_count_is_independent_of_film_count(client, url):
    def count_queries(added_film_count):
        for _ in range(added_film_count):
            make_prediction(film := make_film(), "PG")
            make_verdict(film, "PG")
        with CaptureQueriesContext(connection) as captured:
            assert "Harbour Lights" in client.get(url).text
        return len(captured)

    assert count_queries(2) == count_queries(26)


@pytest.mark.parametrize("query", ["q=%00", "age=99", "rating=Z", "cursor=9e99", "sex=" + "9" * 50])
def test_a_bad_filter_is_named_and_lists_nothing(client, query):
    make_film(certificate="R")
    response = client.get(f"/?{query}")
    assert response.status_code == 400
    assert 'role="alert"' in response.text
    assert "Harbour Lights" not in response.text


def test_titles_and_queries_are_escaped(client):
    make_film("<b>Harbour</b>")
    assert "<b>Harbour" not in client.get("/", {"q": "<b>Harbour</b>"}).text


def test_imdb_is_credited_once_its_data_is_used(client):
    film = make_film()
    for url in ("/", film.get_absolute_url()):
        FinishedImport.objects.all().delete()
        assert "courtesy of IMDb" not in client.get(url).text
        FinishedImport.objects.create(name="imdb", titles=1)
        assert "courtesy of IMDb" in client.get(url).text
