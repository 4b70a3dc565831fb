"""Rates uploads in the worker process, and converts its errors to API exceptions."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rest_framework.exceptions import APIException

from ml.storage import InvalidModelDirectoryError
from ml.types import Assessment, Facts
from ratings.models import ModelVersion
from ratings.uploads.review import UploadReview, review_script
from ratings.uploads.worker_process import (
    PersistentWorkerProcess,
    QueueFullError,
    WorkerProcessError,
)

logger = logging.getLogger(__name__)

# The web server has 8 threads, so uploads can never hold more than half of them.
worker = PersistentWorkerProcess(
    slot_count=4, timeout_seconds=45, max_memory_bytes=1_200_000_000, preload=["torch"]
)


class ServiceUnavailableError(APIException):
    status_code = 503
    default_code = "unavailable"
    wait = 10


@contextmanager
def acquire_upload_slot() -> Iterator[None]:
    try:
        with worker.acquire_slot():
            yield
    except QueueFullError as error:
        raise ServiceUnavailableError(
            "Matinee is busy rating other scripts. Try again shortly."
        ) from error


def get_active_model() -> tuple[Path, str]:
    """Return the active model's directory and version."""
    active = ModelVersion.get_active()
    try:
        return active.path, active.info.version
    except InvalidModelDirectoryError as error:
        logger.error("%s", error)
        raise ServiceUnavailableError(
            "This server's model cannot be read. An admin can mend it."
        ) from error


def rate_upload(data: bytes, facts: Facts, target: str | None = None) -> UploadReview:
    """Rate `data` in the worker process. The caller must hold `acquire_upload_slot`."""
    model_directory, version = get_active_model()
    try:
        return worker.call(review_script, model_directory, version, data, facts, target)
    except WorkerProcessError:
        reason = (
            f"This file could not be rated within {worker.timeout_seconds:g} seconds and "
            f"{worker.max_memory_bytes / 10**9:g} GB of memory. "
            "Give one film's script as text or SRT."
        )
        return UploadReview(Assessment("error", reason=reason, model=version), target)
