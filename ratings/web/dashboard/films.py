"""The catalogue's pages."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe
from rest_framework.exceptions import APIException, ValidationError

from ml.scale import CERTIFICATES, LEVELS
from ratings.acquisition.demand import prioritize_film
from ratings.answers.wording import GENRES, REPORT_KIND_CHOICES, TOPIC_NAMES
from ratings.api.films import CheckView
from ratings.api.reports import FlagSerializer, ReportView, receive_report
from ratings.api.search import SearchSerializer
from ratings.lookup.browsing import find_film_page
from ratings.lookup.check_status import can_request_check, get_check_status
from ratings.lookup.details import (
    get_current_answer,
    get_public_assessment,
    list_country_labels,
    load_label_origins,
)
from ratings.lookup.filters import AGES, get_age_advice
from ratings.lookup.seasons import list_seasons
from ratings.models import Film, Plot
from ratings.models.moderation import MAX_NOTE_LENGTH
from ratings.web.accounts.first_admin import admin_exists
from ratings.web.dashboard.forms import check_api_throttles, render_form

KIND_NAMES = {"film": "Films", "series": "Series"}
SEARCH_FORM_CONTEXT = {
    "ages": [str(age) for age in AGES],
    "certificates": CERTIFICATES[:-1],
    "genres": GENRES,
    "kinds": KIND_NAMES,
    "levels": [(str(level), name) for level, name in enumerate(LEVELS[:-1])],
}


@require_safe
def home_page(request: HttpRequest) -> HttpResponse:
    search = SearchSerializer(data=request.GET)
    is_valid, has_films = search.is_valid(), Film.objects.exists()
    context = {
        **SEARCH_FORM_CONTEXT,
        **(_build_results_context(search) if is_valid else {}),
        "has_films": has_films,
        "needs_admin": not has_films and not admin_exists(),
        "topics": [(topic, name, request.GET.get(topic)) for topic, name in TOPIC_NAMES.items()],
    }
    error = None if is_valid else ValidationError(search.errors)
    return render_form(request, "dashboard/home.html", context, error)


def _build_results_context(search: SearchSerializer) -> dict[str, Any]:
    filters = search.filters
    page = find_film_page(filters, search.start_cursor, include_excluded=True)
    origins = load_label_origins(answer.film for answer in page.answers if answer.film)
    return {
        "page": page,
        "results": [
            (answer, filters.get_exclusion(answer), origins.get(answer.film.pk))
            for answer in page.answers
            if answer.film
        ],
        "filters": filters,
        "noun": KIND_NAMES.get(filters.kind, "Films and series"),
        "age": search.validated_data.get("age"),
        "has_topic_limits": search.validated_data.keys() & TOPIC_NAMES,
    }


@require_safe
def film_page(request: HttpRequest, imdb_id: str) -> HttpResponse:
    return _render_film_page(request, _get_film_or_404(imdb_id))


@require_POST
def check_film(request: HttpRequest, imdb_id: str) -> HttpResponse:
    film = _get_film_or_404(imdb_id)
    try:
        check_api_throttles(CheckView, request)
    except APIException as error:
        return _render_film_page(request, film, error)
    prioritize_film(film, request.META["REMOTE_ADDR"])
    return redirect(film)


@require_POST
def flag_film(request: HttpRequest, imdb_id: str) -> HttpResponse:
    film = _get_film_or_404(imdb_id)
    form = FlagSerializer(data=request.POST)
    try:
        check_api_throttles(ReportView, request)
        form.is_valid(raise_exception=True)
        message = receive_report(film, form.validated_data, request.META["REMOTE_ADDR"])
    except APIException as error:
        return _render_film_page(request, film, error)
    messages.success(request, message)
    return redirect(film)


def _get_film_or_404(imdb_id: str) -> Film:
    return get_object_or_404(Film.objects.with_answers(), pk=imdb_id)


def _render_film_page(
    request: HttpRequest, film: Film, error: APIException | None = None
) -> HttpResponse:
    answer = get_current_answer(film)
    context = {
        "film": film,
        "answer": answer,
        "assessment": get_public_assessment(film, answer),
        "advice": get_age_advice(answer),
        "can_check": can_request_check(film),
        "check": get_check_status(film),
        "label_origin": load_label_origins([film]).get(film.pk),
        "country_labels": list_country_labels(film),
        "plot": Plot.objects.filter(film=film).only("article", "revision").first(),
        "seasons": list_seasons(film),
        # Without a rating, nothing can be too low or too high.
        "flags": [row for row in REPORT_KIND_CHOICES if answer.rating or row[0] == "wrong_film"],
        "max_note_length": MAX_NOTE_LENGTH,
    }
    return render_form(request, "dashboard/film.html", context, error)
