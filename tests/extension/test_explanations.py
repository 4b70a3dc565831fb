"""What a badge, its card and the popup say about an answer's evidence and its gaps."""

import pytest
from playwright.sync_api import expect

from ml.types import format_disclaimer
from ratings.answers.wording import format_basis
from tests.extension.chromium import build_profile
from tests.extension.mock_site import (
    build_grid,
    build_modal,
    build_page,
    locate_badge,
    locate_tile,
    open_card,
)
from tests.extension.stub_server import build_answer, build_levels

pytestmark = pytest.mark.browser

MILD = build_levels(1, 1, 1, 1, 1)


def test_the_badge_and_card_name_the_basis_in_the_servers_words(browser, server):
    basis = ["plot", "certificates"]
    server.add_answer("predicted", "Night Ferry", "PG", basis=basis)
    page = browser.open_page(build_page(build_grid("Night Ferry")))
    expect(locate_badge(page, "Night Ferry")).to_contain_text("from plot + certificates")
    expected = f"from its {format_basis(basis)}. {format_disclaimer(basis)}"
    expect(open_card(page, "Night Ferry")).to_contain_text(expected)


def test_a_series_card_shows_its_tv_rating_topics_and_coverage(browser, server):
    coverage = {
        "episodes_read": 4,
        "episode_count": 30,
        "seasons_read": [1, 3],
        "season_count": 3,
        "is_representative": False,
    }
    answer = server.add_answer(
        "predicted", "Tidewater", "R", kind="series", tv_rating="TV-MA", topics=MILD
    )
    answer.update(coverage=coverage, basis=["dialogue"])
    page = browser.open_page(build_page(build_grid("Tidewater")))
    card = open_card(page, "Tidewater")
    expect(card).to_contain_text("Likely TV-MA")
    expect(card).to_contain_text("4 of 30 episodes, from seasons 1 and 3 (of 3). Other episodes")
    expect(card.locator("dd")).to_have_count(5)
    answer["reason"] = "Fetching more episodes."
    card.get_by_role("button", name="Check this film").click()
    expect(card).to_contain_text("Fetching more episodes.")


def test_a_six_year_old_sees_a_modern_g_and_a_pending_titles_label(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG", topics=MILD))
    server.add_answer("official", "Paper Kite", "G", topic_ceilings=MILD)
    server.add_answer("pending", "Otter Post")
    server.add_answer("official", "Small Hours", "PG")
    titles = build_grid("Small Hours", "Paper Kite", "Otter Post")
    page = browser.open_page(build_page(titles, build_modal("Otter Post", label="TV-G")))
    for title in ("Paper Kite", "Otter Post"):
        expect(locate_tile(page, title)).to_have_attribute("data-matinee", "clear")
    card = open_card(page, "Small Hours")
    expect(card).to_contain_text("its topics are not known. Press “Check this film”")
    expect(card.get_by_role("button", name="Check this film")).to_be_visible()


def test_the_popup_names_the_cause_and_remedy_of_unchecked_titles(browser, server):
    browser.set_active_profiles(build_profile("Ada", "PG"))
    reason = "This server lacks IMDb's full list of titles. Its admin can import it."
    for title in "AB":
        server.add_answer("official", title, "G", uncertain=True, reason=reason)["ceiling"] = None
    summary = browser.open_popup(browser.open_page(build_page(build_grid(*"AB")))).locator("#page")
    expect(summary).to_contain_text(f"2 matched by name alone. {reason}")


def test_candidates_are_distinguishable_and_a_pick_keeps_its_badge(browser, server):
    browser.update_settings(showOfficial=False)
    results = [server.add_answer("official", f"Solo {index}", "PG") for index in range(3)]
    candidates = [{**result, **result["film"], "title": "Solo"} for result in results]
    candidates[0].update(directors=["Ines Marlow"], runtime_minutes=94)
    server.answers["Solo"] = build_answer("ambiguous", candidates=candidates)
    page = browser.open_page(build_page(build_grid("Solo")))
    card = open_card(page, "Solo")
    assert len(set(card.get_by_role("button").all_inner_texts())) == 3
    card.get_by_role("button", name="by Ines Marlow · 94 min").click()
    card.get_by_role("button", name="Pick again").click()
    expect(locate_badge(page, "Solo")).to_have_attribute("data-status", "ambiguous")


def test_a_sent_flag_is_shown_in_another_tab_and_cannot_be_resent(browser, server):
    server.add_answer("predicted", "Night Ferry", "PG")
    html = build_page(build_grid("Night Ferry"))
    card = open_card(browser.open_page(html), "Night Ferry")
    card.get_by_role("button", name="Too low").click()
    card.get_by_role("button", name="Send").click()
    expect(card).to_contain_text("was sent")
    card = open_card(browser.open_page(html), "Night Ferry")
    expect(card).to_contain_text("Your flag, “Too low”, was sent")
    expect(card.get_by_role("button", name="Too low")).to_have_count(0)
    assert len(server.posts) == 1
