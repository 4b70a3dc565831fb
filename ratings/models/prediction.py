from typing import Any

from django.db import models

from ml.types import Assessment
from ratings.models.fields import build_rating_field


class Prediction(models.Model):
    """One model's assessment of a script, of a title's other evidence, or of a whole series."""

    class Origin(models.TextChoices):
        SCRIPT = "script"
        METADATA = "metadata", "Plot and certificates"
        SERIES = "series", "Its episodes"
        IMPORTED = "imported", "Another Matinee"

    class Status(models.TextChoices):
        RATED = "rated"
        ABSTAINED = "abstained"
        ERROR = "error"

    film = models.ForeignKey("Film", models.CASCADE, related_name="predictions")
    script = models.ForeignKey(
        "Script", models.CASCADE, null=True, blank=True, related_name="predictions"
    )
    origin = models.CharField(max_length=8, choices=Origin, default=Origin.SCRIPT)
    model = models.CharField(max_length=60)
    status = models.CharField(max_length=9, choices=Status)
    rating = build_rating_field()
    ceiling = build_rating_field()
    floor = build_rating_field(help_text="The strictest rating that it very probably reaches.")
    basis = models.CharField(max_length=30, blank=True, help_text="Separated by |")
    # For a series: a ratings.predictions.series.Coverage.
    coverage = models.JSONField(null=True, blank=True)
    # For the selected prediction, these are the maxima over all of the film's scripts.
    topics = models.JSONField(null=True, blank=True)
    topic_ceilings = models.JSONField(null=True, blank=True)
    # The whole Assessment. Its evidence quotes the script, so that part is for staff alone.
    details = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["script", "model"], name="prediction_once")]
        indexes = [models.Index(fields=["origin", "model"], name="prediction_by_origin")]

    def __str__(self) -> str:
        return f"{self.rating or self.status} for {self.film_id} by {self.model}"

    @property
    def basis_list(self) -> list[str]:
        return self.basis.split("|") if self.basis else []

    @property
    def assessment(self) -> Assessment:
        return Assessment.from_dict(self.details)

    @classmethod
    def from_assessment(cls, assessment: Assessment, **other_fields: Any) -> Prediction:
        """Return an unsaved prediction."""
        return cls(
            model=assessment.model or "",
            status=assessment.status,
            rating=assessment.rating or "",
            ceiling=assessment.ceiling or "",
            floor=assessment.floor or assessment.rating or "",
            basis="|".join(assessment.basis),
            topics=assessment.topics,
            topic_ceilings=assessment.topic_ceilings,
            details=assessment.to_dict(),
            **other_fields,
        )
