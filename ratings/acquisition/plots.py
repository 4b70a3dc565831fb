"""Fetches a film's plot summary."""

from ratings.acquisition.checks import CheckResult, check_sources
from ratings.acquisition.progress import LOOKUP_PRIORITY
from ratings.models import Check, Film, Job
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.evidence import MAX_PLOT_LENGTH
from ratings.predictions.evidence import PlotText, store_plots
from ratings.sources.wikipedia import WikipediaClient


def fetch_plot(job: Job) -> None:
    check_sources(job, "plots", lambda progress, client: download_plot(progress.film, client))


def download_plot(film: Film, client: WikipediaClient) -> CheckResult:
    """Store the plot of `film`. A stored plot is kept if the article no longer has one."""
    if not (plot := client.fetch_plot(film.pk)):
        return CheckResult(Check.Outcome.MISSING, "It has no article with a plot section.")
    article = plot.article[:MAX_TITLE_LENGTH]
    store_plots(
        [PlotText(film.pk, plot.text[:MAX_PLOT_LENGTH], article, plot.revision)],
        client.service.name,
        is_trusted=False,
        priority=0 if client.is_background else LOOKUP_PRIORITY,
    )
    return CheckResult(Check.Outcome.FOUND, f"Read the article {article}.")
