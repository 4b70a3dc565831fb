"""Reports what became of a request to check a title. The messages are public."""

from typing import Literal, NamedTuple

from ratings.acquisition.progress import FilmProgress, load_progress
from ratings.lookup.pending import LookupContext, get_scheduled_work, get_subtitle_failure
from ratings.models import Check, Film
from ratings.sources.services import get_providers

type CheckState = Literal["no_source", "stopped", "running", "waiting", "failed", "done"]


class CheckStatus(NamedTuple):
    state: CheckState
    message: str
    wait_seconds: int | None = None


def can_request_check(film: Film) -> bool:
    """Return True unless the dialogue of `film`, or a whole sample of its episodes, is rated."""
    prediction = film.prediction
    if not prediction or "dialogue" not in prediction.basis:
        return True
    return bool(prediction.coverage and not prediction.coverage["is_representative"])


def get_check_status(film: Film) -> CheckStatus | None:
    """Return None if nobody has requested a check. Load `film` with `with_answers()`."""
    progress = load_progress([film])[film.pk]
    if not (progress.demand and progress.demand.was_requested):
        return None
    context = LookupContext({film.pk: progress}, [])
    if work := get_scheduled_work(progress, context):
        if work.seconds is None:
            return CheckStatus("stopped", f"{work.reason} The request is kept.")
        return CheckStatus("waiting" if work.is_deferred else "running", work.reason, work.seconds)
    if not can_request_check(film):
        return CheckStatus("done", "The check is done: its dialogue has been read.")
    return _get_final_status(progress, context)


def _get_final_status(progress: FilmProgress, context: LookupContext) -> CheckStatus:
    film = progress.film
    if Check.Outcome.FAILED in progress.outcomes.values():
        message = "The check failed, because a service did not answer. It will be tried again."
        return CheckStatus("failed", message)
    if progress.needs_script and not context.sources.keys() & get_providers("subtitles"):
        prefix = "Its plot summary has been read. " if progress.plot else ""
        return CheckStatus(
            "no_source",
            f"{prefix}This server has no working source of subtitles. "
            "The request is kept, and will run when an admin turns one on.",
        )
    if film.prediction and film.prediction.coverage:
        return CheckStatus("done", "The check is done: some of its episodes have been read.")
    if failure := get_subtitle_failure(progress, context):
        return CheckStatus("failed", f"The check found no dialogue to rate. {failure}")
    return CheckStatus("done", "The check is done, and needed no subtitles.")
