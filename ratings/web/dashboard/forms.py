"""Helpers for HTML forms that share the throttle and serializer of an API view."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework.exceptions import APIException, Throttled, ValidationError
from rest_framework.views import APIView


def check_api_throttles(view_class: type[APIView], request: HttpRequest) -> None:
    """Count `request` against the rate limit of `view_class`; raise Throttled if it is exceeded."""
    view = view_class()
    view.check_throttles(view.initialize_request(request))


def _format_error(error: APIException) -> str:
    """Format `error` as one sentence for display."""
    if isinstance(error, Throttled):
        minutes = int(error.wait or 0) // 60 + 1  # type: ignore[attr-defined]
        return f"That is too many in a short time. Try again in {minutes} min."
    if isinstance(error, ValidationError):
        errors: Any = error.detail
        name, messages = next(iter(errors.items()))
        message = messages[0] if isinstance(messages, list) else "Check what you gave."
        label = name.replace("_", " ").capitalize()
        return message if name == "non_field_errors" else f"{label}: {message}"
    return str(error.detail)


def render_form(
    request: HttpRequest, template: str, context: dict[str, Any], error: APIException | None
) -> HttpResponse:
    """Render `template`. If `error` is set, add its message and use its status code."""
    if error is None:
        return render(request, template, context)
    context = {**context, "error": _format_error(error)}
    response = render(request, template, context, status=error.status_code)
    if retry_after := getattr(error, "wait", None):
        response["Retry-After"] = retry_after
    return response
