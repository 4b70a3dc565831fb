"""Rates a library in batches, and stores a proposal for each item. Writes nothing to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from django.utils import timezone

from ml.scale import get_rating_rank
from ratings.acquisition.demand import record_demand
from ratings.answers.types import Answer
from ratings.catalogue.loading import load_films
from ratings.libraries.answers import Subject, build_series_subjects, build_subject
from ratings.libraries.assessor import Assessor
from ratings.libraries.evidence import rate_changed_entries
from ratings.libraries.matching import LibraryEntry, build_query, match_entries
from ratings.libraries.pending import rate_pending_titles, record_complete_series
from ratings.libraries.proposals import Planner, get_external_rating, parse_rating
from ratings.libraries.rows import iterate_batches, save_rows
from ratings.libraries.scanning import scan_library
from ratings.models import ModelVersion
from ratings.models.libraries import (
    Library,
    LibraryWrite,
    Proposal,
    ProposedAction,
    encode_stable_json,
)
from ratings.sources.media_servers.base import Adapter

SERIES_BATCH_SIZE = 10


def preview_library(
    library: Library, adapter: Adapter, on_progress: Callable[[str], None], is_parallel: bool
) -> None:
    item_count, done_count = scan_library(library, adapter, on_progress), 0

    def count_rated_item() -> None:
        nonlocal done_count
        done_count += 1
        on_progress(f"Rated {done_count:,} of {item_count:,} items")

    model, planner = ModelVersion.get_active(), Planner(library, adapter)
    with Assessor(library.connection, model.path, model.info.version, is_parallel) as assessor:
        for titles, episodes in _load_batches(library):
            entries = [*titles, *(entry for group in episodes.values() for entry in group)]
            next_count = done_count + len(entries)
            imdb_ids = {entry.film.pk for entry in titles if entry.film}
            changes = [
                rate_changed_entries(entries, assessor, count_rated_item),
                rate_pending_titles(imdb_ids, assessor),
                *(
                    record_complete_series(entry.film, episodes[entry.row.item_id])
                    for entry in titles
                    if entry.film and entry.is_series
                ),
            ]
            if any(changes):
                films = load_films(imdb_ids)
                for entry in entries:
                    entry.film = films.get(entry.film.pk) if entry.film else None
            _store_proposals(list(_propose_batch(planner, titles, episodes, entries)))
            done_count = next_count
    library.previewed_at = timezone.now()
    library.save(update_fields=["previewed_at"])


def _load_batches(
    library: Library,
) -> Iterator[tuple[list[LibraryEntry], dict[str, list[LibraryEntry]]]]:
    """Yield matched films or series, with the episodes by their series' item id."""
    rows = library.items.filter(is_present=True)
    for batch in iterate_batches(rows.filter(series_id="").exclude(kind="series")):
        titles = [LibraryEntry(row) for row in batch]
        match_entries(titles)
        yield titles, {}
    for batch in iterate_batches(rows.filter(series_id="", kind="series"), SERIES_BATCH_SIZE):
        by_id = {row.item_id: LibraryEntry(row) for row in batch}
        match_entries(list(by_id.values()))
        episodes = defaultdict(list)
        for row in rows.filter(series_id__in=by_id):
            series = by_id[row.series_id]
            episodes[row.series_id].append(LibraryEntry(row, series.film, series))
        yield list(by_id.values()), episodes


def _propose_batch(
    planner: Planner,
    titles: Sequence[LibraryEntry],
    episodes: dict[str, list[LibraryEntry]],
    entries: Sequence[LibraryEntry],
) -> Iterator[tuple[LibraryEntry, Proposal]]:
    journal = LibraryWrite.objects.filter(row__in=[entry.row.pk for entry in entries])
    last_writes = {}
    rows_by_pk = {entry.row.pk: entry.row for entry in entries}
    for write in journal.only("row", "after_json", "base_rating", "is_pending").order_by("pk"):
        # A pending write counts only if it has reached the item.
        if not write.is_pending or write.after.rating == rows_by_pk[write.row_id].item.state.rating:
            last_writes[write.row_id] = write

    def pair_with_proposal(
        entry: LibraryEntry, subject: Subject, floor: str = ""
    ) -> tuple[LibraryEntry, Proposal]:
        return entry, planner.build_proposal(entry, subject, last_writes.get(entry.row.pk), floor)

    def get_rating(entry: LibraryEntry) -> str:
        return get_external_rating(entry, last_writes.get(entry.row.pk))

    for title in titles:
        if not title.is_series:
            yield pair_with_proposal(title, build_subject(title))
            continue
        group = episodes[title.row.item_id]
        series_subject, *subjects = build_series_subjects(title, group)
        # A server may check only the series' rating, and an unrated episode inherits it.
        yield pair_with_proposal(
            title, series_subject, _select_strictest(list(map(get_rating, group)))
        )
        for entry, subject in zip(group, subjects, strict=True):
            yield pair_with_proposal(entry, subject, entry.item.season_rating or get_rating(title))


def _select_strictest(ratings: Sequence[str]) -> str:
    ranks = {text: get_rating_rank(rating) for text in {*ratings} if (rating := parse_rating(text))}
    return max(sorted(ranks), key=ranks.__getitem__, default="")


def _format_display_name(entry: LibraryEntry) -> str:
    item = entry.item
    if item.kind != "episode":
        return f"{item.title} ({item.year})" if item.year else item.title
    code = "" if None in (item.season, item.episode) else f"S{item.season:02}E{item.episode:02}"
    series_title = entry.series.item.title if entry.series else ""
    return " ".join(filter(None, [series_title, code, item.title]))


def _store_proposals(proposals: Sequence[tuple[LibraryEntry, Proposal]]) -> None:
    changed_rows, unanswered = [], []
    for entry, proposal in proposals:
        row = entry.row
        name = _format_display_name(entry).replace("\0", "")
        if (name, text := encode_stable_json(proposal)) != (row.display_name, row.proposal_json):
            row.display_name, row.action, row.proposal_json = name, proposal.action, text
            row.error = row.accepted_proposal_json = ""
            changed_rows.append(row)
        is_unanswered = proposal.action == ProposedAction.UNRATED and not proposal.ceiling
        if is_unanswered and row.kind != "episode":
            unanswered.append(entry)
    fields = ["display_name", "action", "proposal_json", "error", "accepted_proposal_json"]
    save_rows(changed_rows, fields)
    if unanswered:
        # The server's workers then ask the sources, and a later sync writes what they found.
        queries = [build_query(entry.item, entry.imdb_id) for entry in unanswered]
        record_demand(queries, [Answer("unknown", entry.film) for entry in unanswered], "127.0.0.1")
