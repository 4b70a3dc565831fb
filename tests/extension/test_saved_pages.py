"""Pages saved from real sites. Expected titles are read from each page's markup."""

import pytest
from playwright.sync_api import expect

from tests.servers import Server

pytestmark = [pytest.mark.browser, pytest.mark.shared]

LABEL, TEXT = "node.ariaLabel", "node.textContent"
NETFLIX, HBO = "https://www.netflix.com/browse", "https://play.hbomax.com/search"
JUSTWATCH = "https://www.justwatch.com/us"


def build_alt_expression(selector):
    return f"node.querySelector('{selector}').alt"


# For each page: its URL, then a selector and a JavaScript name expression per title layout.
PAGES = {
    "netflix-browse-2026-07": (
        NETFLIX,
        ("a[href*=jbv]", LABEL),
        ("[data-uia=billboard]", f"{LABEL}.replace('Featured Content: ', '')"),
    ),
    "netflix-browse-legacy-2026-06": (NETFLIX, (".title-card", TEXT)),
    "netflix-hover-2026-07": (NETFLIX, (".previewModal--wrapper", build_alt_expression("img"))),
    "netflix-detail-2026-07": (
        NETFLIX,
        (".previewModal--player_container", build_alt_expression(".storyArt img")),
        (".titleCard--container", build_alt_expression("img")),
    ),
    "prime-detail-2026-03": (
        "https://www.amazon.de/gp/video/detail/B000000001",
        ("article:has(a[href*=detail])", "node.dataset.cardTitle"),
        ("[data-testid=atf-component-next-gen]", build_alt_expression("h1 img")),
    ),
    "disneyplus-detail-excerpt-2026-10": (
        "https://www.disneyplus.com/cs-cz/browse/entity-1",
        ("main", "node.querySelector('h3').textContent"),
    ),
    "hbomax-detail-excerpt-2026-10": (HBO, ("section", build_alt_expression("picture img"))),
    "hbomax-search-labels-2026-08": (HBO, ("a", rf"{LABEL}.match(/\P{{Cf}}+/u)[0]")),
    "appletv-detail-excerpt-2026-10": (
        "https://tv.apple.com/cz",
        ("article", build_alt_expression("img")),
    ),
    "justwatch-detail-excerpt-2026-11": (
        JUSTWATCH,
        (".title-detail-hero", "node.querySelector('h1').firstChild.data"),
    ),
    "justwatch-grid-excerpt-2026-10": (
        JUSTWATCH,
        (".title-list-grid__item", build_alt_expression("img")),
    ),
    "tubi-row-excerpt": (
        "https://tubitv.com/home",
        (".web-content-tile", build_alt_expression("img")),
    ),
    "imdb-list-excerpt": (
        "https://www.imdb.com/chart/top/",
        (".cli-parent", "node.querySelector('h4').textContent"),
    ),
}
# Matches films only. Netflix's browse cards may be series, so they are excluded.
FILM_SELECTOR = """
    .previewModal--wrapper:has(.previewModal--boxart) .previewModal--player_container,
    .mini-modal, .titleCard--container:has(.duration:text-matches("^[0-9hm ]+$")),
    [data-card-entity-type=Movie], [data-sonic-type=movie], [data-testid=explore-details-view],
    [data-testid=details-hero-container], article.lockup, .title-detail-hero, .web-content-tile,
    .cli-parent"""


def open_saved_page(browser, shared, name):
    """Open the page in a viewport that fits all of it, and wait for every title's badge."""
    url, *kinds = PAGES[name]
    html = (shared / "sites" / "captures" / f"{name}.html").read_text()
    page = browser.open_page(html, url, height=4000)
    titles = page.locator(", ".join(selector for selector, _ in kinds))
    assert titles.count()
    expect(page.locator("matinee-badge")).to_have_count(titles.count())
    return page


@pytest.mark.parametrize("name", PAGES)
def test_every_title_gets_exactly_one_badge_for_its_own_name(browser, shared, name):
    page = open_saved_page(browser, shared, name)
    for selector, name_expression in PAGES[name][1:]:
        pairs = page.locator(selector).evaluate_all(f"""nodes => nodes.map(node => [
            {name_expression},
            [...node.querySelectorAll('matinee-badge')].map(b => b.shadowRoot.firstChild.ariaLabel),
        ])""")
        for title, badges in pairs:
            assert [label.rpartition(": ")[0] for label in badges] == [title]


@pytest.mark.slow
def test_with_the_real_catalogue_only_films_get_a_films_rating(shared_browser, shared, tmp_path):
    browser, server, catalogue = shared_browser, Server(tmp_path), shared / "catalogue"
    server.run("import_films", catalogue / "films.csv.xz", "--aliases", catalogue / "aliases.csv")
    server.run("import_films", catalogue / "series.csv")
    browser.reset_state(server.url)
    with server.running():
        rated_count = 0
        for name in PAGES:
            page = open_saved_page(browser, shared, name)
            assert page.locator("[data-status=offline]").count() == 0
            film_badges = "matinee-badge:is([data-status=official], [data-status=predicted])"
            with_ceiling = f"{film_badges}:not([data-ceiling=''])"
            rated_count += page.locator(with_ceiling).count()
            assert (
                page.locator(with_ceiling).count()
                == page.locator(FILM_SELECTOR).locator(with_ceiling).count()
            )
            page.close()
        assert rated_count >= 15
