"""The lookup endpoint. It uses msgspec, since DRF's serializers would take 25% of its time."""

import re
from typing import Annotated, Any

import msgspec
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from ratings.api.answers import AnswerSerializer, serialize_answer
from ratings.api.errors import get_error_responses
from ratings.catalogue.query import Query
from ratings.lookup.titles import look_up_titles

MAX_TITLES = 200


class Lookup(msgspec.Struct):
    titles: Annotated[list[Query], msgspec.Meta(max_length=MAX_TITLES)]


class ResultsSerializer(serializers.Serializer[Any]):
    results = AnswerSerializer(many=True)


def _build_request_schema() -> dict[str, Any]:
    schemas = msgspec.json.schema_components([Lookup])[1]
    schemas["Lookup"]["properties"]["titles"]["items"] = schemas[Query.__name__]
    return schemas["Lookup"]


class LookupView(APIView):
    throttle_scope = "lookup"

    @extend_schema(
        operation_id="lookup",
        request={"application/json": _build_request_schema()},
        responses={200: ResultsSerializer, **get_error_responses(400, 403, 413, 415)},
    )
    def post(self, request: Request) -> HttpResponse:
        """The answers for up to 200 titles, in the order given."""
        answers = look_up_titles(_parse_queries(request.data), request.META["REMOTE_ADDR"])
        results = {"results": [serialize_answer(answer) for answer in answers]}
        return HttpResponse(msgspec.json.encode(results), "application/json")


def _parse_queries(body: Any) -> list[Query]:
    try:
        queries = msgspec.convert(body, Lookup, strict=False).titles
    except msgspec.ValidationError as error:
        message, _, location = str(error).rpartition(" - at `$")
        path = ".".join(re.findall(r"\w+", location))
        raise serializers.ValidationError({path: message} if message else str(error)) from error
    for index, query in enumerate(queries):
        if not query.has_identifier:
            message = "Give a title, an imdb_id, or a service and service_id."
            raise serializers.ValidationError({f"titles.{index}": message})
    return queries
