"""Mirrors a library's listing in LibraryItem rows."""

from collections.abc import Callable
from itertools import batched

from ratings.libraries.rows import BATCH_SIZE
from ratings.models.libraries import Library, LibraryItem, encode_stable_json
from ratings.models.sql import upsert_rows
from ratings.sources.media_servers.base import Adapter

_UPDATED_FIELDS = ["series_id", "kind", "revision", "item_json", "is_present"]


def scan_library(library: Library, adapter: Adapter, on_progress: Callable[[str], None]) -> int:
    """Store every new or changed item, before anything is written. Return the item count."""
    present = library.items.filter(is_present=True)
    stored_library = Library.objects.filter(pk=library.pk)
    library_revision = adapter.compute_revision()
    if library_revision and stored_library.filter(revision=library_revision).exists():
        return present.count()
    stored_library.update(revision="")
    listed_ids: set[str] = set()
    for batch in batched(adapter.list_items(), BATCH_SIZE, strict=False):
        listings = {listing.id: listing for listing in batch}
        rows = present.filter(item_id__in=listings)
        stored = {row[0]: row[1:] for row in rows.values_list("item_id", "revision", "item_json")}
        changed = []
        for item_id, load_item, revision in listings.values():
            stored_revision, stored_json = stored.get(item_id, ("", ""))
            if revision and revision == stored_revision:
                continue
            item = load_item()
            # The cause may be the file's permissions, which the revision does not cover.
            revision = "" if item.read_only_reason and not item.needs_new_nfo else revision
            if (revision, item_json := encode_stable_json(item)) != (stored_revision, stored_json):
                row = LibraryItem(library=library, item_id=item_id, series_id=item.series_id)
                row.kind, row.revision, row.item_json = item.kind, revision, item_json
                changed.append(row)
        upsert_rows(changed, ["library", "item_id"], _UPDATED_FIELDS)
        listed_ids.update(listings)
        on_progress(f"Listed {len(listed_ids):,} items")

    if present.count() > len(listed_ids):
        stored_ids = present.values_list("pk", "item_id").iterator()
        missing = [pk for pk, item_id in stored_ids if item_id not in listed_ids]
        for pks in batched(missing, BATCH_SIZE, strict=False):
            present.filter(pk__in=pks).update(is_present=False)
    stored_library.update(revision=library_revision)
    return len(listed_ids)
