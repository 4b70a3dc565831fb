import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import reverse
from playwright.sync_api import expect

from ratings.models import Film, Plot, Script
from ratings.predictions.scripts import store_script
from ratings.web.accounts.first_admin import create_first_admin_path
from tests.admin.helpers import get_admin_url, make_film_with_related_rows
from tests.browser import find_serious_violations, open_page
from tests.factories import make_prediction
from tests.moderation.helpers import build_subtitles, make_predicted_film
from tests.users import make_user, sign_in

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_flag_override_reimport_and_undo(live_server, tmp_path):
    film = make_predicted_film("PG")
    moderator = make_user("mona", "Moderator")
    moderator.set_password("a long walk by the quay")
    moderator.save()

    with open_page(live_server.url) as page:

        def fetch_answer():
            titles = {"titles": [{"title": film.title, "year": film.year}]}
            [answer] = page.request.post("/api/v1/lookup", data=titles).json()["results"]
            return answer["status"], answer["rating"]

        page.goto(film.get_absolute_url())
        page.get_by_text("Flag this answer").click()
        page.locator("[value=too_low]").check()
        page.locator("[name=note]").fill("A beheading at the end")
        with page.expect_navigation():
            page.get_by_role("button", name="Send flag").click()
        assert fetch_answer() == ("predicted", "PG")

        page.goto("/moderation/")
        page.get_by_label("Username").fill("mona")
        page.get_by_label("Password").fill("a long walk by the quay")
        page.keyboard.press("Enter")
        page.wait_for_url("/moderation/")

        # From here on, by keyboard alone.
        page.keyboard.press("j")
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/{film.pk}/")
        expect(page.locator("blockquote")).to_have_text("A beheading at the end")
        for key in ("s", "ArrowDown", "ArrowDown", "ArrowDown", "Tab"):
            page.keyboard.press(key)
        page.keyboard.type("Gore that the dialogue misses")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert fetch_answer() == ("reviewed", "R")

        make_prediction(film, "PG-13", script=film.scripts.get(), model="newer")
        catalogue = tmp_path / "films.csv"
        catalogue.write_text(f"imdb_id,title,year,genres\n{film.pk},{film.title},2015,Drama\n")
        call_command("import_films", catalogue)
        assert Film.objects.get().genres == "Drama"
        assert fetch_answer() == ("reviewed", "R")

        page.keyboard.press("z")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Write a reason")
        expect(page.get_by_label("Reason for undoing")).to_be_focused()
        page.keyboard.type("I had the remake in mind")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert fetch_answer() == ("predicted", "PG-13")


def test_staff_pages_pass_axe_and_work_under_the_security_policy(live_server):
    admin = make_user("ada", "Admin")
    film = make_film_with_related_rows(User.objects.get())
    Plot.objects.update(proposed_text="A boat leaves.", awaits_review=True)
    lines = [f"Sailor number {n} waves." for n in range(400)]
    long_script = store_script(film, build_subtitles(*lines), "upload", "long.srt")
    review_url = reverse("moderation-film", args=[film.pk])

    with open_page(live_server.url) as page:
        sign_in(page, live_server.url, admin)
        names = ["moderation-queue", "operations-status", "operations-checklist", "admin:index"]
        names.append("operations-progress")
        for url in [
            *map(reverse, names),
            review_url,
            create_first_admin_path(),
            get_admin_url(Film),
            get_admin_url(Film, "change", film.pk),
        ]:
            page.goto(url)
            page.evaluate("""document.querySelectorAll("details").forEach((details) => {
                details.name = "";
                details.open = true;
            })""")
            assert find_serious_violations(page) == []

        page.goto(get_admin_url(Script, "add"))
        assert find_serious_violations(page) == []
        page.locator(".select2-selection").click()
        page.keyboard.type("harb")
        expect(page.get_by_role("option", name=str(film))).to_be_visible()

        # Navigating within a script preserves unsent form input.
        page.goto(f"{review_url}?script={long_script.pk}")
        page.keyboard.press("c")
        page.keyboard.type("Half a thought")
        page.keyboard.press("Escape")
        page.keyboard.press("/")
        page.keyboard.type("number 399")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="00:06:39").click()
        expect(page.locator("#line-398")).to_be_visible()
        expect(page.locator("#confirm-reason")).to_have_value("Half a thought")
