"""Extension settings stored by release c2c80d1 load without loss."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from tests.extension.chromium import launch_chromium
from tests.extension.mock_site import build_grid, build_page, locate_badge
from tests.extension.stub_server import run_stub_server

STORED = json.loads((Path(__file__).parent / "c2c80d1/extension-settings.json").read_text())
ALLOWED_CARD = '<a data-uia="standard-card" aria-label="Salt Road" href="?jbv=81000005">Salt</a>'


def convert_to_version_1(profile):
    exceptions = {
        item.get("imdbId") or item["keys"][0]: {"allow": item["allow"], "title": item["title"]}
        for item in profile["exceptions"]
    }
    return {**profile, "exceptions": exceptions}


@pytest.mark.browser
def test_extension_settings():
    with launch_chromium() as browser, run_stub_server() as server:
        browser.control_page.evaluate("settings => chrome.storage.local.set({settings})", STORED)
        settings = browser.load_settings()
        profiles = [convert_to_version_1(profile) for profile in settings["profiles"]]
        assert {**settings, "version": 1, "profiles": profiles} == STORED
        browser.call_export("lib/pin.js", "verifyPin", "2468")
        with pytest.raises(Error, match="not the PIN"):
            browser.call_export("lib/pin.js", "verifyPin", "1357")

        server.is_failing = True
        browser.update_settings(server=server.url)
        page = browser.open_page(build_page(build_grid("Harbour Lights"), ALLOWED_CARD))
        expect(locate_badge(page, "Harbour Lights")).to_contain_text("Blocked")
        expect(page.locator("[href='?jbv=81000005'] matinee-badge")).to_contain_text("Allowed")
