"""The endpoint that rates an uploaded or pasted script. /rate/ reuses its serializer."""

from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ml.formatting import RatedFile, TitleInfo, serialize_result
from ml.scale import KINDS, RATINGS, TOPICS, TV_RATINGS
from ml.scripts import MAX_SCRIPT_BYTES
from ml.scripts.episodes import is_episode_path, parse_episode_path
from ml.types import Facts
from ratings.api.answers import build_levels_field
from ratings.api.errors import RequestTooLargeError, get_error_responses
from ratings.api.films import FindingsSerializer
from ratings.api.guards import BoundedJSONParser
from ratings.models import Prediction
from ratings.uploads.rating import acquire_upload_slot, rate_upload
from ratings.uploads.review import UploadReview

MAX_RUNTIME_MINUTES = 1500
TOO_LARGE_MESSAGE = f"This is too large: a script may hold {MAX_SCRIPT_BYTES // 10**6} MB."


def validate_content_length(request: HttpRequest) -> None:
    """Raise RequestTooLargeError if Content-Length exceeds MAX_REQUEST_BYTES. Reads no body."""
    if int(request.META.get("CONTENT_LENGTH") or 0) > settings.MAX_REQUEST_BYTES:
        raise RequestTooLargeError(TOO_LARGE_MESSAGE)


class PastedTextField(serializers.CharField):
    def run_validators(self, value: str) -> None:
        """Skip CharField's slow per-character validators; the worker process validates text."""


class UploadSerializer(serializers.Serializer[Any]):
    """Give either `file` or `text`."""

    file = serializers.FileField(required=False, allow_empty_file=True)
    text = PastedTextField(required=False, allow_blank=True, trim_whitespace=False)
    genres = serializers.ListField(
        child=serializers.CharField(max_length=40, allow_blank=True), max_length=30, required=False
    )
    kind = serializers.ChoiceField(
        KINDS, required=False, help_text="By default `episode` if the file is named like one."
    )
    runtime_minutes = serializers.IntegerField(
        min_value=1,
        max_value=MAX_RUNTIME_MINUTES,
        required=False,
        help_text="To check that subtitles cover the whole title.",
    )
    target = serializers.ChoiceField(
        RATINGS, required=False, help_text="Find lines to cut to reach this."
    )
    include_edited_script = serializers.BooleanField(
        default=False, help_text="With `target`: add `edited_script` to the reply."
    )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        file, text = fields.get("file"), fields.get("text", "")
        if file is None and not text:
            raise serializers.ValidationError("Give a file, or paste a script as text.")
        if file is not None and text.strip():
            raise serializers.ValidationError("Give a file or pasted text, not both.")
        content = text.encode(errors="replace") if file is None else file.read()
        if len(content) > MAX_SCRIPT_BYTES:
            raise RequestTooLargeError(TOO_LARGE_MESSAGE)
        return {**fields, "content": content}

    @property
    def file_name(self) -> str | None:
        return getattr(self.validated_data.get("file"), "name", None)

    def get_kind(self) -> str:
        if kind := self.validated_data.get("kind"):
            return kind
        is_episode = self.file_name and is_episode_path(PurePath(self.file_name))
        return "episode" if is_episode else "film"

    def get_title_info(self) -> TitleInfo:
        kind = self.get_kind()
        if kind == "episode" and (name := parse_episode_path(PurePath(self.file_name or ""))):
            return TitleInfo(
                kind, name.title, series=name.series, season=name.season, episodes=name.episodes
            )
        return TitleInfo(kind)

    def rate_script(self) -> UploadReview:
        data = self.validated_data
        genres = tuple(filter(None, data.get("genres", ())))
        facts = Facts(genres, runtime_minutes=data.get("runtime_minutes"), kind=self.get_kind())
        return rate_upload(data["content"], facts, data.get("target"))


class FileUploadSerializer(UploadSerializer):
    """Subtitles, a transcript or a screenplay, zipped or not, of up to 20 MB."""

    file, text = serializers.FileField(), None  # type: ignore[assignment]


class TextUploadSerializer(UploadSerializer):
    """A script as text, in a body of up to 4 MB."""

    file, text = None, PastedTextField()  # type: ignore[assignment]


class EvidenceSerializer(serializers.Serializer[Any]):
    at = serializers.CharField(help_text="A time, page or line number.")
    text = serializers.CharField()
    topic = serializers.ChoiceField(TOPICS)
    line = serializers.IntegerField(help_text="Its index among the script's lines, from 0.")


class CutSerializer(EvidenceSerializer):
    """One sentence: `text` is the part of line `line` that begins at `start`."""

    start = serializers.IntegerField()
    words = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        help_text="The [start, end) offsets in `text` of the words at fault, in code points.",
    )
    scene = serializers.CharField(allow_null=True)
    speaker = serializers.CharField(allow_null=True)
    is_action = serializers.BooleanField()


class EditSerializer(serializers.Serializer[Any]):
    """`rating`, `ceiling` and `probabilities` are the edited script's; null if nothing is cut."""

    summary = serializers.CharField()
    rating = serializers.ChoiceField(RATINGS, allow_null=True)
    ceiling = serializers.ChoiceField(RATINGS, allow_null=True)
    probabilities = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    obstacles = serializers.ListField(
        child=serializers.ChoiceField(TOPICS), help_text="The topics that prevent the target."
    )
    action_lines = CutSerializer(many=True, help_text="Sex and violence that is not cut.")


class RatingSerializer(FindingsSerializer):
    path = serializers.CharField(help_text="The file's name; empty for text.")
    kind = serializers.ChoiceField(KINDS)
    title = serializers.CharField(allow_null=True, help_text="An episode's, from the file's name.")
    year = serializers.IntegerField(allow_null=True, help_text="Null for an upload.")
    imdb_id = serializers.CharField(allow_null=True, help_text="Null for an upload.")
    series = serializers.CharField(allow_null=True)
    season = serializers.IntegerField(allow_null=True)
    episode = serializers.IntegerField(allow_null=True)
    last_episode = serializers.IntegerField(allow_null=True, help_text="For a double episode.")
    status = serializers.ChoiceField(Prediction.Status.values)
    rating = serializers.ChoiceField(RATINGS, allow_null=True)
    ceiling = serializers.ChoiceField(RATINGS, allow_null=True)
    floor = serializers.ChoiceField(RATINGS, allow_null=True)
    tv_rating = serializers.ChoiceField(TV_RATINGS, allow_null=True, help_text="For an episode.")
    topics = build_levels_field()
    topic_ceilings = build_levels_field()
    evidence = EvidenceSerializer(many=True)
    plot_evidence = EvidenceSerializer(many=True, help_text="Empty: an upload has no plot.")
    reason = serializers.CharField(allow_null=True, help_text="Why there is no rating.")
    target = serializers.ChoiceField(RATINGS, required=False)
    lines_to_cut = CutSerializer(
        many=True,
        required=False,
        allow_null=True,
        help_text="With a target: the sentences to remove, or null if no small edit reaches it.",
    )
    edit = EditSerializer(required=False, allow_null=True)
    edited_script = serializers.CharField(
        required=False, allow_null=True, help_text="Fountain, SRT or text, without the cuts."
    )


class RateView(APIView):
    throttle_scope = "rate"
    parser_classes = [MultiPartParser, BoundedJSONParser]
    # Parsed JSON can take twenty times its size, so anything larger must come as multipart.
    max_body_bytes = 4 * 1024 * 1024

    @extend_schema(
        operation_id="rate_script",
        request={
            "multipart/form-data": FileUploadSerializer,
            "application/json": TextUploadSerializer,
        },
        responses={200: RatingSerializer, **get_error_responses(400, 403, 413, 415)},
    )
    def post(self, request: Request) -> Response:
        """Rate a script and keep nothing. The reply is that of `matinee rate --json`."""
        validate_content_length(request)
        with acquire_upload_slot():
            upload = UploadSerializer(data=request.data)
            upload.is_valid(raise_exception=True)
            review = upload.rate_script()
        result = RatedFile("", review.assessment, review.edit, upload.get_title_info())
        fields = serialize_result(result, review.target) | {"path": upload.file_name or ""}
        if upload.validated_data["include_edited_script"]:
            fields["edited_script"] = review.edit and review.edit.edited_text
        return Response(fields)
