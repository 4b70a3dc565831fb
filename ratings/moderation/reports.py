"""Parents' reports. They open a case, and never change an answer."""

from typing import Any

from django.core.cache import cache
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ratings.models import Case, Film, Report
from ratings.moderation.cases import lock_film, refresh_case

MAX_OPEN_PER_FILM = 100
MAX_OPEN = 10_000
DEDUPLICATION_TTL_SECONDS = 30 * 24 * 3600


class ReportLimitError(Exception):
    """Storing the report's text would exceed MAX_OPEN_PER_FILM or MAX_OPEN."""


@transaction.atomic
def submit_report(
    film: Film,
    kind: str,
    note: str | None = "",
    title: str | None = "",
    service: str | None = "",
    service_id: str | None = "",
    year: int | None = None,
    client: str = "",
) -> bool:
    """Record a report, merging it into an identical open one. Callers validate field lengths.

    Return False if `client`, an IP address, already has an open report of this `kind` on `film`.
    A repeat adds its note and card, but not to the count.
    """
    lock_film(film.pk)
    case, _ = Case.objects.get_or_create(film=film)
    texts = {"note": note, "title": title, "service": service, "service_id": service_id}
    fields: dict[str, Any] = {name: " ".join((text or "").split()) for name, text in texts.items()}
    fields["year"] = year
    open_reports = case.reports.filter(is_open=True)
    same_kind = open_reports.filter(kind=Report.Kind(kind))

    if not same_kind.filter(**fields).exists() and (
        open_reports.count() >= MAX_OPEN_PER_FILM
        or Report.objects.filter(is_open=True).count() >= MAX_OPEN
    ):
        if fields["note"] or (kind == Report.Kind.WRONG_FILM and any(fields.values())):
            raise ReportLimitError
        fields = dict.fromkeys(texts, "") | {"year": None}
    is_counted = _register_sender(client, film, kind) or not same_kind.exists()
    if duplicate := same_kind.filter(**fields).first():
        duplicate.count, duplicate.last_sent_on = F("count") + int(is_counted), timezone.localdate()
        duplicate.save(update_fields=["count", "last_sent_on"])
    else:
        case.reports.create(kind=kind, count=int(is_counted), **fields)
    refresh_case(film.pk)
    return is_counted


def _register_sender(client: str, film: Film, kind: str) -> bool:
    """Return False for a repeat. Only a keyed hash is kept, and only in this process's memory."""
    digest = salted_hmac("report", f"{client} {film.pk} {kind}", algorithm="sha256").hexdigest()
    return not client or cache.add(f"report:{digest}", True, DEDUPLICATION_TTL_SECONDS)
