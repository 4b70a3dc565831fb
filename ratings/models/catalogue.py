"""Tables used to find a film: aliases, service ids, pins and the search index."""

from typing import Any

from django.conf import settings
from django.db import models

from ratings.domain.claims import ADMIN_SOURCE
from ratings.domain.normalization import (
    MAX_KEY_LENGTH,
    MAX_WORD_LENGTH,
    build_index_terms,
    build_match_key,
)

MAX_TITLE_LENGTH = 300
MAX_SOURCE_LENGTH = 100
REJECTED_HELP = "Never used for matching. Unlike deleting, this outlasts the next import."


class Word(models.Model):
    """The search index. Rows refer to match keys, so one whose title is deleted is harmless."""

    pk = models.CompositePrimaryKey("word", "key")
    word = models.CharField(max_length=MAX_WORD_LENGTH)
    key = models.CharField(max_length=MAX_KEY_LENGTH)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.word


class Titled(models.Model):
    """Abstract base for a title that is indexed for matching and search."""

    title = models.CharField(max_length=MAX_TITLE_LENGTH)
    key = models.CharField(max_length=MAX_KEY_LENGTH, editable=False)

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        fields = options.get("update_fields")
        if (fields is None or "title" in fields) and self.key != build_match_key(self.title):
            self.key, words = build_index_terms(self.title)
            entries = [Word(word=word, key=self.key) for word in words]
            Word.objects.bulk_create(entries, ignore_conflicts=True)
            if fields is not None:
                options["update_fields"] = [*fields, "key"]
        super().save(**options)


class Alias(Titled):
    """Another spelling of a film's title, or its title in another language."""

    film = models.ForeignKey("Film", models.CASCADE, related_name="aliases", db_index=False)
    source = models.CharField(max_length=MAX_SOURCE_LENGTH, default=ADMIN_SOURCE, editable=False)
    # A series listed under a film's id has no Film row, but still makes its name ambiguous.
    other_kind = models.CharField(max_length=6, blank=True, editable=False)
    rejected = models.BooleanField(default=False, help_text=REJECTED_HELP)

    class Meta:
        verbose_name_plural = "aliases"
        indexes = [models.Index(fields=["key"], name="alias_by_key")]
        constraints = [
            models.UniqueConstraint(fields=["film", "title", "other_kind"], name="alias_once")
        ]

    def __str__(self) -> str:
        return self.title


class ServiceId(models.Model):
    """A title's id in a streaming service's URLs."""

    film = models.ForeignKey("Film", models.CASCADE, related_name="service_ids")
    service = models.CharField(max_length=20)
    service_id = models.CharField(max_length=100)
    source = models.CharField(max_length=MAX_SOURCE_LENGTH, default=ADMIN_SOURCE, editable=False)
    rejected = models.BooleanField(default=False, help_text=REJECTED_HELP)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["service_id", "service", "film"], name="service_id_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.service} {self.service_id}"


class Pin(models.Model):
    """A moderator's override of a match. Imports keep it; deleting it reverts the override."""

    film = models.ForeignKey("Film", models.CASCADE, related_name="pins")
    service = models.CharField(max_length=20, blank=True, help_text="Empty for every service.")
    service_id = models.CharField(max_length=100, blank=True)
    title = models.CharField(
        max_length=MAX_TITLE_LENGTH, blank=True, help_text="Used if the card has no id."
    )
    year = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="If set, the title must have this year on its card."
    )
    found_by = models.CharField(max_length=MAX_KEY_LENGTH, editable=False, db_index=True)
    moderator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.service} {self.service_id or self.title}".strip()

    def save(self, **options: Any) -> None:
        self.found_by = self.service_id if self.is_by_id else build_match_key(self.title)
        super().save(**options)

    @property
    def is_by_id(self) -> bool:
        return bool(self.service and self.service_id)


class FinishedImport(models.Model):
    """The last completed import of an external dataset."""

    name = models.CharField(max_length=20, primary_key=True)
    titles = models.PositiveIntegerField()
    # False if only an excerpt has been imported.
    is_full = models.BooleanField(default=True)
    finished_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name
