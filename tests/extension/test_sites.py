"""Each adapter, on a page in pages/ that was written from a description of the site."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PAGES = Path(__file__).parent / "pages"
ID = "0a1b2c3d-1111-4222-8333-44445555666"
# For each title: its name, year, kind and id as sent, and what the page's own label maps to.
SITES = {
    "netflix": (
        "https://www.netflix.com/browse?jbv=105",
        ("Tidewater: The Return", 2022, "series", None, "PG-13"),
        ("Mr. Lantern", None, None, "101", ""),
        ("Orbit 2049", None, None, "102", ""),
        ("Go to Sea", None, None, "103", ""),
        ("Old Layout", None, None, "104", ""),
        ("Night Ferry", 2011, "series", None, "R"),
        ("Badger Street", 2016, "series", "105", "PG"),
    ),
    "prime": (
        "https://www.amazon.co.uk/-/en/gp/video/detail/B000000001/ref=x",
        ("Night Ferry", 2018, "film", "B000000001", "R"),
        ("Tidewater - Season 2", None, "series", "0ABCDEFGHIJKLMNOPQRSTUVWXY", ""),
        ("Salt Road (4K UHD)", None, "film", "B000000002", ""),
        ("Copper Moon", None, None, "B000000003", ""),
        ("Winter Orchard", None, None, "B000000004", ""),
    ),
    "disney": (
        f"https://www.disneyplus.com/en-gb/browse/entity-{ID}0",
        ("Badger Street", 2016, "series", f"{ID}0", "G"),
        ("Mr. Lantern", None, None, f"{ID}1", "PG"),
        ("Orbit 2049", 2025, None, f"{ID}2", "PG-13"),
        ("Salt Road", None, None, None, ""),
    ),
    "hbomax": (
        f"https://play.hbomax.com/movie/{ID}0",
        ("Night Ferry", 2018, "film", f"{ID}0", "R"),
        ("Mr. Lantern", None, "film", f"{ID}1", ""),
        ("Tidewater: The Return", None, "series", f"{ID}2", ""),
        ("Watch the Orbit 2049", 2026, "film", f"{ID}3", "PG-13"),
        ("Badger Street", None, "series", None, ""),
    ),
    "hulu": (
        f"https://www.hulu.com/movie/night-ferry-{ID}0",
        ("Night Ferry", 2018, "film", f"{ID}0", "R"),
        ("Copper Moon", None, None, None, ""),
        ("Mr. Lantern", None, "series", f"{ID}1", ""),
        ("Orbit 2049", None, None, None, ""),
        ("Salt Road", 2004, "film", f"{ID}2", ""),
    ),
    "tubi": (
        "https://tubitv.com/movies/200/night-ferry",
        ("The Kite Movie", 1999, "film", "201", "PG"),
        ("Tidewater", 2022, "series", "202", "PG-13"),
        ("Night Ferry", 2018, "film", "200", "R"),
    ),
    "appletv": (
        "https://tv.apple.com/us/movie/the-kite-movie/umc.cmc.zero",
        ("The Kite Movie", 1999, "film", "umc.cmc.zero", "PG-13"),
        ("Mr. Lantern", None, "series", "umc.cmc.one", ""),
        ("salt road", None, "film", "umc.cmc.two", ""),
    ),
    "justwatch": (
        "https://www.justwatch.com/us/movie/orbit-2049",
        ("Orbit 2049", 2017, "film", "us/movie/orbit-2049", "PG-13"),
        ("Salt Road", None, "film", "us/movie/salt-road", ""),
        ("Tidewater", None, "series", "fi/tv-ohjelma/tidewater", ""),
    ),
    "imdb": (
        "https://www.imdb.com/title/tt0000301/",
        ("Night Ferry", 2018, None, "tt0000301", "R"),
        ("Mr. Lantern", 1994, None, "tt0000302", ""),
        ("Salt Road", None, None, "tt0000303", ""),
    ),
}


def assert_badged(page, server, titles):
    expect(page.locator("matinee-badge")).to_have_count(len(titles))
    assert {
        (
            query["title"],
            query.get("year"),
            query.get("kind"),
            query.get("service_id") or query.get("imdb_id"),
        )
        for query in server.queries
    } == {title[:4] for title in titles}
    for name, *_, rating in titles:
        badge = page.locator("matinee-badge", has=page.get_by_label(f"{name}: "))
        expect(badge).to_have_attribute("data-rating", rating)


@pytest.mark.parametrize("site", SITES)
def test_each_title_gets_one_badge_and_nothing_else_does(browser, server, site):
    url, *titles = SITES[site]
    page = browser.open_page((PAGES / f"{site}.html").read_text(), url)
    assert_badged(page, server, titles)
    allowed_keys = {"title", "year", "kind", "imdb_id", "service", "service_id"}
    assert all(query.keys() <= allowed_keys for query in server.queries)
    assert {query.get("service") for query in server.queries} <= {site, None}


def test_jellyfin_is_badged_once_added_and_its_ids_are_not_sent(browser, server):
    html = (PAGES / "jellyfin.html").read_text()
    server.pages = {"/web/": html, "/other/": html.replace("Jellyfin", "Another app")}
    options = browser.open_extension_page("options.html")
    options.get_by_label("Jellyfin address").fill(f"{server.url}/web/#/home")
    options.get_by_role("button", name="Add address").click()
    expect(options.get_by_text("Added.")).to_be_visible()

    other = browser.open_page("", f"{server.url}/other/")
    page = browser.open_page("", f"{server.url}/web/#/details?id=aa0")
    titles = [
        ("Night Ferry", 2018, None, "tt0000301", "R"),
        ("Salt Road", 2004, "film", None, ""),
        ("Tidewater", None, "series", None, ""),
    ]
    assert_badged(page, server, titles)
    assert other.locator("matinee-badge").count() == 0

    options.get_by_role("button", name="Remove", exact=True).click()
    registered = "chrome.scripting.getRegisteredContentScripts()"
    browser.wait_until(lambda: options.evaluate(registered) == [])
