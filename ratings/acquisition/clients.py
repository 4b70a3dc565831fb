"""Creates source clients, enforces their rate limits, and records their errors."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.module_loading import import_string

from ratings.acquisition.quota import sync_quota
from ratings.models import Source
from ratings.sources.client import Client
from ratings.sources.errors import (
    AuthenticationError,
    QuotaExceededError,
    RateLimitError,
    RetryLaterError,
    SourceBlockedError,
    SourceError,
)
from ratings.sources.services import SERVICES

# A job that would wait longer than this for the rate limit is deferred instead.
MAX_SLEEP = timedelta(seconds=10)


class SourceUnavailableError(SourceError):
    pass


class RequestQueueFullError(RateLimitError):
    """Raised by Matinee's own rate limit, so it does not pause the source."""


@contextmanager
def open_source(name: str, is_background: bool = False) -> Iterator[Any]:
    """Yield the client of the usable source `name`. Any of its calls may raise SourceError."""
    source = _get_usable_source(name)
    client_state = dict(source.client_state)
    client = import_string(source.service.client_path)(
        source.service, source.credentials, client_state, _wait_for_rate_limit, is_background
    )
    # Results obtained with old credentials must not apply to newly saved ones.
    row = Source.objects.filter(pk=name, credentials=source.credentials)
    try:
        yield client
    except (SourceBlockedError, AuthenticationError) as error:
        is_blocked = isinstance(error, SourceBlockedError)
        state = Source.State.BLOCKED if is_blocked else Source.State.BAD_KEY
        row.update(state=state, note=str(error))
        raise
    except QuotaExceededError as error:
        row.update(used=Coalesce(F("daily_limit"), F("used")), resets_at=error.until)
        raise
    except RequestQueueFullError:
        raise
    except RateLimitError as error:
        # No burst may start before `error.until`.
        resume_at = error.until + _get_burst_window(client)
        row.filter(next_request_at__lt=resume_at).update(next_request_at=resume_at)
        raise
    except RetryLaterError, SourceUnavailableError:
        raise
    except SourceError as error:
        row.update(note=str(error))
        raise
    else:
        row.filter(state=Source.State.OK).update(note="", succeeded_at=timezone.now())
    finally:
        if client_state != source.client_state:
            row.update(client_state=client_state)
        if client.quota:
            sync_quota(name, client.quota)


def _get_usable_source(name: str, lock: bool = False) -> Source:
    sources = Source.objects.select_for_update() if lock else Source.objects.all()
    source = sources.filter(pk=name, enabled=True).first()
    if source is None:
        title = SERVICES[name].title
        raise SourceUnavailableError(f"{title} is off. Turn it on with `matinee setup`.")
    if not source.is_usable:
        raise SourceUnavailableError(f"{source} is not working. {source.note}")
    return source


def _get_burst_window(client: Client) -> timedelta:
    return timedelta(seconds=client.min_interval_seconds * client.service.burst_size)


def _wait_for_rate_limit(client: Client) -> None:
    """Sleep until the next request is allowed. Background clients leave the burst to lookups."""
    interval = timedelta(seconds=client.min_interval_seconds)
    tolerance = timedelta() if client.is_background else _get_burst_window(client)
    with transaction.atomic():
        source, now = _get_usable_source(client.service.name, lock=True), timezone.now()
        request_at = max(source.next_request_at - tolerance, now)
        # Two workers may be queued, even with a long `interval`.
        if request_at - now > max(MAX_SLEEP, 2 * interval):
            raise RequestQueueFullError(request_at)
        source.next_request_at = max(source.next_request_at, now) + interval
        source.save(update_fields=["next_request_at"])
    time.sleep((request_at - now).total_seconds())
