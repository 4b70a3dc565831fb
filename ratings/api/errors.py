"""The JSON format of API errors."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers
from rest_framework.exceptions import APIException, ParseError, ValidationError
from rest_framework.response import Response

# Lazy because of a cycle: rest_framework.views imports ratings.api.guards, which imports this.
lazy from rest_framework.views import exception_handler


class RequestTooLargeError(APIException):
    status_code = 413
    default_code = "too_large"


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(), help_text="What is wrong, by path: titles.3.year"
    )


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


def get_error_responses(*statuses: int) -> dict[int, type[ErrorSerializer]]:
    """Return `extend_schema` responses for `statuses`, plus 429 and 503, which apply everywhere."""
    return dict.fromkeys((*statuses, 429, 503), ErrorSerializer)


def build_error_body(
    code: str, message: str, fields: dict[str, str] | None = None
) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RecursionError):
        error = ParseError("The JSON is nested too deeply.")
    elif isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        error = RequestTooLargeError("The request is too large, or has too many parts.")
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, ValidationError):
        fields = dict(_flatten_errors(error.detail))
        path, message = next(iter(fields.items()))
        message = f"{path}: {message}" if path else message
        response.data = build_error_body("invalid", message, fields)
    else:
        response.data = build_error_body(response.data["detail"].code, str(response.data["detail"]))
    return response


@csrf_exempt
def handle_unknown_endpoint(request: HttpRequest) -> JsonResponse:
    body = build_error_body("not_found", "No such endpoint; see /api/docs/.")
    return JsonResponse(body, status=404)


def _flatten_errors(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield ".".join(path), str(detail)
        return
    for key, item in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_listed_message = isinstance(detail, list) and isinstance(item, str)
        is_unnamed = is_listed_message or key == "non_field_errors"
        yield from _flatten_errors(item, path if is_unnamed else (*path, str(key)))
