"""Cases in which a title over the limit could pass, or render unmasked for a frame."""

import re

import pytest
from playwright.sync_api import expect

from tests.extension.chromium import build_profile
from tests.extension.mock_site import (
    add_to_page,
    build_card,
    build_grid,
    build_modal,
    build_page,
    get_netflix_id,
    locate_badge,
    locate_tile,
)
from tests.extension.stub_server import build_answer

pytestmark = pytest.mark.browser

BLURRED = re.compile("blur")


@pytest.fixture(autouse=True)
def active_profile(browser, server):
    server.add_answer("official", "Mild", "PG")
    server.add_answer("official", "Harsh", "R")
    browser.set_active_profiles(build_profile("Ada", "PG"))


def locate_poster(page, title):
    return locate_tile(page, title).locator(".poster")


def open_passing_title(browser, title, *other_titles):
    page = browser.open_page(build_page(build_grid(title, *other_titles)))
    expect(locate_badge(page, title)).to_be_visible()
    expect(locate_poster(page, title)).to_have_css("filter", "none")
    return page


def get_filter_at_next_paint(page, change, argument):
    """Return the last poster's CSS filter in the first frame after `change`."""
    script = f"""async (argument) => {{
        {change};
        await new Promise(requestAnimationFrame);
        return getComputedStyle([...document.querySelectorAll(".poster")].at(-1)).filter;
    }}"""
    return page.evaluate(script, argument)


@pytest.mark.parametrize(
    "html", [build_card("Harsh"), build_modal("Harsh", variant="mini")], ids=["card", "view"]
)
def test_a_new_title_is_blurred_in_its_first_frame(browser, html):
    page = open_passing_title(browser, "Mild")
    add_script = "document.body.insertAdjacentHTML('beforeend', argument)"
    assert "blur" in get_filter_at_next_paint(page, add_script, html)


@pytest.mark.parametrize("distance", [0, 9000])
def test_a_recycled_card_is_blurred_in_its_first_frame(browser, distance):
    page = open_passing_title(browser, "Mild")
    page.evaluate("top => document.body.style.marginTop = `${top}px`", distance)
    recycle_script = "document.querySelector('a').ariaLabel = argument"
    assert "blur" in get_filter_at_next_paint(page, recycle_script, "Harsh")


def test_a_copied_card_does_not_keep_the_badge_of_its_original(browser):
    page = open_passing_title(browser, "Mild")
    locate_tile(page, "Mild").evaluate("""(a) => a.after(
        Object.assign(a.cloneNode(true), {ariaLabel: 'Harsh', href: '?jbv=2'}))""")
    copy = page.locator("[href='?jbv=2']")
    expect(copy.locator("[data-rating=R]")).to_be_visible()
    assert copy.locator("matinee-badge").count() == 1


def test_a_stricter_profile_does_not_wait_for_a_slow_server(browser, server):
    browser.set_active_profiles(build_profile("Ben", "R"))
    page = open_passing_title(browser, "Harsh")
    browser.expire_cached_answers()
    server.response_gate.clear()
    browser.set_active_profiles(build_profile("Ada", "PG"))
    browser.wait_until(lambda: len(server.lookups) == 2)
    css_filter = locate_poster(page, "Harsh").evaluate("poster => getComputedStyle(poster).filter")
    server.response_gate.set()
    assert "blur" in css_filter


def test_a_preview_opened_with_the_server_down_keeps_a_matching_cached_answer(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG", unchecked="clear"))
    page = open_passing_title(browser, "Mild", "Harsh")
    server.is_failing = True
    add_to_page(page, build_modal("Harsh", 2019) + build_modal("Mild", 1950, variant="mini"))
    expect(locate_badge(page, "Mild")).to_have_attribute("data-status", "offline")
    expect(page.locator(".detail-modal matinee-badge")).to_have_attribute("data-rating", "R")
    expect(locate_badge(page, "Harsh")).to_have_attribute("data-rating", "R")
    expect(locate_poster(page, "Harsh")).to_have_css("filter", BLURRED)


def test_a_sequel_does_not_inherit_the_original_films_metadata(browser):
    url = f"https://www.netflix.com/browse?jbv={get_netflix_id('Dark 2')}"
    page = browser.open_page(build_page(build_modal("Dark", 2001, label="G")), url)
    expect(page.locator("matinee-badge")).to_be_visible()
    second_page = browser.open_page(build_page(build_grid("Dark 2")))
    expect(locate_badge(second_page, "Dark 2")).to_have_attribute("data-status", "unknown")


def test_an_edition_that_only_the_detail_view_names_reaches_the_card(browser, server):
    server.add_answer("official", "Mild (Unrated)", "PG", edition="unrated")["ceiling"] = None
    page = open_passing_title(browser, "Mild")
    page.evaluate("id => history.pushState(null, '', `?jbv=${id}`)", get_netflix_id("Mild"))
    add_to_page(page, build_modal("Mild (Unrated)"))
    expect(locate_poster(page, "Mild")).to_have_css("filter", BLURRED)
    expect(locate_badge(page, "Mild")).to_have_attribute("data-ceiling", "")


def test_a_pick_is_ignored_once_the_server_matches_another_film(browser, server):
    mild, harsh = server.answers["Mild"], server.answers["Harsh"]
    candidates = [{**result, **result["film"]} for result in (mild, harsh)]
    server.answers["Twins"] = build_answer("ambiguous", candidates=candidates)
    browser.update_settings(picks={f"netflix:{get_netflix_id('Twins')}": mild["film"]["imdb_id"]})
    page = open_passing_title(browser, "Twins")
    server.answers["Twins"] = harsh
    add_to_page(page, build_modal("Twins", 2019))
    expect(locate_badge(page, "Twins")).to_have_attribute("data-rating", "R")


JUSTWATCH = """<h1 class="title-detail-hero__details__title">Dark</h1>
    <div class="title-detail-hero-details__item">{}</div>
    <div class="title-detail-hero-details__item">{} <div><p>Age rating</p></div></div>"""
APPLE = """<div data-testid="content-title"><h1>Dark</h1></div>
    <li data-testid="badge-rating" aria-label="Rated MA 15+"></li>"""
HULU = """<div data-testid="masthead-content"><p data-testid="masthead-title-container">Dark</p>
    <ul data-testid="masthead-metadata"><li>TV-MA</li><li>Drama</li><li>2019</li></ul></div>"""
DISNEY = """<div data-testid="explore-details-view"><h3 data-testid="details-tab-title">Dark</h3>
    <div data-testid="masthead-metadata"><img alt="Rated TV-MA"></div></div>"""
LABEL_CASES = {
    "seasons": (JUSTWATCH.format("2 Seasons", "TV-MA"), "www.justwatch.com/us/tv-show/dark"),
    "hours": (JUSTWATCH.format("1 h 38 min", "FSK 16"), "www.justwatch.com/de/Film/dark"),
    "two words": (APPLE, "tv.apple.com/au/movie/dark/umc.cmc.dark"),
    "no separators": (HULU, "www.hulu.com/series/dark"),
    "worded alt": (DISNEY, "www.disneyplus.com/browse/entity-1"),
}


@pytest.mark.parametrize("case", LABEL_CASES)
def test_an_adult_label_is_found_among_other_metadata(browser, case):
    html, address = LABEL_CASES[case]
    page = browser.open_page(html, f"https://{address}")
    expect(page.locator("matinee-badge")).to_have_attribute("data-ceiling", "R")


def test_a_series_counted_in_parts_is_not_queried_as_a_film(browser, server):
    browser.open_page(build_page(build_modal("Mild", 2019, duration="2 Parts")))
    browser.wait_until(lambda: server.lookups)
    assert server.queries[0].get("kind") == "series"
