"""Media libraries, and the journal of what Matinee wrote to them."""

import re
import zlib
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q

from ratings.sources.media_servers.registry import Connection
from ratings.sources.media_servers.types import ItemState, MediaItem, Snapshot


class Library(models.Model):
    class Type(models.TextChoices):
        JELLYFIN = "jellyfin"
        EMBY = "emby"
        PLEX = "plex"
        DIRECTORY = "directory", "Directory with NFO files"

    name = models.CharField(max_length=100, unique=True)
    type = models.CharField(max_length=9, choices=Type)
    location = models.CharField(
        "URL or path", max_length=1000, help_text="Such as http://192.168.1.5:8096 or /media."
    )
    # Holds the token. Never displayed.
    credentials = models.JSONField(default=dict, editable=False)
    tags_rated_items = models.BooleanField(
        "tag rated items too",
        default=False,
        help_text="Adds age and topic tags to items that already have a rating.",
    )
    requires_scraper_url = models.BooleanField(
        "create NFO files only with an IMDb URL",
        default=False,
        help_text="For a directory that Kodi scrapes. Without a URL, Kodi may skip scraping.",
    )
    sync_interval_hours = models.PositiveSmallIntegerField(
        "hours between syncs",
        default=0,
        help_text="0 turns the schedule off. It starts after you apply, and pauses after an undo.",
    )
    # Adapter.compute_revision before the last complete listing.
    revision = models.CharField(max_length=32, blank=True, editable=False)
    previewed_at = models.DateTimeField(null=True, editable=False)
    # The schedule counts from here. None pauses it.
    last_sync_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name_plural = "libraries"

    def __str__(self) -> str:
        return self.name

    @property
    def connection(self) -> Connection:
        return Connection(self.type, self.location, self.credentials.get("token", ""))

    def clean(self) -> None:
        if not self.location or not self.type:
            return
        if self.type == self.Type.DIRECTORY:
            if not Path(self.location).is_absolute():
                raise ValidationError({"location": "Enter the directory's absolute path."})
            return
        self.location = self.location.rstrip("/")
        if not _is_plain_http_url(self.location):
            message = "Enter an http:// or https:// URL without a query, user name or password."
            raise ValidationError({"location": message})
        if not re.fullmatch(r"[\w.~+/=-]+", self.connection.token, re.ASCII):
            raise ValidationError("Enter the server's token, without spaces or quotes.")


def _is_plain_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not re.search(r"[\s@?#\\]", url)


class ProposedAction(models.TextChoices):
    WRITE = "write", "To write"
    REVIEW = "review", "To accept"
    UNRATED = "unrated", "Stays unrated"
    KEEP = "keep", "Unchanged"


class Proposal(msgspec.Struct, frozen=True, omit_defaults=True):
    """The result of a preview for one item."""

    action: str
    current: ItemState
    target: ItemState | None = None
    # The members of ml.scale.BASES, or "certificate", "verdict" or "label".
    basis: tuple[str, ...] = ()
    note: str = ""
    # The chart's categories: a certificate, "other" or "unrated".
    current_category: str = "unrated"
    target_category: str = "unrated"
    ceiling: str | None = None  # of the item's answer
    imdb_id: str | None = None


class LibraryItemQuerySet(models.QuerySet["LibraryItem"]):
    def selected(self) -> LibraryItemQuerySet:
        """Filter to the rows that applying writes."""
        return self.filter(
            Q(action=ProposedAction.WRITE, is_excluded=False)
            | Q(action=ProposedAction.REVIEW, accepted_proposal_json=F("proposal_json")),
            is_present=True,
        )


class LibraryItem(models.Model):
    """One item as it was last listed, with its evidence and its proposal."""

    library = models.ForeignKey(Library, models.CASCADE, related_name="items", db_index=False)
    item_id = models.TextField()
    series_id = models.TextField(blank=True)
    kind = models.CharField(max_length=7)
    revision = models.TextField(blank=True)
    # JSON as text, which msgspec decodes several times faster than JSONField does.
    item_json = models.TextField()
    # A row outlives its item, which may return when a drive is mounted again.
    is_present = models.BooleanField(default=True)

    # A digest of the inputs of the last rating attempt.
    input_key = models.CharField(max_length=32, blank=True)
    # The subtitles are either stored with a catalogue title, or only their assessment is kept.
    script = models.ForeignKey("Script", models.SET_NULL, null=True, related_name="+")
    assessment_json = models.TextField(blank=True)

    display_name = models.TextField(blank=True)
    action = models.CharField(max_length=7, choices=ProposedAction, blank=True)
    proposal_json = models.TextField(blank=True)
    is_excluded = models.BooleanField(default=False)
    # An acceptance lapses when the proposal changes.
    accepted_proposal_json = models.TextField(blank=True)
    error = models.TextField(blank=True, help_text="Why the last write failed.")

    objects = LibraryItemQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["library", "item_id"], name="library_item_once")
        ]
        indexes = [
            models.Index(fields=["library", "series_id", "kind", "id"], name="library_item_order")
        ]

    def __str__(self) -> str:
        return self.display_name or self.item_id

    @cached_property
    def item(self) -> MediaItem:
        return msgspec.json.decode(self.item_json, type=MediaItem)

    @cached_property
    def proposal(self) -> Proposal:
        return msgspec.json.decode(self.proposal_json, type=Proposal)

    @property
    def tag_list(self) -> list[str]:
        """Return the proposed tags, or the current ones if no change is proposed."""
        return sorted((self.proposal.target or self.proposal.current).tags)

    @property
    def is_selected(self) -> bool:
        if self.action == ProposedAction.REVIEW:
            return self.accepted_proposal_json == self.proposal_json
        return self.action == ProposedAction.WRITE and not self.is_excluded


class LibrarySync(models.Model):
    """An applied sync. Undoing it deletes it."""

    library = models.ForeignKey(Library, models.CASCADE, related_name="syncs")
    started_at = models.DateTimeField(auto_now_add=True)
    # An unfinished sync is resumed, so that one undo reverts all of it.
    is_finished = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Sync of {self.started_at:%Y-%m-%d %H:%M} UTC"


class LibraryWrite(models.Model):
    """A journal entry. It is committed before its write starts."""

    sync = models.ForeignKey(LibrarySync, models.CASCADE, related_name="writes")
    row = models.ForeignKey(LibraryItem, models.CASCADE, related_name="writes")
    item_json = models.TextField()
    before_compressed = models.BinaryField()
    after_json = models.TextField()
    # The last rating that someone else set. Matinee's later values never go below it.
    base_rating = models.TextField(blank=True)
    # True while the write, or its undo, may be incomplete.
    is_pending = models.BooleanField(default=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Write to {self.item.id}"

    @property
    def item(self) -> MediaItem:
        return msgspec.json.decode(self.item_json, type=MediaItem)

    @property
    def after(self) -> ItemState:
        return msgspec.json.decode(self.after_json, type=ItemState)

    @property
    def before(self) -> Snapshot:
        return msgspec.msgpack.decode(zlib.decompress(self.before_compressed), type=Snapshot)

    @before.setter
    def before(self, snapshot: Snapshot) -> None:
        self.before_compressed = zlib.compress(msgspec.msgpack.encode(snapshot), 1)


def encode_stable_json(value: object) -> str:
    """Encode `value` with sorted sets, so that equal values have equal text."""
    return msgspec.json.encode(value, order="deterministic").decode()
