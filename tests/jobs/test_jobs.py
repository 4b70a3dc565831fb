from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.jobs import runner
from ratings.jobs.dispatcher import get_kinds_to_dispatch
from ratings.jobs.kinds import JOB_KINDS
from ratings.jobs.queue import JobDeferredError, PermanentJobError, enqueue_jobs
from ratings.models import Job, Worker
from ratings.tasks import HANDLERS

pytestmark = pytest.mark.django_db
KIND = "rate_script"


def run_jobs(handler):
    runner.run_due_jobs(KIND, handler)


def make_failing_handler(error):
    def handler(job):
        raise error

    return handler


def test_every_job_kind_has_a_handler():
    assert HANDLERS.keys() == JOB_KINDS.keys()


def test_jobs_run_once_each_most_urgent_first():
    enqueue_jobs(KIND, ["a", "b", "a"])
    enqueue_jobs(KIND, ["c"], priority=5)
    calls = []
    run_jobs(lambda job: calls.append(job.key))
    run_jobs(lambda job: calls.append(job.key))
    assert calls == ["c", "a", "b"]


def test_failures_back_off_and_finally_stop():
    enqueue_jobs(KIND, ["a"])
    delays = []
    for _ in range(runner.MAX_ATTEMPTS):
        Job.objects.update(run_after=timezone.now())
        run_jobs(make_failing_handler(OSError("disk full")))
        delays.append(Job.objects.get().run_after - timezone.now())
    assert delays == sorted(delays) and delays[0] > timedelta(0)
    assert Job.objects.values_list("state", "note").get() == ("failed", "OSError: disk full")


def test_waiting_for_a_quota_costs_no_attempt():
    enqueue_jobs(KIND, ["a"])
    tomorrow = timezone.now() + timedelta(days=1)
    run_jobs(make_failing_handler(JobDeferredError(tomorrow, "Quota spent")))
    job = Job.objects.get()
    assert (job.state, job.attempts, job.run_after) == ("waiting", 0, tomorrow)


def test_a_permanent_error_is_not_retried():
    enqueue_jobs(KIND, ["a"])
    run_jobs(make_failing_handler(PermanentJobError("Bad key")))
    enqueue_jobs(KIND, ["a"], restart=False)
    assert Job.objects.values_list("state", "note").get() == ("failed", "Bad key")


def test_a_dead_workers_job_runs_again_once_its_lease_ends():
    enqueue_jobs(KIND, ["a"])
    with pytest.raises(SystemExit):
        run_jobs(make_failing_handler(SystemExit()))
    calls = []
    run_jobs(calls.append)
    assert calls == []
    Job.objects.update(leased_until=timezone.now())
    run_jobs(calls.append)
    assert [job.attempts for job in calls] == [2]


def test_a_job_enqueued_while_it_runs_runs_again():
    enqueue_jobs(KIND, ["a"])
    calls = []

    def handler(job):
        calls.append(job.key)
        if len(calls) == 1:
            enqueue_jobs(KIND, ["a"])
            assert not Job.objects.due().exists()

    run_jobs(handler)
    assert calls == ["a", "a"]
    assert Job.objects.get().state == "done"


def test_tasks_are_dispatched_only_to_idle_slots_of_live_workers():
    enqueue_jobs(KIND, range(10))
    assert [*get_kinds_to_dispatch()] == []
    Worker.objects.create(name="model@test", queues=["model"], slots=3)
    assert [*get_kinds_to_dispatch()] == [KIND] * 3
    Job.objects.filter(key="0").update(leased_until=timezone.now() + runner.LEASE_DURATION)
    assert [*get_kinds_to_dispatch()] == [KIND] * 2
    Worker.objects.update(seen_at=timezone.now() - Worker.HEARTBEAT_TIMEOUT)
    assert [*get_kinds_to_dispatch()] == []


def test_imports_run_one_at_a_time():
    Worker.objects.create(name="network@test", queues=["network"], slots=2)
    enqueue_jobs("import_catalogue", ["imdb", "wikidata"])
    assert [*get_kinds_to_dispatch()] == ["import_catalogue"]
