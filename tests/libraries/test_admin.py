import re
from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.libraries.jobs import queue_scheduled_syncs, run_library_job
from ratings.models import Job
from ratings.models.libraries import Library, LibraryItem, LibrarySync
from tests.libraries.fakes import TOKEN
from tests.libraries.helpers import HARSH, MILD, run_library
from tests.sources.fakes import FakeServer
from tests.users import make_signed_in_client, make_user

LIST_URL = "/admin/ratings/library/"


@pytest.fixture
def admin(db):
    return make_signed_in_client(make_user("ada", "Admin"))


def run_jobs():
    for job in Job.objects.filter(kind="sync_library").unfinished():
        run_library_job(job)
        Job.objects.filter(pk=job.pk).update(state=Job.State.DONE)


def get_preview_url():
    return f"{LIST_URL}{Library.objects.get().pk}/preview/"


def post_operation(admin, operation, **fields):
    previewed_at = Library.objects.get().previewed_at
    fields = {"previewed_at": previewed_at.isoformat() if previewed_at else ""} | fields
    return admin.post(get_preview_url(), {"operation": operation, **fields}, follow=True).text


def get_row_pks(*titles):
    return [LibraryItem.objects.get(display_name__startswith=title).pk for title in titles]


def test_connect_preview_select_apply_and_undo(admin, jellyfin):
    Library.objects.all().delete()
    mild = jellyfin.add("<b>Harbour</b>", subtitles=MILD)
    unticked = jellyfin.add("Night Ferry", subtitles=HARSH)
    old = jellyfin.add("Shark Season", year=1975, rating="PG", subtitles=HARSH)
    original = jellyfin.dump()
    fields = {
        "name": "Home",
        "type": "jellyfin",
        "location": jellyfin.url,
        "sync_interval_hours": 0,
    }
    assert "rejected the token" in admin.post(f"{LIST_URL}add/", fields | {"token": "no"}).text
    page = admin.post(f"{LIST_URL}add/", fields | {"token": TOKEN}, follow=True).text
    assert "Connected to Jellyfin 10.11.11 with 3 items." in page and "Waiting for a worker" in page
    assert "Wait for the current" in post_operation(admin, "preview")
    run_jobs()
    page = admin.get(get_preview_url()).text
    assert "&lt;b&gt;Harbour" in page and "To write (2)" in page and "To accept (1)" in page
    assert jellyfin.dump() == original

    accepted = get_row_pks("Shark")
    post_operation(admin, "select", listed=accepted, selected=accepted)
    assert "newer preview" in post_operation(admin, "apply", previewed_at="stale")
    post_operation(admin, "apply", listed=get_row_pks("<b>", "Night"), selected=get_row_pks("<b>"))
    run_jobs()
    assert (mild.rating, unticked.rating, old.rating) == ("PG", "", "R")
    page = admin.get(get_preview_url()).text
    assert "Items written: 2." in page

    sync_id = re.search(r'name="sync_id" value="(\d+)"', page)[1]
    post_operation(admin, "undo", sync_id=sync_id)
    run_jobs()
    assert jellyfin.dump() == original
    assert "Nothing was undone" in post_operation(admin, "undo", sync_id=sync_id)


def test_an_edit_between_preview_and_apply_is_kept(admin, media):
    item = media.add("Harbour Lights", subtitles=MILD)
    run_library("sync", "home")
    media.edit(item, rating="R")
    post_operation(admin, "apply")
    run_jobs()
    assert media.get(item).rating == "R"
    assert not LibrarySync.objects.exists()


def test_the_saved_token_is_never_shown_or_sent_to_a_new_address(admin, jellyfin):
    url = f"{LIST_URL}{Library.objects.get().pk}/change/"
    assert TOKEN not in admin.get(url).text + admin.get(LIST_URL).text
    fields = {"name": "home", "location": jellyfin.url, "sync_interval_hours": 6}
    with FakeServer() as other:
        assert "Enter the server" in admin.post(url, fields | {"location": other.url}).text
        assert other.requests == []
    assert admin.post(url, fields).status_code == 302
    assert Library.objects.get().credentials == {"token": TOKEN}


def test_the_schedule_starts_after_an_apply_and_pauses_after_an_undo(directory, time_machine):
    def advance_and_run_jobs(hours):
        time_machine.move_to(timezone.now() + timedelta(hours=hours))
        queue_scheduled_syncs()
        run_jobs()

    run_library("change", "home", "--every", 6)
    first = directory.add("First", subtitles=MILD)
    advance_and_run_jobs(7)
    assert directory.get(first).rating == ""
    run_library("sync", "home", "--apply")
    second = directory.add("Second", subtitles=HARSH)
    advance_and_run_jobs(5)
    assert directory.get(second).rating == ""
    advance_and_run_jobs(2)
    assert directory.get(second).rating == "R"
    run_library("undo", "home")
    advance_and_run_jobs(7)
    assert (directory.get(first).rating, directory.get(second).rating) == ("PG", "")


def test_deleting_a_library_leaves_its_ratings(admin, directory):
    item = directory.add("Harbour Lights", subtitles=MILD)
    run_library("sync", "home", "--apply")
    admin.post(f"{LIST_URL}{Library.objects.get().pk}/delete/", {"post": "yes"})
    assert not LibraryItem.objects.exists()
    assert directory.get(item).rating == "PG"
