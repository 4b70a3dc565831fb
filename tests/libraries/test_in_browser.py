import pytest

from ratings.models.libraries import Library, LibraryItem
from tests.browser import find_serious_violations, open_page
from tests.libraries.helpers import HARSH, MIDDLING, MILD, sync_library
from tests.users import make_user, sign_in


@pytest.mark.browser
def test_a_selection_is_counted_and_survives_a_change_of_tab(live_server, directory):
    series = directory.add("Lantern Bay", kind="series")
    directory.add("Pilot", series, season=1, episode=1, subtitles=MILD)
    directory.add("Harbour Lights", subtitles=MIDDLING)
    directory.add("Night Ferry", subtitles=HARSH)
    directory.add("Shark Season", year=1975, rating="PG", subtitles=HARSH)
    directory.add("Fog")
    sync_library()
    user, url = (
        make_user("ada", "Admin"),
        f"/admin/ratings/library/{Library.objects.get().pk}/preview/",
    )
    with open_page(live_server.url) as page:
        sign_in(page, live_server.url, user)
        page.goto(url)
        assert find_serious_violations(page) == []
        page.get_by_label("Write Night Ferry").uncheck()
        assert page.locator("#selected-count").inner_text() == "3"
        page.get_by_role("link", name="To accept").click()
        page.get_by_label("Write Shark Season").wait_for()
    assert str(LibraryItem.objects.get(is_excluded=True)) == "Night Ferry (2015)"
