from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ratings.api.errors import get_error_responses
from ratings.models import Film, Report
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.film import IMDB_ID_PATTERN
from ratings.models.moderation import MAX_NOTE_LENGTH
from ratings.moderation.reports import ReportLimitError, submit_report

OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class NoteField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        # A browser counts a line break as one character, but submits it as CRLF.
        return super().to_internal_value(data).replace("\r\n", "\n")


class FlagSerializer(serializers.Serializer[Any]):
    """All that the form on a film's page sends."""

    kind = serializers.ChoiceField(Report.Kind.values)
    note = NoteField(max_length=MAX_NOTE_LENGTH, allow_blank=True, **OPTIONAL)


class ReportSerializer(FlagSerializer):
    """`title`, `year`, `service` and `service_id` say which card was flagged."""

    imdb_id = serializers.RegexField(IMDB_ID_PATTERN)
    title = serializers.CharField(max_length=MAX_TITLE_LENGTH, allow_blank=True, **OPTIONAL)
    year = serializers.IntegerField(min_value=1870, max_value=2200, **OPTIONAL)
    service = serializers.CharField(max_length=20, allow_blank=True, **OPTIONAL)
    service_id = serializers.CharField(max_length=100, allow_blank=True, **OPTIONAL)


class ReceiptSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()


REPORT_RECEIVED_MESSAGE = "Thank you. A moderator will look at this; the answer stands until then."
REPORT_REPEATED_MESSAGE = "You already sent this flag, so it counts once. Any new note is kept."


class TooManyReportsError(APIException):
    status_code = 409
    default_code = "too_many_reports"
    default_detail = (
        "This flag was not saved, because too many are waiting for a moderator. Try again later."
    )


def receive_report(film: Film, fields: dict[str, Any], client: str) -> str:
    """Submit a serializer's validated `fields`, and return the message for the sender."""
    try:
        is_counted = submit_report(film, **fields, client=client)
    except ReportLimitError as error:
        raise TooManyReportsError from error
    return REPORT_RECEIVED_MESSAGE if is_counted else REPORT_REPEATED_MESSAGE


class ReportView(APIView):
    throttle_scope = "report"

    @extend_schema(
        operation_id="report_film",
        request=ReportSerializer,
        responses={201: ReceiptSerializer, **get_error_responses(400, 403, 404, 409, 413, 415)},
    )
    def post(self, request: Request) -> Response:
        """Flag an answer for the moderators. A report alone changes nothing that parents see."""
        body = ReportSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        data = body.validated_data
        film = get_object_or_404(Film, pk=data.pop("imdb_id"))
        message = receive_report(film, data, request.META["REMOTE_ADDR"])
        return Response({"message": message}, status=201)
