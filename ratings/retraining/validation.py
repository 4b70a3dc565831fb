"""Name validation and errors shared by the retraining steps."""

import re

from django.utils import timezone

from ml.storage import InvalidModelDirectoryError
from ml.tables import InvalidTableError
from ml.types import TrainingInputError

SHIPPED_NAME = "shipped"


class RetrainingError(Exception):
    """A step cannot run. The message names the cause and the remedy."""


# These have messages suitable for an admin, and a retry would fail again.
PERMANENT_ERRORS = (
    RetrainingError,
    InvalidModelDirectoryError,
    InvalidTableError,
    TrainingInputError,
    OSError,
)


def validate_name(name: str | None, prefix: str) -> str:
    """Return `name` lowercased, if it is a portable file name. Default: `prefix` and the time."""
    name = (name or f"{prefix}-{timezone.now():%Y%m%d-%H%M%S}").lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name) or name == SHIPPED_NAME:
        raise RetrainingError(
            f"'{name}' cannot be a name. Use up to 80 letters, digits and hyphens, "
            f"and not '{SHIPPED_NAME}'."
        )
    return name
