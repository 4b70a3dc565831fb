"""The main job on real input: a corpus file becomes a badge on the saved Netflix page."""

from contextlib import nullcontext

import pytest
from playwright.sync_api import expect

from ml.manifest import read_manifest
from tests.servers import Server, create_production_server

pytestmark = [pytest.mark.browser, pytest.mark.shared, pytest.mark.slow]


def create_embedded_server(directory):
    return nullcontext(Server(directory))


@pytest.mark.parametrize(
    "create_server",
    [create_embedded_server, pytest.param(create_production_server, marks=pytest.mark.service)],
)
def test_a_corpus_file_becomes_a_badge(create_server, shared_browser, shared, corpus, tmp_path):
    rows = read_manifest(corpus / "subtitles.csv")
    row = next(
        row for row in rows if row.split == "dev" and row.kids_in_mind.get("profanity") == 10
    )
    html = (shared / "sites/captures/netflix-browse-2026-07.html").read_text()
    with create_server(tmp_path) as server, server.running():
        shared_browser.reset_state(server.url)
        page = shared_browser.open_page(html, height=4000)
        card = page.locator("a[href*=jbv]").first
        expect(card.locator("matinee-badge")).to_have_attribute("data-status", "unknown")

        title = card.get_attribute("aria-label")
        (tmp_path / "scripts.csv").write_text(
            f'path,imdb_id,title\n{row.path},tt99000001,"{title}"\n'
        )
        server.run("import_scripts", "scripts.csv")
        server.wait_for_status({"imdb_id": "tt99000001"}, "predicted")
        shared_browser.expire_cached_answers()
        page.reload()
        expect(card.locator("matinee-badge")).to_have_attribute("data-status", "predicted")
        expect(card.locator("matinee-badge")).to_have_attribute("data-rating", "R")
