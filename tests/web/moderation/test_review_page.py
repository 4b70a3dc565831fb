import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ratings.models import Prediction
from ratings.models.catalogue import Pin
from ratings.moderation import actions
from ratings.moderation.reports import submit_report
from ratings.predictions.scripts import store_script
from ratings.web.moderation import review_page
from ratings.web.moderation.script_viewer import LINES_PER_PAGE
from tests.factories import make_film, make_prediction
from tests.moderation.helpers import build_subtitles, get_answer_summary, make_predicted_film
from tests.web.moderation.helpers import get_review_page, parse_html, post_action, submit_action


@pytest.fixture
def long_film(db):
    film = make_film()
    lines = [f"Sailor number {n} waves." for n in range(1000)]
    script = store_script(film, build_subtitles(*lines), "upload", "long.srt")
    details = make_prediction(film, script=script).details
    details["evidence"] = [{"at": "00:11:40", "text": lines[700], "topic": "sex", "line": 700}]
    Prediction.objects.update(details=details)
    return film


def test_evidence_is_shown_with_context_lines(moderator_client, long_film):
    [passage] = get_review_page(moderator_client, long_film).select(".passage")
    assert [line.span.text.split()[2] for line in passage.select("li")] == [
        str(n) for n in range(698, 703)
    ]
    assert "number 700" in passage.select_one(".hit").text


def test_a_long_script_is_paged_searched_and_opened_at_a_line(moderator_client, long_film):
    assert (
        len(get_review_page(moderator_client, long_film).select("#script .lines li"))
        == LINES_PER_PAGE
    )
    assert (
        "number 700"
        in get_review_page(moderator_client, long_film, line=700).select_one("#script .hit").text
    )
    [found] = get_review_page(moderator_client, long_film, find="NUMBER 987").select(
        "#script .lines li"
    )
    assert "line=987" in found.a["href"]


@pytest.mark.parametrize("value", ["", "x", "-1", "9" * 30, "\0"])
def test_malformed_query_parameters_are_ignored(moderator_client, long_film, value):
    query = dict.fromkeys(["script", "line", "page", "find", "report", "entry"], value)
    assert get_review_page(moderator_client, long_film, **query).h1.text == str(long_film)
    for name in ("moderation-queue", "moderation-log"):
        assert (
            moderator_client.get(
                reverse(name), dict.fromkeys(["q", "film", "page"], value)
            ).status_code
            == 200
        )


def test_an_unreadable_script_shows_the_error(moderator_client):
    film = make_film()
    store_script(film, b"\x89PNG\r\n\x1a\n" + bytes(100), "import")
    assert get_review_page(moderator_client, film).select_one("#script .notice.error").text


def test_untrusted_text_is_escaped(moderator_client):
    markup = '<b id="planted">x</b>'
    film = make_film(markup)
    submit_report(film, "wrong_film", markup, title=markup, service_id=markup)
    page = get_review_page(moderator_client, film)
    assert page.select_one("blockquote").text == markup
    for element in (page, parse_html(moderator_client.get(reverse("moderation-queue")))):
        assert not element.select("#planted")


def test_any_title_can_be_found_and_rated(moderator_client):
    film = make_film("The Quiet Quay")
    link = parse_html(
        moderator_client.get(reverse("moderation-queue"), {"q": "quiet qu"})
    ).select_one("[data-row]")
    post_action(
        moderator_client,
        film,
        parse_html(moderator_client.get(link["href"])),
        "rate",
        rating="R",
        reason="Gory",
    )
    assert get_answer_summary(film) == ("reviewed", "R", "R")


def test_each_rating_choice_previews_its_answer_given_a_certificate(moderator_client):
    page = get_review_page(moderator_client, make_film(certificate="PG"))
    assert "R shows Official PG, may reach R" in page.select_one("#rate").text
    assert "R shows Reviewed R" in page.select_one("#dispute").text


@pytest.mark.parametrize("rating", ["G", "not a rating"])
def test_a_stale_form_keeps_its_input_and_can_be_resubmitted(
    moderator_client, make_action_request, rating
):
    film = make_predicted_film("PG")
    stale = get_review_page(moderator_client, film)
    actions.set_rating(make_action_request(film), "R")

    page = parse_html(
        post_action(moderator_client, film, stale, "rate", rating=rating, reason="I watched it all")
    )
    assert "mona: set a rating" in page.select_one("[role=alert]").text
    assert page.select_one("#rate[open] [name=reason]")["value"] == "I watched it all"
    assert get_answer_summary(film) == ("reviewed", "R", "R")

    post_action(moderator_client, film, page, "rate", rating="G", reason="I watched it all")
    assert get_answer_summary(film) == ("reviewed", "G", "G")


def test_another_films_snapshot_token_is_rejected(moderator_client):
    film, other = make_predicted_film(), make_predicted_film()
    assert (
        post_action(
            moderator_client, film, get_review_page(moderator_client, other), "confirm"
        ).status_code
        == 400
    )


def test_a_wrong_match_is_fixed_by_choosing_among_candidates(moderator_client):
    film, right_film = make_predicted_film("PG"), make_film(year=1999, certificate="R")
    submit_report(film, "wrong_film", title="Harbour Lights (4K)", service="hulu", service_id="h1")
    page = get_review_page(moderator_client, film)
    card = {
        name: page.select_one(f"#match-{name}")["value"]
        for name in ("title", "service", "service_id")
    }

    page = parse_html(
        post_action(moderator_client, film, page, "match", right_film="harbour lights", **card)
    )
    assert {element["value"] for element in page.select("[name=right_film]")} == {
        film.pk,
        right_film.pk,
    }
    post_action(
        moderator_client,
        film,
        page,
        "match",
        right_film=right_film.pk,
        reason="The older one",
        **card,
    )
    assert Pin.objects.values_list("film", "service_id").get() == (right_film.pk, "h1")


def test_a_bad_upload_is_refused_with_the_readers_message(moderator_client):
    film = make_predicted_film()
    upload = SimpleUploadedFile("poster.srt", b"\x89PNG\r\n\x1a\n" + bytes(100))
    fields = {"file": upload, "script": film.scripts.get().pk, "reason": "Better"}
    page = parse_html(
        post_action(
            moderator_client, film, get_review_page(moderator_client, film), "upload", **fields
        )
    )
    assert page.select_one("#upload .errorlist").text
    assert not film.scripts.get().rejected


def test_an_entry_older_than_the_history_is_reached_from_the_log(
    moderator_client, make_action_request, monkeypatch
):
    monkeypatch.setattr(review_page, "MAX_HISTORY_ROWS", 1)
    film = make_predicted_film()
    submit_report(film, "too_low")
    old = actions.dismiss_case(make_action_request(film))
    actions.confirm_answer(make_action_request(film))

    link = parse_html(moderator_client.get(reverse("moderation-log"))).select("[data-row]")[-1]
    assert parse_html(moderator_client.get(link["href"])).select(f"[name=entry][value='{old.pk}']")


@pytest.mark.parametrize("action", ["rate", "reject"])
def test_a_repeated_submission_acts_once_and_reports_no_error(moderator_client, action):
    film = make_predicted_film("PG")
    page = get_review_page(moderator_client, film)
    fields = {"rating": "R", "script": film.scripts.get().pk, "reason": "Gory"}
    for _ in range(2):
        assert post_action(moderator_client, film, page, action, **fields).status_code == 302

    first, second = get_review_page(moderator_client, film).select("main > .notice")
    assert str(film) in first.text and first.text in second.text and "done once" in second.text
    assert film.actions.count() == 1


def test_a_missing_reason_focuses_the_reason_field(moderator_client):
    film = make_predicted_film("R")
    page = submit_action(moderator_client, film, "rate", rating="G")
    assert [field["id"] for field in page.select("[autofocus]")] == ["rate-reason"]


@pytest.mark.parametrize("path", ["/moderation/films/{}/", "/admin/ratings/film/{}/delete/"])
def test_an_action_after_signing_out_says_that_nothing_changed(client, db, path):
    film = make_film()
    referrer = f"http://testserver/moderation/films/{film.pk}/"
    response = client.post(path.format(film.pk), follow=True, headers={"Referer": referrer})
    assert "expired, so nothing was changed" in response.text
    assert response.context["next"] == referrer
    assert "expired" not in client.get(path.format(film.pk), follow=True).text


def test_a_refetch_says_when_no_source_is_on(moderator_client):
    url = reverse("moderation-fetch", args=[make_film().pk])
    assert "No source is on" in moderator_client.post(url, follow=True).text
