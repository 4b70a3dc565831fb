"""Responses to requests that fail outside a view: JSON for the API, and a page elsewhere."""

import logging
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import server_error

from ml.scripts import MAX_SCRIPT_BYTES
from ratings.api.errors import build_error_body

logger = logging.getLogger(__name__)

# The web server sets this request header when it has no memory left to buffer the body.
BUFFER_FULL_HEADER = "MATINEE_BUFFER_FULL"
RETRY_AFTER_SECONDS = 5


def build_error_response(
    request: HttpRequest, status: int, code: str, heading: str, message: str
) -> HttpResponse:
    """Build the response without the database, which may be the cause of the error."""
    headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if status == 503 else {}
    if _expects_json(request):
        return JsonResponse(build_error_body(code, message), status=status, headers=headers)
    page = render_to_string("error.html", {"code": code, "heading": heading, "message": message})
    return HttpResponse(page, status=status, headers=headers)


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, DisallowedHost):
        message = "The request is malformed or too large. Go back, reload the page and try again."
        return build_error_response(request, 400, "invalid", "Request not accepted", message)
    host = split_domain_port(request.META.get("HTTP_HOST", ""))[0][:253] or "this name"
    message = (
        f"This server does not answer to {host}. Its admin can add that name to the environment"
        " variable MATINEE_HOSTS and restart Matinee."
    )
    _log_once(message)
    return build_error_response(request, 400, "unknown_host", "Unknown server name", message)


def handle_server_error(request: HttpRequest) -> HttpResponse:
    if not _expects_json(request):
        return server_error(request)
    message = "Something went wrong on the server. Its log has the cause."
    return JsonResponse(build_error_body("server_error", message), status=500)


class UnreadBodyMiddleware(MiddlewareMixin):
    """Answers requests whose body the web server discarded. Must precede CsrfViewMiddleware."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponse], *_: object
    ) -> HttpResponse | None:
        if f"HTTP_{BUFFER_FULL_HEADER}" in request.META:
            message = "Matinee is receiving too many uploads. Try again shortly."
            return build_error_response(request, 503, "unavailable", "Too busy", message)
        content_length = int(request.META.get("CONTENT_LENGTH") or 0)
        # The API and /rate/ are CSRF-exempt, and report their own limits.
        if content_length > settings.MAX_REQUEST_BYTES and not getattr(view, "csrf_exempt", False):
            message = (
                f"Nothing was saved. A script may hold {MAX_SCRIPT_BYTES // 10**6} MB."
                " Go back and choose a smaller file."
            )
            return build_error_response(request, 413, "too_large", "Upload too large", message)
        return None


def _expects_json(request: HttpRequest) -> bool:
    return request.path.startswith(("/api/v1/", "/healthz"))


@lru_cache(maxsize=100)
def _log_once(message: str) -> None:
    logger.warning("%s", message)
