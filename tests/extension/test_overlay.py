"""Badges on a page that scrolls, changes and reuses its nodes."""

import pytest
from playwright.sync_api import expect

from tests.extension.mock_site import (
    add_to_page,
    build_grid,
    build_modal,
    build_page,
    get_netflix_id,
    locate_badge,
    locate_tile,
    open_card,
)
from tests.extension.stub_server import build_answer, build_levels

pytestmark = pytest.mark.browser


def test_every_state_differs_in_words_and_in_shape(browser, server):
    server.add_answer("official", "A", "PG")
    server.add_answer("reviewed", "B", "PG")
    server.add_answer("predicted", "C", "PG-13", "R")
    server.add_answer("labelled", "D", "R", label="TV-MA")
    server.add_answer("pending", "E")
    server.answers["F"] = build_answer("ambiguous")
    page = browser.open_page(build_page(build_grid(*"ABCDEFG")))
    expect(page.locator("matinee-badge")).to_have_count(7)
    server.is_failing = True
    add_to_page(page, build_grid("H"))

    chips = page.locator("matinee-badge span")
    expected_texts = [
        "PG",
        "Reviewed PG",
        "Likely PG-13–R",
        "Label TV-MA",
        "Checking…",
        "Which one?",
    ]
    expect(chips).to_have_text([*expected_texts, "Unknown", "Server offline"])
    styles = chips.evaluate_all("""chips => chips.map(getComputedStyle).map(
        style => style.borderRadius + style.borderStyle + style.backgroundImage)""")
    assert len(set(styles)) == 8


def test_an_uncertain_certificate_is_marked(browser, server):
    server.add_answer("official", "Old", "PG", "R", today="R")
    server.add_answer("official", "Cut", "PG-13", edition="unrated")["ceiling"] = None
    server.add_answer("official", "Guess", "PG", uncertain=True)["ceiling"] = None
    page = browser.open_page(build_page(build_grid("Old", "Cut", "Guess")))
    expected = ["PG", "Today likely R", "PG-13 or stricter", "PG?"]
    expect(page.locator("matinee-badge span")).to_have_text(expected)
    expect(locate_badge(page, "Old").locator(".official")).to_have_text("PG")
    expect(locate_badge(page, "Old").locator(".predicted")).to_have_text("Today likely R")
    expect(page.get_by_role("button", name="Rated PG. Today likely R.")).to_be_visible()


def test_badges_cause_no_layout_shift(browser):
    # The ribbon's containing block is the outer div, so positioning the link would shift it.
    ribbon_html = """<div style="position: relative; padding: 30px">
        <a data-uia="ranked-card" aria-label="B" href="?jbv=2">B
        <b style="position: absolute; top: 0; right: 0">New</b></a></div>"""
    html = build_page(build_grid("A"), ribbon_html, build_modal("C"))
    boxes_script = "[...document.querySelectorAll('body :not(matinee-badge)')]"
    boxes_script += ".map(node => JSON.stringify(node.getBoundingClientRect()))"
    baseline_page = browser.open_page(html, "https://elsewhere.test/")
    page = browser.open_page(html)
    expect(page.locator("matinee-badge")).to_have_count(3)
    assert page.evaluate(boxes_script) == baseline_page.evaluate(boxes_script)
    link = page.locator("[data-uia=ranked-card]")
    assert link.locator("matinee-badge").bounding_box()["y"] == link.bounding_box()["y"] + 6


def test_a_recycled_card_takes_its_new_titles_badge(browser, server):
    server.add_answer("official", "Mild", "G")
    server.add_answer("official", "Harsh", "R")
    page = browser.open_page(build_page(build_grid("Mild")))
    expect(locate_badge(page, "Mild")).to_have_attribute("data-rating", "G")
    locate_tile(page, "Mild").evaluate(
        "(a, id) => { a.ariaLabel = 'Harsh'; a.href = `/browse?jbv=${id}` }",
        get_netflix_id("Harsh"),
    )
    expect(locate_badge(page, "Harsh")).to_have_attribute("data-rating", "R")

    locate_tile(page, "Harsh").evaluate("a => a.replaceChildren('redrawn by the site')")
    expect(locate_badge(page, "Harsh")).to_have_attribute("data-rating", "R")
    assert page.locator("matinee-badge").count() == 1


def test_an_answer_for_a_card_recycled_meanwhile_is_not_shown(browser, server):
    server.add_answer("official", "Mild", "G")
    server.add_answer("official", "Harsh", "R")
    server.response_gate.clear()
    page = browser.open_page(build_page(build_grid("Mild")))
    browser.wait_until(lambda: server.lookups)
    page.evaluate("""() => {
        window.seen = [];
        const card = document.querySelector('a');
        new MutationObserver(() => seen.push(card.lastChild.dataset.rating))
            .observe(card, {childList: true});
        card.ariaLabel = 'Harsh';
    }""")
    server.response_gate.set()
    expect(page.locator("matinee-badge")).to_have_attribute("data-rating", "R")
    assert page.evaluate("seen") == ["R"]


def test_badges_follow_navigation_and_are_removed_in_the_player(browser):
    page = browser.open_page(build_page(build_grid("First")))
    expect(locate_badge(page, "First")).to_be_visible()
    page.evaluate("history.pushState(null, '', '/watch/1')")
    expect(page.locator("matinee-badge")).to_have_count(0)
    page.evaluate(
        "html => { history.pushState(null, '', '/latest'); document.body.innerHTML = html }",
        build_grid("Second", "Third"),
    )
    expect(page.locator("matinee-badge")).to_have_count(2)


def test_only_near_cards_are_looked_up_and_a_revisit_uses_the_cache(browser, server):
    titles = [f"Film {number}" for number in range(400)]
    page = browser.open_page(build_page(build_grid(*titles)))
    expect(locate_badge(page, titles[0])).to_be_visible()
    locate_tile(page, titles[-1]).scroll_into_view_if_needed()
    expect(locate_badge(page, titles[-1])).to_be_visible()
    assert len(server.lookups) == 2
    assert len(server.queries) <= 140

    page = browser.open_page(build_page(build_grid(*titles)))
    expect(locate_badge(page, titles[0])).to_be_visible()
    assert len(server.lookups) == 2


def test_a_row_is_looked_up_a_little_beyond_its_edge(browser, server):
    titles = [f"Film {number}" for number in range(60)]
    page = browser.open_page(build_page(build_grid(*titles, layout="row")))
    expect(locate_badge(page, titles[8])).to_be_attached()
    assert len(server.queries) < 20


def test_a_restarted_worker_keeps_its_cache_and_answers_new_cards(browser, server):
    server.add_answer("official", "Before", "PG")
    server.add_answer("official", "After", "R")
    page = browser.open_page(build_page(build_grid("Before")))
    expect(locate_badge(page, "Before")).to_be_visible()

    browser.stop_worker()
    add_to_page(page, build_grid("Before", "After"))
    expect(page.locator("matinee-badge span")).to_have_text(["PG", "PG", "R"])
    assert [query["title"] for query in server.queries] == ["Before", "After"]


def test_markup_in_a_title_is_escaped(browser, server):
    title = '<img src=x onerror="played.push(1)"> & <b>Co</b>'
    server.add_answer("predicted", title, "PG", reason="<i>why</i>")
    page = browser.open_page(build_page(build_grid(title)))
    card = open_card(page, title)
    expect(card.get_by_role("heading")).to_have_text(f"{title} (2019)")
    expect(card).to_contain_text("<i>why</i>")
    assert page.locator("img, b").count() == 0
    assert page.evaluate("played") == []


def test_an_overlong_title_is_truncated_to_the_servers_limit(browser, server):
    page = browser.open_page(build_page(build_grid("Long " * 200, "Short")))
    expect(page.locator("matinee-badge")).to_have_count(2)
    assert [len(query["title"]) for query in server.queries] == [300, 5]


def test_a_detail_view_updates_the_card_and_its_label_overrides_a_prediction(browser, server):
    server.add_answer("predicted", "Quiet", "PG", topics=build_levels(0, 0, 0, 0, 0))
    page = browser.open_page(build_page(build_grid("Quiet")))
    expect(locate_badge(page, "Quiet").locator("span")).to_have_text("Likely PG")
    add_to_page(page, build_modal("Quiet", 2019, label="TV-MA"))
    expect(page.locator("matinee-badge span")).to_have_text(["TV-MA here"] * 2)

    second_page = browser.open_page(build_page(build_grid("Quiet")))
    expect(locate_badge(second_page, "Quiet")).to_have_attribute("data-rating", "R")
    assert server.queries[1:] == [{**server.queries[0], "year": 2019, "kind": "film"}]


def test_metadata_scraped_under_another_titles_url_does_not_update_its_card(browser, server):
    url = f"https://www.netflix.com/browse?jbv={get_netflix_id('Harsh')}"
    page = browser.open_page(
        build_page(build_grid("Harsh"), build_modal("Mild", 2001, label="TV-Y")), url
    )
    expect(page.locator("matinee-badge span")).to_have_text(["Unknown", "Label TV-Y"])


def test_opening_a_pending_film_moves_it_up_the_queue(browser, server):
    server.add_answer("pending", "Passing")
    imdb_id = server.add_answer("pending", "Opened")["film"]["imdb_id"]
    browser.open_page(build_page(build_grid("Passing"), build_modal("Opened")))
    browser.wait_until(lambda: server.posts)
    assert server.posts == [(f"/api/v1/films/{imdb_id}/check", {})]


def test_the_toolbar_warns_when_no_titles_are_found(browser):
    page = browser.open_page(build_page("<p>A new layout</p>"))
    browser.wait_until(lambda: browser.get_toolbar_text(page) == "!")
    expect(browser.open_popup(page).get_by_text("found no titles")).to_be_visible()
    add_to_page(page, build_grid("Back"))
    browser.wait_until(lambda: browser.get_toolbar_text(page) == "")
