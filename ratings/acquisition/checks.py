"""Checks a film's sources in order, records each outcome, and schedules retries."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from django.utils import timezone

from ratings.acquisition.clients import SourceUnavailableError, open_source
from ratings.acquisition.downloads import close_download
from ratings.acquisition.progress import FilmProgress, get_usable_sources, load_film_progress
from ratings.acquisition.scheduling import queue_next_steps
from ratings.jobs.queue import JobDeferredError
from ratings.models import Check, Demand, Download, Film, Job
from ratings.models.sql import upsert_rows
from ratings.sources.errors import (
    AuthenticationError,
    RetryLaterError,
    SourceBlockedError,
    SourceError,
)
from ratings.sources.services import Capability, get_providers

Outcome = Check.Outcome

RETRY_DELAYS = tuple(timedelta(minutes=minutes) for minutes in (0.5, 2, 8, 32))
FAILURE_COOLDOWN = timedelta(days=1)
NEGATIVE_CACHE_TTL = timedelta(days=30)
# New films gain certificates and subtitles quickly.
NEW_FILM_NEGATIVE_CACHE_TTL = timedelta(days=7)


class CheckResult(NamedTuple):
    outcome: Outcome
    note: str


def check_sources(
    job: Job,
    capability: Capability,
    fetch: Callable[[FilmProgress, Any], CheckResult],
    estimate_delay: Callable[[Job, FilmProgress], timedelta] = lambda *_: timedelta(),
) -> None:
    """Call `fetch` with each pending source's client, then defer `job` or queue the next one."""
    checks: dict[str, Check | None] = {}
    while progress := load_film_progress(job.key):
        film, usable = progress.film, get_usable_sources()
        names = progress.get_open_steps(usable).get(capability, [])
        # Finish a download that has used one source's quota before using another's.
        started = film.downloads.filter(state=Download.State.STARTED, source__in=names)
        names = list(started.values_list("source", flat=True)) or names
        # A deferred check does not block the next source.
        if name := next((name for name in names if name not in checks), None):
            check = checks[name] = run_check(film, name, partial(fetch, progress))
            if check and check.outcome == Outcome.FAILED:
                for download in started.filter(source=name):
                    close_download(download, Download.State.FAILED, check.note)
        elif deferred := [check for name in names if (check := checks[name])]:
            earliest = min(deferred, key=lambda check: check.expires_at)
            expected_at = earliest.expires_at + estimate_delay(job, progress)
            Demand.objects.filter(pk=job.key).update(expected_at=expected_at)
            reason = f"{earliest.get_source_display()}: {earliest.note}"
            raise JobDeferredError(earliest.expires_at, reason)
        else:
            return queue_next_steps([progress], usable)


def run_check(
    film: Film, name: str, fetch: Callable[[Any], CheckResult], is_background: bool = False
) -> Check | None:
    """Call `fetch` with the client and save the result. Return None if the source is disabled."""
    check = film.checks.filter(source=name).first() or Check(film=film, source=name)
    if check.outcome == Outcome.RETRYING and check.expires_at > timezone.now():
        return check
    try:
        with open_source(name, is_background) as client:
            result = fetch(client)
    except SourceUnavailableError:
        return None
    except RetryLaterError as error:
        result, expires_at = CheckResult(Outcome.WAITING, str(error)), error.until
    except (SourceBlockedError, AuthenticationError) as error:
        # The source is unusable until an admin acts, so the film needs no retry delay.
        outcome = Outcome.BLOCKED if isinstance(error, SourceBlockedError) else Outcome.BAD_KEY
        result, expires_at = CheckResult(outcome, str(error)), timezone.now()
    except SourceError as error:
        will_retry = check.failures < len(RETRY_DELAYS)
        result = CheckResult(Outcome.RETRYING if will_retry else Outcome.FAILED, str(error))
        delay = RETRY_DELAYS[check.failures] if will_retry else FAILURE_COOLDOWN
        expires_at = timezone.now() + delay
        check.failures = check.failures + 1 if will_retry else 0
    else:
        expires_at, check.failures = _get_expiry(film, name, result), 0
    check.outcome, check.note = result
    check.checked_at, check.expires_at = timezone.now(), expires_at
    # The background scan and a lookup may check one film concurrently.
    check.pk = None
    upsert_rows([check], ["film", "source"])
    return check


def _get_expiry(film: Film, name: str, result: CheckResult) -> datetime:
    now = timezone.now()
    # The stored script already prevents more downloads, until a moderator rejects it.
    has_script = name in get_providers("subtitles") and result.outcome == Outcome.FOUND
    if has_script and film.kind == Film.Kind.FILM:
        return now
    is_new = film.year is not None and film.year >= now.year - 1
    has_short_ttl = is_new and result.outcome == Outcome.MISSING
    return now + (NEW_FILM_NEGATIVE_CACHE_TTL if has_short_ttl else NEGATIVE_CACHE_TTL)
