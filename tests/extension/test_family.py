"""Profiles, masking and the PIN."""

import re

import pytest
from playwright.sync_api import expect

from tests.extension.chromium import build_profile, enter_pin
from tests.extension.mock_site import (
    add_to_page,
    build_billboard,
    build_grid,
    build_modal,
    build_page,
    get_netflix_id,
    locate_badge,
    locate_tile,
    open_card,
)
from tests.extension.stub_server import build_levels

pytestmark = pytest.mark.browser

BLURRED = re.compile("blur")
TITLES = ("Gentle", "Cartoon", "Scary", "Teen", "Harsh", "Mystery")


@pytest.fixture(autouse=True)
def catalogue(server):
    server.add_answer("predicted", "Gentle", "PG", topics=build_levels(0, 1, 0, 0, 1))
    no_levels = build_levels(0, 0, 0, 0, 0)
    server.add_answer(
        "labelled", "Cartoon", "G", label="TV-Y", kind="series", topic_ceilings=no_levels
    )
    server.add_answer("predicted", "Scary", "PG", topics=build_levels(0, 1, 0, 0, 2))
    server.add_answer("official", "Teen", "PG-13")
    server.add_answer("official", "Harsh", "R")


def expect_unmasked(page, *unmasked_titles):
    for title in TITLES:
        expect(locate_badge(page, title)).to_be_attached()
        expected_filter = "none" if title in unmasked_titles else BLURRED
        expect(locate_tile(page, title).locator(".poster")).to_have_css("filter", expected_filter)


def test_profiles_made_from_ages_blur_by_active_profile(browser):
    options = browser.open_extension_page("options.html")
    form = options.locator("#add-child")
    for name, age in (("Ada", "6"), ("Ben", "14")):
        form.get_by_label("Name").fill(name)
        form.get_by_label("Age").fill(age)
        form.get_by_role("button").click()
        expect(form.get_by_role("status")).to_contain_text(name)

    page = browser.open_page(build_page(build_grid(*TITLES)))
    expect_unmasked(page, *TITLES)
    popup = browser.open_popup(page)
    popup.get_by_role("button", name="Ben").click()
    expect_unmasked(page, "Gentle", "Cartoon", "Scary", "Teen")
    popup.get_by_role("button", name="Ada").click()
    expect(popup.get_by_text("Watching together")).to_contain_text("up to PG,")
    expect_unmasked(page, "Gentle", "Cartoon")
    expect(locate_badge(page, "Mystery").get_by_text("Not checked")).to_be_visible()
    expect(popup.locator("#page")).to_contain_text("3 Over the limit")

    options.get_by_role("group", name="Ada").get_by_label("Frightening").select_option("No limit")
    expect_unmasked(page, "Gentle", "Cartoon", "Scary")
    expect(open_card(page, "Harsh")).not_to_contain_text("Ada")


def test_a_title_is_blurred_until_its_answer_comes(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    server.response_gate.clear()
    poster = locate_tile(browser.open_page(build_page(build_grid("Gentle"))), "Gentle").locator(
        ".poster"
    )
    expect(poster).to_have_css("filter", BLURRED)
    server.response_gate.set()
    expect(poster).to_have_css("filter", "none")


def test_a_hidden_card_returns_when_recycled_or_when_the_profile_is_deactivated(browser):
    browser.set_active_profiles(build_profile("Ada", "PG", over="hide", unchecked="clear"))
    page = browser.open_page(build_page(build_grid("Harsh", "Teen", "Mystery")))
    expect(locate_tile(page, "Harsh")).to_be_hidden()
    expect(locate_tile(page, "Mystery").locator(".poster")).to_have_css("filter", "none")
    locate_tile(page, "Harsh").evaluate(
        "(a, id) => { a.ariaLabel = 'Gentle'; a.href = `/browse?jbv=${id}` }",
        get_netflix_id("Gentle"),
    )
    expect(locate_badge(page, "Gentle")).to_be_visible()
    expect(locate_tile(page, "Teen")).to_be_hidden()
    browser.set_active_profiles()
    expect(locate_badge(page, "Teen")).to_be_visible()


@pytest.mark.parametrize(
    "view",
    [build_modal("Harsh"), build_modal("Harsh", variant="mini"), build_billboard("Harsh")],
    ids=["detail", "hover", "billboard"],
)
def test_a_view_over_the_limit_is_blurred_and_play_requires_confirmation(browser, view):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    page = browser.open_page(build_page(view))
    expect(page.get_by_text("Over the limit")).to_be_visible()
    expect(page.locator(".poster")).to_have_css("filter", BLURRED)
    play = page.get_by_role("link", name="Play")
    play.click()
    page.get_by_role("button", name="Go back").click()
    play.press("Enter")
    assert page.evaluate("played") == []
    page.get_by_role("button", name="Play anyway").click()
    page.wait_for_function("played.length")
    assert page.evaluate("played") == ["Play"]


def test_a_blurred_card_asks_before_opening_and_play_then_asks_again(browser):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    page = browser.open_page(build_page(build_grid("Harsh")))
    expect(locate_badge(page, "Harsh")).to_be_visible()
    locate_tile(page, "Harsh").click()
    page.get_by_role("button", name="Open anyway").click()
    page.wait_for_function("played.length")
    add_to_page(page, build_modal("Harsh"))
    expect(page.locator("matinee-badge")).to_have_count(2)
    page.get_by_role("link", name="Play").click()
    expect(page.get_by_text("Play it anyway?")).to_be_visible()
    assert page.evaluate("played") == ["Harsh"]


def test_a_detail_page_is_blurred_around_the_cards_that_pass(browser):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    html = """<img id="backdrop"><video muted></video>
        <div data-testid="atf-component-next-gen"><h1>Harsh</h1></div>
        <article data-card-title="Gentle"><img id="poster"></article>"""
    page = browser.open_page(html, "https://www.primevideo.com/detail/B000000001")
    expect(page.locator("matinee-badge")).to_have_count(2)
    expect(page.locator("#backdrop")).to_have_css("filter", BLURRED)
    expect(page.locator("#poster")).to_have_css("filter", "none")
    page.evaluate("void document.querySelector('video').play().catch(() => {})")
    page.wait_for_function("document.querySelector('video').paused")


def test_a_parent_allows_or_blocks_one_film_for_one_child(browser):
    browser.update_settings(
        profiles=[build_profile("Ada", "PG"), build_profile("Ben", "PG")], watching=["Ben"]
    )
    page = browser.open_page(build_page(build_grid(*TITLES)))
    open_card(page, "Teen").get_by_role("button", name="Allow").click()
    page.keyboard.press("Escape")
    open_card(page, "Scary").get_by_role("button", name="Block").click()
    expect_unmasked(page, "Gentle", "Cartoon", "Teen")
    browser.update_settings(watching=["Ada"])
    expect_unmasked(page, "Gentle", "Cartoon", "Scary")
    browser.update_settings(watching=["Ada", "Ben"])
    expect_unmasked(page, "Gentle", "Cartoon")

    options = browser.open_extension_page("options.html")
    options.get_by_role("listitem").filter(has_text="Blocked: Scary").get_by_role("button").click()
    page.bring_to_front()
    expect_unmasked(page, "Gentle", "Cartoon", "Scary")


def test_official_badges_can_be_switched_off_unless_over_the_limit(browser):
    browser.set_active_profiles(build_profile("Ben", "PG-13"))
    page = browser.open_page(build_page(build_grid("Teen", "Harsh", "Gentle")))
    expect(locate_badge(page, "Teen")).to_be_visible()
    browser.open_extension_page("options.html").get_by_label("Show official").uncheck()
    expect(locate_badge(page, "Teen")).to_have_count(0)
    expect(page.locator("matinee-badge")).to_have_count(2)


def test_the_pin_guards_the_settings_the_switch_and_exceptions(browser):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    options = browser.open_extension_page("options.html")
    options.get_by_label("New PIN").fill("2468")
    options.get_by_label("Repeat it").fill("2468")
    options.get_by_role("button", name="Set PIN").click()
    expect(options.get_by_text("The PIN is set.")).to_be_visible()
    assert "2468" not in browser.load_settings()["pin"].values()
    expect(browser.control_page.get_by_label("Server address")).to_have_count(0)

    options.reload()
    enter_pin(options, "1111")
    expect(options.get_by_text("That is not the PIN.")).to_be_visible()
    expect(options.get_by_label("Server address")).to_be_hidden()
    enter_pin(options, "2468")
    expect(options.get_by_label("Server address")).to_be_visible()

    page = browser.open_page(build_page(build_grid(*TITLES)))
    card = open_card(page, "Teen")
    card.get_by_role("button", name="Allow").click()
    browser.wait_for_page("pin.html").close()
    expect(card).to_contain_text("That needs the PIN.")
    card.get_by_role("button", name="Allow").click()
    enter_pin(browser.wait_for_page("pin.html"), "2468")
    expect_unmasked(page, "Gentle", "Cartoon", "Scary", "Teen")

    popup = browser.open_popup(page)
    popup.get_by_role("button", name="Grown-ups").click()
    expect(popup.get_by_label("Parent’s PIN")).to_be_visible()
    assert browser.load_settings()["watching"] == ["Ada"]
    enter_pin(popup, "2468")
    expect_unmasked(page, *TITLES)


def test_pin_attempts_are_rate_limited(browser):
    browser.set_pin("2468")
    options = browser.open_extension_page("options.html")
    for attempt in range(5):
        enter_pin(options, f"000{attempt}")
        expect(options.get_by_text("That is not the PIN.")).to_be_visible()
    enter_pin(options, "2468")
    expect(options.get_by_text("Too many wrong tries")).to_be_visible()


def test_stale_answers_and_their_blur_persist_while_the_server_is_down(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    expect_unmasked(
        browser.open_page(build_page(build_grid(*TITLES))), "Gentle", "Cartoon", "Scary"
    )
    browser.expire_cached_answers()
    server.is_failing = True
    page = browser.open_page(build_page(build_grid(*TITLES)))
    add_to_page(page, build_grid("New"))
    expect(locate_badge(page, "New")).to_have_attribute("data-status", "offline")
    expect(locate_tile(page, "New").locator(".poster")).to_have_css("filter", BLURRED)
    expect_unmasked(page, "Gentle", "Cartoon", "Scary")
    expect(open_card(page, "Gentle")).to_contain_text("a saved answer")
    browser.wait_until(lambda: browser.get_toolbar_text(page) == "!")
