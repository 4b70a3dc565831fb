"""Moderator actions. Each returns its log entry, or raises ActionRejectedError and rolls back."""

import copy
from typing import Any

from django.db.models import QuerySet

from ml.scale import is_stricter
from ratings.answers.decision import decide_answer
from ratings.answers.types import Answer
from ratings.catalogue.pins import pin_card
from ratings.models import Action, Film, Flag, Report, Verdict
from ratings.moderation import cards, changes
from ratings.moderation.cards import Card
from ratings.moderation.flags import acknowledge_overridden_ratings
from ratings.moderation.log import ActionRejectedError, ActionRequest, log_action


def confirm_answer(request: ActionRequest) -> Action:
    """Confirm the answer. A prediction or label becomes a verdict with the same ceiling."""
    with log_action(request, Action.Kind.CONFIRM) as action:
        answer = decide_answer(action.film)
        if not answer.rating:
            raise ActionRejectedError("There is no answer to confirm. Set a rating instead.")
        if answer.status in ("predicted", "labelled"):
            verdict = _build_verdict(action.film, answer.rating)
            verdict.ceiling = answer.ceiling or ""
            _save_verdict(action, verdict)
        _close_case(action, request)
    return action


def set_rating(request: ActionRequest, rating: str) -> Action:
    with log_action(request, Action.Kind.SET_RATING) as action:
        film = action.film
        if is_stricter(film.effective_certificate, rating):
            raise ActionRejectedError(
                f"The {film.certificate} certificate outranks a milder rating. "
                "Dispute the certificate if it is wrong."
            )
        action.detail = rating
        _save_verdict(action, _build_verdict(film, rating))
        _close_case(action, request)
    return action


def dispute_certificate(request: ActionRequest, rating: str = "") -> Action:
    """Override the certificate with `rating`, or with the next best source if that is empty."""
    with log_action(request, Action.Kind.DISPUTE) as action:
        if decide_answer(action.film).status != "official":
            raise ActionRejectedError("No certificate is shown for this title.")
        action.detail = f"Set aside {action.film.certificate}"
        _save_verdict(action, _build_verdict(action.film, rating, set_aside=True))
        _close_case(action, request)
    return action


def fix_match(request: ActionRequest, right_film: Film, **fields: Any) -> Action:
    """Pin the Card with these `fields` to `right_film`, unless its lookup would not change."""
    card = Card(**fields)
    with log_action(request, Action.Kind.FIX_MATCH, card) as action:
        reports = _get_open_reports(request).filter(kind=Report.Kind.WRONG_FILM)
        reported = {row.pk: Card.from_row(row) for row in reports}
        reported = {pk: other for pk, other in reported.items() if cards.is_pin_target(card, other)}
        targets = [card, *reported.values()]
        if not (reported or card.service_id):
            targets += cards.list_linked_cards(card, action.film)
        if all(target.resolves_to(right_film) for target in targets):
            raise ActionRejectedError(
                f"The card {card} is already matched to {right_film}. "
                "If it shows a year or has a service's id, give that too."
            )
        # A pin with a year matches the title with or without that year in brackets.
        pinned = card._replace(title=card.title.removesuffix(f" ({card.year})"))
        pin = pin_card(right_film, moderator=request.moderator, **pinned._asdict())
        for target in targets:
            if not target.resolves_to(right_film):
                raise ActionRejectedError(cards.explain_unfixed_card(target, right_film))
        action.detail = f"{card} is {right_film}, {right_film.pk}"
        action.changes.append(changes.build_pin_change(pin))
        action.changes += changes.close_rows("report", reports.filter(pk__in=reported))
    return action


def dismiss_case(request: ActionRequest) -> Action:
    """Close the reports and flags without a verdict, so new predictions still apply."""
    with log_action(request, Action.Kind.DISMISS) as action:
        _close_case(action, request)
        if not action.changes:
            raise ActionRejectedError("There are no open reports or flags to dismiss.")
    return action


def undo_action(request: ActionRequest, original: Action) -> Action:
    card = changes.find_pinned_card(original.changes)
    with log_action(request, Action.Kind.UNDO, card) as action:
        if Action.objects.filter(undoes=original).exists():
            raise ActionRejectedError("That has already been undone.")
        if any(map(changes.is_superseded, original.changes)):
            raise ActionRejectedError(
                "What it changed has been changed again or deleted. Undo that first."
            )
        action.undoes, action.detail = original, str(original)
        for change in reversed(original.changes):
            target, key = change["what"], change["key"]
            if changes.read_value(target, key) == change["after"]:
                action.changes.append(changes.apply_change(target, key, change["before"]))
    return action


def preview_answer(film: Film, rating: str, *, set_aside: bool = False) -> Answer:
    """Return the answer that `set_rating` would produce, or a dispute if `set_aside` is true."""
    film_copy = copy.copy(film)
    film_copy.verdict = _build_verdict(film, rating, set_aside=set_aside)
    return decide_answer(film_copy)


def _build_verdict(film: Film, rating: str, *, set_aside: bool = False) -> Verdict:
    # A certificate stays set aside until the dispute is undone.
    set_aside = set_aside or bool(film.verdict and film.verdict.sets_aside_certificate)
    return Verdict(film=film, rating=rating, sets_aside_certificate=set_aside)


def _save_verdict(action: Action, verdict: Verdict) -> None:
    verdict.moderator, verdict.reason = action.moderator, action.reason
    verdict.save()
    action.changes.append(changes.apply_change("verdict", action.film_id, verdict.pk))
    acknowledge_overridden_ratings(action.film_id)


def _get_open_reports(request: ActionRequest) -> QuerySet[Report]:
    return Report.objects.filter(
        case=request.imdb_id, is_open=True, pk__lte=request.snapshot.last_report_id
    )


def _close_case(action: Action, request: ActionRequest) -> None:
    """Close the reports and flags in the request's snapshot. Newer ones stay open."""
    action.changes += changes.close_rows("report", _get_open_reports(request))
    flags = Flag.objects.filter(case=request.imdb_id, pk__lte=request.snapshot.last_flag_id)
    action.changes += changes.close_rows("flag", flags.filter(is_open=True))
