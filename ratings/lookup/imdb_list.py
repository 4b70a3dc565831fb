"""Explains the answers that a missing list of IMDb's titles withholds."""

from collections.abc import Sequence

from django.utils import timezone
from msgspec.structs import replace

from ratings.answers.types import Answer
from ratings.models import Job, Worker
from ratings.models.sql import adapt_datetime, fetch_rows

IMPORT_WAIT_SECONDS = 30
MISSING_MESSAGE = (
    "This server lacks IMDb's full list of titles. Its admin can import the list by turning on "
    "the free sources, on the set-up page or with `matinee setup --free`."
)
IMPORTING_MESSAGE = "This server is still importing IMDb's full list of titles."
_SQL = """
SELECT EXISTS(SELECT 1 FROM ratings_finishedimport WHERE name = 'imdb' AND is_full),
    EXISTS(
        SELECT 1 FROM ratings_job WHERE kind = 'import_catalogue' AND "key" = 'imdb'
        AND state IN (%s, %s) AND run_after <= %s
    ) AND EXISTS(SELECT 1 FROM ratings_worker WHERE slots > 0 AND seen_at > %s)
"""


def add_missing_list_reasons(answers: Sequence[Answer]) -> list[Answer]:
    """Add the cause and remedy to each unmatched or uncertain answer, in at most one query."""
    if not any(map(_may_need_list, answers)):
        return list(answers)
    now = timezone.now()
    times = map(adapt_datetime, (now, now - Worker.HEARTBEAT_TIMEOUT))
    states = Job.State.WAITING.value, Job.State.RUNNING.value
    [(has_list, is_importing)] = fetch_rows(_SQL, *states, *times)
    return [
        _add_reason(answer, is_importing) if not has_list and _may_need_list(answer) else answer
        for answer in answers
    ]


def _may_need_list(answer: Answer) -> bool:
    if answer.uncertain:
        return answer.status != "pending"
    return answer.status == "unknown" and answer.film is None


def _add_reason(answer: Answer, is_importing: bool) -> Answer:
    if is_importing and not answer.uncertain:
        return replace(
            answer, status="pending", reason=IMPORTING_MESSAGE, wait_seconds=IMPORT_WAIT_SECONDS
        )
    message = IMPORTING_MESSAGE if is_importing else MISSING_MESSAGE
    return replace(answer, reason=f"{answer.reason or ''} {message}".lstrip())
