"""Records demand for titles. `ratings.acquisition.scheduling` turns it into jobs."""

import json
import logging
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error, connection, transaction
from django.db.models import Q
from django.utils import timezone

from ratings.acquisition.client_quota import claim_client_quota
from ratings.acquisition.progress import (
    SourceLoader,
    get_usable_sources,
    has_low_priority,
    load_progress,
    needs_dialogue,
)
from ratings.acquisition.unknown_titles import get_new_job_keys, get_title_source
from ratings.answers.types import Answer
from ratings.catalogue.query import Query
from ratings.jobs.queue import enqueue_jobs
from ratings.models import Check, Demand, Film
from ratings.models.sql import IN_LIST, adapt_datetime, encode_list, fetch_rows, upsert_rows
from ratings.sources.services import get_providers

logger = logging.getLogger(__name__)

QuotaTier = Demand.QuotaTier
# A page with pending badges polls, so lookups within this window count once.
DEDUPLICATION_WINDOW = timedelta(minutes=10)
# An ambiguous title has a ceiling only when every candidate has an answer.
MAX_CANDIDATES = 3
LOCK_TIMEOUT_MS = 100
# Prioritizing a film repeats a check that found nothing, unless it is more recent than this.
MIN_RECHECK_INTERVAL = timedelta(days=1)

# The ORM cannot add to a column in an upsert. SQLite's parser needs the WHERE.
_UPSERT = """
    INSERT INTO ratings_demand AS old
        (film_id, quota_tier, seen_at, lookups, is_prioritized, is_script_requested, queued)
    SELECT "key", CAST(CAST(value AS TEXT) AS INTEGER), %s, 1, FALSE, FALSE, FALSE
    FROM json_each(%s) WHERE TRUE
    ON CONFLICT (film_id) DO UPDATE SET
        lookups = old.lookups + CASE WHEN old.seen_at < %s THEN 1 ELSE 0 END,
        quota_tier = CASE WHEN old.quota_tier > excluded.quota_tier
            THEN old.quota_tier ELSE excluded.quota_tier END,
        seen_at = excluded.seen_at,
        queued = FALSE
"""


def record_demand(
    queries: Sequence[Query],
    answers: Sequence[Answer],
    client: str,
    get_sources: SourceLoader = get_usable_sources,
) -> None:
    """Record demand in one transaction. A lock timeout skips it: the next lookup repeats it."""
    matched = {answer.film.pk: answer.film for answer in answers if answer.film}
    candidate_ids = {
        candidate.film.pk
        for answer in answers
        if len(answer.candidates) <= MAX_CANDIDATES
        for candidate in answer.candidates
        if candidate.film
    }
    pairs = zip(queries, answers, strict=True)
    unmatched = [query for query, answer in pairs if not (answer.film or answer.candidates)]
    spare = QuotaTier.SPARE.value
    tier_by_imdb_id = dict.fromkeys([*matched, *candidate_ids], spare)
    eligible = {
        key for key, film in matched.items() if needs_dialogue(film) and not has_low_priority(film)
    }
    recorded = fetch_rows(
        f"SELECT film_id, quota_tier, seen_at >= %s FROM ratings_demand WHERE film_id {IN_LIST}",
        adapt_datetime(timezone.now() - DEDUPLICATION_WINDOW),
        encode_list(tier_by_imdb_id),
    )
    for imdb_id, quota_tier, was_counted in recorded:
        if was_counted:
            del tier_by_imdb_id[imdb_id]
        if quota_tier > spare:
            eligible.discard(imdb_id)
    sources = get_sources() if eligible or unmatched else {}
    if eligible and sources:
        by_votes = sorted(eligible, key=lambda imdb_id: (-matched[imdb_id].votes, imdb_id))
        granted = by_votes[: claim_client_quota(client, "common", len(by_votes), sources)]
        tier_by_imdb_id.update(dict.fromkeys(granted, QuotaTier.COMMON.value))
    title_keys = get_new_job_keys(unmatched) if unmatched and get_title_source(sources) else []
    if title_keys:
        del title_keys[claim_client_quota(client, "unknown titles", len(title_keys), sources) :]
    if not (tier_by_imdb_id or title_keys):
        return
    try:
        with _begin_transaction_with_timeout():
            count_lookups(tier_by_imdb_id)
            if title_keys:
                enqueue_jobs("resolve_title", title_keys, restart=False)
    except Error as error:
        logger.info("Demand was not recorded: %s", error)
        # Frees the cursor that Django leaves open after a failed BEGIN. A thread that collected it
        # later would wait on this connection, perhaps while holding the lock that this one wants.
        traceback.clear_frames(error.__traceback__)


def count_lookups(tier_by_imdb_id: dict[str, int]) -> None:
    """Count a lookup of each title, and raise its quota tier to at least the given one."""
    if not tier_by_imdb_id:
        return
    now = timezone.now()
    seen_at, window_start = adapt_datetime(now), adapt_datetime(now - DEDUPLICATION_WINDOW)
    # Sorted, so that concurrent lookups cannot deadlock.
    rows = json.dumps(tier_by_imdb_id, sort_keys=True)
    with connection.cursor() as cursor:
        cursor.execute(_UPSERT, [seen_at, rows, window_start])


@contextmanager
def _begin_transaction_with_timeout() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                set_timeout = f"SET LOCAL lock_timeout = {LOCK_TIMEOUT_MS}"
                cursor.execute(f"{set_timeout}; SET LOCAL synchronous_commit = off")
                yield
            return
        cursor.execute(f"PRAGMA busy_timeout = {LOCK_TIMEOUT_MS}")
        try:
            with transaction.atomic():
                yield
        finally:
            default_seconds = connection.settings_dict["OPTIONS"].get("timeout", 5)
            cursor.execute(f"PRAGMA busy_timeout = {default_seconds * 1000}")


@transaction.atomic
def prioritize_film(film: Film, client: str) -> None:
    """Give `film` top priority, since a parent opened it or requested a check."""
    now = timezone.now()
    demand, _ = Demand.objects.select_for_update().get_or_create(film=film)
    demand.is_prioritized, demand.queued, demand.expected_at = True, False, None
    demand.seen_at = demand.requested_at = now
    # Only if the answer predates the request; one found later satisfies the request.
    if not needs_dialogue(film):
        demand.is_script_requested |= not film.scripts.filter(rejected=False).exists()
    demand.save()
    is_miss = Q(outcome__in=[Check.Outcome.MISSING, Check.Outcome.FAILED])
    repeatable = film.checks.filter(is_miss | Q(source__in=get_providers("plots")))
    repeatable.filter(checked_at__lt=now - MIN_RECHECK_INTERVAL).update(expires_at=now)

    progress, sources = load_progress([film])[film.pk], get_usable_sources()
    steps = progress.get_open_steps(sources)
    needs_reserve = progress.needs_script and steps and demand.quota_tier != QuotaTier.RESERVED
    if needs_reserve and claim_client_quota(client, "reserved", 1, sources):
        Demand.objects.filter(pk=film.pk).update(quota_tier=QuotaTier.RESERVED)


@transaction.atomic
def refetch_films(films: Iterable[Film]) -> None:
    """Recheck all sources for `films` and download subtitles not yet tried. For staff only."""
    now = timezone.now()
    fields = {"is_prioritized": True, "is_script_requested": True, "queued": False, "seen_at": now}
    demands = [Demand(film=film, quota_tier=QuotaTier.RESERVED, **fields) for film in films]
    upsert_rows(demands, ["film"], [*fields, "quota_tier", "expected_at"])
    requested = Demand.objects.filter(is_prioritized=True, seen_at=now).values("film")
    Check.objects.filter(film__in=requested).update(expires_at=now, failures=0)
