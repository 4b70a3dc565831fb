from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from ratings.admin import pagination
from ratings.admin.films import FilmAdmin
from ratings.models import Film
from tests.admin.helpers import get_admin_url, get_list_urls, make_film_with_related_rows
from tests.factories import make_film
from tests.users import make_user


def count_queries(staff_client, urls):
    counts = {}
    for url in urls:
        with CaptureQueriesContext(connection) as queries:
            assert staff_client.get(url).status_code == 200, url
        counts[url] = len(queries)
    return counts


def test_query_counts_are_independent_of_row_count(staff_client):
    film = make_film_with_related_rows(make_user("mona", "Moderator"))
    urls = [
        *get_list_urls(),
        get_admin_url(Film) + "?q=harbour",
        reverse("moderation-queue") + "?q=harbour",
        reverse("moderation-film", args=[film.pk]),
    ]
    count_queries(staff_client, urls)  # The first visit creates the shipped model's row.
    expected = count_queries(staff_client, urls)
    for number in range(3):
        make_film_with_related_rows(make_user(f"otto{number}", "Moderator"))
    assert count_queries(staff_client, urls) == expected


def test_every_table_can_be_searched_and_its_rows_read(staff_client):
    make_film_with_related_rows(User.objects.get())
    for model in admin.site._registry:
        assert staff_client.get(get_admin_url(model), {"q": "harbour %"}).status_code == 200
        if row := model.objects.first():
            page = staff_client.get(get_admin_url(model, "change", row.pk))
            assert page.status_code == 200
            assert "KEY-IN-LINK" not in page.text


def test_pagination_lists_every_film_once_and_in_order(staff_client, monkeypatch):
    monkeypatch.setattr(FilmAdmin, "list_per_page", 2)
    films = [make_film(votes=9 - number // 3) for number in range(7)]
    for query in ({}, {"kind__exact": "film"}):
        pages = [
            staff_client.get(get_admin_url(Film), {"p": page, **query}) for page in range(1, 5)
        ]
        assert [film for page in pages for film in page.context["cl"].result_list] == films


def test_a_filtered_count_stops_past_the_page_and_says_so(staff_client, monkeypatch):
    monkeypatch.setattr(FilmAdmin, "list_per_page", 2)
    monkeypatch.setattr(pagination, "LOOKAHEAD_ROWS", 2)
    for _ in range(7):
        make_film(certificate="R")
    first, last, *out_of_range = (
        staff_client.get(get_admin_url(Film), {"certificate__exact": "R", "p": page})
        for page in (1, 4, 5, 10**30)
    )
    assert (first.context["cl"].result_count, last.context["cl"].result_count) == (4, 7)
    assert "More rows match" in first.text and "More rows match" not in last.text
    assert [page.status_code for page in out_of_range] == [302, 302]


def test_only_search_results_are_sorted_by_year(staff_client):
    old, new = make_film(year=1990, votes=9), make_film(year=2020)
    for query, expected in (({}, [old, new]), ({"q": "harbour"}, [new, old])):
        page = staff_client.get(get_admin_url(Film), {"o": "-2", **query})
        assert list(page.context["cl"].result_list) == expected
