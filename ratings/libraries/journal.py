"""Applies and undoes writes. Each is journaled first, so a killed process loses nothing."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from django.db import transaction
from msgspec.structs import replace

from ratings.libraries.rows import iterate_batches, save_rows
from ratings.models.libraries import (
    Library,
    LibraryItem,
    LibrarySync,
    LibraryWrite,
    encode_stable_json,
)
from ratings.sources.errors import SourceError
from ratings.sources.media_servers.base import Adapter
from ratings.sources.media_servers.types import ItemError, ItemNotFoundError, ItemState, Snapshot

# After this many consecutive failures, with no success at all, the fault is the library's.
MAX_INITIAL_FAILURES = 20


@dataclass
class JournalResult:
    written_count: int = 0
    # Items that were edited or removed in the meantime.
    skipped_count: int = 0
    # Error messages by item name.
    failures: dict[str, str] = field(default_factory=dict)


@dataclass
class Journal:
    library: Library
    adapter: Adapter
    on_progress: Callable[[str], None]
    outcome: JournalResult = field(default_factory=JournalResult)

    def recover_writes(self) -> None:
        """Complete each interrupted write that reached its item, and discard the others."""
        pending = LibraryWrite.objects.filter(sync__library=self.library, is_pending=True)
        for batch in iterate_batches(pending.select_related("row")):
            for write in batch:
                with self._record_failure(write.row), suppress(ItemNotFoundError):
                    self._recover_write(write)

    def apply_proposals(self) -> None:
        """Write the selected proposals of the last preview."""
        selected = self.library.items.selected()
        total = selected.count()
        sync = self.library.syncs.order_by("pk").last()
        if sync is None or sync.is_finished:
            sync = LibrarySync.objects.create(library=self.library)
        # Series first, because Jellyfin copies their fields to their episodes.
        for rows, size in (
            (selected.filter(kind="series"), 1),
            (selected.exclude(kind="series"), self.adapter.write_batch_size),
        ):
            for batch in iterate_batches(rows, size):
                self._apply_batch(sync, batch)
                self.on_progress(f"Wrote {self.outcome.written_count:,} of {total:,} items")
        if self.outcome.failures:
            self.recover_writes()  # so that a write that changed nothing is not left to undo
        self.library.syncs.update(is_finished=True)
        self.library.syncs.filter(writes=None).delete()

    def undo_sync(self, sync: LibrarySync) -> None:
        """Revert the writes of `sync`, except for fields that were edited since."""
        total = sync.writes.count()
        for batch in self._iterate_undo_batches(sync):
            sync.writes.filter(pk__in=[write.pk for write in batch]).update(is_pending=True)
            undone_pks = []
            try:
                for write in batch:
                    with self._record_failure(write.row):
                        self._undo_write(write)
                        undone_pks.append(write.pk)
            finally:
                sync.writes.filter(pk__in=undone_pks).delete()
            self.on_progress(f"Restored {self.outcome.written_count:,} of {total:,} items")
        self.library.syncs.filter(writes=None).delete()

    def _iterate_undo_batches(self, sync: LibrarySync) -> Iterator[list[LibraryWrite]]:
        writes = sync.writes.select_related("row").order_by("-pk")
        remaining = writes
        while batch := list(remaining[: self.adapter.write_batch_size]):
            remaining = writes.filter(pk__lt=batch[-1].pk)
            yield batch

    def _apply_batch(self, sync: LibrarySync, rows: Sequence[LibraryItem]) -> None:
        earlier = LibraryWrite.objects.filter(row__in=rows).order_by("pk")
        last_writes = {write.row_id: write for write in earlier.defer("before_compressed")}
        planned = []
        for row in rows:
            with self._record_failure(row):
                if prepared := self._prepare_write(sync, row, last_writes.get(row.pk)):
                    planned.append(prepared)
                else:
                    self.outcome.skipped_count += 1
        LibraryWrite.objects.bulk_create([write for write, _ in planned])
        written = []
        try:
            for write, before in planned:
                with self._record_failure(write.row):
                    self.adapter.write_state(write.item, before, write.after)
                    self.outcome.written_count += 1
                    written.append(write)
        finally:
            with transaction.atomic():
                sync.writes.filter(pk__in=[write.pk for write in written]).update(is_pending=False)
                for write in written:
                    write.row.error = ""
                save_rows([write.row for write in written], ["error"])

    def _prepare_write(
        self, sync: LibrarySync, row: LibraryItem, last_write: LibraryWrite | None
    ) -> tuple[LibraryWrite, Snapshot] | None:
        """Return the unsaved journal entry, or None if the item has changed since its preview."""
        proposal = row.proposal
        # A new NFO file gets the URL of the matched title, whose id the listing may lack.
        item = replace(row.item, imdb_id=proposal.imdb_id)
        try:
            before = self.adapter.read_snapshot(item)
        except ItemNotFoundError:
            return None
        if not before.state.has_same_values(proposal.current):
            return None
        base_rating = before.state.rating
        if last_write and last_write.after.rating == base_rating:
            base_rating = last_write.base_rating
        write = LibraryWrite(
            sync=sync, row=row, item_json=encode_stable_json(item), base_rating=base_rating
        )
        write.before, write.after_json = before, encode_stable_json(proposal.target)
        return write, before

    def _recover_write(self, write: LibraryWrite) -> None:
        item, before, after = write.item, write.before, write.after
        self.adapter.recover_write(item, before)
        current = self.adapter.read_snapshot(item)
        is_edited = current.state.rating not in (before.state.rating, after.rating)
        if is_edited or current.state == before.state:
            write.delete()
            return
        if current.state != after:
            self.adapter.write_state(item, current, after)
        write.is_pending = False
        write.save(update_fields=["is_pending"])

    def _undo_write(self, write: LibraryWrite) -> None:
        item, before = write.item, write.before
        try:
            # `write` was loaded before its batch was marked as pending.
            if write.is_pending:
                self.adapter.recover_write(item, before)
            current = self.adapter.read_snapshot(item)
        except ItemNotFoundError:
            self.outcome.skipped_count += 1
            return
        state = _revert_state(current.state, before.state, write.after)
        if state != current.state:
            if current.descendants:
                write.before = replace(before, descendants=current.descendants)
                write.save(update_fields=["before_compressed"])
            self.adapter.write_state(item, current, state, before)
        if state != before.state:
            self.outcome.skipped_count += 1
        elif state != current.state:
            self.outcome.written_count += 1

    @contextmanager
    def _record_failure(self, row: LibraryItem) -> Generator[None]:
        try:
            yield
        except ItemError as error:
            row.error = self.outcome.failures[str(row)] = str(error)
            save_rows([row], ["error"])
            has_succeeded = self.outcome.written_count > 0
            if not has_succeeded and len(self.outcome.failures) >= MAX_INITIAL_FAILURES:
                message = f"The first {MAX_INITIAL_FAILURES} writes failed. {error}"
                raise SourceError(message) from error


def _revert_state(current: ItemState, before: ItemState, after: ItemState) -> ItemState:
    """Return `current` without the changes from `before` to `after` that it still has."""
    tags = (current.tags - (after.tags - before.tags)) | (before.tags - after.tags)
    rating_source = before if current.rating == after.rating else current
    tag_lock_source = before if current.are_tags_locked == after.are_tags_locked else current
    return ItemState(
        rating_source.rating, tags, rating_source.is_rating_locked, tag_lock_source.are_tags_locked
    )
