"""Allow and Block, across views, children and outages."""

import pytest
from playwright.sync_api import expect

from tests.extension.chromium import build_profile
from tests.extension.mock_site import (
    build_billboard,
    build_grid,
    build_page,
    locate_badge,
    locate_tile,
    open_card,
)

pytestmark = pytest.mark.browser


def block_in_search(browser, title):
    search = browser.open_extension_page(f"search.html?q={title}")
    search.locator("matinee-badge").get_by_role("button").click()
    search.get_by_role("button", name="Block", exact=True).click()
    expect(search.locator("matinee-badge")).to_contain_text("Blocked")
    search.close()


def test_a_block_in_search_replaces_an_allow_and_covers_every_view(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    answer = server.add_answer("official", "Salt Road", "PG", uncertain=True)
    answer["ceiling"] = None
    options = browser.open_extension_page("options.html")
    page = browser.open_page(build_page(build_billboard("Salt Road"), build_grid("Salt Road")))
    card = open_card(page, "Salt Road")
    card.get_by_role("button", name="Allow").click()
    expect(card).to_contain_text("allowed this listing only")
    exceptions = options.locator(".profile li span")
    expect(exceptions).to_have_text(["Allowed: Salt Road · one listing only"])

    answer.update(uncertain=False, ceiling="PG")
    block_in_search(browser, "Salt Road")
    expect(exceptions).to_have_text(["Blocked: Salt Road (2019)"])
    page.bring_to_front()
    expect(page.locator("matinee-badge .blocked")).to_have_count(2)
    page.get_by_role("link", name="Play").click()
    assert page.evaluate("played") == []


def test_a_hidden_card_is_allowed_from_the_popup(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG", over="hide"))
    server.add_answer("official", "Harsh", "R")
    page = browser.open_page(build_page(build_grid("Harsh")))
    expect(locate_tile(page, "Harsh")).to_be_hidden()
    popup = browser.open_popup(page)
    popup.get_by_text("Hidden on this page (1)").click()
    popup.locator("matinee-badge").get_by_role("button").click()
    popup.get_by_role("button", name="Allow").click()
    expect(open_card(page, "Harsh")).to_contain_text("allowed this title on every site")


def test_allowing_for_two_children_asks_before_removing_a_block(browser, server):
    server.add_answer("official", "Teen", "PG-13")
    profiles = [build_profile("Ada", "PG"), build_profile("Ben", "PG")]
    browser.update_settings(profiles=profiles, watching=["Ada"])
    block_in_search(browser, "Teen")
    browser.update_settings(watching=["Ada", "Ben"])
    page = browser.open_page(build_page(build_grid("Teen")))
    open_card(page, "Teen").get_by_role("button", name="Allow").click()
    page.get_by_role("button", name="Keep the block").click()
    stored = browser.load_settings()["profiles"]
    assert [[item["allow"] for item in profile["exceptions"]] for profile in stored] == [
        [False],
        [],
    ]
    open_card(page, "Teen").get_by_role("button", name="Allow").click()
    page.get_by_role("button", name="Remove the block").click()
    expect(locate_tile(page, "Teen")).to_have_attribute("data-matinee", "clear")


def test_an_outage_clears_nothing_for_a_profile_that_shows_unchecked_titles(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG", unchecked="clear"))
    server.add_answer("official", "Mild", "G")
    block_in_search(browser, "Mild")
    server.is_failing = True
    page = browser.open_page(build_page(build_grid("Mild", "Harsh")))
    expect(locate_badge(page, "Mild")).to_contain_text("Blocked")
    expect(locate_badge(page, "Harsh")).to_contain_text("Waiting for the server")
    expect(page.locator("[data-matinee=blur]")).to_have_count(2)
