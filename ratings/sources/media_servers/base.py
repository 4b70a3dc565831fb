"""The interface between the sync and one kind of library."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from typing import ClassVar

from ratings.sources.media_servers.labels import extract_us_label, is_us_label, strip_us_prefix
from ratings.sources.media_servers.types import (
    ItemError,
    ItemState,
    Listing,
    MediaItem,
    Snapshot,
    SubtitleSource,
)


class Adapter(ABC):
    """Methods raise ItemError for one item, and SourceError if the library is unavailable."""

    # How to hide the items that stay unrated.
    unrated_hint: ClassVar[str]
    # The number of writes that are journaled in one transaction.
    write_batch_size: ClassVar[int] = 1

    def __init__(self, location: str, token: str) -> None:
        self.location, self.token = location, token

    @abstractmethod
    def test_connection(self) -> str:
        """Return a description of the library, without writing to it."""

    @abstractmethod
    def list_items(self) -> Iterator[Listing]: ...

    @abstractmethod
    def open_subtitles(self, item: MediaItem) -> Generator[SubtitleSource]:
        """Yield each of `item.subtitles`. A yielded path is valid until the next iteration."""

    @abstractmethod
    def read_snapshot(self, item: MediaItem) -> Snapshot: ...

    @abstractmethod
    def write_state(
        self, item: MediaItem, current: Snapshot, state: ItemState, original: Snapshot | None = None
    ) -> None:
        """Write `state` if the item still has `current.state`. Undo passes the `original`."""

    def compute_revision(self) -> str:
        """Return a digest that changes whenever the listing does, or "" if there is none."""
        return ""

    def recover_write(self, item: MediaItem, before: Snapshot) -> None:  # noqa: B027
        """Remove the side effects of a `write_state` that may have been interrupted."""

    def recognizes_rating(self, text: str) -> bool:
        """Return True if the library's parental controls apply to `text`, a board's label."""
        return is_us_label(strip_us_prefix(text)) or not extract_us_label(text)

    def format_rating(self, label: str) -> str:
        """Return the text that the library scores as the US `label`."""
        return label


def require_unchanged(actual: ItemState, expected: ItemState) -> None:
    if actual != expected:
        raise ItemError("Its rating or tags changed during the sync.")
