"""The search endpoint. The home page reuses its serializer."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from ml.scale import CERTIFICATES, TOPICS, get_rating_rank
from ratings.answers.age_limits import get_age_limits
from ratings.answers.types import Answer
from ratings.answers.wording import GENRES
from ratings.api.answers import AnswerSerializer, serialize_answer
from ratings.api.errors import get_error_responses
from ratings.lookup.browsing import Cursor, find_film_page
from ratings.lookup.filters import AGES, EXCLUSION_TITLES, FilmFilters
from ratings.models import Film
from ratings.models.catalogue import MAX_TITLE_LENGTH


def _build_topic_limit_field() -> serializers.IntegerField:
    help_text = "The highest level allowed: 0 (none) to 3 (severe)."
    return serializers.IntegerField(min_value=0, max_value=3, required=False, help_text=help_text)


class SearchSerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=MAX_TITLE_LENGTH, required=False, allow_blank=True)
    kind = serializers.ChoiceField(Film.Kind.values, required=False)
    genre = serializers.ChoiceField(GENRES, required=False)
    rating = serializers.ChoiceField(
        CERTIFICATES, required=False, help_text="The strictest ceiling allowed."
    )
    age = serializers.IntegerField(
        min_value=AGES[0],
        max_value=AGES[-1],
        required=False,
        help_text="A child's age, to set the limits.",
    )
    unrated = serializers.BooleanField(default=False, help_text="Leave out officially rated films.")
    sex = _build_topic_limit_field()
    violence = _build_topic_limit_field()
    profanity = _build_topic_limit_field()
    substances = _build_topic_limit_field()
    frightening = _build_topic_limit_field()
    include_excluded = serializers.BooleanField(
        default=False, help_text="With `q`: also list titles that fail a filter, with `exclusion`."
    )
    cursor = serializers.RegexField(
        r"^[0-9]{1,10}\.[0-9A-Za-z]{1,12}$", required=False, help_text="Taken from `next`."
    )

    @property
    def filters(self) -> FilmFilters:
        data = self.validated_data
        limit, levels = get_age_limits(data["age"]) if "age" in data else (None, {})
        levels |= {name: min(data[name], levels.get(name, 3)) for name in TOPICS if name in data}
        return FilmFilters(
            data.get("q", ""),
            data.get("genre", ""),
            min(filter(None, [limit, data.get("rating")]), key=get_rating_rank, default=None),
            levels,
            data["unrated"],
            data.get("kind", ""),
        )

    @property
    def start_cursor(self) -> Cursor | None:
        votes, _, imdb_id = self.validated_data.get("cursor", "").partition(".")
        return Cursor(int(votes), imdb_id) if votes else None


class ExclusionSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(list(EXCLUSION_TITLES))
    reason = serializers.CharField()


class SearchResultSerializer(AnswerSerializer):
    exclusion = ExclusionSerializer(allow_null=True, help_text="Null if it passes every filter.")


class FilmPageSerializer(serializers.Serializer[Any]):
    results = SearchResultSerializer(many=True)
    next = serializers.CharField(
        allow_null=True, help_text="The next page's address. Even a short page may have one."
    )


class SearchView(APIView):
    throttle_scope = "read"

    @extend_schema(
        operation_id="search_films",
        parameters=[SearchSerializer],
        responses={200: FilmPageSerializer, **get_error_responses(400)},
    )
    def get(self, request: Request) -> Response:
        """Titles that match `q`, best first; without it, films and series by popularity."""
        # In a dict an empty limit is invalid; in a QueryDict it would mean no limit.
        search = SearchSerializer(data=request.query_params.dict())
        search.is_valid(raise_exception=True)
        filters, include_excluded = search.filters, search.validated_data["include_excluded"]
        page = find_film_page(filters, search.start_cursor, include_excluded=include_excluded)
        url = request.build_absolute_uri()
        results = [_serialize_search_result(answer, filters) for answer in page.answers]
        next_url = page.next and replace_query_param(url, "cursor", str(page.next))
        return Response({"results": results, "next": next_url})


def _serialize_search_result(answer: Answer, filters: FilmFilters) -> dict[str, Any]:
    exclusion = filters.get_exclusion(answer)
    return serialize_answer(answer) | {"exclusion": exclusion and exclusion._asdict()}
