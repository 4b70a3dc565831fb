from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from ratings.acquisition import setup
from ratings.acquisition.scheduling import queue_demanded_films
from ratings.catalogue.metadata import record_metadata
from ratings.catalogue.query import Query
from ratings.lookup.titles import look_up_titles
from ratings.models import Job, Script, StaleTitle, Worker
from ratings.sources.services import SERVICES
from ratings.tasks import run_jobs
from tests.acquisition.subtitles import HARSH_LINE
from tests.factories import make_prediction
from tests.sources.conftest import services  # noqa: F401
from tests.sources.fakes import CREDENTIALS

START_TIME = datetime(2030, 6, 1, 9, tzinfo=UTC)
NETWORK_KINDS = ("resolve_title", "check_certificate", "fetch_plot", "fetch_subtitles")


class ServerDriver:
    """Runs lookups and jobs in this process, with a controllable clock."""

    def __init__(self, clock):
        self.clock, self.film_count = clock, 0
        Worker.objects.create(name="test", queues=["model", "network"], slots=1)
        # Saving would reset `seen_at`, and the worker must stay alive as the clock advances.
        Worker.objects.update(seen_at=START_TIME + timedelta(days=9999))

    def enable_sources(self, *names, daily_limit=None):
        for name in names:
            setup.enable_source(name, CREDENTIALS[name], daily_limit)

    def make_film(self, **metadata):
        self.film_count += 1
        defaults = {"title": f"Harbour {self.film_count}", "year": 2015, "runtime_minutes": 95}
        return record_metadata(
            f"tt{8_000_000 + self.film_count}", "file:test", **defaults | metadata
        )

    def look_up(self, *films, client="192.0.2.1"):
        queries = [item if isinstance(item, Query) else Query(imdb_id=item.pk) for item in films]
        answers = look_up_titles(queries, client)
        return answers[0] if len(answers) == 1 else answers

    def run_pending_jobs(self, **delay):
        """Advance the clock by `delay`, then run all due network jobs."""
        self.clock.shift(timedelta(**delay))
        for _ in range(20):
            queue_demanded_films()
            if not Job.objects.filter(kind__in=NETWORK_KINDS).due().exists():
                return
            for kind in NETWORK_KINDS:
                run_jobs(kind)
        pytest.fail("Jobs are still due after 20 iterations.")

    def rate_stored_evidence(self, rating="PG", ceiling=None):
        """Do the model's work, then run the jobs that waited for it. HARSH_LINE is rated R."""
        for stale in StaleTitle.objects.all():
            make_prediction(stale.film, rating, ceiling, basis=["plot"])
            stale.delete()
        for script in Script.objects.filter(predictions=None):
            is_harsh = HARSH_LINE in script.read().lines
            make_prediction(script.film, "R" if is_harsh else rating, script=script)
        self.run_pending_jobs(minutes=1)

    def look_up_after_jobs(self, film, **delay):
        """Look up `film`, run the resulting jobs, and return its new answer."""
        self.clock.shift(timedelta(**delay))
        self.look_up(film)
        self.run_pending_jobs()
        return self.look_up(film)


@pytest.fixture
def no_rate_limit(services, monkeypatch):  # noqa: F811
    for name, service in SERVICES.items():
        monkeypatch.setitem(SERVICES, name, replace(service, min_interval_seconds=0))


@pytest.fixture
def matinee(db, no_rate_limit, time_machine):
    time_machine.move_to(START_TIME)
    return ServerDriver(time_machine)
