import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ml.samples import SAMPLES
from ratings.jobs.runner import run_due_jobs
from ratings.models import Film, Job, Prediction, Script
from ratings.predictions import batch_rating
from ratings.predictions.scripts import enqueue_rerating, store_script
from tests.factories import make_film

pytestmark = pytest.mark.django_db


def store_samples(count):
    contents = [SAMPLES[index % len(SAMPLES)].path.read_bytes() for index in range(count)]
    return [store_script(make_film(), content, "upload").pk for content in contents]


def run_rating_jobs():
    while Job.objects.due().exists():
        run_due_jobs("rate_script", batch_rating.rate_script_batch)


def test_a_batch_gives_the_results_of_single_jobs(monkeypatch):
    def read_results():
        return list(Film.objects.order_by("pk").values_list("prediction__details", flat=True))

    script_ids = store_samples(3)
    run_rating_jobs()
    batched = read_results()
    assert batched[-1]["rating"] == "R"
    assert {*Job.objects.values_list("state", "lease")} == {(Job.State.DONE, None)}
    Prediction.objects.all().delete()
    monkeypatch.setattr(batch_rating, "BATCH_SIZE", 1)
    enqueue_rerating(script_ids)
    run_rating_jobs()
    assert read_results() == batched


def test_the_query_count_does_not_grow_with_the_batch():
    def count_queries(script_count):
        store_samples(script_count)
        with CaptureQueriesContext(connection) as queries:
            run_due_jobs("rate_script", batch_rating.rate_script_batch)
        return len(queries)

    count_queries(1)  # loads the model
    assert count_queries(2) == count_queries(8)


@pytest.mark.parametrize("damaged_index", [0, 1])
def test_a_failing_script_fails_only_its_own_job(damaged_index):
    script_ids = store_samples(3)
    Script.objects.filter(pk=script_ids[damaged_index]).update(compressed=b"not zlib")
    run_rating_jobs()
    job = Job.objects.unfinished().get()
    assert job.key == str(script_ids[damaged_index]) and "decompressing" in job.note
    assert Prediction.objects.count() == 2


def test_a_script_that_is_queued_again_during_its_batch_is_rated_again(monkeypatch):
    script_ids, batches = store_samples(3), []

    def record_batch(keys):
        if not batches:
            enqueue_rerating(script_ids[1:2])
        batches.append({*map(int, keys)})

    monkeypatch.setattr(batch_rating, "rate_scripts", record_batch)
    run_rating_jobs()
    assert batches == [{*script_ids}, {script_ids[1]}]


def test_a_script_that_a_user_waits_for_is_rated_first_and_alone(monkeypatch):
    script_ids, batches = store_samples(4), []
    Job.objects.filter(key__in=script_ids[2:]).update(priority=1)
    monkeypatch.setattr(batch_rating, "rate_scripts", lambda keys: batches.append(len(keys)))
    run_rating_jobs()
    assert batches == [1, 1, 2]
