"""Evidence other than scripts: plot summaries and other countries' certificates."""

from django.db import models
from django.utils import timezone

from ratings.models.catalogue import MAX_SOURCE_LENGTH, MAX_TITLE_LENGTH

MAX_PLOT_LENGTH = 100_000
MAX_LABEL_LENGTH = 50


class Plot(models.Model):
    """A title's plot summary. Write it through ratings.predictions.evidence."""

    film = models.OneToOneField("Film", models.CASCADE, primary_key=True, related_name="plot")
    text = models.TextField(max_length=MAX_PLOT_LENGTH)
    article = models.CharField(max_length=MAX_TITLE_LENGTH, blank=True, help_text="On Wikipedia.")
    revision = models.PositiveBigIntegerField(null=True, blank=True)
    source = models.CharField(max_length=MAX_SOURCE_LENGTH, editable=False)
    stored_at = models.DateTimeField(default=timezone.now, editable=False)

    # A refetched text. It replaces `text` unless it rates milder, since anyone can edit Wikipedia.
    proposed_text = models.TextField(blank=True, editable=False)
    proposed_revision = models.PositiveBigIntegerField(null=True, editable=False)
    awaits_review = models.BooleanField(default=False, editable=False, db_index=True)

    def __str__(self) -> str:
        return f"Plot of {self.film_id}"


class CountryCertificate(models.Model):
    """A label from a board outside the US. Write it through ratings.predictions.evidence."""

    film = models.ForeignKey("Film", models.CASCADE, related_name="certificates", db_index=False)
    country = models.CharField(max_length=2, help_text="ISO 3166 code, such as GB.")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    source = models.CharField(max_length=MAX_SOURCE_LENGTH, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["film", "country", "label"], name="certificate_once")
        ]

    def __str__(self) -> str:
        return f"{self.country}:{self.label}"


class StaleTitle(models.Model):
    """A title to rate from its plot and certificates. One job rates these in batches."""

    film = models.OneToOneField("Film", models.CASCADE, primary_key=True, related_name="+")
    priority = models.SmallIntegerField(default=0)
    marked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["-priority", "marked_at"], name="stale_title_order")]

    def __str__(self) -> str:
        return self.film_id
