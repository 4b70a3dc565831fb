"""The health check, and the response to a database that is unreachable or damaged."""

import logging

from django.db import Error, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.http import require_safe

from ratings.backup.diagnosis import CORRUPTION_MESSAGE, diagnose_storage_error
from ratings.models import Film
from ratings.web.errors import build_error_response

logger = logging.getLogger(__name__)

UNAVAILABLE_MESSAGE = "Matinee cannot reach its database. Try again shortly."
DAMAGED_MESSAGE = "Matinee's database is damaged. An admin can restore it from a backup."


@require_safe
def check_health(request: HttpRequest) -> HttpResponse:
    Film.objects.exists()
    return JsonResponse({"status": "ok", "service": "matinee"})


class DatabaseUnavailableMiddleware(MiddlewareMixin):
    """Converts database failures to 503 responses with Retry-After."""

    # The health check's own query may read only undamaged pages.
    has_seen_corruption = False

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        is_unhealthy = self.has_seen_corruption and request.path == "/healthz"
        return _build_unavailable_response(request, DAMAGED_MESSAGE) if is_unhealthy else None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        diagnosis = diagnose_storage_error(error) if isinstance(error, Error) else None
        if not diagnosis and not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.error("%s (%s)", diagnosis or "The database is unavailable.", error)
        if diagnosis == CORRUPTION_MESSAGE:
            self.has_seen_corruption = True
            return _build_unavailable_response(request, DAMAGED_MESSAGE)
        return _build_unavailable_response(request, UNAVAILABLE_MESSAGE)


def _build_unavailable_response(request: HttpRequest, message: str) -> HttpResponse:
    return build_error_response(request, 503, "unavailable", "Temporarily unavailable", message)
