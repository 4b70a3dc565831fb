"""An Answer as JSON. Serializers define the schema; `serialize_answer` bypasses them for speed."""

from typing import Any

from rest_framework import serializers

from ml.scale import BASES, CERTIFICATES, TV_RATINGS
from ratings.answers.types import STATUSES, Answer
from ratings.domain.labels import map_label_to_certificate
from ratings.models import Film

MAX_CANDIDATES = 8


def build_levels_field(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), allow_null=True, **options)


class FilmNameSerializer(serializers.Serializer[Any]):
    imdb_id = serializers.CharField()
    title = serializers.CharField()
    year = serializers.IntegerField(allow_null=True)


class RatedSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(STATUSES)
    kind = serializers.ChoiceField(Film.Kind.values, allow_null=True)
    rating = serializers.ChoiceField(CERTIFICATES, allow_null=True)
    ceiling = serializers.ChoiceField(
        CERTIFICATES,
        allow_null=True,
        help_text="The mildest rating that the film is unlikely to exceed. Null clears no limit.",
    )


class CandidateSerializer(FilmNameSerializer, RatedSerializer):
    directors = serializers.ListField(child=serializers.CharField())
    runtime_minutes = serializers.IntegerField(allow_null=True)


class CoverageSerializer(serializers.Serializer[Any]):
    episodes_read = serializers.IntegerField()
    episode_count = serializers.IntegerField(allow_null=True)
    seasons_read = serializers.ListField(child=serializers.IntegerField())
    season_count = serializers.IntegerField(allow_null=True)
    is_representative = serializers.BooleanField()


class AnswerSerializer(RatedSerializer):
    film = FilmNameSerializer(allow_null=True)
    topics = build_levels_field(help_text="0 (none) to 3 (severe).")
    topic_ceilings = build_levels_field(help_text="Cautious levels, to compare topic limits with.")
    label = serializers.CharField(allow_null=True, help_text="Such as TV-MA.")  # type: ignore[assignment]
    today = serializers.ChoiceField(
        CERTIFICATES, allow_null=True, help_text="Today's stricter prediction for an old G or PG."
    )
    edition = serializers.CharField(allow_null=True, help_text="If set, the rating is a floor.")
    uncertain = serializers.BooleanField(help_text="Matched by name alone in a partial catalogue.")
    floor = serializers.ChoiceField(
        CERTIFICATES,
        allow_null=True,
        help_text="The rating that a predicted title very probably reaches.",
    )
    basis = serializers.ListField(
        child=serializers.ChoiceField(BASES), help_text="The evidence that a prediction read."
    )
    tv_rating = serializers.ChoiceField(
        TV_RATINGS, allow_null=True, help_text="For a series or an episode."
    )
    coverage = CoverageSerializer(allow_null=True, help_text="For a series with rated episodes.")
    candidates = CandidateSerializer(many=True)
    reason = serializers.CharField(allow_null=True)
    wait_seconds = serializers.IntegerField(allow_null=True)


def serialize_answer(answer: Answer) -> dict[str, Any]:
    film = answer.film
    label = film and film.label
    return {
        **_serialize_rating(answer),
        "film": _serialize_film_name(film) if film else None,
        "topics": answer.topics,
        "topic_ceilings": answer.topic_ceilings,
        "label": label if label and map_label_to_certificate(label) else None,
        "floor": answer.floor,
        "basis": answer.basis,
        "tv_rating": answer.tv_rating,
        "coverage": answer.coverage,
        "today": answer.today,
        "edition": answer.edition,
        "uncertain": answer.uncertain,
        "candidates": [
            _serialize_film_name(candidate.film)
            | _serialize_rating(candidate)
            | {
                "directors": candidate.film.director_list,
                "runtime_minutes": candidate.film.runtime_minutes,
            }
            for candidate in answer.candidates[:MAX_CANDIDATES]
            if candidate.film
        ],
        "reason": answer.reason,
        "wait_seconds": answer.wait_seconds,
    }


def _serialize_film_name(film: Film) -> dict[str, Any]:
    return {"imdb_id": film.imdb_id, "title": film.title, "year": film.year}


def _serialize_rating(answer: Answer) -> dict[str, Any]:
    return {
        "status": answer.status,
        "kind": answer.film.kind if answer.film else None,
        "rating": answer.rating,
        "ceiling": answer.ceiling,
    }
