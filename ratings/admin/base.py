"""Base classes that keep the admin's pages fast on a full catalogue."""

from contextlib import suppress
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from ratings.admin.pagination import KeysFirstChangeList, KeysFirstPaginator
from ratings.catalogue.search import search_ids
from ratings.predictions.selection import select_prediction

MAX_SEARCH_RESULTS = 200
MAX_BULK_ACTION_ROWS = 1000


class ListAdmin(admin.ModelAdmin):
    list_per_page = 50
    change_list_template = "admin/bounded_list.html"
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by: ClassVar[tuple[str, ...]] = ()
    # Bulk actions that are cheap and harmless enough to run on any number of rows.
    unbounded_actions: tuple[str, ...] = ()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[KeysFirstChangeList]:
        return KeysFirstChangeList

    def get_paginator(
        self, request: HttpRequest, queryset: QuerySet, per_page: int, *args: Any, **kwargs: Any
    ) -> KeysFirstPaginator:
        paginator = KeysFirstPaginator(queryset, per_page, *args, **kwargs)
        with suppress(ValueError):
            # The autocomplete view names the parameter "page".
            paginator.requested_page = int(request.GET.get("p") or request.GET.get("page", "1"))
        return paginator

    def response_action(
        self, request: HttpRequest, queryset: QuerySet, *args: Any, **kwargs: Any
    ) -> Any:
        if (
            request.POST.get("select_across", "0") != "0"
            and request.POST.get("action") not in self.unbounded_actions
            and queryset.count() > MAX_BULK_ACTION_ROWS
        ):
            messages.error(request, f"Choose at most {MAX_BULK_ACTION_ROWS:,} at a time.")
            return None
        return super().response_action(request, queryset, *args, **kwargs)


class FilmSearchAdmin(ListAdmin):
    """Searches by film through the catalogue's index, and by `extra_search_lookups`."""

    film_field = "film"
    extra_search_lookups: tuple[str, ...] = ()
    # Only enables the search box.
    search_fields = ["pk"]
    search_help_text = "Title and perhaps year, or IMDb id"

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not (text := search_term.replace("\0", "").strip()):
            return queryset, False
        condition = Q((f"{self.film_field}__in", search_ids(text, MAX_SEARCH_RESULTS)))
        for lookup in self.extra_search_lookups:
            condition |= Q((lookup, text))
        return queryset.filter(condition), False


class TitleDataAdmin(FilmSearchAdmin):
    """For rows that a title's prediction depends on. Deleting them calls `refresh_title`."""

    ordering = ["-pk"]

    def refresh_title(self, imdb_id: str) -> None:
        select_prediction(imdb_id)

    def get_list_select_related(self, request: HttpRequest) -> Any:
        return self.list_select_related or [self.film_field]

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        imdb_ids = sorted(set(queryset.values_list(self.film_field, flat=True)))
        super().delete_queryset(request, queryset)
        for imdb_id in imdb_ids:
            self.refresh_title(imdb_id)


class ReadOnlyMixin:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class UndeletableMixin(ReadOnlyMixin):
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def build_review_link(imdb_id: str, text: str = "Open in moderation", query: str = "") -> str:
    url = reverse("moderation-film", args=[imdb_id])
    return format_html('<a href="{}{}">{}</a>', url, query, text)
