from collections.abc import Collection
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.widgets import AdminTextInputWidget
from django.db import models
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join

from ratings.acquisition.demand import refetch_films
from ratings.admin.base import FilmSearchAdmin, UndeletableMixin, build_review_link
from ratings.admin.film_form import GUIDE_FIELDS, FilmForm
from ratings.admin.names import AliasInline, ServiceIdInline
from ratings.admin.scripts import queue_rerating
from ratings.answers.decision import decide_answer
from ratings.catalogue.metadata import record_aliases, release_edits, resolve_edits
from ratings.domain.claims import ADMIN_SOURCE
from ratings.models import Check, CountryCertificate, Demand, Episode, Film, Plot, Script, Season
from ratings.models.film import MAY_BE_ANSWERED
from ratings.moderation.log import format_answer
from ratings.web.moderation.views import report_refetch

MAX_NAMED_TITLES = 3


class AvailableDataFilter(admin.SimpleListFilter):
    title = "what it has"
    parameter_name = "has"
    CHOICES = {
        "script": ("A script", Q(pk__in=Script.objects.values("film"))),
        "prediction": ("A prediction", Q(prediction__isnull=False) & MAY_BE_ANSWERED),
        "verdict": ("A verdict", Q(verdict__gt=0)),
        "lookups": ("Been looked up", Q(pk__in=Demand.objects.values("film"))),
        "no-certificate": ("No certificate", Q(certificate="")),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(value, text) for value, (text, _) in self.CHOICES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        _, condition = self.CHOICES.get(self.value() or "", ("", Q()))
        return queryset.filter(condition)


class ScriptInline(UndeletableMixin, admin.TabularInline):
    model = Script
    fields = ["file_name", "source", "rejected", "created_at"]
    readonly_fields = ["created_at"]
    show_change_link = True


class CheckInline(UndeletableMixin, admin.TabularInline):
    model = Check
    fields = ["source", "outcome", "note", "checked_at", "expires_at"]
    show_change_link = True


@admin.register(Film)
class FilmAdmin(FilmSearchAdmin):
    film_field = "pk"
    list_display = ["title", "year", "kind", "format_answer", "votes", "imdb_id"]
    list_filter = [AvailableDataFilter, "kind", "certificate"]
    ordering = ["-votes", "imdb_id"]
    actions = ["refetch_selected", "repredict_selected", "reset_edits"]
    unbounded_actions = ("repredict_selected",)

    form = FilmForm
    formfield_overrides = {models.TextField: {"widget": AdminTextInputWidget}}
    inlines = [AliasInline, ServiceIdInline, ScriptInline, CheckInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Film]:
        films = Film.objects.with_answers().order_by(*self.get_ordering(request))
        # The redundant condition enables the partial index.
        return films.filter(MAY_BE_ANSWERED) if request.GET.get("certificate__exact") else films

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        if _is_selective(request):
            # "+ 0" disables the indexes on votes: sorting few rows is faster than scanning one.
            return [(F("votes") + 0).desc(), "imdb_id"]
        # Ties are reversed too, so that the index gives the whole order. Column 0 is the checkbox.
        first_column = request.GET.get("o", "").partition(".")[0]
        is_ascending = first_column == str(self.list_display.index("votes") + 1)
        return ["votes", "-imdb_id"] if is_ascending else self.ordering

    def get_sortable_by(self, request: HttpRequest) -> tuple[str, ...]:
        # No index orders the whole catalogue by year.
        return ("year", "votes") if _is_selective(request) else ("votes",)

    def get_fieldsets(self, request: HttpRequest, obj: Film | None = None) -> Any:
        metadata = ["imdb_id", "title", "kind", "year", "end_year", "genres", "directors"]
        note = "Imports and sources never overwrite a field that you change here."
        fieldsets = [
            ("Title", {"fields": [*metadata, "runtime_minutes", "votes"], "description": note}),
            ("Ratings", {"fields": ["certificate", "certificate_reason", "label"]}),
        ]
        if self.has_change_permission(request, obj):
            guide = {"fields": [*GUIDE_FIELDS], "classes": ["collapse"]}
            fieldsets.append(("Parents Guide", guide))
        summary = (None, {"fields": ["format_answer", "links", "sources"]})
        return [summary, *fieldsets] if obj else fieldsets

    def get_readonly_fields(self, request: HttpRequest, obj: Film | None = None) -> list[str]:
        return ["imdb_id", "format_answer", "links", "sources"] if obj else []

    def get_inlines(self, request: HttpRequest, obj: Film | None) -> Any:
        return self.inlines if obj else []

    def save_model(self, request: HttpRequest, obj: Film, form: FilmForm, change: bool) -> None:
        edited = form.apply_edits(obj)
        obj.save(update_fields=edited if change else None)
        # A new film's kind is the admin's choice even if it is the default.
        obj.mark_edited(edited if change else [*edited, "kind"])

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        # Last, since the old title becomes an alias, which the admin may just have added too.
        resolve_edits(form.instance, form.changed_data)
        if change and "title" in form.changed_data and form.initial["title"] != form.instance.title:
            record_aliases(ADMIN_SOURCE, [(form.instance.pk, form.initial["title"])])

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Verdicts and checks have no delete permission, but must cascade with their film.
        deleted_objects, counts, _, protected = super().get_deleted_objects(objs, request)
        return deleted_objects, counts, set(), protected

    @admin.display(description="Shown to parents")
    def format_answer(self, film: Film) -> str:
        return format_answer(decide_answer(film))

    @admin.display(description="Go to")
    def links(self, film: Film) -> str:
        url = reverse("admin:ratings_script_add", query={"film": film.pk})
        links = [(url, "Upload a script")]
        is_series = film.kind == Film.Kind.SERIES
        for model in (Season, Episode) if is_series else (Plot, CountryCertificate):
            url_name = f"admin:ratings_{model._meta.model_name}_changelist"
            url = reverse(url_name, query={"q": film.pk})
            links.append((url, str(model._meta.verbose_name_plural).capitalize()))
        return build_review_link(film.pk) + format_html_join("", ' · <a href="{}">{}</a>', links)

    @admin.display(description="Facts came from")
    def sources(self, film: Film) -> str:
        fields_by_source: dict[str, list[str]] = {}
        for field, source in film.provenance.items():
            fields_by_source.setdefault(source, []).append(field.replace("_", " "))
        rows = [(source, ", ".join(names)) for source, names in fields_by_source.items()]
        return format_html_join("", "<b>{}</b>: {}<br>", rows) or "Not recorded"

    @admin.action(description="Refetch certificates and subtitles", permissions=["change"])
    def refetch_selected(self, request: HttpRequest, films: QuerySet[Film]) -> None:
        refetch_films(films)
        report_refetch(request, _format_titles(films))

    @admin.action(description="Predict again from stored evidence", permissions=["change"])
    def repredict_selected(self, request: HttpRequest, films: QuerySet[Film]) -> None:
        queue_rerating(request, Script.objects.filter(film__in=films), films)

    @admin.action(description="Forget admins’ edits", permissions=["change"])
    def reset_edits(self, request: HttpRequest, films: QuerySet[Film]) -> None:
        released = []
        for film in films:
            had_edits = bool(film.edited_fields)
            release_edits(film)
            if had_edits and not film.edited_fields:
                released.append(film)
                self.log_change(request, film, "Forgot admins’ edits.")
        if released:
            messages.success(request, f"Forgot the edits of {_format_titles(released)}.")
        if unchanged := [film for film in films if film not in released]:
            messages.warning(
                request,
                f"Nothing changed for {_format_titles(unchanged)}: there are no edits, "
                "or no source has values to replace them with.",
            )


def _is_selective(request: HttpRequest) -> bool:
    """Return True if the list's rows are found by their keys rather than by scanning."""
    has_search = bool(request.GET.get("q", "").strip())
    return has_search or request.GET.get("has") in ("script", "verdict", "lookups")


def _format_titles(films: Collection[Film] | QuerySet[Film]) -> str:
    count = len(films)
    return ", ".join(map(str, films)) if count <= MAX_NAMED_TITLES else f"{count:,} titles"
