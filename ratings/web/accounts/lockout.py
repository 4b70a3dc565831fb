"""The sign-in limits that django-axes enforces. It counts failures per username and network."""

from axes.attempts import get_cool_off_threshold
from axes.models import AccessAttempt
from django.db.models import Sum
from django.http import HttpRequest

from ratings.limits import get_client_network

MAX_FAILURES_PER_USERNAME = 5
# Across usernames, so that trying another username does not give unlimited guesses.
MAX_FAILURES_PER_NETWORK = 20


def get_request_network(request: HttpRequest) -> str | None:
    return get_client_network(request.META.get("REMOTE_ADDR", "")) or None


def get_failure_limit(request: HttpRequest, credentials: object) -> int:
    """Return the failures allowed for one username: 0 once the client's network has used all."""
    attempts = AccessAttempt.objects.filter(
        ip_address=get_request_network(request), attempt_time__gte=get_cool_off_threshold(request)
    )
    failure_count = attempts.aggregate(total=Sum("failures_since_start", default=0))["total"]
    return MAX_FAILURES_PER_USERNAME if failure_count < MAX_FAILURES_PER_NETWORK else 0
