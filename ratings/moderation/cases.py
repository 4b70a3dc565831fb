"""Synchronizes each film's case with its reports, flags and answer."""

from collections import Counter
from collections.abc import Collection

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from ratings.answers.decision import decide_answer
from ratings.answers.types import Answer
from ratings.models import Case, Film, Flag, Report

# Weight of each report or flag kind as evidence that an answer is too mild.
SIGNAL_WEIGHTS: dict[str, int] = {
    Report.Kind.TOO_LOW: 4,
    Report.Kind.WRONG_FILM: 2,
    Report.Kind.TOO_HIGH: 0,
    **dict.fromkeys(Flag.Kind, 3),
    Flag.Kind.LOW_CONFIDENCE: 1,
}
# Reports are anonymous, so duplicates raise a case's risk only up to this count.
MAX_COUNTED_DUPLICATES = 5
# The milder the ceiling, the younger the children whose limit it clears.
RISK_MULTIPLIER_BY_CEILING = {"G": 30, "PG": 20, "PG-13": 10}


def lock_film(imdb_id: str) -> Film:
    """Lock the film's row until the transaction ends, and return the film with its answers."""
    film = Film.objects.filter(pk=imdb_id)
    # Locked before it is read: a locking query that had to wait would return stale joins.
    list(film.select_for_update(no_key=True).values_list("pk"))
    return film.with_answers().get()


def compute_risk(answer: Answer, counts: Counter[str]) -> int:
    total_weight = sum(
        SIGNAL_WEIGHTS[kind] * min(count, MAX_COUNTED_DUPLICATES) for kind, count in counts.items()
    )
    return total_weight * RISK_MULTIPLIER_BY_CEILING.get(answer.ceiling or "", 1)


def find_outdated_cases(films: Collection[Film]) -> list[Case]:
    """Return the cases of `films` whose state or risk has changed, updated but not saved."""
    films_by_id = {film.pk: film for film in films}
    signal_counts: dict[str, Counter[str]] = {imdb_id: Counter() for imdb_id in films_by_id}
    reports = Report.objects.filter(case__in=films_by_id, is_open=True).values_list("case", "kind")
    for imdb_id, kind, count in reports.annotate(Sum("count")):
        signal_counts[imdb_id][kind] = count
    flags = Flag.objects.filter(case__in=films_by_id, is_open=True)
    for imdb_id, kind in flags.values_list("case", "kind"):
        signal_counts[imdb_id][kind] = 1

    outdated = []
    for case in Case.objects.filter(film__in=films_by_id):
        counts = signal_counts[case.pk]
        is_open, risk = bool(counts), compute_risk(decide_answer(films_by_id[case.pk]), counts)
        if (is_open, risk) != (case.is_open, case.risk):
            if is_open and not case.is_open:
                case.opened_on = timezone.localdate()
            case.is_open, case.risk = is_open, risk
            outdated.append(case)
    return outdated


@transaction.atomic(savepoint=False)
def refresh_case(imdb_id: str) -> None:
    for case in find_outdated_cases([lock_film(imdb_id)]):
        case.save()
