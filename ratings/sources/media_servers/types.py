"""The data that adapters exchange with the sync."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from ratings.sources.errors import SourceError

TAG_PREFIX = "matinee-"

ItemKind = Literal["film", "series", "episode"]
# The content of a subtitle file, or the paths of a subtitle or video file's discs.
SubtitleSource = bytes | list[Path]


class ItemError(SourceError):
    """An operation failed for one item. Other items are unaffected."""


class ItemNotFoundError(ItemError):
    """The item is no longer in the library."""


class ItemState(Struct, frozen=True, omit_defaults=True):
    """The fields of an item that Matinee writes."""

    rating: str = ""
    tags: frozenset[str] = frozenset()  # only those with TAG_PREFIX, in lower case
    is_rating_locked: bool = False
    are_tags_locked: bool = False

    def has_same_values(self, other: ItemState) -> bool:
        """Compare the rating and the tags, ignoring locks."""
        return (self.rating, self.tags) == (other.rating, other.tags)

    def merge_locks(self, existing: Iterable[str]) -> list[str]:
        """Return the `existing` LockedFields of Jellyfin, Emby or an NFO file, with these locks."""
        is_locked = {"OfficialRating": self.is_rating_locked, "Tags": self.are_tags_locked}
        names = dict.fromkeys([*existing, *is_locked])
        return [name for name in names if name and is_locked.get(name, True)]


class MediaItem(Struct, frozen=True, omit_defaults=True):
    id: str
    kind: ItemKind
    title: str
    state: ItemState
    # The titles that `imdb_id` is validated against. Empty if only a bare file name is known.
    names: tuple[str, ...] = ()
    file_name: str = ""
    year: int | None = None
    imdb_id: str | None = None
    genres: tuple[str, ...] = ()
    runtime_minutes: int | None = None
    series_id: str = ""
    season: int | None = None
    episode: int | None = None
    # Jellyfin, Emby and NFO files: a second field that overrides `state.rating`.
    custom_rating: str = ""
    season_rating: str = ""
    # The adapter's address for writes: an NFO path, or a Plex section.
    locator: str = ""
    # The adapter's addresses of English text, in priority order, each with one entry per disc.
    subtitles: tuple[tuple[str, ...], ...] = ()
    # Changes whenever the content of `subtitles` does.
    fingerprint: str = ""
    read_only_reason: str = ""
    # A directory: no NFO file holds XML for the item yet.
    needs_new_nfo: bool = False


class Listing(NamedTuple):
    id: str
    load_item: Callable[[], MediaItem]
    # If not empty, `load_item` returns the same item for as long as this is unchanged.
    revision: str = ""


class DescendantState(Struct, frozen=True, omit_defaults=True):
    """The fields of a season or an episode that Jellyfin overwrites when its series is posted."""

    rating: str = ""
    custom_rating: str = ""
    tags: frozenset[str] = frozenset()


class Snapshot(Struct, frozen=True, omit_defaults=True):
    """Everything that a write may change."""

    state: ItemState
    content: bytes | None = None  # of the NFO file; None if there is no file
    descendants: dict[str, DescendantState] = {}


def filter_own_tags(tags: list[str]) -> frozenset[str]:
    # Plex capitalizes labels.
    return frozenset(tag.lower() for tag in tags if tag.lower().startswith(TAG_PREFIX))


def merge_tags(existing: list[str], own_tags: frozenset[str]) -> list[str]:
    """Return `existing`, in order, with Matinee's tags replaced by `own_tags`."""
    removed = filter_own_tags(existing) - own_tags
    kept = [tag for tag in existing if tag.lower() not in removed]
    return kept + sorted(own_tags - filter_own_tags(existing))
