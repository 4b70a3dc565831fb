import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape

from ml.scripts import UnreadableScript, read_script
from ratings.models import Job, Prediction, Script
from ratings.models.moderation import Report
from ratings.moderation.reports import submit_report
from tests.admin.helpers import get_admin_url, post_bulk_action
from tests.factories import make_film, make_prediction
from tests.moderation.helpers import (
    SPANISH_SUBTITLES,
    build_subtitles,
    get_answer_summary,
    list_queued_films,
)

LINE = "The tide is turning."


def upload_script(staff_client, film, name, content, **fields):
    data = {"film": film.pk, "file": SimpleUploadedFile(name, content), **fields}
    return staff_client.post(get_admin_url(Script, "add"), data, follow=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wide.srt", build_subtitles(LINE).decode().encode("utf-16")),
        ("web.vtt", f"WEBVTT\n\n00:01.000 --> 00:03.000\n{LINE}\n".encode()),
        ("draft.fountain", f"INT. LIGHTHOUSE - NIGHT\n\nKEEPER\n{LINE}\n".encode()),
    ],
)
def test_an_upload_is_stored_once_and_queued(staff_client, name, content):
    film = make_film()
    assert upload_script(staff_client, film, name, content).redirect_chain
    repeated = upload_script(staff_client, film, name, content).text
    assert "already stored" in repeated and "successfully" not in repeated

    script = film.scripts.get()
    assert LINE in script.read().lines
    assert Job.objects.filter(kind="rate_script", key=script.pk).exists()


def test_a_bad_file_shows_the_readers_error(staff_client):
    png_bytes = b"\x89PNG\r\n\x1a\n" + bytes(100)
    with pytest.raises(UnreadableScript) as error:
        read_script(png_bytes)
    assert (
        escape(error.value)
        in upload_script(staff_client, make_film(), "poster.srt", png_bytes).text
    )
    assert not Script.objects.exists()


REMOVALS = {
    "reject": lambda staff_client, prediction: staff_client.post(
        get_admin_url(Script, "change", prediction.script_id), {"rejected": "on"}
    ),
    "delete script": lambda staff_client, prediction: staff_client.post(
        get_admin_url(Script, "delete", prediction.script_id), {"post": "yes"}
    ),
    "delete scripts": lambda staff_client, prediction: post_bulk_action(
        staff_client, Script, "delete_selected", [prediction.script], post="yes"
    ),
    "delete prediction": lambda staff_client, prediction: staff_client.post(
        get_admin_url(Prediction, "delete", prediction.pk), {"post": "yes"}
    ),
    "delete predictions": lambda staff_client, prediction: post_bulk_action(
        staff_client, Prediction, "delete_selected", [prediction], post="yes"
    ),
}


@pytest.mark.parametrize("name", REMOVALS)
def test_removing_the_current_prediction_selects_the_next(staff_client, name):
    film = make_film()
    make_prediction(film, "PG-13")
    REMOVALS[name](staff_client, make_prediction(film, "R"))
    assert get_answer_summary(film) == ("predicted", "PG-13", "PG-13")


def test_deleting_the_last_report_closes_its_case(staff_client):
    submit_report(make_film(), "too_low", "Spam")
    post_bulk_action(staff_client, Report, "delete_selected", Report.objects.all(), post="yes")
    assert list_queued_films() == []


def test_a_failed_job_is_retried_with_its_arguments(staff_client):
    job = Job.objects.create(kind="retrain", key="a", state="failed", arguments={"epochs": 2})
    post_bulk_action(staff_client, Job, "retry_failed", [job])
    assert Job.objects.values_list("state", "arguments").get() == ("waiting", {"epochs": 2})


def test_a_foreign_script_is_refused(staff_client):
    assert "Spanish" in upload_script(staff_client, make_film(), "a.srt", SPANISH_SUBTITLES).text
    assert not Script.objects.exists()


def test_a_series_script_needs_its_episode(staff_client):
    series, content = make_film(kind="series"), build_subtitles(LINE)
    assert "Give the season" in upload_script(staff_client, series, "a.srt", content).text
    upload_script(staff_client, series, "a.srt", content, season=0, episode_number=2)
    assert str(series.scripts.get().episode) == "S00E02"
