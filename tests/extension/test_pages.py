"""The extension's own pages."""

import pytest
from playwright.sync_api import expect

from tests.browser import find_serious_violations
from tests.extension.chromium import build_profile
from tests.servers import get_free_port

pytestmark = pytest.mark.browser


def test_the_connection_test_saves_only_a_server_that_answers(browser, server):
    browser.update_settings(server="http://127.0.0.1:1")
    welcome = browser.open_extension_page("welcome.html")
    for address, expected_message in (
        ("my server", "not a web address"),
        (f"127.0.0.1:{get_free_port()}", "not answering"),
        (f" 127.0.0.1:{server.server_port}/films/ ", "Connected"),
    ):
        assert browser.load_settings()["server"] == "http://127.0.0.1:1"
        welcome.get_by_label("Server address").fill(address)
        welcome.get_by_role("button", name="Test and save").click()
        expect(welcome.get_by_role("status")).to_contain_text(expected_message)
    assert browser.load_settings()["server"] == server.url


def test_new_settings_are_versioned_and_point_at_the_local_server(browser):
    browser.control_page.evaluate("chrome.storage.local.clear()")
    settings = browser.load_settings()
    assert (settings["version"], settings["server"]) == (2, "http://127.0.0.1:8000")


def test_the_popup_searches_as_you_type(browser, server):
    server.add_answer("predicted", "Night Ferry", "PG-13", "R")
    popup = browser.open_extension_page("popup.html")
    popup.get_by_role("searchbox").fill("ferry")
    expect(popup.get_by_role("button", name="Night Ferry (2019): Likely PG-13–R")).to_be_visible()
    popup.get_by_role("searchbox").fill("nothing")
    expect(popup.get_by_text("Nothing by that name")).to_be_visible()


def test_a_selected_title_is_looked_up_from_the_context_menu(browser, server):
    server.add_answer("official", "Salt & Road", "R")
    # A headless browser shows no menu. Updating the item fails unless it exists.
    browser.control_page.evaluate("chrome.contextMenus.update('look-up', {})")
    browser.context.service_workers[0].evaluate(
        "chrome.contextMenus.onClicked.dispatch({selectionText: 'Salt & Road'})"
    )
    result_badge = browser.wait_for_page("search.html").locator("matinee-badge")
    expect(result_badge).to_have_attribute("data-rating", "R")


@pytest.mark.parametrize("name", ["welcome", "options", "popup", "search"])
def test_pages_have_no_serious_accessibility_violations(browser, server, name):
    server.add_answer("predicted", "Night Ferry", "PG-13", "R", basis=["plot"])
    browser.set_active_profiles(build_profile("Ada", "PG"))
    page = browser.open_extension_page(f"{name}.html?q=ferry")
    expect(page.get_by_role("button").first).to_be_visible()
    assert find_serious_violations(page) == []
