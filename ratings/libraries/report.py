"""Summarizes a preview and an outcome, for the command and the admin."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Count

from ml.scale import BASES, CERTIFICATES
from ml.types import format_disclaimer
from ratings.libraries.journal import JournalResult
from ratings.libraries.rows import iterate_batches
from ratings.models.libraries import Library, LibraryItem, LibraryItemQuerySet, ProposedAction

CATEGORIES = (*CERTIFICATES, "other", "unrated")
DISCLAIMER = f"Predictions are not official ratings. {format_disclaimer(BASES)}"
_ROW_FORMAT = "{:<9} {:<9} {:<9} {:<22} {}"
TABLE_HEADING = _ROW_FORMAT.format("Action", "Now", "Proposed", "Basis", "Title")


class CategoryCount(NamedTuple):
    category: str
    current_count: int
    target_count: int


def get_previewed_rows(library: Library) -> LibraryItemQuerySet:
    return library.items.filter(is_present=True).exclude(action="")


def count_actions(library: Library) -> dict[str, int]:
    counts = dict(get_previewed_rows(library).values_list("action").annotate(Count("pk")))
    return {action: counts.get(action, 0) for action in ProposedAction.values}


def count_categories(library: Library) -> list[CategoryCount]:
    """Count the items by rating, now and after applying the selected proposals."""
    current: Counter[str] = Counter()
    target: Counter[str] = Counter()
    rows = get_previewed_rows(library).defer("item_json", "assessment_json", "revision")
    for batch in iterate_batches(rows, 2000):
        for row in batch:
            proposal = row.proposal
            current[proposal.current_category] += 1
            target[proposal.target_category if row.is_selected else proposal.current_category] += 1
    return [CategoryCount(name, current[name], target[name]) for name in CATEGORIES]


def serialize_row(row: LibraryItem) -> dict[str, Any]:
    item, proposal = row.item, row.proposal
    return {
        "id": item.id,
        "kind": item.kind,
        "title": item.title,
        "year": item.year,
        "imdb_id": proposal.imdb_id,
        "season": item.season,
        "episode": item.episode,
        "action": row.action,
        "selected": row.is_selected,
        "current": proposal.current.rating or None,
        "proposed": proposal.target.rating if proposal.target else None,
        "ceiling": proposal.ceiling,
        "basis": list(proposal.basis),
        "tags": row.tag_list,
        "note": proposal.note,
        "error": row.error or None,
    }


def format_row(row: LibraryItem) -> str:
    proposal = row.proposal
    action = "write" if row.is_selected else row.action
    if proposal.target and row.is_excluded and not row.is_selected:
        action = "excluded"
    title = f"{row} [{row.item_id}]" if row.action == ProposedAction.REVIEW else str(row)
    line = _ROW_FORMAT.format(
        action,
        proposal.current.rating or "-",
        (proposal.target and proposal.target.rating) or "-",
        ", ".join(proposal.basis) or "-",
        f"{title}: {note}" if (note := row.error or proposal.note) else title,
    )
    # A title could otherwise send control sequences to the terminal.
    return "".join(filter(str.isprintable, line))


def format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{label}: {counts[value]:,}" for value, label in ProposedAction.choices) + "."


def format_outcome(outcome: JournalResult, verb: str) -> str:
    sentences = [f"Items {verb}: {outcome.written_count:,}."]
    if outcome.skipped_count:
        sentences.append(f"Left as edited or removed since: {outcome.skipped_count:,}.")
    if outcome.failures:
        name, message = next(iter(outcome.failures.items()))
        sentences.append(f"Failed: {len(outcome.failures):,}. The first was {name}: {message}")
    return " ".join(sentences)
