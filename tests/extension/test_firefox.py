"""The Firefox zip, in Firefox."""

import pytest

from tests.extension.chromium import build_profile
from tests.extension.firefox import launch_firefox
from tests.extension.mock_site import build_billboard, build_grid, build_page, get_netflix_id

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with launch_firefox(tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox


def set_pin(firefox, pin):
    firefox.open_extension_page("options.html")
    for name in ("pin", "again"):
        firefox.find_element(f"#pin [name={name}]").send_keys(pin)
    firefox.click_button("Set PIN")
    firefox.find_element("p", "The PIN is set.")


def test_firefox_shows_a_styled_badge_and_blurs_for_a_child(firefox, server):
    server.add_answer("predicted", "Night Ferry", "PG-13", "R")
    firefox.reset_state(server=server.url, profiles=[build_profile("Ada", "PG")], watching=["Ada"])
    firefox.find_element(".notice", "Run in Private Windows")
    titles = ["Night Ferry", *(f"Film {number}" for number in range(400))]
    firefox.open_page(build_page(build_grid(*titles)))
    chip = firefox.find_element("span", "Likely PG-13–R")
    assert chip.value_of_css_property("font-weight") == "700"
    assert "blur" in firefox.find_element(".poster").value_of_css_property("filter")

    firefox.find_element("matinee-badge").click()
    firefox.find_element("section", "Over the PG limit")
    visible_count = firefox.driver.execute_script("""return [...document.querySelectorAll("a")]
        .filter(card => card.getBoundingClientRect().top < innerHeight).length""")
    assert 1.5 * visible_count < len(server.queries) < 3.5 * visible_count


def test_choosing_a_child_locks_settings_and_a_pin_request_outlives_the_script(firefox, server):
    server.add_answer("official", "Teen", "PG-13")
    firefox.reset_state(server=server.url, profiles=[build_profile("Ada", "PG")])
    set_pin(firefox, "2468")
    firefox.open_extension_page("popup.html")
    firefox.click_button("Ada")
    firefox.switch_to_page("options.html")
    firefox.enter_pin("2468")

    page_tab = firefox.open_page(build_page(build_grid("Teen")))
    firefox.click_button("Over the limit")
    firefox.click_button("Allow")
    firefox.switch_to_page("pin.html")
    firefox.find_element("h2", "Allow “Teen (2019)” for Ada")
    firefox.stop_background_script()
    firefox.enter_pin("2468")
    firefox.switch_to_tab(page_tab)
    firefox.find_element("[data-matinee=clear]")
    firefox.switch_to_page("options.html")
    firefox.find_element("li", "Allowed: Teen (2019)")


def test_a_block_replaces_an_allow_and_holds_in_every_view_offline(firefox, server):
    server.add_answer("official", "Teen", "PG-13")
    profiles = [build_profile(name, "PG", unchecked="clear") for name in ("Ada", "Ben")]
    firefox.reset_state(server=server.url, profiles=profiles, watching=["Ada", "Ben"])
    firefox.open_page(build_page(build_grid("Teen")))
    firefox.click_button("Over the limit")
    firefox.click_button("Allow")
    firefox.find_element("[data-matinee=clear]")
    firefox.open_extension_page("search.html?q=Teen")
    firefox.click_button("Allowed")
    firefox.click_button("Block")
    firefox.find_element("span", "Blocked")

    server.is_failing = True
    firefox.open_page(build_page(build_billboard("Teen")), "/latest")
    firefox.find_element("span", "Server offline")
    firefox.click_button("Blocked")
    firefox.click_button("Allow")
    firefox.find_element("p", "Remove that block too?")
    firefox.open_page(build_page(), f"/watch/{get_netflix_id('Teen')}")
    firefox.find_element("dialog", "A parent blocked this.")
