"""The card that a badge opens, and what a parent can do from it."""

import pytest
from playwright.sync_api import expect

from tests.browser import find_serious_violations
from tests.extension.mock_site import (
    build_grid,
    build_page,
    get_netflix_id,
    locate_badge,
    open_card,
)
from tests.extension.stub_server import build_answer, build_levels

pytestmark = pytest.mark.browser


@pytest.fixture
def page(browser, server):
    server.add_answer("predicted", "Night Ferry", "PG-13", "R", topics=build_levels(0, 2, 1, 0, 3))
    return browser.open_page(build_page(build_grid("Night Ferry", "Other")))


def test_hovering_explains_the_prediction(page, server):
    locate_badge(page, "Night Ferry").hover()
    card = page.get_by_role("dialog", name="Night Ferry (2019)")
    for text in ("Likely PG-13", "could be as strong as R", "cannot show nudity or gore"):
        expect(card).to_contain_text(text)
    expect(card.locator("dd")).to_contain_text(["None", "Moderate", "Mild", "None", "Severe"])
    imdb_id = server.answers["Night Ferry"]["film"]["imdb_id"]
    expect(card.get_by_role("link")).to_have_attribute("href", f"{server.url}/films/{imdb_id}/")
    page.mouse.move(1200, 700)
    expect(card).to_be_hidden()


def test_the_card_works_by_keyboard(page):
    button = page.get_by_role("button", name="Night Ferry (2019): Likely PG-13–R")
    expect(button).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(button).to_have_attribute("aria-expanded", "true")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="More on Matinee")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("button", name="Wrong film")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button).to_be_focused()
    page.wait_for_timeout(300)
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert page.evaluate("played") == []


def test_the_card_has_no_serious_accessibility_violations(page):
    open_card(page, "Night Ferry").get_by_role("button", name="Too low").click()
    assert [
        violation for violation in find_serious_violations(page) if "matinee-" in violation
    ] == []


def test_a_flag_takes_two_clicks_and_never_starts_the_film(page, server):
    card = open_card(page, "Night Ferry")
    card.get_by_role("button", name="Too low").click()
    page.keyboard.type("The last scene")
    card.get_by_role("button", name="Send").click()
    expect(card.get_by_role("status")).to_contain_text("Thank you")
    report = {
        "imdb_id": server.answers["Night Ferry"]["film"]["imdb_id"],
        "kind": "too_low",
        "note": "The last scene",
        "title": "Night Ferry",
        "service": "netflix",
        "service_id": get_netflix_id("Night Ferry"),
    }
    assert server.posts == [("/api/v1/reports", report)]
    assert page.evaluate("played") == []


def test_a_flag_that_fails_keeps_its_note(page, server):
    card = open_card(page, "Night Ferry")
    card.get_by_role("button", name="Wrong film").click()
    card.get_by_label("Note").fill("It is the remake")
    server.is_failing = True
    card.get_by_role("button", name="Send").click()
    expect(card.get_by_role("status")).to_have_text("The server is busy.")
    expect(card.get_by_label("Note")).to_have_value("It is the remake")


def test_check_this_film_leads_to_an_answer(browser, server):
    server.add_answer("unknown", "Copper Moon")
    page = browser.open_page(build_page(build_grid("Copper Moon")))
    open_card(page, "Copper Moon").get_by_role("button", name="Check this film").click()
    expect(page.get_by_role("status")).to_have_text("Asked.")
    server.add_answer("predicted", "Copper Moon", "PG")
    expect(locate_badge(page, "Copper Moon")).to_have_attribute("data-status", "predicted")


def test_a_picked_candidate_is_stored_and_can_be_undone(browser, server):
    results = [
        server.add_answer("official", "Twins I", "PG"),
        server.add_answer("official", "Twins II", "R"),
    ]
    candidates = [{**result, **result["film"]} for result in results]
    server.answers["Twins"] = build_answer("ambiguous", candidates=candidates)
    page = browser.open_page(build_page(build_grid("Twins")))
    open_card(page, "Twins").get_by_role("button", name="Twins II (2019)").click()
    expect(locate_badge(page, "Twins")).to_have_attribute("data-rating", "R")

    second_page = browser.open_page(build_page(build_grid("Twins")))
    expect(locate_badge(second_page, "Twins")).to_have_attribute("data-rating", "R")
    open_card(second_page, "Twins").get_by_role("button", name="Pick again").click()
    expect(locate_badge(second_page, "Twins")).to_have_attribute("data-status", "ambiguous")
