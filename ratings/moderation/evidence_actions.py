"""Moderator actions on scripts and plots. They return and raise as those in `actions` do."""

from typing import Any

from ratings.models import Action, Flag, Script
from ratings.moderation import changes
from ratings.moderation.flag_reasons import hash_plot_text
from ratings.moderation.flags import sync_film_flags
from ratings.moderation.log import (
    ActionRejectedError,
    ActionRequest,
    ReasonRequiredError,
    log_action,
)
from ratings.moderation.scripts import find_script_error
from ratings.predictions.episodes import get_or_create_episode
from ratings.predictions.evidence import accept_proposed_plot
from ratings.predictions.scripts import store_script


def reject_script(request: ActionRequest, script: Script) -> Action:
    with log_action(request, Action.Kind.REJECT_SCRIPT) as action:
        _mark_rejected(action, script)
        action.detail = str(script)
    return action


def replace_script(
    request: ActionRequest,
    old_script: Script | None,
    content: bytes,
    file_name: str,
    episode_key: tuple[int, int] | None = None,
) -> Action:
    """Store a script, and reject `old_script` if it is given.

    A series' script belongs to the episode of `old_script`, or else to `episode_key`: its season
    and number.
    """
    with log_action(request, Action.Kind.REPLACE_SCRIPT) as action:
        if not action.reason:
            raise ReasonRequiredError("A new script may lower the answer once it is rated.")
        episode = old_script.episode if old_script else None
        if episode_key and not episode:
            episode = get_or_create_episode(action.film, *episode_key)
        if error := find_script_error(
            action.film, content, episode, is_replacement=old_script is not None
        ):
            raise ActionRejectedError(error)
        active_ids = set(action.film.scripts.filter(rejected=False).values_list("pk", flat=True))
        added = store_script(action.film, content, "upload", file_name, episode)
        if added.pk in active_ids:
            raise ActionRejectedError("This title already has that very file.")
        # Undoing rejects the new script rather than deleting it.
        action.changes.append({**changes.apply_change("script", added.pk, False), "before": True})
        action.detail = f"{file_name} for {episode}" if episode else file_name
        if old_script:
            _mark_rejected(action, old_script)
            action.detail += f" in place of {old_script}"
    return action


def accept_plot(request: ActionRequest, text_hash: str) -> Action:
    """Replace the plot with the proposed text, whose `hash_plot_text` must be `text_hash`."""
    with log_action(request, Action.Kind.ACCEPT_PLOT) as action:
        before = _read_pending_plot(action.film_id, text_hash)
        accept_proposed_plot(action.film_id)
        after = changes.read_value("plot", action.film_id)
        action.changes.append(
            changes.Change(what="plot", key=action.film_id, before=before, after=after)
        )
    return action


def keep_plot(request: ActionRequest, text_hash: str) -> Action:
    """Discard the proposed text. Its closed flag stops the same text from reopening the case."""
    with log_action(request, Action.Kind.KEEP_PLOT) as action:
        plot = _read_pending_plot(action.film_id, text_hash)
        sync_film_flags(action.film_id)
        flags = Flag.objects.filter(case=action.film_id, kind=Flag.Kind.MILDER_PLOT, is_open=True)
        action.changes += changes.close_rows("flag", flags)
        plot |= {"proposed_text": "", "proposed_revision": None, "awaits_review": False}
        action.changes.append(changes.apply_change("plot", action.film_id, plot))
    return action


def _read_pending_plot(imdb_id: str, text_hash: str) -> dict[str, Any]:
    plot = changes.read_value("plot", imdb_id)
    if not (plot and plot["awaits_review"] and hash_plot_text(plot["proposed_text"]) == text_hash):
        raise ActionRejectedError("The proposed plot changed after you opened this page.")
    return plot


def _mark_rejected(action: Action, script: Script) -> None:
    if not action.film.scripts.filter(pk=script.pk, rejected=False).exists():
        raise ActionRejectedError("That script is no longer in use.")
    action.changes.append(changes.apply_change("script", script.pk, True))
