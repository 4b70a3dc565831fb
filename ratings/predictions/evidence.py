"""Stores plots and certificates, and queues the predictions that depend on them."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from ratings.domain.claims import ADMIN_SOURCE
from ratings.jobs.queue import enqueue_jobs
from ratings.models import CountryCertificate, Film, Job, Plot, Script, StaleTitle
from ratings.models.sql import upsert_rows
from ratings.predictions.scripts import enqueue_rerating


class PlotText(NamedTuple):
    imdb_id: str
    text: str
    article: str = ""
    revision: int | None = None


def filter_with_evidence(films: QuerySet[Film]) -> QuerySet[Film]:
    """Keep the films that have a plot or another country's certificate."""
    has_certificates = Exists(CountryCertificate.objects.filter(film=OuterRef("pk")))
    return films.filter(Q(plot__isnull=False) | has_certificates, kind=Film.Kind.FILM)


@transaction.atomic
def store_plots(
    plots: Iterable[PlotText], source: str, *, is_trusted: bool, priority: int = 0
) -> int:
    """Store the plots of titles in the catalogue, and return how many were new or changed.

    Unless `is_trusted`, a changed text is only proposed: the rating job accepts it if it rates no
    milder, and otherwise sets Plot.awaits_review. It never replaces an admin's text.
    """
    by_id = {plot.imdb_id: plot for plot in plots}
    stored = Plot.objects.in_bulk(by_id)
    replacements, changed_ids = [], []
    for imdb_id, (_, text, article, revision) in by_id.items():
        current = stored.get(imdb_id)
        if current and not is_trusted and current.source == ADMIN_SOURCE:
            continue
        if current and not is_trusted and text != current.text:
            if text != current.proposed_text:
                Plot.objects.filter(pk=imdb_id).update(
                    proposed_text=text, proposed_revision=revision, awaits_review=False
                )
                changed_ids.append(imdb_id)
            continue
        article = article or (current.article if current and text == current.text else "")
        replacements.append(
            Plot(film_id=imdb_id, text=text, article=article, revision=revision, source=source)
        )
        if not current or text != current.text:
            changed_ids.append(imdb_id)
    upsert_rows(replacements, ["film"])
    refresh_predictions(changed_ids, priority)
    return len(changed_ids)


@transaction.atomic
def accept_proposed_plot(imdb_id: str) -> bool:
    """Replace the plot with its proposed text. Return False if there is none."""
    is_accepted = promote_proposed_plots(Plot.objects.filter(pk=imdb_id)) > 0
    if is_accepted:
        refresh_predictions([imdb_id], priority=1)
    return is_accepted


def promote_proposed_plots(plots: QuerySet[Plot]) -> int:
    return plots.exclude(proposed_text="").update(
        text=F("proposed_text"),
        revision=F("proposed_revision"),
        stored_at=timezone.now(),
        proposed_text="",
        proposed_revision=None,
        awaits_review=False,
    )


@transaction.atomic
def store_certificates(rows: Iterable[tuple[str, str, str]], source: str, priority: int = 0) -> int:
    """Add (imdb_id, country, label) rows of titles in the catalogue, and return how many were new.

    US labels are dropped: they are what the model predicts.
    """
    given = {(imdb_id, country.upper(), label) for imdb_id, country, label in rows}
    stored_rows = CountryCertificate.objects.filter(film__in={row[0] for row in given})
    stored = set(stored_rows.values_list("film", "country", "label"))
    new_rows = [
        CountryCertificate(film_id=imdb_id, country=country, label=label, source=source)
        for imdb_id, country, label in sorted(given - stored)
        if country != "US"
    ]
    CountryCertificate.objects.bulk_create(new_rows, ignore_conflicts=True)
    refresh_predictions({row.film_id for row in new_rows}, priority)
    return len(new_rows)


def refresh_predictions(imdb_ids: Collection[str], priority: int = 0) -> None:
    """Queue new predictions for titles whose evidence or metadata has changed.

    A positive `priority` is for titles that a user is waiting for.
    """
    if not imdb_ids:
        return
    films = Film.objects.filter(pk__in=imdb_ids)
    # A title whose last evidence was deleted must lose its prediction.
    stale = filter_with_evidence(films) | films.filter(predictions__origin="metadata")
    mark_stale([*stale.values_list("pk", flat=True).distinct()], priority)
    scripts = Script.objects.filter(film__in=imdb_ids, rejected=False)
    if script_ids := set(scripts.values_list("pk", flat=True)):
        # Waiting jobs will read the new metadata, and enqueuing them again would reset priority.
        waiting = Job.objects.filter(
            kind="rate_script", key__in=script_ids, state=Job.State.WAITING
        )
        enqueue_rerating(script_ids - {int(key) for key in waiting.values_list("key", flat=True)})


def mark_stale(imdb_ids: Sequence[str], priority: int = 0) -> None:
    if not imdb_ids:
        return
    rows = [StaleTitle(film_id=imdb_id, priority=priority) for imdb_id in sorted(imdb_ids)]
    upsert_rows(rows, ["film"], ["marked_at", "priority"] if priority > 0 else ["marked_at"])
    enqueue_jobs("rate_titles", ["stale"])
