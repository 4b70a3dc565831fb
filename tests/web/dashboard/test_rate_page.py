import gzip
from base64 import b64decode
from contextlib import ExitStack

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ml.profanity import mask_profanity
from ml.samples import MILD, SAMPLES, STRONG
from ml.scripts import MAX_SCRIPT_BYTES, read_file
from ml.types import DIALOGUE_DISCLAIMER
from ratings.models import Film
from ratings.uploads import rating
from ratings.uploads.review import MAX_LINES_SHOWN
from ratings.uploads.worker_process import QueueFullError
from tests.ml.factories import format_srt, make_timed_script
from tests.ml.screenplays import build_screenplay_text

pytestmark = [pytest.mark.django_db, pytest.mark.slow]

PROFANE_CUE = "\n\n9999\n01:00:00,000 --> 01:00:02,000\nGet the fuck out of my kitchen.\n"


def upload_file(client, content, name="film.srt", **fields):
    return client.post("/rate/", {"file": SimpleUploadedFile(name, content), **fields})


def parse_visible_html(response):
    page = BeautifulSoup(response.text, "html.parser")
    for hidden in page.select("[hidden]"):
        hidden.decompose()
    return page


def test_an_upload_gets_the_report_with_its_lines_masked_and_is_not_stored(client):
    with CaptureQueriesContext(connection) as captured:
        response = upload_file(client, gzip.compress(STRONG.path.read_bytes()), "<i>.srt.gz")
    page = parse_visible_html(response)
    assert page.select_one(".badge").text == "Likely R"
    assert page.h1.text == "<i>.srt.gz"
    assert DIALOGUE_DISCLAIMER in page.text
    assert "f***" in "".join(line.text for line in page.select(".hit"))
    assert mask_profanity(page.text) == page.text
    assert "no-store" in response["Cache-Control"]
    assert all("SELECT" in query["sql"] for query in captured)


def test_pasted_text_is_rated_like_its_file(client):
    pasted = client.post("/rate/", {"text": MILD.path.read_text(), "file": "", "target": ""})
    uploaded = upload_file(client, MILD.path.read_bytes())
    assert pasted.context["assessment"].status == "rated"
    assert pasted.context["assessment"] == uploaded.context["assessment"]


def test_a_target_lists_the_lines_to_cut(client):
    content = MILD.path.read_bytes() + PROFANE_CUE.encode()
    response = upload_file(client, content, target="PG", genres=MILD.genres)
    assert "Get the fuck out of my kitchen." in [
        cut.text for cut in response.context["review"].edit.cuts
    ]
    assert "To reach PG" in response.text
    assert (
        "Nothing needs cutting" in upload_file(client, MILD.path.read_bytes(), target="PG-13").text
    )


def test_the_cut_list_locates_each_sentence_and_its_download_rates_as_promised(client):
    speech = "We have been over this. " * 20 + "Get the fuck out of my kitchen. Please go."
    content = build_screenplay_text(read_file(MILD.path).lines, [speech] * 12, ["Ann lies naked."])
    response = upload_file(client, content.encode(), "Draft 2.txt", target="PG-13")
    page = parse_visible_html(response)
    cut_list, action_list = page.select("#cut-list .sentences")
    assert len(cut_list.select("li")) >= 11
    first = cut_list.li
    assert first.select_one(".context").text == "INT. BOATHOUSE - NIGHT · VINCE"
    assert first.select_one(".at").text.startswith("page ")
    assert first.select_one(".sentence").text == "Get the f*** out of my kitchen."
    assert first.mark.text == "f***"
    assert action_list.mark.text == "naked"

    link = page.find("a", string="Download the edited script")
    assert link["download"] == "Draft 2.edited.fountain"
    edited = b64decode(link["href"].partition(",")[2])
    assert edited.count(b"fuck") <= 1
    assert edited.count(b"Please go.") == 12
    afresh = upload_file(client, edited, link["download"]).context["assessment"]
    assert afresh == response.context["review"].edit.result
    assert afresh.probabilities["R"] < 0.3


def test_a_file_replaces_text_that_was_pasted_before(client):
    response = upload_file(client, STRONG.path.read_bytes(), text="Too short, and refused.")
    assert response.context["assessment"].rating == "R"
    assert "The file was rated, not the pasted text" in response.text


@pytest.mark.parametrize(
    ("name", "fields", "expected_status", "is_episode"),
    [
        ("harbour.srt", {"kind": "", "runtime_minutes": ""}, "abstained", False),
        ("Harbour.S01E02.srt", {"kind": ""}, "rated", True),
        ("Harbour.S01E02.srt", {"kind": "film"}, "abstained", False),
        ("harbour.srt", {"kind": "episode"}, "rated", True),
        ("harbour.srt", {"kind": "short"}, "rated", False),
        ("harbour.srt", {"kind": "episode", "runtime_minutes": "60"}, "abstained", False),
    ],
)
def test_the_kind_comes_from_the_form_or_the_file_name(
    client, name, fields, expected_status, is_episode
):
    lines = read_file(MILD.path).lines
    content = format_srt(make_timed_script(lines, minutes=22)).encode()
    response = upload_file(client, content, name, **fields)
    assert response.context["assessment"].status == expected_status
    assert ("On the TV scale" in response.text) == is_episode


def test_a_bad_running_time_is_named_and_the_text_is_kept(client):
    response = client.post("/rate/", {"text": "Good morning.", "runtime_minutes": "0"})
    assert response.status_code == 400
    assert "Runtime minutes: " in response.text
    assert "Good morning." in response.text


def test_a_request_over_the_body_limit_gets_the_form_with_a_message(client):
    response = client.post("/rate/", {"text": "Hello"}, CONTENT_LENGTH=str(40_000_000))
    assert response.status_code == 413
    assert "too large" in parse_visible_html(response).select_one("[role=alert]").text


def test_too_little_text_gets_no_rating_and_is_not_lost(client):
    page = parse_visible_html(
        client.post("/rate/", {"text": "Good morning. What a lovely day it is."})
    )
    assert "Too little text" in page.select_one("[role=alert]").text
    assert "lovely day" in page.textarea.text
    assert not page.select(".badge")


@pytest.mark.parametrize(
    ("content", "status", "expected_message"),
    [
        (b"", 200, "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), 200, "No rating"),
        (gzip.compress(bytes(MAX_SCRIPT_BYTES + 1)), 200, "too large"),
        (bytes(MAX_SCRIPT_BYTES + 1), 413, "too large"),
    ],
    ids=["empty", "picture", "large unpacked", "large"],
)
def test_a_bad_file_has_its_cause_named(client, content, status, expected_message):
    response = upload_file(client, content)
    assert response.status_code == status
    assert expected_message in parse_visible_html(response).select_one("[role=alert]").text


def test_a_very_long_script_is_rated_whole_but_not_shown_whole(client):
    lines = read_file(MILD.path).lines
    text = "\n".join(lines * (MAX_LINES_SHOWN // len(lines) + 1)) + "\n"
    response = client.post("/rate/", {"text": text + "Fuck you.\n" * 12})
    assert response.context["assessment"].rating == "R"
    assert "too long to show" in response.text


def test_a_full_queue_rejects_uploads_but_not_lookups(client):
    with ExitStack() as slots:
        with pytest.raises(QueueFullError):
            for _ in range(8):
                slots.enter_context(rating.worker.acquire_slot())
        for url in ("/rate/", "/api/v1/rate"):
            response = client.post(url, {"text": "Hello"})
            assert (response.status_code, response["Retry-After"]) == (503, "10")
        lookup = client.post("/api/v1/lookup", {"titles": [{"title": "A"}]}, "application/json")
        assert lookup.status_code == 200


def test_the_demo_has_the_models_answers_and_stays_out_of_the_catalogue(client):
    posters = parse_visible_html(client.get("/demo/")).select(".poster")
    for sample, poster in zip(SAMPLES, posters, strict=True):
        rated = parse_visible_html(
            upload_file(client, sample.path.read_bytes(), genres=sample.genres)
        )
        report = parse_visible_html(client.get(poster.a["href"]))
        assert report.h1.text == sample.title
        assert len({page.select_one(".badge").text for page in (poster, rated, report)}) == 1
    assert not Film.objects.exists()
