import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from rest_framework.throttling import ScopedRateThrottle

from ml.types import DIALOGUE_DISCLAIMER
from ratings.answers.types import Answer
from ratings.models.moderation import Report
from ratings.models.sources import Demand
from ratings.moderation import reports
from ratings.web.dashboard import films
from tests.factories import PRIVATE_SCRIPT_LINE, make_film, make_prediction, make_verdict

pytestmark = pytest.mark.django_db


def get_film_html(client, film):
    response = client.get(film.get_absolute_url())
    assert response.status_code == 200
    return response.text


def test_a_prediction_is_explained_and_never_looks_official(client):
    prediction = make_prediction(film := make_film(), "PG-13", "R")
    prediction.details["counts"] = {"uses of strong language": 14, "slurs": 1}
    prediction.details["timeline"] = {"violence": [0, 0.2, 0.9]}
    prediction.save()
    html = get_film_html(client, film)
    for part in ("Likely PG-13–R", DIALOGUE_DISCLAIMER, "85%", "<b>14</b> uses of strong language"):
        assert part in html
    assert "<b>1</b> slur<" in html
    assert "strongest near the end" in html
    assert "Officially" not in html


def test_script_text_and_verdict_reason_are_not_exposed(client):
    make_prediction(film := make_film())
    assert PRIVATE_SCRIPT_LINE not in get_film_html(client, film)
    make_verdict(film, "R", reason="Quotes the worst line")
    html = get_film_html(client, film)
    assert "Reviewed R" in html
    assert "worst line" not in html
    assert PRIVATE_SCRIPT_LINE not in html


def test_probabilities_are_hidden_when_a_certificate_overrides_them(client):
    make_prediction(film := make_film(certificate="R", certificate_reason="For gore."), "PG")
    html = get_film_html(client, film)
    assert "Officially rated R" in html
    assert "For gore." in html
    assert "The odds" not in html


def test_an_old_certificate_has_todays_prediction_beside_it(client):
    make_prediction(film := make_film(year=1975, certificate="PG"), "R")
    html = get_film_html(client, film)
    assert 'data-status="official" data-rating="PG">PG<' in html
    assert 'data-status="predicted" data-rating="R">Today likely R<' in html
    assert DIALOGUE_DISCLAIMER in html


@pytest.mark.parametrize(
    ("certificate", "expected_age", "expected_reason"),
    [("G", 13, "Rated before PG-13 existed"), ("PG", 13, "Over the PG limit")],
)
def test_an_old_certificate_says_why_it_is_held_back(
    client, certificate, expected_age, expected_reason
):
    html = get_film_html(client, make_film(year=1968, certificate=certificate))
    assert f"from age {expected_age}, and is held back" in html
    assert expected_reason in html


def test_a_title_without_topic_levels_says_why_it_is_held_back(client):
    html = get_film_html(client, make_film(certificate="PG"))
    assert "from age 10" in html
    assert "its topics are not known" in html


def test_a_label_names_its_origin(client):
    film = make_film(label="TV-G", claims=[{"source": "omdb", "label": "TV-G"}])
    assert "The label comes from OMDb" in get_film_html(client, film)


def test_a_title_without_a_rating_cannot_be_flagged_too_low(client):
    assert 'value="too_low"' in get_film_html(client, make_film(certificate="PG"))
    html = get_film_html(client, make_film())
    assert 'value="wrong_film"' in html
    assert 'value="too_' not in html


def test_unknown_never_looks_safe(client):
    html = get_film_html(client, make_film(label="Not Rated"))
    assert "does not mean it is mild" in html
    assert "Check this film" in html


@pytest.mark.parametrize("url", ["/films/tt0000404/", "/films/%00/", "/demo/nothing/"])
def test_missing_resources_render_the_404_page(client, url):
    response = client.get(url)
    assert response.status_code == 404
    assert "Not showing here" in response.text


def test_get_requests_do_not_write(client):
    film = make_film()
    with CaptureQueriesContext(connection) as captured:
        for url in ("/", "/rate/", "/accuracy/", f"/api/v1/films/{film.pk}"):
            assert client.get(url).status_code == 200
        get_film_html(client, film)
        assert client.get(f"/films/{film.pk}/check/").status_code == 405
    statements = [query["sql"] for query in captured]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT name, statement FROM pg_prepared_statements")
            prepared = dict(cursor.fetchall())
        statements = [
            prepared[sql.split()[1]] if sql.startswith("EXECUTE") else sql for sql in statements
        ]
    assert [sql for sql in statements if "SELECT" not in sql] == []


@pytest.mark.parametrize(
    "fields", [{}, {"certificate": "PG"}, {"label": "TV-PG"}, {"kind": "series", "label": "TV-PG"}]
)
def test_a_check_is_kept_and_its_state_is_shown_on_later_visits(client, fields):
    film = make_film(**fields)
    assert "data-check-state" not in get_film_html(client, film)
    client.post(f"/films/{film.pk}/check/")
    assert Demand.objects.get(film=film).is_prioritized
    # With no source turned on, the page must not promise an answer.
    html = get_film_html(client, film)
    assert 'data-check-state="no_source"' in html
    assert "The request is kept" in html


def test_a_long_wait_is_not_given_in_minutes(client, monkeypatch):
    film = make_film()
    answer = Answer("pending", film, reason="That should take about 13 hours.", wait_seconds=47_640)
    monkeypatch.setattr(films, "get_current_answer", lambda film: answer)
    html = get_film_html(client, film)
    assert "about 13 hours" in html
    assert "minutes" not in html


def test_a_note_with_line_breaks_is_measured_as_the_browser_counts_it(client):
    note = "\r\n".join(["x" * 110] * 9)
    response = client.post(f"/films/{make_film().pk}/flag/", {"kind": "wrong_film", "note": note})
    assert response.status_code == 302
    assert Report.objects.get().note.count("x") == 990


def test_a_flag_past_the_limit_is_refused_and_keeps_its_note(client, monkeypatch):
    monkeypatch.setattr(reports, "MAX_OPEN_PER_FILM", 1)
    url = f"/films/{make_film().pk}/flag/"
    client.post(url, {"kind": "wrong_film", "note": "First"}, follow=True)
    response = client.post(url, {"kind": "wrong_film", "note": "Second"}, REMOTE_ADDR="127.0.0.2")
    assert response.status_code == 409
    assert "Second</textarea>" in response.text
    assert "Thank you" not in response.text


def test_a_rating_above_every_topic_says_what_drove_it(client):
    prediction = make_prediction(film := make_film(), "R", level=1)
    prediction.details["drivers"] = ["its genres", "its overall vocabulary"]
    prediction.save()
    assert "its genres; its overall vocabulary" in get_film_html(client, film)


def test_a_flag_reaches_the_moderators_and_changes_no_answer(client):
    make_prediction(film := make_film(), "PG")
    flag = {"kind": "too_low", "note": "A grisly scene"}
    html = client.post(f"/films/{film.pk}/flag/", flag, follow=True).text
    assert list(Report.objects.values("kind", "note")) == [flag]
    assert "Thank you" in html
    assert "Likely PG" in html
    assert "grisly" not in html


def test_a_refused_flag_keeps_its_note(client):
    response = client.post(f"/films/{make_film().pk}/flag/", {"note": "A grisly scene"})
    assert response.status_code == 400
    assert "A grisly scene" in response.text
    assert not Report.objects.exists()


@pytest.mark.parametrize("url", ["/films/{}/flag/", "/films/{}/check/", "/rate/"])
def test_forms_require_a_csrf_token(url):
    csrf_client = Client(enforce_csrf_checks=True)
    response = csrf_client.post(url.format(make_film().pk), {"kind": "too_low", "text": "Hello"})
    assert response.status_code == 403


@pytest.mark.parametrize(
    ("scope", "endpoint", "form"),
    [
        ("report", "reports", "/films/{}/flag/"),
        ("check", "films/{}/check", "/films/{}/check/"),
        ("rate", "rate", "/rate/"),
    ],
)
def test_a_form_shares_its_rate_limit_with_the_api(client, monkeypatch, scope, endpoint, form):
    monkeypatch.setitem(ScopedRateThrottle.THROTTLE_RATES, scope, "1/hour")
    film = make_film()
    client.post("/api/v1/" + endpoint.format(film.pk), {}, "application/json")
    response = client.post(form.format(film.pk), {"kind": "too_low"})
    assert response.status_code == 429
    assert int(response["Retry-After"]) > 0
    assert "too many" in response.text
    assert not Report.objects.exists()


@pytest.mark.parametrize(
    ("group", "links"),
    [(None, set()), ("Moderator", {"/moderation/"}), ("Admin", {"/moderation/", "/admin/"})],
)
def test_navigation_links_depend_on_permissions(client, django_user_model, group, links):
    if group:
        user = django_user_model.objects.create(username="staff", is_staff=True)
        user.groups.add(Group.objects.get(name=group))
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    html = get_film_html(client, make_film())
    assert {link for link in ("/moderation/", "/admin/") if f'href="{link}"' in html} == links
    assert ("Sign in" in html) == (group is None)
