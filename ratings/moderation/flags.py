"""Raising and withdrawing automatic flags."""

import time
from collections.abc import Collection
from datetime import timedelta
from itertools import batched
from math import ceil

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import MD5
from django.utils import timezone

from ratings.answers.decision import decide_answer
from ratings.models import Case, Demand, Film, Flag, Plot, Prediction
from ratings.moderation.cases import find_outdated_cases, lock_film, refresh_case
from ratings.moderation.flag_reasons import FlagReason, find_flag_reasons, find_overridden_ratings

RUN_INTERVAL_SECONDS = 30
RECENT_WINDOW = timedelta(seconds=3 * RUN_INTERVAL_SECONDS)
SHARD_SIZE = 250
MILDER_PLOT_DETAIL = "A newer text of its plot rates milder. The stored text is still in use."


def raise_flags() -> None:
    """Update the flags of recently rated or looked-up films, and of one shard of the others.

    The round-robin shards catch changes without a timestamp, such as an imported genre.
    """
    since = timezone.now() - RECENT_WINDOW
    # Driven by Demand, so that the cost does not grow with predictions that nobody looked up.
    predictions = Prediction.objects.filter(film=OuterRef("pk"))
    from_dialogue = predictions.exclude(origin=Prediction.Origin.METADATA)
    flaggable = Demand.objects.filter(
        Exists(from_dialogue)
        | Q(film__verdict__isnull=False)
        | Q(film__prediction__isnull=False, film__guide_levels__isnull=False)
    )
    is_recent = Q(seen_at__gt=since) | Q(Exists(from_dialogue.filter(made_at__gt=since)))
    looked_up = dict(flaggable.annotate(is_recent=is_recent).values_list("pk", "is_recent"))
    recent = [*filter(looked_up.get, looked_up), *_list_unflagged_plots()]
    in_queue = Case.objects.filter(is_open=True).values_list("pk", flat=True)
    others = sorted({*looked_up, *in_queue})
    shard_count = ceil(len(others) / SHARD_SIZE) or 1
    shard = _get_run_index() % shard_count

    for imdb_ids in batched({*recent, *others[shard::shard_count]}, 2 * SHARD_SIZE, strict=False):
        films = list(Film.objects.with_answers().filter(pk__in=imdb_ids))
        new, stale = _diff_flags(films)
        # Computed without locks, since there is rarely anything to write.
        changed_ids = {flag.case_id for flag in (*new, *stale)}
        for imdb_id in changed_ids | {case.pk for case in find_outdated_cases(films)}:
            sync_film_flags(imdb_id)


@transaction.atomic(savepoint=False)
def sync_film_flags(imdb_id: str) -> None:
    new, stale = _diff_flags([lock_film(imdb_id)])
    if new:
        Case.objects.get_or_create(film_id=imdb_id)
        Flag.objects.bulk_create(new)
    Flag.objects.filter(pk__in=[flag.pk for flag in stale]).delete()
    refresh_case(imdb_id)


def acknowledge_overridden_ratings(imdb_id: str) -> None:
    """Store closed flags for what a new verdict overrides, so only later ratings raise one."""
    film = lock_film(imdb_id)
    if reasons := [reason for _, reason in find_overridden_ratings(film, decide_answer(film))]:
        case, _ = Case.objects.get_or_create(film=film, defaults={"is_open": False})
        closed = [Flag(case=case, is_open=False, **reason._asdict()) for reason in reasons]
        Flag.objects.bulk_create(closed, ignore_conflicts=True)


def _list_unflagged_plots() -> list[str]:
    flags = Flag.objects.filter(case=OuterRef("pk"), facts=OuterRef("text_hash"))
    # "IN" lets SQLite use the index, which it does not for a bare boolean column.
    plots = Plot.objects.filter(awaits_review__in=[True]).annotate(text_hash=MD5("proposed_text"))
    return list(plots.filter(~Exists(flags)).values_list("pk", flat=True)[:SHARD_SIZE])


def _get_run_index() -> int:
    """Derive the index from the clock, so that a restart does not reset the round robin."""
    return int(time.time() / RUN_INTERVAL_SECONDS)


def _diff_flags(films: Collection[Film]) -> tuple[list[Flag], list[Flag]]:
    """Return the flags to create, and the open flags whose reason no longer applies."""
    history = _load_prediction_history(films)
    reasons: dict[tuple[str, str, str], FlagReason] = {
        (film.pk, reason.kind, reason.facts): reason
        for film in films
        if film.pk in history
        for reason in find_flag_reasons(film, history[film.pk])
    }
    plots = Plot.objects.filter(pk__in=[film.pk for film in films], awaits_review=True)
    for imdb_id, text_hash in plots.values_list("pk", MD5("proposed_text")):
        reason = FlagReason(Flag.Kind.MILDER_PLOT, text_hash, MILDER_PLOT_DETAIL)
        reasons[imdb_id, reason.kind, reason.facts] = reason
    stored = {
        (flag.case_id, flag.kind, flag.facts): flag
        for flag in Flag.objects.filter(case__in=[film.pk for film in films]).defer("detail")
    }
    new = [Flag(case_id=key[0], **reasons[key]._asdict()) for key in reasons if key not in stored]
    return new, [flag for key, flag in stored.items() if flag.is_open and key not in reasons]


def _load_prediction_history(films: Collection[Film]) -> dict[str, list[Prediction]]:
    """Map the IMDb id of each looked-up film in `films` to its predictions, oldest first."""
    looked_up = Demand.objects.filter(film__in=films).values_list("pk", flat=True)
    by_film: dict[str, list[Prediction]] = {imdb_id: [] for imdb_id in looked_up}
    predictions = (
        Prediction.objects.filter(film__in=list(by_film))
        .exclude(script__rejected=True)
        .annotate(
            probabilities=F("details__probabilities"),
            script_stored_at=F("script__created_at"),
            episode_id=F("script__episode"),
        )
        .defer("details")
    )
    for prediction in predictions.order_by("made_at"):
        by_film[prediction.film_id].append(prediction)
    return by_film
