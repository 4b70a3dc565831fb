import shutil
from contextlib import redirect_stderr

import pytest
from bs4 import BeautifulSoup
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from tqdm import tqdm

from ratings.models import Job, ModelVersion
from ratings.retraining.jobs import JobProgressStream
from ratings.retraining.versions import find_version, get_shipped_version, register_version
from tests.retraining.helpers import run_due_jobs, run_models_command

BASE_URL = "/admin/ratings/modelversion/"


def submit_form(client, page, **fields):
    return client.post(f"{BASE_URL}{page}/", fields, follow=True).text


def test_an_admin_builds_trains_activates_and_rolls_back(admin_client, manifest):
    submit_form(admin_client, "build", name="ours", join=f" {manifest} \r\n")
    run_due_jobs("retrain")
    assert "16 train, 8 dev, 8 test" in admin_client.get(BASE_URL).text

    assert "Waiting" in submit_form(admin_client, "train", name="new", manifest="ours", model="svm")
    assert not ModelVersion.objects.filter(directory_name="new").exists()
    run_due_jobs("retrain")
    pk = find_version("new").pk
    review = admin_client.get(f"{BASE_URL}{pk}/change/").text
    assert "Weighted F1" in review and "I accept these warnings" in review

    assert "accept these warnings" in submit_form(admin_client, f"{pk}/activate")
    assert ModelVersion.get_active().directory_name == ""
    assert "Activated new" in submit_form(admin_client, f"{pk}/activate", accept_warnings="on")
    assert "new is the active" in submit_form(admin_client, f"{pk}/activate")
    target = find_version("shipped").pk
    assert f'name="target" value="{target}"' in admin_client.get(BASE_URL).text
    assert "Activated Shipped model" in submit_form(admin_client, "rollback", target=target)
    assert LogEntry.objects.count() == 2


def test_an_admin_registers_and_compares_a_model_directory(
    admin_client, manifest, baseline_directory
):
    run_models_command("build", "--name", "ours", "--join", manifest)
    submit_form(admin_client, "register", name="new", directory=baseline_directory)
    run_due_jobs("retrain")
    assert "not been compared" in admin_client.get(BASE_URL).text

    submit_form(admin_client, f"{find_version('new').pk}/compare", manifest="ours")
    run_due_jobs("retrain")

    assert "Ready, with warnings" in admin_client.get(BASE_URL).text


def test_a_permanent_error_fails_the_job_without_retries(admin_client, manifest):
    run_models_command("build", "--name", "ours", "--join", manifest)
    submit_form(admin_client, "train", manifest="ours", model="lstm")
    run_due_jobs("retrain")

    assert Job.objects.values_list("state", "attempts").get() == ("failed", 1)
    assert "needs word vectors" in admin_client.get(BASE_URL).text


def test_an_invalid_form_queues_no_job(admin_client):
    assert "Build a manifest first" in submit_form(admin_client, "train", model="svm")
    assert "cannot be a name" in submit_form(admin_client, "register", name="../x", directory="y")
    assert not Job.objects.exists()


def test_progress_bars_become_the_jobs_note():
    job = Job.objects.create(kind="retrain", key="train new")

    with redirect_stderr(JobProgressStream(job)):
        list(tqdm(range(3), "Epoch 1", disable=None))

    job.refresh_from_db()
    assert job.note.startswith("Epoch 1: 100%, 3/3")


@pytest.mark.parametrize(
    "page", ["build", "train", "register", "rollback", "1/compare", "1/activate"]
)
def test_viewing_models_does_not_allow_changing_them(client, django_user_model, page):
    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_modelversion"))
    client.force_login(viewer)

    assert client.get(BASE_URL).status_code == 200
    assert client.post(f"{BASE_URL}{page}/").status_code == 403


def test_a_get_request_cannot_change_the_active_model(admin_client):
    assert admin_client.get(f"{BASE_URL}rollback/").status_code == 405
    assert admin_client.get(f"{BASE_URL}1/activate/").status_code == 405


def test_a_repeated_or_stale_rollback_activates_no_other_model(
    admin_client, baseline_directory, monkeypatch
):
    monkeypatch.setattr("ratings.retraining.activation.validate_model_directory", lambda _: None)
    shipped = get_shipped_version()
    first, second = (register_version(baseline_directory, name) for name in ("first", "second"))
    ModelVersion.objects.update(is_active=False)
    ModelVersion.objects.filter(pk=second.pk).update(is_active=True, replaced=first)

    assert "Did not roll back" in submit_form(admin_client, "rollback", target=shipped.pk)
    assert "named no model" in submit_form(admin_client, "rollback")
    assert ModelVersion.get_active() == second
    for _ in range(2):
        assert 'class="error"' not in submit_form(admin_client, "rollback", target=first.pk)
    assert ModelVersion.get_active() == first
    assert LogEntry.objects.count() == 1


def test_a_manifest_is_built_once_and_never_overwritten(admin_client, manifest):
    submit_form(admin_client, "build", name="ours", join=manifest)
    assert "runs once" in submit_form(admin_client, "build", name="ours", join=manifest)
    run_due_jobs("retrain")
    assert "already a manifest" in submit_form(admin_client, "build", name="Ours")
    assert Job.objects.get().state == "done"


def test_only_a_missing_active_model_shows_its_error(admin_client, baseline_directory):
    active, _ = (register_version(baseline_directory, name) for name in ("broken", "healthy"))
    ModelVersion.objects.filter(pk=active.pk).update(is_active=True)
    shutil.rmtree(active.path)

    page = BeautifulSoup(admin_client.get(BASE_URL).content, "html.parser")
    broken, shipped, healthy = (cell.text for cell in page.select("td.field-status"))
    assert broken.startswith("Active, but rates nothing") and str(active.path) in broken
    assert shipped == "Ready"
    assert healthy.startswith("It is intact") and str(active.path) not in healthy
