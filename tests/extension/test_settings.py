"""The settings page, its lock and the PIN window."""

import pytest
from playwright.sync_api import expect

from tests.browser import find_serious_violations
from tests.extension.chromium import build_profile, enter_pin
from tests.extension.mock_site import build_grid, build_page, locate_badge, open_card

pytestmark = pytest.mark.browser


def test_choosing_a_child_or_pressing_lock_locks_every_settings_tab(browser):
    browser.update_settings(profiles=[build_profile("Ada", "PG")])
    browser.set_pin("2468")
    tabs = [browser.open_extension_page("options.html") for _ in range(2)]
    popup = browser.open_extension_page("popup.html")
    for trigger in (
        popup.get_by_role("button", name="Ada"),
        tabs[0].get_by_role("button", name="Lock", exact=True),
    ):
        for tab in tabs:
            enter_pin(tab, "2468")
            expect(tab.get_by_role("button", name="Remove PIN")).to_be_visible()
        trigger.click(no_wait_after=True)
        for tab in tabs:
            expect(tab.get_by_label("Parent’s PIN")).to_be_visible()
            expect(tab.get_by_role("button", name="Remove PIN")).to_be_hidden()


def test_the_pin_window_names_its_request_and_survives_a_worker_restart(browser, server):
    server.add_answer("official", "Teen", "PG-13")
    browser.set_active_profiles(build_profile("Ada", "PG"))
    browser.set_pin("2468")
    page = browser.open_page(build_page(build_grid("Teen")))
    open_card(page, "Teen").get_by_role("button", name="Allow").click()
    pin_window = browser.wait_for_page("pin.html")
    expect(pin_window.get_by_role("heading", level=2)).to_have_text("Allow “Teen (2019)” for Ada")
    assert find_serious_violations(pin_window) == []
    browser.stop_worker()
    enter_pin(pin_window, "2468")
    expect(locate_badge(page, "Teen")).to_contain_text("Allowed")


def test_names_are_validated_and_a_new_age_offers_its_limits(browser):
    browser.update_settings(
        profiles=[build_profile("Ada", "PG"), build_profile("Ben", "PG-13", age=14)]
    )
    options = browser.open_extension_page("options.html")
    form = options.locator("#add-child")
    form.get_by_label("Age").fill("8")
    for name, expected_message in (("   ", "Give the child a name"), ("ada ", "already a child")):
        form.get_by_label("Name").fill(name)
        form.get_by_role("button").click()
        expect(form.get_by_role("status")).to_contain_text(expected_message)

    ben = options.get_by_role("group", name="Ben")
    ben.get_by_label("Name").fill("Ada")
    ben.get_by_label("Name").blur()
    expect(ben.get_by_role("alert")).to_contain_text("already a child")
    expect(ben.get_by_text("Suggested for")).to_be_hidden()
    ben.get_by_label("Age", exact=True).fill("4")
    ben.get_by_label("Age", exact=True).blur()
    expect(ben.get_by_text("Suggested for age 4: up to PG,")).to_be_visible()
    ben.get_by_role("button", name="Use suggested limits").click()
    expect(ben.get_by_label("Rating")).to_have_value("PG")
    assert [profile["name"] for profile in browser.load_settings()["profiles"]] == ["Ada", "Ben"]


def test_picks_are_forgotten_only_on_confirmation(browser):
    picks = {"netflix:1": "tt0000001"}
    browser.update_settings(picks=picks)
    options = browser.open_extension_page("options.html")
    options.get_by_role("button", name="Forget saved titles").click()
    expect(options.get_by_text("Forgotten.")).to_be_visible()
    assert browser.load_settings()["picks"] == picks
    options.on("dialog", lambda dialog: dialog.accept())
    options.get_by_role("button", name="Forget my picks").click()
    browser.wait_until(lambda: browser.load_settings()["picks"] == {})


@pytest.mark.parametrize("name", ["welcome", "options", "popup"])
def test_setup_warns_that_private_windows_are_not_covered(browser, name):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    notice = browser.open_extension_page(f"{name}.html").locator("#private-windows")
    expect(notice).to_be_visible()
    expect(notice).to_contain_text("Allow in Incognito")
