"""From an empty directory, with no key, through one form to a predicted badge."""

import gzip
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.extension.chromium import launch_chromium
from tests.ml.factories import HARSH_PLOT
from tests.servers import Server
from tests.sources.fakes import CONTACT, run_fake_services

pytestmark = [pytest.mark.browser, pytest.mark.shared, pytest.mark.slow]

IMDB_ID = "tt99000001"
PASSWORD = "a long walk by the quay"


def build_imdb_files(title):
    header = "tconst titleType primaryTitle originalTitle isAdult startYear endYear runtimeMinutes"
    basics = [
        "\t".join([*header.split(), "genres"]),
        f"{IMDB_ID}\tmovie\t{title}\t{title}\t0\t2020\t\\N\t101\tCrime,Thriller",
    ]
    ratings = ["tconst\taverageRating\tnumVotes", f"{IMDB_ID}\t6\t90000"]
    return {
        name: gzip.compress(("\n".join(rows) + "\n").encode(), 1)
        for name, rows in (("title.basics", basics), ("title.ratings", ratings))
    }


def test_one_form_leads_to_a_predicted_badge(shared, tmp_path):
    html = (shared / "sites/captures/netflix-browse-2026-07.html").read_text()
    card = BeautifulSoup(html, "html.parser").select_one("a[href*=jbv]")
    netflix_id = card["href"].partition("jbv=")[2]
    with (
        run_fake_services() as services,
        Server(tmp_path, **services.environment).running() as server,
        launch_chromium() as browser,
    ):
        services.imdb_datasets.files = build_imdb_files(card["aria-label"])
        services.wikidata.rows["P1874"].append({"imdb": IMDB_ID, "value": netflix_id})
        services.wikipedia.add(IMDB_ID, HARSH_PLOT)
        browser.reset_state(server.url)
        page = browser.context.new_page()
        page.goto(re.search(r"http\S+/first-admin/\S+", server.log.read_text())[0])
        assert services.wikipedia.requests == services.imdb_datasets.requests == []

        page.get_by_label("Username").fill("owner")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_label("Your e-mail address or website").fill(CONTACT)
        page.get_by_role("button").click()
        # No lookup has been made yet, so this answer comes from the background scan.
        expect(page.locator("#answered-count")).to_have_text("1", timeout=240_000)

        badge = browser.open_page(html, height=4000).locator("a[href*=jbv] matinee-badge").first
        expect(badge).to_have_attribute("data-status", "predicted")
        expect(badge).to_have_attribute("data-rating", "R")
        assert server.lookup({"imdb_id": IMDB_ID})[0]["basis"] == ["plot"]
        for keyed in (services.omdb, services.opensubtitles, services.subdl, services.imdb):
            assert keyed.requests == []
