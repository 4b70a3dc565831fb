import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ratings.models import Plot, Prediction, StaleTitle
from ratings.moderation.flags import raise_flags
from ratings.predictions.evidence import PlotText, store_certificates, store_plots
from tests.factories import make_episode_prediction, make_film, make_prediction
from tests.ml.paper.synthetic_corpus import make_marker_subtitles
from tests.moderation.helpers import (
    SPANISH_SUBTITLES,
    build_subtitles,
    get_answer_summary,
    list_queued_films,
    make_predicted_film,
)
from tests.web.moderation.helpers import get_review_page, submit_action

STORED_TEXT = "A keeper tends the lamp. He kills a sailor. The ship leaves."
PROPOSED_TEXT = "A keeper tends the lamp. He greets a sailor. The ship leaves."


def upload_script(client, film, content, **fields):
    file = SimpleUploadedFile("new.srt", content)
    return submit_action(client, film, "upload", file=file, reason="Better", **fields).main.text


def propose_plot(film, text=PROPOSED_TEXT):
    store_plots([PlotText(film.pk, text, revision=2)], "wikipedia", is_trusted=False)
    Plot.objects.update(awaits_review=True)
    StaleTitle.objects.all().delete()
    raise_flags()


def get_text_hash(client, film):
    return get_review_page(client, film).select_one("#accept-plot-text_hash")["value"]


def undo_last_action(client, film):
    submit_action(client, film, "undo", entry=film.actions.latest("pk").pk, reason="Mistake")


@pytest.fixture
def film(db):
    film = make_film()
    store_plots(
        [PlotText(film.pk, STORED_TEXT, "Harbour Lights", 1)], "wikipedia", is_trusted=False
    )
    details = make_prediction(film, "R", basis=["plot", "certificates"]).details
    sentence = {"at": "2", "text": "He kills a sailor.", "topic": "violence", "line": 1}
    Prediction.objects.update(details=details | {"plot_evidence": [sentence]})
    return film


@pytest.mark.parametrize(
    ("content", "message"),
    [(SPANISH_SUBTITLES, "Spanish"), (build_subtitles(*["We sail at dawn."] * 12), "Too little")],
    ids=["spanish", "short"],
)
def test_an_unratable_file_never_replaces_a_script(moderator_client, content, message):
    film = make_predicted_film("R")
    script = film.scripts.get()
    assert message in upload_script(moderator_client, film, content, script=script.pk)
    assert list(film.scripts.filter(rejected=False)) == list(film.scripts.all()) == [script]
    assert get_answer_summary(film) == ("predicted", "R", "R")


def test_the_page_shows_the_basis_plot_and_certificates(moderator_client, film):
    store_certificates([(film.pk, "GB", "15")], "wikidata")
    page = get_review_page(moderator_client, film)
    facts = page.select_one(".facts").text
    assert "plot summary and certificates in other countries" in facts and "GB 15" in facts
    assert STORED_TEXT in page.select_one("#plot .reader").text
    assert page.select_one("#plot .entries").text == "He kills a sailor.Violence"
    assert "CC BY-SA" in page.select_one("#plot").text
    assert not page.select("#accept-plot")


def test_a_milder_plot_opens_a_case_and_accepting_it_can_be_undone(moderator_client, film):
    propose_plot(film)
    assert list_queued_films() == [film]
    diff = get_review_page(moderator_client, film).select(".plot del, .plot ins")
    assert [element.text for element in diff] == ["He kills a sailor.", "He greets a sailor."]

    text_hash = get_text_hash(moderator_client, film)
    submit_action(moderator_client, film, "accept-plot", text_hash=text_hash)
    assert Plot.objects.get().text == STORED_TEXT, "a reason is required"
    submit_action(moderator_client, film, "accept-plot", text_hash=text_hash, reason="It is true")
    assert Plot.objects.values_list("text", "revision").get() == (PROPOSED_TEXT, 2)
    assert list_queued_films() == []
    assert StaleTitle.objects.all().delete()[0] == 1

    undo_last_action(moderator_client, film)
    assert Plot.objects.values_list("text", "revision").get() == (STORED_TEXT, 1)
    assert list_queued_films() == [film] and StaleTitle.objects.exists()


def test_a_kept_plot_is_flagged_again_only_by_undo_or_another_text(moderator_client, film):
    propose_plot(film)
    text_hash = get_text_hash(moderator_client, film)
    submit_action(moderator_client, film, "keep-plot", text_hash=text_hash)
    assert Plot.objects.values_list("text", "awaits_review").get() == (STORED_TEXT, False)
    undo_last_action(moderator_client, film)
    assert list_queued_films() == [film]

    submit_action(moderator_client, film, "keep-plot", text_hash=text_hash)
    propose_plot(film)
    assert list_queued_films() == []
    propose_plot(film, "Nothing happens.")
    assert list_queued_films() == [film]


def test_a_text_that_was_not_shown_cannot_be_accepted(moderator_client, film):
    propose_plot(film)
    stale_hash = get_text_hash(moderator_client, film)
    propose_plot(film, "Nothing happens.")
    page = submit_action(moderator_client, film, "accept-plot", text_hash=stale_hash, reason="Yes")

    assert Plot.objects.get().text == STORED_TEXT
    assert page.select_one("#accept-plot-text_hash")["value"] == get_text_hash(
        moderator_client, film
    )


def test_a_series_takes_episode_scripts_rejections_and_verdicts(moderator_client):
    series, content = make_film(kind="series", label="TV-PG"), make_marker_subtitles("G", cues=220)
    make_episode_prediction(series, 1, 1, "PG")
    harsh_script = make_episode_prediction(series, 2, 5, "R").script
    page = get_review_page(moderator_client, series)
    assert "S02E05" in page.select_one("#episodes").text
    assert f"script no. {harsh_script.pk} reads as R" in page.main.text

    assert "Give the season" in upload_script(moderator_client, series, content)
    assert "for S03E01" in upload_script(
        moderator_client, series, content, season=3, episode_number=1
    )
    submit_action(moderator_client, series, "reject", script=harsh_script.pk, reason="Another show")
    assert get_answer_summary(series)[2] == "PG"
    undo_last_action(moderator_client, series)
    assert get_answer_summary(series)[2] == "R"

    upload_script(moderator_client, series, content + b"\n", script=harsh_script.pk)
    assert harsh_script.episode.scripts.get(rejected=False).file_name == "new.srt"
    submit_action(moderator_client, series, "rate", rating="PG-13")
    assert get_answer_summary(series) == ("reviewed", "PG-13", "PG-13")
