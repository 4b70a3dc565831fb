"""Every way into a title, including the player's own address."""

import pytest
from playwright.sync_api import expect

from tests.browser import find_serious_violations
from tests.extension.chromium import build_profile
from tests.extension.mock_site import (
    build_billboard,
    build_grid,
    build_modal,
    build_page,
    build_video,
    get_netflix_id,
    locate_badge,
)

pytestmark = pytest.mark.browser

PRIME_URL = "https://www.primevideo.com/detail/B000000001"
PRIME_VIEW = '<div data-testid="atf-component-next-gen"><h1>Harsh</h1></div>'


@pytest.fixture(autouse=True)
def active_profile(browser, server):
    server.add_answer("official", "Mild", "PG")
    server.add_answer("official", "Harsh", "R")
    server.add_answer("labelled", "Cartoon", "G", label="TV-Y", kind="series")
    browser.set_active_profiles(build_profile("Ada", "PG", unchecked="clear"))


def open_player(browser, title):
    url = f"https://www.netflix.com/watch/{get_netflix_id(title)}"
    return browser.open_page(build_page(build_video()), url)


def navigate_to_player(page, player_id):
    script = """([id, html]) => {
        history.pushState(null, "", `/watch/${id}`);
        document.body.replaceChildren(new Range().createContextualFragment(html));
    }"""
    page.evaluate(script, [player_id, build_video()])


def expect_paused(page):
    page.evaluate("void document.querySelector('video').play().catch(() => {})")
    expect(page.locator("video")).to_have_js_property("paused", True)


def expect_playing(page):
    page.wait_for_function("document.querySelector('video').currentTime > 0")
    expect(page.locator("matinee-player")).to_have_count(0)
    expect(page.locator("video")).to_have_js_property("paused", False)


def test_a_direct_visit_to_the_player_follows_the_cards_decision(browser):
    page = browser.open_page(build_page(build_grid("Mild", "Harsh")))
    expect(locate_badge(page, "Harsh")).to_contain_text("Over the limit")
    expect_playing(open_player(browser, "Mild"))

    player = open_player(browser, "Harsh")
    cover = player.get_by_role("dialog")
    expect(cover).to_contain_text("Harsh (2019)Over the PG limit.")
    player.keyboard.press("Escape")
    expect_paused(player)
    assert [item for item in find_serious_violations(player) if "matinee-" in item] == []
    cover.get_by_role("button", name="Play anyway").click()
    expect_playing(player)


def test_an_unidentified_player_asks_only_while_a_child_is_watching(browser):
    player = open_player(browser, "Never seen")
    expect(player.get_by_role("dialog")).to_contain_text("cannot tell which title")
    expect_paused(player)
    browser.set_active_profiles()
    expect_playing(player)


def test_the_episodes_of_a_series_that_passes_play_without_asking(browser, server):
    page = browser.open_page(build_page(build_billboard("Cartoon")))
    expect(page.locator("matinee-badge")).to_have_attribute("data-rating", "G")
    page.get_by_role("link", name="Play").click()
    for episode_id in ("701", "702"):
        navigate_to_player(page, episode_id)
        expect_playing(page)
    page.go_back()
    expect(page.get_by_role("dialog")).to_contain_text("cannot tell which title")


def test_play_anyway_carries_over_to_that_titles_player_only(browser):
    page = browser.open_page(build_page(build_modal("Harsh")))
    expect(page.get_by_text("Over the limit")).to_be_visible()
    page.get_by_role("link", name="Play").click()
    page.get_by_role("button", name="Play anyway").click()
    page.wait_for_function("played.length")
    navigate_to_player(page, get_netflix_id("Harsh"))
    expect_playing(page)
    navigate_to_player(page, "703")
    expect(page.get_by_role("dialog")).to_contain_text("cannot tell which title")


def test_expanding_a_preview_asks_and_does_not_approve_playback(browser):
    page = browser.open_page(build_page(build_modal("Harsh", variant="mini")))
    expect(page.get_by_text("Over the limit")).to_be_visible()
    page.get_by_role("button", name="Expand").click()
    assert page.evaluate("played") == []
    page.get_by_role("button", name="Open anyway").click()
    page.wait_for_function("played.length")
    page.get_by_role("link", name="Play").click()
    expect(page.get_by_text("Play it anyway?")).to_be_visible()
    assert page.evaluate("played") == ["Expand"]


def test_a_trailer_card_and_an_autoplay_address_ask(browser):
    trailer = """<article data-card-title="Harsh: Teaser" data-card-entity-type="Trailer">
        <a href="/detail/B000000009">Teaser</a></article>"""
    html = build_page(f"<main>{PRIME_VIEW}{trailer}</main>", build_video())
    page = browser.open_page(html, f"{PRIME_URL}?autoplay=1")
    page.get_by_role("button", name="Go back").click()
    expect_paused(page)
    page.get_by_role("link", name="Teaser").click()
    expect(page.get_by_text("Play it anyway?")).to_be_visible()
    assert page.evaluate("played") == []


def test_a_preview_is_paused_and_badged_while_the_server_hangs(browser, server):
    server.response_gate.clear()
    html = build_billboard("Mild").replace("</section>", f"{build_video()}</section>")
    page = browser.open_page(build_page(html))
    expect(page.locator("matinee-badge span")).to_have_text("Checking…")
    expect_paused(page)
    server.response_gate.set()
    expect_playing(page)
