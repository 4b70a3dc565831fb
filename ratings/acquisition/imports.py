"""Queues catalogue imports."""

from ratings.jobs.queue import enqueue_jobs
from ratings.models import FinishedImport


def start_import(name: str) -> None:
    """Queue the import `name`, which is the `import_name` of a service."""
    enqueue_jobs("import_catalogue", [name])


def has_imdb_import() -> bool:
    """Return True if IMDb's datasets were imported; their licence requires attribution."""
    return FinishedImport.objects.filter(name="imdb").exists()
