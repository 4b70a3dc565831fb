"""Changes the active model. All checks run first, so a failure leaves it unchanged."""

from django.db import transaction
from django.utils import timezone

from ml.model import validate_model_directory
from ml.storage import WEIGHTS_FILE, InvalidModelDirectoryError
from ratings.answers.wording import BASIS_NAMES
from ratings.models import Job, ModelVersion
from ratings.predictions.scripts import enqueue_rerating, queue_unrated_scripts
from ratings.predictions.titles import queue_unrated_titles
from ratings.retraining.comparing import Comparison
from ratings.retraining.validation import RetrainingError
from ratings.retraining.versions import get_active_version, get_shipped_version

MIN_CALIBRATION_FILMS = 50
MIN_COMPARED_FILMS = 100
# The safety metrics are fractions of the R films.
MIN_COMPARED_R_FILMS = 20

ACTIVATED_MESSAGE = "Activated {}. Workers are re-rating the stored titles; lookups keep answering."
EVIDENCE_NAMES = BASIS_NAMES | {"plot": "plot summaries", "episodes": "episodes"}


def get_directory_error(version: ModelVersion) -> str | None:
    """Return why the directory of `version` cannot be read, or None. Does not load the weights."""
    try:
        _ = version.info
    except InvalidModelDirectoryError as error:
        return str(error)
    weights = version.path / WEIGHTS_FILE
    return None if weights.is_file() else f"{weights} is missing."


def get_activation_error(version: ModelVersion) -> str | None:
    """Return why `version` cannot be activated, or None. The shipped model needs no checks."""
    active = get_active_version()
    if version.pk == active.pk:
        return f"{version} is already active."
    if (error := get_directory_error(version)) or not version.directory_name:
        return error
    if get_directory_error(active):
        return (
            f"It is intact, but cannot be compared with {active}. "
            "First roll back, or activate the shipped model."
        )
    info, active_info = version.info, active.info
    if info.calibrated_on < MIN_CALIBRATION_FILMS:
        return (
            f"Its probabilities were calibrated on {info.calibrated_on} dev films, and ceilings "
            f"need at least {MIN_CALIBRATION_FILMS}. Join another manifest and train again."
        )
    result = Comparison.from_version(version)
    if not result or (result.newcomer, result.active) != (info.version, active_info.version):
        return "It has not been compared with the active model. Compare them first."
    if result.films < MIN_COMPARED_FILMS or result.r_films < MIN_COMPARED_R_FILMS:
        return (
            f"It was compared on {result.films} films, {result.r_films} of them R. That takes "
            f"at least {MIN_COMPARED_FILMS}, with {MIN_COMPARED_R_FILMS} R. "
            "Join another manifest and compare again."
        )
    return None


def get_activation_warnings(version: ModelVersion) -> list[str]:
    result = Comparison.from_version(version)
    warnings = result.warnings if result and version.directory_name else []
    active = get_active_version()
    if get_directory_error(version) or get_directory_error(active):
        return warnings
    evidence, active_evidence = (one.info.config.get("evidence", []) for one in (version, active))
    return warnings + [
        f"Unlike the active model, it was not trained on {EVIDENCE_NAMES.get(name, name)}. "
        "Answers that rest on them may be lost."
        for name in active_evidence
        if name not in evidence
    ]


def activate_version(version: ModelVersion, accept_warnings: bool = False) -> None:
    active = get_active_version()
    if reason := get_activation_error(version):
        raise RetrainingError(reason)
    if (warnings := get_activation_warnings(version)) and not accept_warnings:
        raise RetrainingError(f"{' '.join(warnings)} To activate it anyway, accept these warnings.")
    _set_active(active, version, replaced=active)


def get_rollback_target() -> ModelVersion | None:
    active = get_active_version()
    return active.replaced or (get_shipped_version() if active.directory_name else None)


def roll_back_version(expected: ModelVersion | None = None) -> ModelVersion:
    """Reactivate the model that the active one replaced, which must be `expected` if given."""
    active, target = get_active_version(), get_rollback_target()
    if expected and expected != target:
        raise RetrainingError(
            f"Did not roll back to {expected}: the active model has changed, and is now {active}."
        )
    if target is None:
        raise RetrainingError("The shipped model is active and replaced no other.")
    _set_active(active, target, replaced=target.replaced)
    # Cleared, so that repeated rollbacks cannot form a cycle.
    ModelVersion.objects.filter(pk=active.pk).update(replaced=None)
    return target


def _set_active(active: ModelVersion, version: ModelVersion, replaced: ModelVersion | None) -> None:
    validate_model_directory(version.path)
    versions = ModelVersion.objects
    with transaction.atomic():
        if not versions.filter(pk=active.pk, is_active=True).update(is_active=False):
            raise RetrainingError(
                "Someone else has just changed the active model. Look again first."
            )
        versions.filter(pk=version.pk).update(
            is_active=True, activated_at=timezone.now(), replaced=replaced
        )
    # Retry the scripts that the previous model failed on.
    failed_jobs = Job.objects.filter(kind="rate_script", state=Job.State.FAILED)
    enqueue_rerating(map(int, failed_jobs.values_list("key", flat=True)))
    queue_unrated_scripts()
    queue_unrated_titles()
