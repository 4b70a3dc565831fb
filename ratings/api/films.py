"""The endpoints of one title: its details, and the request to check it."""

from typing import Any, get_args

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ml.scale import BASES, CERTIFICATES, TV_RATINGS
from ml.types import Assessment, format_disclaimer
from ratings.acquisition.demand import prioritize_film
from ratings.answers.types import Answer
from ratings.api.answers import AnswerSerializer, build_levels_field, serialize_answer
from ratings.api.errors import get_error_responses
from ratings.lookup.check_status import CheckState, get_check_status
from ratings.lookup.details import (
    get_current_answer,
    get_public_assessment,
    list_country_labels,
    load_label_origins,
)
from ratings.lookup.seasons import list_seasons
from ratings.models import Film
from ratings.models.film import IMDB_ID_PATTERN

IMDB_ID_PARAMETER = OpenApiParameter("imdb_id", location="path", pattern=IMDB_ID_PATTERN)


class FindingsSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(allow_null=True)
    basis = serializers.ListField(child=serializers.ChoiceField(BASES))
    probabilities = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    drivers = serializers.ListField(
        child=serializers.CharField(),
        help_text="What drove a rating that is above every topic level.",
    )
    counts = serializers.DictField(child=serializers.IntegerField())
    timeline = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="Each topic's strength, 0 to 1, in equal stretches of the script.",
    )


class PublicPredictionSerializer(FindingsSerializer):
    blind_spot = serializers.SerializerMethodField(help_text="What `basis` cannot show.")

    def get_blind_spot(self, assessment: Assessment) -> str:
        return format_disclaimer(assessment.basis)


class CountryLabelsSerializer(serializers.Serializer[Any]):
    country = serializers.CharField(help_text="An ISO 3166 code, such as GB.")
    name = serializers.CharField()
    labels = serializers.ListField(child=serializers.CharField())


class EpisodeSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(allow_null=True)
    title = serializers.CharField(allow_blank=True)
    rating = serializers.ChoiceField(CERTIFICATES, source="answer.rating", allow_null=True)
    ceiling = serializers.ChoiceField(CERTIFICATES, source="answer.ceiling", allow_null=True)
    tv_rating = serializers.ChoiceField(TV_RATINGS, source="answer.tv_rating", allow_null=True)
    topics = build_levels_field(source="answer.topics")


class SeasonSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(allow_null=True, help_text="0 holds specials.")
    episode_count = serializers.IntegerField(allow_null=True)
    rated_episodes = EpisodeSerializer(many=True)


class CheckStatusSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(get_args(CheckState.__value__))
    message = serializers.CharField()
    wait_seconds = serializers.IntegerField(allow_null=True)


class CheckedAnswerSerializer(AnswerSerializer):
    check = CheckStatusSerializer(allow_null=True, help_text="Null if no check was requested.")


def _serialize_checked_answer(film: Film, answer: Answer) -> dict[str, Any]:
    status = get_check_status(film)
    return serialize_answer(answer) | {"check": status and status._asdict()}


class FilmSerializer(CheckedAnswerSerializer):
    genres = serializers.ListField(child=serializers.CharField())
    directors = serializers.ListField(child=serializers.CharField())
    runtime_minutes = serializers.IntegerField(allow_null=True)
    certificate_reason = serializers.CharField(allow_null=True)
    label_origin = serializers.CharField(allow_null=True, help_text="Where `label` came from.")
    certificates = CountryLabelsSerializer(many=True, help_text="From other countries.")
    seasons = SeasonSerializer(many=True, help_text="Empty for a film.")
    prediction = PublicPredictionSerializer(
        allow_null=True, help_text="Has probabilities only if the answer rests on them."
    )


class FilmView(APIView):
    throttle_scope = "read"

    @extend_schema(
        operation_id="get_film",
        parameters=[IMDB_ID_PARAMETER],
        responses={200: FilmSerializer, **get_error_responses(404)},
    )
    def get(self, request: Request, imdb_id: str) -> Response:
        """A title's answer and what lies behind it. It never quotes the script or the plot."""
        film = get_object_or_404(Film.objects.with_answers(), pk=imdb_id)
        answer = get_current_answer(film)
        assessment = get_public_assessment(film, answer)
        reason = film.certificate_reason if answer.status == "official" else None
        details = {
            "genres": film.genre_list,
            "directors": film.director_list,
            "runtime_minutes": film.runtime_minutes,
            "certificate_reason": reason or None,
            "label_origin": load_label_origins([film]).get(film.pk),
            "certificates": CountryLabelsSerializer(list_country_labels(film), many=True).data,
            "seasons": SeasonSerializer(list_seasons(film), many=True).data,
            "prediction": assessment and PublicPredictionSerializer(assessment).data,
        }
        return Response(_serialize_checked_answer(film, answer) | details)


class CheckView(APIView):
    throttle_scope = "check"

    @extend_schema(
        operation_id="check_film",
        parameters=[IMDB_ID_PARAMETER],
        request=None,
        responses={200: CheckedAnswerSerializer, **get_error_responses(403, 404)},
    )
    def post(self, request: Request, imdb_id: str) -> Response:
        """Move a title up the queue of those to be rated."""
        film = get_object_or_404(Film.objects.with_answers(), pk=imdb_id)
        prioritize_film(film, request.META["REMOTE_ADDR"])
        return Response(_serialize_checked_answer(film, get_current_answer(film)))
