"""The default permission and parser of API views."""

import codecs
from collections.abc import Mapping
from typing import IO, Any

import msgspec
from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
lazy from rest_framework.views import APIView

from ratings.api.errors import RequestTooLargeError

EXTENSION_SCHEMES = ("chrome-extension://", "moz-extension://")
MAX_JSON_BYTES = 1024 * 1024


class IsTrustedOrigin(BasePermission):
    """Rejects cross-origin writes: the API has no authentication, and so no CSRF token."""

    message = "Other web pages may not send requests to this server."

    def has_permission(self, request: Request, view: APIView) -> bool:
        origin = request.headers.get("Origin")
        own_origins = (f"{request.scheme}://{request.get_host()}", settings.HTTPS_URL or None)
        return (
            request.method in SAFE_METHODS
            or origin is None
            or origin in own_origins
            or origin.startswith(EXTENSION_SCHEMES)
        )


class BoundedJSONParser(JSONParser):
    """Rejects bodies larger than the view's `max_body_bytes`."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        assert parser_context is not None
        max_bytes = getattr(parser_context["view"], "max_body_bytes", MAX_JSON_BYTES)
        if int(parser_context["request"].META["CONTENT_LENGTH"]) > max_bytes:
            raise RequestTooLargeError(f"The request is over the limit of {max_bytes >> 20} MB.")
        try:
            return msgspec.json.decode(stream.read().removeprefix(codecs.BOM_UTF8))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ParseError(f"The request is not valid JSON in UTF-8: {error}") from error
