"""The queue of open cases, ordered by potential harm."""

from collections.abc import Iterable

from django.db.models import BigIntegerField, F, Prefetch, QuerySet, Sum, prefetch_related_objects
from django.db.models.functions import Cast, Coalesce

from ratings.models import Case, Film, Flag, Report


def get_open_cases() -> QuerySet[Case]:
    """Order open cases by risk times lookups. A case with only "too high" reports has risk 0."""
    cases = Case.objects.filter(is_open=True).annotate(lookups=Coalesce("film__demand__lookups", 0))
    harm = Cast("risk", BigIntegerField()) * (F("lookups") + 1)
    return cases.order_by(harm.desc(), "-lookups", "opened_on", "pk")


def get_next_case_id(after: Film) -> str | None:
    """Return the IMDb id of the case following `after`'s, or the first if that is not open."""
    imdb_ids = list(get_open_cases().values_list("pk", flat=True))
    index = imdb_ids.index(after.pk) + 1 if after.pk in imdb_ids else 0
    return next(iter(imdb_ids[index:]), None)


def attach_signal_labels(page: Iterable[Case]) -> list[tuple[Case, list[str], list[str]]]:
    """Return each case with the labels of its open reports and of its open flags."""
    cases = list(page)
    prefetch_related_objects(
        cases,
        Prefetch("film", Film.objects.with_answers()),
        Prefetch("flags", Flag.objects.filter(is_open=True).order_by("pk")),
    )
    reports = Report.objects.filter(case__in=cases, is_open=True).values_list("case", "kind")
    counts = {(imdb_id, kind): count for imdb_id, kind, count in reports.annotate(Sum("count"))}
    return [
        (
            case,
            [
                f"{kind.label} × {counts[case.pk, kind]}"
                for kind in Report.Kind
                if (case.pk, kind) in counts
            ],
            [flag.get_kind_display() for flag in case.flags.all()],
        )
        for case in cases
    ]
