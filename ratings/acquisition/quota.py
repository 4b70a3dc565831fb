"""Daily source quotas, stored in the database so that all workers share them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ratings.models import Demand, Source
from ratings.sources.client import Quota
from ratings.sources.errors import InvalidFileError, RetryLaterError, SourceError
from ratings.sources.services import get_next_reset

# Fraction of Source.daily_limit at which each tier's requests are deferred.
QUOTA_FRACTION_BY_TIER = {
    Demand.QuotaTier.SPARE: 0.5,
    Demand.QuotaTier.COMMON: 0.7,
    Demand.QuotaTier.RESERVED: 1.0,
}
# Within this time of the reset, the SPARE tier may use the COMMON tier's remaining quota.
QUOTA_RELEASE_WINDOW = timedelta(hours=1)


def get_request_limit(source: Source, quota_tier: int) -> int:
    return round((source.daily_limit or 0) * QUOTA_FRACTION_BY_TIER[Demand.QuotaTier(quota_tier)])


def get_quota_available_at(source: Source, quota_tier: int) -> datetime | None:
    """Return when `source` next has quota for `quota_tier`, or None if it has quota now."""
    if source.daily_limit is None or source.used_today < get_request_limit(source, quota_tier):
        return None
    now = timezone.now()
    resets_at = source.resets_at if source.resets_at > now else get_next_reset()
    if source.used_today < get_request_limit(source, Demand.QuotaTier.COMMON):
        return resets_at - QUOTA_RELEASE_WINDOW if now < resets_at - QUOTA_RELEASE_WINDOW else None
    return resets_at


def require_quota(source: Source, quota_tier: int) -> None:
    if until := get_quota_available_at(source, quota_tier):
        reserved = "The rest of today's quota is held for more urgent films."
        raise RetryLaterError(reserved if source.remaining else "Today's quota is spent.", until)


@contextmanager
def reserve_quota(name: str, quota_tier: int) -> Iterator[None]:
    """Reserve one request of source `name`; raise RetryLaterError if `quota_tier` has no quota."""
    with transaction.atomic():
        source = Source.objects.select_for_update().get(pk=name)
        require_quota(source, quota_tier)
        if source.resets_at <= timezone.now():
            source.used, source.resets_at = 0, get_next_reset()
        source.used += 1
        source.save(update_fields=["used", "resets_at"])
    try:
        yield
    except InvalidFileError:
        raise
    except SourceError:
        # Refund it, or an outage would exhaust the quota. sync_quota corrects a wrong refund.
        Source.objects.filter(pk=name, used__gt=0).update(used=F("used") - 1)
        raise


@transaction.atomic
def sync_quota(name: str, quota: Quota) -> None:
    """Save the reported `quota`. The local count may be higher, due to requests in flight."""
    source = Source.objects.select_for_update().get(pk=name)
    source.daily_limit = quota.limit
    if quota.resets_at:
        source.used, source.resets_at = max(source.used_today, quota.used), quota.resets_at
    source.save(update_fields=["daily_limit", "used", "resets_at"])
