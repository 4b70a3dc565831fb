from django.conf import settings
from django.db import models
from django.utils import timezone

from ratings.models.catalogue import MAX_TITLE_LENGTH

MAX_NOTE_LENGTH = 1000


class Case(models.Model):
    """Groups one film's reports and flags. It is open while any of them is."""

    film = models.OneToOneField("Film", models.CASCADE, primary_key=True, related_name="case")
    is_open = models.BooleanField(default=True, db_index=True)
    risk = models.PositiveIntegerField(
        default=0, help_text="How much harm one viewing could do. The queue weighs it by views."
    )
    opened_on = models.DateField(default=timezone.localdate)

    class Meta:
        permissions = [("moderate", "Can review cases and change what parents are shown")]

    def __str__(self) -> str:
        return f"Case of {self.film_id}"


class Report(models.Model):
    """Feedback from one or more parents. Omits sender and time of day, for anonymity."""

    class Kind(models.TextChoices):
        TOO_LOW = "too_low", "Too low"
        TOO_HIGH = "too_high", "Too high"
        WRONG_FILM = "wrong_film", "Wrong film"

    case = models.ForeignKey(Case, models.CASCADE, related_name="reports")
    kind = models.CharField(max_length=10, choices=Kind)
    note = models.TextField(blank=True)
    # The card that was flagged, as the streaming site showed it.
    title = models.CharField("title on the card", max_length=MAX_TITLE_LENGTH, blank=True)
    service = models.CharField(max_length=20, blank=True)
    service_id = models.CharField(max_length=100, blank=True)
    year = models.PositiveSmallIntegerField("year on the card", null=True, blank=True)
    # 0 if the row only adds a note or a card to a report that was already counted.
    count = models.PositiveIntegerField("times sent", default=1)
    last_sent_on = models.DateField(default=timezone.localdate)
    is_open = models.BooleanField(default=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} for {self.case_id}"


class Flag(models.Model):
    """An automatically detected problem. Closed flags are kept, so that they do not recur."""

    class Kind(models.TextChoices):
        LOW_CONFIDENCE = "low_confidence", "Low confidence"
        SCRIPTS_DISAGREE = "scripts_disagree", "Scripts disagree"
        FAR_FROM_LABEL = "far_from_label", "Far from its TV rating"
        FAR_FROM_GUIDE = "far_from_guide", "Far from the Parents Guide"
        MILD_HORROR = "mild_horror", "Mild for a horror film"
        CEILING_DROPPED = "ceiling_dropped", "Ceiling dropped"
        ABOVE_VERDICT = "above_verdict", "Stricter than the verdict"
        MILDER_PLOT = "milder_plot", "Plot became milder"

    case = models.ForeignKey(Case, models.CASCADE, related_name="flags")
    kind = models.CharField(max_length=20, choices=Kind)
    facts = models.CharField(max_length=200, help_text="What it rests on. New facts raise it anew.")
    detail = models.TextField()
    raised_at = models.DateTimeField(auto_now_add=True)
    is_open = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "kind", "facts"], name="flag_once")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} for {self.case_id}"


class Action(models.Model):
    """One entry of the moderation audit log."""

    class Kind(models.TextChoices):
        CONFIRM = "confirm", "Confirmed the answer"
        SET_RATING = "set_rating", "Set a rating"
        DISPUTE = "dispute", "Disputed the certificate"
        FIX_MATCH = "fix_match", "Fixed a match"
        REJECT_SCRIPT = "reject_script", "Rejected a script"
        REPLACE_SCRIPT = "replace_script", "Uploaded a script"
        ACCEPT_PLOT = "accept_plot", "Accepted the new plot"
        KEEP_PLOT = "keep_plot", "Kept the stored plot"
        DISMISS = "dismiss", "Dismissed the case"
        UNDO = "undo", "Undid an action"

    film = models.ForeignKey("Film", models.CASCADE, related_name="actions")
    kind = models.CharField(max_length=20, choices=Kind)
    moderator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    # Kept when the account is deleted.
    moderator_name = models.CharField(max_length=150)
    detail = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    shown_before = models.CharField(max_length=100)
    shown_after = models.CharField(max_length=100)
    # A list of ratings.moderation.changes.Change. Undo reverts them in reverse order.
    changes = models.JSONField(default=list)
    undoes = models.OneToOneField("self", models.SET_NULL, null=True, related_name="undone_by")
    # An idempotency key: a digest of the submitted form.
    request_key = models.CharField(max_length=64, blank=True, default="", editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.moderator_name}: {self.get_kind_display().lower()}"
