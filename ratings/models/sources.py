"""Acquisition state: source configuration, demand for films, checks and downloads."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from ratings.sources.services import SERVICES, Service

SOURCE_CHOICES = [(service.name, service.title) for service in SERVICES.values()]


class SourceQuerySet(models.QuerySet["Source"]):
    def usable(self) -> SourceQuerySet:
        return self.filter(enabled=True, state=Source.State.OK)

    def is_usable(self, name: str) -> bool:
        return self.usable().filter(pk=name).exists()


class Source(models.Model):
    """An external service's enabled flag, credentials, rate limit and quota."""

    class State(models.TextChoices):
        OK = "ok", "Working"
        BLOCKED = "blocked"
        BAD_KEY = "bad_key", "Key refused"

    name = models.CharField(max_length=20, primary_key=True, choices=SOURCE_CHOICES)
    enabled = models.BooleanField(default=False)
    state = models.CharField(max_length=7, choices=State, default=State.OK)
    note = models.TextField(blank=True, help_text="What went wrong last, until a call succeeds.")
    succeeded_at = models.DateTimeField(null=True, blank=True)

    # API keys, and persistent client state such as a login token. Never displayed.
    credentials = models.JSONField(default=dict, editable=False)
    client_state = models.JSONField(default=dict, editable=False)

    next_request_at = models.DateTimeField(default=timezone.now)
    daily_limit = models.PositiveIntegerField(null=True, blank=True)
    used = models.PositiveIntegerField(default=0, help_text="Counts until resets_at.")
    resets_at = models.DateTimeField(default=timezone.now)

    objects = SourceQuerySet.as_manager()

    def __str__(self) -> str:
        return self.service.title

    @property
    def service(self) -> Service:
        return SERVICES[self.name]

    @property
    def is_usable(self) -> bool:
        return self.enabled and self.state == self.State.OK

    @property
    def is_working(self) -> bool:
        """True if the source is usable and its last request succeeded."""
        return self.is_usable and self.succeeded_at is not None and not self.note

    @property
    def used_today(self) -> int:
        return self.used if self.resets_at > timezone.now() else 0

    @property
    def remaining(self) -> int | None:
        """None if the service has no daily quota."""
        return None if self.daily_limit is None else max(self.daily_limit - self.used_today, 0)


class DemandQuerySet(models.QuerySet["Demand"]):
    def current(self) -> DemandQuerySet:
        """Filter to rows seen within `Demand.TTL`."""
        return self.filter(seen_at__gt=timezone.now() - Demand.TTL)


class Demand(models.Model):
    """Lookup counts and fetch priority for one film. Stores no client identity."""

    TTL = timedelta(days=90)

    class QuotaTier(models.IntegerChoices):
        """Sets the fraction of the daily quota at which the film's requests are deferred."""

        SPARE = 0
        COMMON = 1
        RESERVED = 2

    # No constraint: checking it took a tenth of a lookup, and an orphaned row is harmless.
    film = models.OneToOneField(
        "Film", models.CASCADE, primary_key=True, related_name="demand", db_constraint=False
    )
    lookups = models.PositiveIntegerField(default=0, help_text="At most one in ten minutes counts.")
    seen_at = models.DateTimeField(default=timezone.now)
    is_prioritized = models.BooleanField(default=False, help_text="A user is waiting for it.")
    requested_at = models.DateTimeField(
        null=True, blank=True, help_text="The last request to check."
    )
    is_script_requested = models.BooleanField(default=False, help_text="Despite an answer.")
    quota_tier = models.PositiveSmallIntegerField(choices=QuotaTier, default=QuotaTier.SPARE)
    queued = models.BooleanField(default=False, help_text="The dispatcher has seen it.")
    expected_at = models.DateTimeField(null=True, blank=True)

    objects = DemandQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["-is_prioritized", "film"],
                condition=models.Q(queued=False),
                name="demand_to_queue",
            )
        ]

    def __str__(self) -> str:
        return f"Demand for {self.film_id}"


class Check(models.Model):
    """The result of querying one source for one film."""

    class Outcome(models.TextChoices):
        FOUND = "found"
        MISSING = "missing", "Nothing found"
        NOT_ENGLISH = "not_english", "Not in English"
        TOO_LITTLE = "too_little", "Too little text"
        UNUSABLE = "unusable", "No usable file"
        WAITING = "waiting"
        RETRYING = "retrying"
        FAILED = "failed"
        BLOCKED = "blocked"
        BAD_KEY = "bad_key", "Key refused"

    UNFINISHED = (Outcome.WAITING, Outcome.RETRYING)

    film = models.ForeignKey("Film", models.CASCADE, related_name="checks", db_index=False)
    source = models.CharField(max_length=20, choices=SOURCE_CHOICES)
    outcome = models.CharField(max_length=11, choices=Outcome)
    note = models.TextField(blank=True)
    failures = models.PositiveSmallIntegerField(default=0, help_text="In a row.")
    checked_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(help_text="The source is not asked again before this.")

    class Meta:
        verbose_name = "source check"
        constraints = [models.UniqueConstraint(fields=["film", "source"], name="check_once")]

    def __str__(self) -> str:
        return f"{self.get_source_display()} on {self.film_id}: {self.get_outcome_display()}"


class Download(models.Model):
    """A subtitle download. Saved at each step, so that no file is charged to the quota twice."""

    class State(models.TextChoices):
        STARTED = "started"
        STORED = "stored"
        REFUSED = "refused"
        # The service never delivered the file, so it may be retried.
        FAILED = "failed"

    film = models.ForeignKey("Film", models.CASCADE, related_name="downloads")
    source = models.CharField(max_length=20, choices=SOURCE_CHOICES)
    name = models.CharField(max_length=255)
    season = models.PositiveSmallIntegerField(null=True, blank=True, help_text="For a series.")
    episode = models.PositiveIntegerField(
        null=True, blank=True, help_text="Empty for a season pack."
    )
    state = models.CharField(max_length=7, choices=State, default=State.STARTED)
    note = models.TextField(blank=True)
    fault = models.CharField(max_length=11, choices=Check.Outcome, blank=True)
    files = models.JSONField(editable=False, help_text="The service's id for each part.")
    # While in progress: the URL of the next part, and each received part in base64.
    link = models.TextField(blank=True, editable=False)
    received = models.JSONField(default=list, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
