"""Wraps every moderator action in a transaction, a staleness check, a reason check and a log."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet

from ml.scale import is_stricter
from ratings.answers.decision import decide_answer, decide_match_answer
from ratings.answers.types import Answer
from ratings.catalogue.matching import match_titles
from ratings.models import Action, Film, Flag, Report
from ratings.moderation.cards import Card
from ratings.moderation.cases import lock_film
from ratings.moderation.changes import replaces_plot_text
from ratings.moderation.flags import sync_film_flags
from ratings.predictions.evidence import refresh_predictions
from ratings.predictions.selection import select_prediction


class ActionRejectedError(Exception):
    """The action was rolled back. The message is shown to the moderator."""


class ReasonRequiredError(ActionRejectedError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Write a reason.")


@dataclass(frozen=True)
class ReviewSnapshot:
    """The state that a review page showed, for optimistic concurrency control."""

    answer: str
    last_action_id: int
    last_report_id: int
    last_flag_id: int

    @classmethod
    def from_film(cls, film: Film) -> ReviewSnapshot:
        return cls(
            format_answer(decide_answer(film)),
            _get_max_id(film.actions.all()),
            _get_max_id(Report.objects.filter(case=film.pk)),
            _get_max_id(Flag.objects.filter(case=film.pk)),
        )


@dataclass(frozen=True)
class ActionRequest:
    imdb_id: str
    moderator: User
    snapshot: ReviewSnapshot
    reason: str = ""
    # Stored as Action.request_key.
    key: str = ""


@contextmanager
def log_action(request: ActionRequest, kind: str, card: Card | None = None) -> Iterator[Action]:
    """Yield the log entry to fill in. If `card` is given, track its answer, not the film's."""
    with transaction.atomic():
        film = lock_film(request.imdb_id)
        check_snapshot(film, request.snapshot)
        before = _get_answer(film, card)
        action = Action(
            film=film,
            kind=kind,
            moderator=request.moderator,
            moderator_name=request.moderator.get_username(),
            reason=request.reason.strip(),
            shown_before=format_answer(before),
            request_key=request.key,
        )
        yield action

        if any(change["what"] == "script" for change in action.changes):
            select_prediction(film.pk)
        if any(map(replaces_plot_text, action.changes)):
            if not action.reason:
                raise ReasonRequiredError("Another plot may lower the answer once it is rated.")
            refresh_predictions([film.pk], priority=1)
        after = _get_answer(lock_film(film.pk), card)
        action.shown_after = format_answer(after)
        if lowers_answer(before, after) and not action.reason:
            raise ReasonRequiredError(
                f"This lowers what parents are warned of, from “{action.shown_before}” to "
                f"“{action.shown_after}”."
            )
        action.save()
        sync_film_flags(film.pk)


def lowers_answer(before: Answer, after: Answer) -> bool:
    """Return True if a rating, ceiling or topic ceiling is lowered, gained or lost."""
    # A gained answer can clear an age limit, and a lost one removes a warning.
    for old, new in ((before.rating, after.rating), (before.ceiling, after.ceiling)):
        if (old is None) != (new is None) or is_stricter(old, new):
            return True
    old_levels, new_levels = before.topic_ceilings or {}, after.topic_ceilings or {}
    return any(level < old_levels.get(topic, level + 1) for topic, level in new_levels.items())


def format_answer(answer: Answer) -> str:
    if not answer.rating:
        return "Several titles" if answer.candidates else "No answer"
    status = "Likely" if answer.status == "predicted" else answer.status.capitalize()
    if answer.ceiling == answer.rating:
        return f"{status} {answer.rating}"
    ceiling_text = f"may reach {answer.ceiling}" if answer.ceiling else "clears no limit"
    return f"{status} {answer.rating}, {ceiling_text}"


def _get_answer(film: Film, card: Card | None) -> Answer:
    if card is None:
        return decide_answer(film)
    [match] = match_titles([card.build_query()])
    return decide_match_answer(match.films, match.edition, match.uncertain)


def check_snapshot(film: Film, snapshot: ReviewSnapshot) -> None:
    # New reports stay open and do not count as stale, or anyone could lock moderators out.
    newer_actions = film.actions.filter(pk__gt=snapshot.last_action_id).order_by("pk")
    updates = [f"{action}." for action in newer_actions]
    if (current := format_answer(decide_answer(film))) != snapshot.answer:
        updates.append(f"The answer went from “{snapshot.answer}” to “{current}”.")
    if updates:
        raise ActionRejectedError(
            f"This title changed after you opened it. {' '.join(updates)} "
            "The page is now up to date: check it, then send again."
        )


def _get_max_id(rows: QuerySet[Action] | QuerySet[Report] | QuerySet[Flag]) -> int:
    return rows.aggregate(max_id=Max("pk", default=0))["max_id"]
