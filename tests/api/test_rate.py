import json

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from ml.commands.rate import command
from ml.samples import MILD, MODERATE, STRONG
from ratings.api.rate import CutSerializer, EditSerializer, RatingSerializer
from ratings.uploads import rating
from ratings.uploads.worker_process import WorkerProcessError

pytestmark = [pytest.mark.django_db, pytest.mark.slow]


def post_json(client, **body):
    return client.post("/api/v1/rate", body, "application/json")


def test_the_response_matches_the_cli_output(client):
    options = ["--json", "--genre", "Action", "--target", "PG"]
    cli_result = json.loads(CliRunner().invoke(command, [str(MODERATE.path), *options]).stdout)
    with MODERATE.path.open("rb") as file:
        response = client.post("/api/v1/rate", {"file": file, "genres": ["Action"], "target": "PG"})
    assert response.json() == {**cli_result, "path": "middling.srt"}


def test_the_edited_script_is_returned_on_request(client):
    text = MILD.path.read_text() + "\n\n9999\n01:00:00,000 --> 01:00:02,000\nOh. Fuck, fuck!\n"
    result = post_json(client, text=text, target="PG-13", include_edited_script=True).json()
    [cut] = result["lines_to_cut"]
    assert (cut["text"], cut["start"], cut["words"]) == ("Fuck, fuck!", 4, [[0, 4], [6, 10]])
    assert cut.keys() == CutSerializer().fields.keys()
    assert result["edit"].keys() == EditSerializer().fields.keys()
    assert result.keys() >= RatingSerializer().fields.keys()
    afresh = post_json(client, text=result["edited_script"]).json()
    assert afresh["probabilities"] == result["edit"]["probabilities"]


def test_an_episode_gets_a_tv_rating(client):
    result = post_json(client, text=STRONG.path.read_text(), kind="episode").json()
    assert (result["path"], result["kind"], result["tv_rating"]) == ("", "episode", "TV-MA")


def test_an_episode_is_recognized_by_its_file_name(client):
    file = SimpleUploadedFile("Harbour.Patrol.S02E03.srt", STRONG.path.read_bytes())
    result = client.post("/api/v1/rate", {"file": file}).json()
    assert (result["series"], result["season"], result["episode"]) == ("Harbour Patrol", 2, 3)
    assert result["tv_rating"] == "TV-MA"


def test_text_is_accepted_as_json(client):
    assert post_json(client, text=STRONG.path.read_text()).json()["rating"] == "R"


@pytest.mark.parametrize("text", ["Hello there.", " ", "\0\0\0"])
def test_what_cannot_be_rated_has_a_reason_and_no_rating(client, text):
    result = post_json(client, text=text).json()
    assert result["status"] in ("abstained", "error")
    assert result["reason"]
    assert result["rating"] is result["ceiling"] is None


def test_text_that_is_not_unicode_is_refused(client):
    assert "not valid JSON" in post_json(client, text="\ud800").json()["error"]["message"]


def test_a_worker_process_failure_is_reported(client, monkeypatch):
    def raise_worker_error(*arguments):
        raise WorkerProcessError

    monkeypatch.setattr(rating.worker, "call", raise_worker_error)
    assert "45 seconds" in post_json(client, text="Hello").json()["reason"]


def test_exactly_one_script_is_needed(client):
    assert post_json(client, text="").status_code == 400
    with STRONG.path.open("rb") as file:
        assert client.post("/api/v1/rate", {"file": file, "text": "Hello"}).status_code == 400


def test_large_json_is_refused_before_it_is_parsed(client):
    assert post_json(client, text="x" * 5_000_000).status_code == 413
