"""Explains why a title has no answer yet. The reasons are public, and children may read them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone
from msgspec.structs import replace

from ratings.acquisition.progress import (
    FilmProgress,
    SourceLoader,
    get_usable_sources,
    has_modern_certificate,
    load_progress,
)
from ratings.acquisition.quota import get_quota_available_at
from ratings.acquisition.unknown_titles import build_job_key, get_title_job_states, get_title_source
from ratings.answers.types import Answer
from ratings.catalogue.query import Query
from ratings.jobs.kinds import MODEL, NETWORK, QUEUES
from ratings.models import Check, Demand, Film, Job, Prediction, Source, Worker
from ratings.sources.services import get_providers

# Typical duration of a step that is not deferred.
STEP_DURATION_SECONDS = 15
PLOT_DURATION_SECONDS = 5
NO_WORKER_MESSAGE = "It cannot be checked now, because the server's background work has stopped."
# Ordered from most to least informative.
TERMINAL_OUTCOME_MESSAGES = {
    Check.Outcome.NOT_ENGLISH: "The only subtitles found were not in English.",
    Check.Outcome.TOO_LITTLE: "The subtitles found hold too little text to judge it by.",
    Check.Outcome.UNUSABLE: "The subtitles found could not be used.",
    Check.Outcome.FAILED: "The subtitle service did not answer. It will be asked again later.",
    Check.Outcome.MISSING: "No English subtitles were found for this {kind}.",
}


class PendingReason(NamedTuple):
    reason: str
    # None unless work is scheduled and a worker can run it.
    seconds: int | None = None
    # The work is deferred by a quota or by a service's error.
    is_deferred: bool = False


def add_pending_reasons(
    queries: Sequence[Query],
    answers: Sequence[Answer],
    get_sources: SourceLoader = get_usable_sources,
) -> list[Answer]:
    """Add a reason to each missing answer, and set its status to `pending` if work is scheduled."""
    pairs = list(zip(queries, answers, strict=True))
    films = load_progress(
        answer.film for answer in answers if answer.film and _may_be_pending(answer)
    )
    unmatched = [query for query, answer in pairs if _is_unmatched(answer)]
    context = LookupContext(films, unmatched, get_sources)
    explained = []
    for query, answer in pairs:
        pending = None
        if answer.film and _may_be_pending(answer):
            progress = films[answer.film.pk]
            pending = get_scheduled_work(progress, context)
            # A series with too small a sample already has its reason.
            if not (pending or answer.coverage):
                pending = PendingReason(_get_terminal_message(progress, context))
        elif _is_unmatched(answer):
            pending = _get_title_reason(query, context)
        explained.append(_apply_reason(answer, pending) if pending else answer)
    return explained


class LookupContext:
    """Lazily loaded data for one lookup. Each property runs at most one query."""

    def __init__(
        self,
        films: Mapping[str, FilmProgress],
        unmatched: list[Query],
        get_sources: SourceLoader = get_usable_sources,
    ) -> None:
        self.films, self.unmatched, self.now = films, unmatched, timezone.now()
        self.get_sources = get_sources

    @cached_property
    def sources(self) -> dict[str, Source]:
        return self.get_sources()

    @cached_property
    def ready_at(self) -> dict[tuple[str, int], datetime]:
        """Map each source and quota tier to the time at which it next has quota."""
        return {
            (name, quota_tier): get_quota_available_at(source, quota_tier) or self.now
            for name, source in self.sources.items()
            for quota_tier in Demand.QuotaTier
        }

    @cached_property
    def live_queues(self) -> set[str]:
        workers = Worker.objects.alive().values_list("queues", flat=True)
        return {queue for queues in workers for queue in queues}

    @cached_property
    def title_job_states(self) -> dict[str, str]:
        return get_title_job_states(self.unmatched)

    @cached_property
    def failed_script_ids(self) -> set[int]:
        ids = [script for film in self.films.values() for script in film.unrated_script_ids]
        failed = Job.objects.filter(kind="rate_script", key__in=ids, state=Job.State.FAILED)
        return set(map(int, failed.values_list("key", flat=True)))

    @cached_property
    def abstentions(self) -> dict[str, str]:
        """Map IMDb ids to abstention reasons, which never quote the script."""
        abstained = Prediction.objects.filter(
            film__in=list(self.films), status=Prediction.Status.ABSTAINED, script__rejected=False
        )
        return dict(abstained.order_by("made_at").values_list("film", "details__reason"))

    def build_reason(
        self,
        reason: str,
        *times: datetime | None,
        queues: Collection[str] = QUEUES,
        step_seconds: int = STEP_DURATION_SECONDS,
        is_deferred: bool = False,
    ) -> PendingReason:
        """Estimate the wait from the latest of `times`, if each of `queues` has a live worker."""
        if not self.live_queues.issuperset(queues):
            return PendingReason(NO_WORKER_MESSAGE)
        until = max(filter(None, times), default=self.now)
        seconds = max(int((until - self.now).total_seconds()), 0) + step_seconds
        reason = f"{reason} That should take {format_duration(seconds)}."
        return PendingReason(reason, seconds, is_deferred)


def _may_be_pending(answer: Answer) -> bool:
    if answer.status == "unknown":
        return True
    film = answer.film
    if not film or film.kind != Film.Kind.FILM or film.prediction_id:
        return False
    return answer.status in ("labelled", "official") and not has_modern_certificate(film)


def _is_unmatched(answer: Answer) -> bool:
    return answer.status == "unknown" and answer.film is None


def _apply_reason(answer: Answer, pending: PendingReason) -> Answer:
    if answer.status == "unknown":
        status = "pending" if pending.seconds else "unknown"
        return replace(answer, status=status, reason=pending.reason, wait_seconds=pending.seconds)
    if answer.reason or not pending.seconds:
        return answer
    prefix = "Rated before PG-13 existed, so it is being checked. " * (answer.status == "official")
    return replace(answer, reason=prefix + pending.reason)


def _get_title_reason(query: Query, context: LookupContext) -> PendingReason | None:
    if not (key := build_job_key(query)) or not (name := get_title_source(context.sources)):
        return None
    if context.title_job_states.get(key) not in (Job.State.WAITING, Job.State.RUNNING):
        return None
    times = context.ready_at[name, Demand.QuotaTier.SPARE], context.sources[name].next_request_at
    return context.build_reason("Looking for this title.", *times, queues=[NETWORK])


def get_scheduled_work(progress: FilmProgress, context: LookupContext) -> PendingReason | None:
    """Describe the work that will finish first for `progress.film`, or return None."""
    unrated = progress.unrated_script_ids
    if unrated and not context.failed_script_ids.issuperset(unrated):
        return context.build_reason("Its dialogue is waiting to be rated.", queues=[MODEL])
    if progress.is_stale:
        reason = f"Its {'plot is' if progress.plot else 'certificates are'} waiting to be rated."
        return context.build_reason(reason, queues=[MODEL], step_seconds=PLOT_DURATION_SECONDS)
    if not (steps := progress.get_open_steps(context.sources)):
        return None
    capability, names = next(iter(steps.items()))
    expected_at = progress.demand and progress.demand.expected_at
    ready_times = [context.ready_at[name, progress.quota_tier] for name in names]
    is_deferred = all(progress.outcomes.get(name) for name in names)
    if capability == "plots" and not is_deferred:
        reason = "Looking for its plot summary."
        return context.build_reason(reason, step_seconds=PLOT_DURATION_SECONDS)
    if capability == "plots":
        return context.build_reason("Waiting for Wikipedia.", expected_at, is_deferred=True)
    if capability == "certificates":
        reason = "Looking for an official rating."
        return context.build_reason(
            reason, expected_at, *ready_times, queues=[NETWORK], is_deferred=is_deferred
        )
    ready_at = min(ready_times)
    if ready_at > context.now:
        reason = "Waiting its turn: only a few films' subtitles can be fetched each day."
        is_deferred = True
    else:
        reason = "Waiting for the subtitle service." if is_deferred else "Fetching its subtitles."
    return context.build_reason(reason, expected_at, ready_at, is_deferred=is_deferred)


def get_subtitle_failure(progress: FilmProgress, context: LookupContext) -> str | None:
    """Return why the subtitles that were stored or searched for gave no prediction."""
    if progress.scripts:
        return context.abstentions.get(progress.film.pk) or "Its script could not be rated."
    outcomes = progress.get_outcomes("subtitles")
    for outcome, reason in TERMINAL_OUTCOME_MESSAGES.items():
        if outcome in outcomes:
            return reason.format(kind=progress.film.kind)
    return None


def _get_terminal_message(progress: FilmProgress, context: LookupContext) -> str:
    if failure := get_subtitle_failure(progress, context):
        return failure
    kind = progress.film.kind
    if context.sources.keys() & get_providers("subtitles") or (
        not progress.demand and context.sources.keys() & get_providers("certificates")
    ):
        return f"This {kind} has not been checked yet."
    if progress.plot:
        cause = "Its plot summary says too little"
    elif Check.Outcome.MISSING in progress.get_outcomes("plots"):
        cause = "No rating or plot summary was found"
    else:
        cause = "No age label is known" if kind == Film.Kind.SERIES else "No rating is known"
    return f"{cause}, and this server has no working source of subtitles."


def format_duration(seconds: int) -> str:
    for unit, size in (("week", 7 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * size:
            return f"about {round(seconds / size)} {unit}s"
    return "about a minute"
