"""Completion state of the first-run checklist."""

from typing import Any

from django.contrib.auth.models import User

from ratings.acquisition.setup import FREE_SERVICES
from ratings.models import Demand, Film, FinishedImport, Job, Source, Worker


def partition_sources(sources: list[Source]) -> tuple[list[Source], list[Source]]:
    """Return the free sources, and those that need a key or consent."""
    free = [source for source in sources if source.service in FREE_SERVICES]
    return free, [source for source in sources if source not in free]


def get_step_completion(sources: list[Source]) -> dict[str, bool]:
    free, keyed = partition_sources(sources)
    enabled = [source for source in keyed if source.enabled]
    imports = Job.objects.filter(kind="import_catalogue")
    return {
        "worker": any(worker.queues for worker in Worker.objects.alive()),
        "free_sources": all(source.is_working for source in free),
        "keyed_sources": bool(enabled) and all(source.is_working for source in enabled),
        "catalogue": Film.objects.exists() and not imports.exclude(state=Job.State.DONE).exists(),
        "extension": Demand.objects.exists(),
        "moderators": User.objects.filter(groups__name="Moderator").exists(),
    }


def get_import_statuses(sources: list[Source]) -> list[dict[str, Any]]:
    jobs = {job.key: job for job in Job.objects.filter(kind="import_catalogue")}
    finished = FinishedImport.objects.in_bulk()
    return [
        {"source": source, "job": jobs.get(name), "finished": finished.get(name)}
        for source in sources
        if (name := source.service.import_name)
    ]
