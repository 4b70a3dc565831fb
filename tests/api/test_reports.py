import pytest

from ratings.models.moderation import Case, Report
from ratings.moderation import reports
from tests.factories import make_film

pytestmark = pytest.mark.django_db


def post_report(client, **body):
    return client.post("/api/v1/reports", body, "application/json")


def test_a_report_keeps_the_card_that_was_flagged(client):
    card = {"kind": "wrong_film", "title": "Harbor", "service": "netflix", "service_id": "81"}
    card["year"] = 2015
    assert post_report(client, imdb_id=make_film().pk, note=None, **card).status_code == 201
    assert list(Report.objects.values(*card)) == [card]


@pytest.mark.parametrize(
    "invalid_fields", [{"kind": "boring"}, {"note": "x" * 1001}, {"imdb_id": "12"}]
)
def test_a_bad_field_is_named(client, invalid_fields):
    response = post_report(
        client, **{"imdb_id": make_film().pk, "kind": "too_low", **invalid_fields}
    )
    assert response.status_code == 400
    assert response.json()["error"]["fields"].keys() == invalid_fields.keys()
    assert not Report.objects.exists()


def test_a_film_that_is_not_in_the_catalogue_cannot_be_reported(client):
    response = post_report(client, imdb_id="tt0000404", kind="too_low")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found")


def test_a_repeated_report_counts_once_and_keeps_its_note(client):
    body = {"imdb_id": make_film().pk, "kind": "too_low"}
    post_report(client, **body)
    risk = Case.objects.get().risk
    for note in ("", "A beheading"):
        assert "counts once" in post_report(client, **body, note=note).json()["message"]
    assert Case.objects.get().risk == risk
    assert set(Report.objects.values_list("note", "count")) == {("", 1), ("A beheading", 0)}
    assert "127.0.0.1" not in str(list(Report.objects.values()))

    client.post("/api/v1/reports", body, "application/json", REMOTE_ADDR="127.0.0.2")
    assert Case.objects.get().risk == 2 * risk


def test_a_report_counts_again_after_its_case_is_closed(client):
    body = {"imdb_id": make_film().pk, "kind": "too_low"}
    post_report(client, **body)
    Report.objects.update(is_open=False)
    post_report(client, **body)
    assert Report.objects.get(is_open=True).count == 1


def test_a_line_break_counts_as_one_character(client):
    note = "\r\n".join(["x" * 110] * 9)
    response = post_report(client, imdb_id=make_film().pk, kind="too_low", note=note)
    assert response.status_code == 201
    assert len(Report.objects.get().note) == 998


def test_the_31st_note_is_kept_and_one_past_the_limit_is_refused(client, monkeypatch):
    body = {"imdb_id": make_film().pk, "kind": "too_low"}
    for number in range(31):
        post_report(client, **body, note=f"Note {number}")
    assert Report.objects.filter(note="Note 30").exists()

    monkeypatch.setattr(reports, "MAX_OPEN_PER_FILM", 31)
    response = post_report(client, **body, note="One more")
    assert (response.status_code, response.json()["error"]["code"]) == (409, "too_many_reports")
