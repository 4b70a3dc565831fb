from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.urls import reverse
from django.utils import timezone

from ratings.jobs.queue import enqueue_jobs
from ratings.models import Job, Worker
from ratings.models.sources import Demand, Source
from tests.factories import make_film, make_prediction
from tests.sources.fakes import CREDENTIALS

# So that no test can reach a real service.
pytestmark = pytest.mark.usefixtures("services")


def post_checklist(staff_client, action, source="", **fields):
    data = {"action": action, "source": source, **fields}
    return staff_client.post(reverse("operations-checklist"), data, follow=True)


def test_a_key_is_tested_kept_and_never_shown_again(staff_client):
    keys = CREDENTIALS["opensubtitles"]
    pages = [post_checklist(staff_client, "on", "opensubtitles", **keys)]
    assert "answered its test" in pages[0].text

    pages.append(post_checklist(staff_client, "on", "opensubtitles", daily_limit=100))
    pages.append(post_checklist(staff_client, "on", "opensubtitles", **keys, daily_limit="many"))
    pages.append(staff_client.get(reverse("operations-status")))
    assert Source.objects.get().credentials == keys
    for page in pages:
        assert keys["api_key"] not in page.text
        assert keys["password"] not in page.text


def test_a_missing_or_rejected_key_shows_an_error(staff_client):
    assert "API key is needed" in post_checklist(staff_client, "on", "omdb").text
    assert not Source.objects.exists()

    page = post_checklist(staff_client, "on", "omdb", api_key="not-the-key")
    assert "its test failed" in page.text
    assert "not-the-key" not in page.text
    assert "Key refused" in staff_client.get(reverse("operations-status")).text


def test_imports_start_only_for_sources_that_are_on(staff_client):
    assert "First turn on" in post_checklist(staff_client, "import").text
    post_checklist(staff_client, "on", "wikidata")
    post_checklist(staff_client, "on", "imdb_datasets")
    post_checklist(staff_client, "off", "imdb_datasets")
    post_checklist(staff_client, "import")
    assert Job.objects.values_list("kind", "key").get() == ("import_catalogue", "wikidata")


def test_the_status_page_counts_coverage_work_and_failures(staff_client):
    make_film(certificate="R", label="TV-MA")
    make_prediction(predicted := make_film())
    for film in (predicted, make_film(label="Not Rated")):
        Demand.objects.create(film=film)
    Job.objects.update(state="done")
    enqueue_jobs("fetch_subtitles", ["a", "b"])
    Job.objects.create(kind="retrain", key="c", state="failed", note="Out of memory")

    page = staff_client.get(reverse("operations-status"))
    assert [bar.count for bar in page.context["catalogue"]] == [1, 0, 1, 1, 1]
    assert [bar.count for bar in page.context["looked_up"]] == [0, 0, 1, 0, 1]
    assert [bar.count for bar in page.context["days"]] == [0, 0, 0, 0, 0, 0, 1]
    assert page.context["unfinished_count"] == 2
    assert "Out of memory" in page.text


def test_the_status_page_names_what_is_not_running(staff_client):
    Worker.objects.create(name="gone", queues=["model"], slots=1)
    Worker.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    Worker.objects.create(name="here", queues=["network"], slots=2)
    assert (
        "for the model queue, the schedule" in staff_client.get(reverse("operations-status")).text
    )


def test_a_moderator_is_added_in_one_step(staff_client):
    passwords = dict.fromkeys(["password1", "password2"], "a long walk by the quay")
    role = {"groups": Group.objects.get(name="Moderator").pk, "is_active": "on"}
    staff_client.post(reverse("admin:auth_user_add"), {"username": "mona", **passwords, **role})

    moderator = User.objects.get(username="mona")
    assert moderator.has_perm("ratings.moderate")
    assert moderator.check_password(passwords["password1"])
    assert staff_client.get(reverse("operations-checklist")).context["done"]["moderators"]
