"""A series' episodes. Rows are created on demand, for episodes that get a script."""

from django.db import models

from ratings.models.catalogue import MAX_TITLE_LENGTH


class Episode(models.Model):
    series = models.ForeignKey("Film", models.CASCADE, related_name="episodes")
    season = models.PositiveSmallIntegerField(null=True, blank=True)
    number = models.PositiveIntegerField(null=True, blank=True)
    title = models.CharField(max_length=MAX_TITLE_LENGTH, blank=True)
    runtime_minutes = models.PositiveIntegerField(null=True, blank=True)
    prediction = models.ForeignKey(
        "Prediction", models.SET_NULL, null=True, editable=False, related_name="+"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["series", "season", "number"], name="episode_once")
        ]

    def __str__(self) -> str:
        is_numbered = self.season is not None and self.number is not None
        code = f"S{self.season:02}E{self.number:02}" if is_numbered else ""
        return f"{code} {self.title}".strip() or "Unnumbered episode"


class Season(models.Model):
    """How many episodes a season has. Write it through ratings.predictions.episodes."""

    series = models.ForeignKey("Film", models.CASCADE, related_name="seasons", db_index=False)
    number = models.PositiveSmallIntegerField()
    episode_count = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["series", "number"], name="season_once")]

    def __str__(self) -> str:
        return f"Season {self.number} of {self.series_id}"
