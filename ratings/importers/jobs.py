"""Background jobs that import the IMDb and Wikidata datasets."""

from datetime import timedelta

from django.utils import timezone

from ratings.acquisition.clients import SourceUnavailableError
from ratings.acquisition.imports import start_import
from ratings.acquisition.plot_scan import queue_plot_scan
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import IMDB_DATASET_SOURCE, WIKIDATA_SOURCE
from ratings.importers.imdb import download_imdb
from ratings.importers.wikidata import import_wikidata
from ratings.jobs.queue import JobDeferredError, PermanentJobError, enqueue_jobs
from ratings.models import FinishedImport, Job, Source
from ratings.sources.errors import AuthenticationError, RetryLaterError, SourceBlockedError

# Each import's source and function.
IMPORTS = {
    "imdb": (IMDB_DATASET_SOURCE, download_imdb),
    "wikidata": (WIKIDATA_SOURCE, import_wikidata),
}
# A new film missing from the dataset could be matched to an older film of the same name.
REFRESH_INTERVAL = timedelta(days=14)


def refresh_imports() -> None:
    stale = FinishedImport.objects.filter(finished_at__lt=timezone.now() - REFRESH_INTERVAL)
    names = [row.name for row in stale if Source.objects.is_usable(IMPORTS[row.name][0])]
    enqueue_jobs("import_catalogue", names, restart=False)


def queue_wikidata_import() -> None:
    """Queue the Wikidata import, which stores service ids only for titles already imported."""
    if Source.objects.is_usable(WIKIDATA_SOURCE):
        start_import("wikidata")


def import_catalogue(job: Job) -> None:
    progress = ImportProgress(job.report_progress_throttled)
    try:
        IMPORTS[job.key][1](progress)
    except RetryLaterError as error:
        raise JobDeferredError(error.until, str(error)) from error
    except (SourceUnavailableError, SourceBlockedError, AuthenticationError) as error:
        raise PermanentJobError(str(error)) from error
    error_note = f" Rows left out: {progress.error_count:,}." if progress.error_count else ""
    job.report_progress(f"{progress}.{error_note}")
    queue_plot_scan()
    if job.key == "imdb":
        queue_wikidata_import()
