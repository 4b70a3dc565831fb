import pytest

from ratings.models.moderation import Case, Report
from ratings.moderation import reports
from ratings.moderation.flags import raise_flags
from ratings.moderation.reports import submit_report
from tests.factories import make_film
from tests.moderation.helpers import get_answer_summary, list_queued_films, make_predicted_film

pytestmark = pytest.mark.django_db


def test_reports_merge_into_one_case_and_never_change_the_answer():
    film = make_predicted_film("R")
    for note in ("", "", "Far too harsh", "  Far too\nharsh "):
        submit_report(film, "too_high", note)

    assert Case.objects.count() == 1
    assert set(Report.objects.values_list("note", "count")) == {("", 2), ("Far too harsh", 2)}
    assert get_answer_summary(film) == ("predicted", "R", "R")


@pytest.mark.parametrize("limit", ["MAX_OPEN_PER_FILM", "MAX_OPEN"])
def test_past_a_limit_a_note_is_refused_and_a_plain_report_is_counted(monkeypatch, limit):
    monkeypatch.setattr(reports, limit, 3)
    film = make_film()
    for number in range(3):
        submit_report(film, "too_low", f"Note {number}")
    with pytest.raises(reports.ReportLimitError):
        submit_report(film, "too_low", "Note 3")
    for number in range(7):
        submit_report(film, "too_low", title=f"Card {number}")

    assert Report.objects.count() == 4
    assert Report.objects.get(note="", title="").count == 7


def test_too_low_on_a_popular_mild_film_comes_first():
    too_high = make_predicted_film("R", lookups=5000)
    already_adult = make_predicted_film("R", lookups=50)
    unpopular = make_predicted_film("PG", lookups=5)
    popular = make_predicted_film("PG", lookups=50)
    submit_report(too_high, "too_high")
    for film in (already_adult, unpopular, popular):
        submit_report(film, "too_low")

    assert list_queued_films() == [popular, unpopular, already_adult, too_high]


def test_duplicate_reports_raise_priority_only_up_to_a_cap():
    spammed, watched = make_predicted_film(lookups=1), make_predicted_film(lookups=20)
    submit_report(watched, "too_low")
    for _ in range(20):
        submit_report(spammed, "too_low")

    assert list_queued_films() == [watched, spammed]


def test_a_case_loses_priority_when_its_film_gets_an_r_certificate():
    first, second = make_predicted_film(lookups=9), make_predicted_film(lookups=3)
    for film in (first, second):
        submit_report(film, "too_low")
    first.certificate = "R"
    first.save(update_fields=["certificate"])
    raise_flags()

    assert list_queued_films() == [second, first]
