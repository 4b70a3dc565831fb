"""The extension with `matinee serve`: its web server, worker and model."""

import pytest
from playwright.sync_api import expect

from ml.samples import MILD, STRONG
from tests.extension.chromium import build_profile
from tests.extension.mock_site import (
    add_to_page,
    build_grid,
    build_modal,
    build_page,
    locate_badge,
    locate_tile,
    open_card,
)
from tests.servers import Server

pytestmark = [pytest.mark.browser, pytest.mark.slow]

MODEL_TIMEOUT_MS = 120_000
FILMS = """imdb_id,title,year,mpaa
tt9000001,Harbour Lights,2015,PG
tt9000002,Salt Road,2016,R
tt9000003,Copper Moon,2017,
tt9000004,Winter Orchard,2018,
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    (server.directory / "films.csv").write_text(FILMS)
    server.run("import_films", "films.csv")
    with server.running():
        yield server


def test_an_imported_script_becomes_a_predicted_badge(browser, server):
    rows = f"path,imdb_id,title,year\n{STRONG.path},tt9000005,Night Ferry,2019\n"
    (server.directory / "scripts.csv").write_text(rows)
    server.run("import_scripts", "scripts.csv")
    page = browser.open_page(
        build_page(build_grid("Night Ferry"), build_modal("Night Ferry", 2019))
    )
    badges = page.locator("matinee-badge span")
    expect(badges).to_have_text(["Likely R"] * 2, timeout=MODEL_TIMEOUT_MS)
    card = open_card(page, "Night Ferry")
    with browser.context.expect_page() as opened:
        card.get_by_role("link", name="More on Matinee").click()
    expect(opened.value.get_by_role("heading", level=1)).to_contain_text("Night Ferry")


def test_pending_turns_into_the_prediction_without_a_reload(browser, server):
    # Defer the job, or the worker might finish before the page's first lookup.
    server.run_python(f"""
from datetime import timedelta
from django.db import transaction
from django.utils import timezone
from ratings.predictions.scripts import store_script
with transaction.atomic():
    content = open({str(MILD.path)!r}, "rb").read()
    store_script(Film.objects.get(pk="tt9000003"), content, "import", "mild.srt")
    Job.objects.filter(kind="rate_script").update(run_after=timezone.now() + timedelta(hours=1))""")
    page = browser.open_page(build_page(build_grid("Copper Moon")))
    expect(locate_badge(page, "Copper Moon")).to_have_attribute("data-status", "pending")
    server.run_python(
        "from django.utils import timezone; Job.objects.update(run_after=timezone.now())"
    )
    expect(locate_badge(page, "Copper Moon")).to_have_attribute(
        "data-status", "predicted", timeout=MODEL_TIMEOUT_MS
    )


def test_a_flag_comes_back_as_a_moderators_verdict(browser, server):
    server.run_python("""
Film.objects.filter(pk="tt9000004").update(label="TV-PG")
User.objects.create_superuser("moderator", password="a long test password")""")
    page = browser.open_page(build_page(build_grid("Winter Orchard")))
    card = open_card(page, "Winter Orchard")
    card.get_by_role("button", name="Too low").click()
    card.get_by_label("Note").fill("The ending is brutal")
    card.get_by_role("button", name="Send").click()
    expect(card.get_by_role("status")).to_contain_text("Thank you")

    moderation_page = browser.open_page("", f"{server.url}/moderation/films/tt9000004/")
    moderation_page.get_by_label("Username").fill("moderator")
    moderation_page.get_by_label("Password").fill("a long test password")
    moderation_page.keyboard.press("Enter")
    expect(moderation_page.get_by_text("The ending is brutal")).to_be_visible()
    form = moderation_page.locator("#rate")
    form.evaluate("details => details.open = true")
    form.locator("input[value=R]").check()
    form.get_by_role("button").click()

    page.bring_to_front()
    expect(locate_badge(page, "Winter Orchard")).to_have_attribute("data-status", "reviewed")
    expect(locate_badge(page, "Winter Orchard")).to_have_attribute("data-rating", "R")


def test_the_server_goes_down_and_comes_back(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    page = browser.open_page(build_page(build_grid("Salt Road")))
    expect(locate_badge(page, "Salt Road")).to_have_attribute("data-rating", "R")
    server.kill()
    try:
        browser.expire_cached_answers()
        page.reload()
        add_to_page(page, build_grid("Harbour Lights"))
        expect(locate_badge(page, "Harbour Lights")).to_have_attribute("data-status", "offline")
        expect(locate_badge(page, "Salt Road")).to_have_attribute("data-rating", "R")
        expect(locate_tile(page, "Salt Road")).to_have_attribute("data-matinee", "blur")
    finally:
        server.start()
    expect(locate_badge(page, "Harbour Lights")).to_have_attribute("data-status", "official")
