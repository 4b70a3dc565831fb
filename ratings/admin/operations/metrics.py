"""The status page's metrics. Each takes a fixed number of queries."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from ratings.domain.labels import map_label_to_certificate
from ratings.jobs.kinds import JOB_KINDS, QUEUES
from ratings.jobs.queue import FINISHED_JOB_RETENTION
from ratings.models import Check, Film, Job, Worker
from ratings.models.film import MAY_BE_ANSWERED

MAX_FAILURE_ROWS = 10
COVERAGE_FILTERS = {
    "Certificate": ~Q(certificate=""),
    "Verdict": Q(verdict__isnull=False),
    "Prediction": Q(prediction__isnull=False),
}
FAILURE_OUTCOMES = [
    Check.Outcome.RETRYING,
    Check.Outcome.FAILED,
    Check.Outcome.BLOCKED,
    Check.Outcome.BAD_KEY,
]


@dataclass(frozen=True)
class Bar:
    name: str
    count: int
    total: int
    tone: str = ""

    @property
    def percent(self) -> float:
        return min(100 * self.count / self.total, 100) if self.total else 0


def compute_coverage(films: QuerySet[Film]) -> list[Bar]:
    """Count the titles that have each source of an answer."""
    any_known = Q(*COVERAGE_FILTERS.values(), _connector=Q.OR)
    # Counting by a column of MAY_BE_ANSWERED's index allows an index-only scan.
    aggregates = {name: Count("kind", filter=COVERAGE_FILTERS[name]) for name in COVERAGE_FILTERS}
    answerable = films.filter(MAY_BE_ANSWERED)
    counts = Counter(answerable.aggregate(answered=Count("kind", filter=any_known), **aggregates))
    # Only labelled rows are grouped, since grouping sorts them.
    labels = answerable.filter(label__gt="").values_list("label")
    label_counts = labels.annotate(titles=Count("kind"), known=Count("kind", filter=any_known))
    for label, title_count, known_count in label_counts:
        # A label such as "Not Rated" maps to no certificate.
        if map_label_to_certificate(label):
            counts.update(Label=title_count, answered=title_count - known_count)
    total = films.count()
    return [
        *(Bar(name, counts[name], total) for name in (*COVERAGE_FILTERS, "Label")),
        Bar("None of these", total - counts["answered"], total, "faint"),
    ]


def get_queue_depths() -> list[dict[str, Any]]:
    now = timezone.now()
    running = Q(leased_until__gt=now)
    rows = Job.objects.unfinished().values("kind")
    annotated_rows = rows.annotate(
        total=Count("pk"),
        running=Count("pk", filter=running),
        deferred=Count("pk", filter=Q(run_after__gt=now) & ~running),
        due_since=Min("run_after", filter=Q(run_after__lte=now) & ~running),
    )
    by_kind: dict[str, Any] = {row["kind"]: row for row in annotated_rows}
    max_depth = max((row["total"] for row in annotated_rows), default=0)
    return [
        {**row, "bar": Bar(kind.replace("_", " ").capitalize(), row["total"], max_depth)}
        for kind in JOB_KINDS
        for row in [by_kind.get(kind, {"kind": kind, "total": 0})]
    ]


def count_finished_by_day() -> list[Bar]:
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    days = [midnight - timedelta(offset) for offset in reversed(range(FINISHED_JOB_RETENTION.days))]
    by_day = {day: Q(updated_at__gte=day, updated_at__lt=day + timedelta(days=1)) for day in days}
    counts = Job.objects.filter(state=Job.State.DONE).aggregate(
        **{f"{day:%a}": Count("pk", filter=by_day[day]) for day in days}
    )
    return [Bar(name, count, max(counts.values())) for name, count in counts.items()]


def get_worker_health() -> dict[str, Any]:
    workers = list(Worker.objects.order_by("-seen_at"))
    alive = [worker for worker in workers if worker.is_alive]
    served = {queue for worker in alive for queue in worker.queues}
    missing = [f"a worker for the {queue} queue" for queue in QUEUES if queue not in served]
    # The scheduler's heartbeat row has no queues.
    if all(worker.queues for worker in alive):
        missing.append("the schedule")
    return {"workers": workers, "missing": missing}


def get_recent_failures() -> dict[str, Any]:
    is_retrying = Q(state=Job.State.WAITING, attempts__gt=0)
    jobs = Job.objects.filter(Q(state=Job.State.FAILED) | is_retrying)
    checks = Check.objects.filter(outcome__in=FAILURE_OUTCOMES).select_related("film")
    return {
        "failed_jobs": jobs.order_by("-updated_at")[:MAX_FAILURE_ROWS],
        "failed_checks": checks.order_by("-checked_at")[:MAX_FAILURE_ROWS],
    }
