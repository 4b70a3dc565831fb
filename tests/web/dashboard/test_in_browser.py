import pytest
from playwright.sync_api import expect

from ml.samples import MILD, STRONG
from ml.scripts import read_file
from ratings.lookup.browsing import PAGE_SIZE
from ratings.predictions.episodes import record_seasons
from tests.browser import find_serious_violations, open_page
from tests.factories import make_episode_prediction, make_film, make_prediction, make_verdict
from tests.ml.screenplays import build_screenplay_text

pytestmark = pytest.mark.browser

PHONE_VIEWPORT = {"width": 360, "height": 720}
expect.set_options(timeout=60_000)


@pytest.fixture
def page(live_server):
    with open_page(live_server.url, viewport=PHONE_VIEWPORT) as page:
        page.set_default_timeout(120_000)
        yield page


def assert_accessible_without_overflow(page):
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert find_serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"], (
        page.url
    )


def test_a_parent_searches_as_they_type_and_flags_a_film(page):
    page.goto("/")
    assert_accessible_without_overflow(page)

    make_prediction(make_film("Harbour Lights", genres="Drama"), "PG", "PG-13")
    make_film("Winter Orchard", certificate="PG")
    make_film("Night Shift", kind="series", label="TV-MA")
    make_verdict(make_film("Paper Boats"), "R")
    make_film("A" * 300)
    page.reload()
    assert_accessible_without_overflow(page)

    page.get_by_label("Rating up to").select_option("PG")
    expect(page.locator(".ticket h3")).to_have_text(["Winter Orchard"])
    page.get_by_label("Rating up to").select_option("")
    page.get_by_role("searchbox").press_sequentially("harb")
    expect(page.locator(".ticket h3")).to_have_text(["Harbour Lights"])
    page.get_by_role("link", name="Harbour Lights").click()
    page.wait_for_url("**/films/*/")
    assert_accessible_without_overflow(page)

    page.get_by_label("Too low").check()
    page.get_by_role("button", name="Send flag").click()
    expect(page.get_by_role("status")).to_contain_text("Thank you")


def test_results_are_in_view_on_a_phone(page):
    for index in range(PAGE_SIZE + 1):
        make_film(f"Harbour {index}", certificate="R")
    page.goto("/?age=9")
    page.get_by_role("searchbox").fill("harbour")
    first_title = page.locator(".ticket h3").first
    expect(page.locator(".ticket").first).to_contain_text("Over the limit")
    expect(first_title).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="More films").click()
    expect(page.locator(".ticket")).to_have_count(1)
    expect(first_title).to_be_in_viewport(ratio=1)
    assert_accessible_without_overflow(page)

    record_seasons(series := make_film(kind="series"), {1: 22})
    for number, rating in enumerate(("G", "PG", "PG-13", "R"), 1):
        make_episode_prediction(series, 1, number, rating)
    page.goto(series.get_absolute_url())
    assert_accessible_without_overflow(page)


def test_the_latest_input_is_rated_and_the_edited_script_downloads(page):
    text = build_screenplay_text(read_file(MILD.path).lines, ["Get the fuck out. Now."] * 10)
    page.goto("/rate/")
    file_input = page.get_by_label("Drop a file here")
    file_input.set_input_files(STRONG.path)
    page.get_by_role("button", name="Remove the file").click()
    expect(file_input).to_have_value("")
    file_input.set_input_files(STRONG.path)
    page.get_by_label("Or paste the text").fill(text)
    page.get_by_label("Aiming for a rating?").select_option("PG-13")
    page.get_by_role("button", name="Rate it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Your script")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the edited script").click()
    assert download.value.suggested_filename == "script.edited.fountain"
    edited = download.value.path().read_text()
    assert edited.count("fuck") <= 1
    assert edited.count("Now.") >= 10


def test_profanity_is_masked_until_toggled(page):
    page.goto("/rate/")
    assert_accessible_without_overflow(page)
    page.get_by_label("Drop a file here").set_input_files(STRONG.path)
    page.get_by_role("button", name="Rate it").click()
    expect(page.locator(".badge")).to_have_text("Likely R")
    assert "fuck" not in page.inner_text("main").lower()
    page.get_by_label("Show coarse words").check()
    assert "fuck" in page.inner_text("main").lower()
    # Checking the contrast of every line of a film is slow, and they are all alike.
    page.evaluate("document.querySelectorAll('li:nth-child(n+20)').forEach((li) => li.remove())")
    assert_accessible_without_overflow(page)


def test_the_demo_shows_the_extensions_own_badge(page):
    page.goto("/demo/")
    badges = page.locator("matinee-badge[data-status=predicted]")
    expect(badges).to_have_count(3)
    assert_accessible_without_overflow(page)
    badges.last.click()
    expect(page.get_by_role("dialog")).to_contain_text(STRONG.title)


def test_the_other_pages_are_accessible(page):
    for url in ("/accuracy/", "/extension/", "/nowhere/"):
        page.goto(url)
        assert_accessible_without_overflow(page)


def test_the_api_docs_work_under_the_content_security_policy(page):
    page.goto("/api/docs/")
    page.get_by_text("/api/v1/lookup").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert find_serious_violations(page) == []
