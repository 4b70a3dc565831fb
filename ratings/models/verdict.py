from django.conf import settings
from django.db import models

from ratings.models.fields import build_rating_field


class Verdict(models.Model):
    """A moderator's decision. It is in effect while Film.verdict points to it."""

    film = models.ForeignKey("Film", models.CASCADE, related_name="verdicts")
    rating = build_rating_field(help_text="Empty if the verdict only sets aside the certificate.")
    ceiling = build_rating_field(help_text="Empty means the same as the rating.")
    sets_aside_certificate = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    moderator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    imported = models.BooleanField(default=False, help_text="Came from another Matinee.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.rating or 'Certificate set aside'} for {self.film_id}"
