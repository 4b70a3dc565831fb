import pytest

from ratings.catalogue.matching import match_titles
from ratings.catalogue.query import Query
from ratings.models import Pin, Report, ServiceId
from ratings.moderation.reports import submit_report
from tests.factories import make_film
from tests.web.moderation.helpers import get_review_page, submit_action

TITLE = "Harbour Lights"


@pytest.fixture
def wrong_film(db):
    return make_film(TITLE, year=2015, certificate="PG")


@pytest.fixture
def right_film(db):
    return make_film("Quay", year=1999, certificate="R")


@pytest.fixture
def fix_match(moderator_client, wrong_film, right_film):
    def submit(**card):
        fields = {"right_film": right_film.pk, "reason": "Another film", **card}
        return submit_action(moderator_client, wrong_film, "match", **fields).main.text

    return submit


def match_card(**card):
    [match] = match_titles([Query(**card)])
    return list(match.films)


@pytest.mark.parametrize("title", [TITLE, f"{TITLE} (2015)"])
def test_a_card_with_a_year_needs_that_year(
    moderator_client, fix_match, wrong_film, right_film, title
):
    card = {"title": title, "year": 2015, "service": "hulu"}
    submit_report(wrong_film, "wrong_film", **card)
    assert (
        get_review_page(moderator_client, wrong_film).select_one("#match-year")["value"] == "2015"
    )
    assert "Give that year" in fix_match(title=title, service="hulu")
    assert not Pin.objects.exists()

    assert "Fixed a match" in fix_match(**card)
    assert match_card(**card) == [right_film]
    assert not Report.objects.get().is_open


@pytest.mark.parametrize("name", ["Prime Video", "amazon prime", "PRIME"])
def test_a_services_display_name_is_accepted(fix_match, right_film, name):
    assert "Fixed a match" in fix_match(service=name, service_id="B01")
    assert match_card(title=TITLE, service="prime", service_id="B01") == [right_film]


def test_an_unknown_service_is_refused(fix_match):
    assert "No lookup uses that service" in fix_match(title=TITLE, service="Netflics")
    assert not Pin.objects.exists()


@pytest.mark.parametrize("is_reported", [False, True])
def test_a_title_pin_is_refused_for_a_card_with_a_linked_id(
    fix_match, wrong_film, right_film, is_reported
):
    card = {"title": TITLE, "service": "netflix", "service_id": "81"}
    ServiceId.objects.create(film=wrong_film, service="netflix", service_id="81")
    if is_reported:
        submit_report(wrong_film, "wrong_film", **card)
    assert "netflix 81" in fix_match(title=TITLE, service="netflix")
    assert not Pin.objects.exists()

    assert "Fixed a match" in fix_match(**card)
    assert match_card(**card) == [right_film]


def test_a_pin_that_changes_no_lookup_is_refused(fix_match, right_film):
    assert "already matched" in fix_match(title=right_film.title)
    assert not Pin.objects.exists()
