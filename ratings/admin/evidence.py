"""Admin for plots, other countries' certificates, seasons and episodes."""

import re
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from ratings.admin.base import TitleDataAdmin, build_review_link
from ratings.domain.claims import ADMIN_SOURCE
from ratings.models import CountryCertificate, Episode, Film, Plot, Season
from ratings.moderation.flags import sync_film_flags
from ratings.predictions.evidence import PlotText, refresh_predictions, store_plots
from ratings.predictions.scripts import enqueue_rerating


class TitleDataForm(forms.ModelForm):
    """Requires a Film in the field `film`, and a series in the field `series`."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Disabled rather than read-only, so that unique constraints are still validated.
        for name in self.fields.keys() & {"film", "series"}:
            self.fields[name].disabled = not self.instance._state.adding

    def clean_film(self) -> Film:
        film = self.cleaned_data["film"]
        if film.kind != Film.Kind.FILM:
            raise forms.ValidationError(f"{film} is a series, which is rated from its episodes.")
        return film

    def clean_series(self) -> Film:
        series = self.cleaned_data["series"]
        if series.kind != Film.Kind.SERIES:
            raise forms.ValidationError(f"{series} is a film, not a series.")
        return series


class PlotForm(TitleDataForm):
    def clean_text(self) -> str:
        return self.cleaned_data["text"].replace("\r\n", "\n")


class CertificateForm(TitleDataForm):
    def clean_country(self) -> str:
        country = self.cleaned_data["country"].upper()
        if not re.fullmatch("[A-Z]{2}", country):
            raise forms.ValidationError("Give a two-letter code, such as GB.")
        if country == "US":
            raise forms.ValidationError("A US rating goes in the film's certificate or label.")
        return country


class EvidenceAdmin(TitleDataAdmin):
    form: type[forms.ModelForm] = TitleDataForm

    def get_autocomplete_fields(self, request: HttpRequest) -> list[str]:
        return [self.film_field]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if form.has_changed():
            obj.save()
            self.refresh_title(getattr(obj, self.film_field).pk)


@admin.register(Plot)
class PlotAdmin(EvidenceAdmin):
    form = PlotForm
    list_display = ["film", "excerpt", "source", "awaits_review", "stored_at"]
    list_filter = ["awaits_review"]
    fields = ["film", "text", "article", "revision"]

    def get_fields(self, request: HttpRequest, obj: Plot | None = None) -> list[Any]:
        return [*self.fields, *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Plot | None = None) -> list[str]:
        return ["source", "stored_at", "awaits_review", "review"] if obj else []

    @admin.display(description="Text")
    def excerpt(self, plot: Plot) -> str:
        return Truncator(plot.text[:200]).chars(100)

    @admin.display(description="Go to")
    def review(self, plot: Plot) -> str:
        return build_review_link(plot.pk, query="#plot")

    def save_model(self, request: HttpRequest, obj: Plot, form: Any, change: bool) -> None:
        if form.has_changed():
            plot = PlotText(obj.pk, obj.text, obj.article, obj.revision)
            store_plots([plot], ADMIN_SOURCE, is_trusted=True, priority=1)
            sync_film_flags(obj.pk)

    def refresh_title(self, imdb_id: str) -> None:
        refresh_predictions([imdb_id], priority=1)
        sync_film_flags(imdb_id)


@admin.register(CountryCertificate)
class CertificateAdmin(EvidenceAdmin):
    form = CertificateForm
    list_display = ["__str__", "film", "source"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.source = ADMIN_SOURCE
        super().save_model(request, obj, form, change)

    def refresh_title(self, imdb_id: str) -> None:
        refresh_predictions([imdb_id], priority=1)


@admin.register(Season)
class SeasonAdmin(EvidenceAdmin):
    film_field = "series"
    list_display = ["number", "series", "episode_count"]


@admin.register(Episode)
class EpisodeAdmin(EvidenceAdmin):
    film_field = "series"
    list_display = ["__str__", "series", "rating", "runtime_minutes"]
    list_select_related = ["series", "prediction"]

    @admin.display(description="Prediction")
    def rating(self, episode: Episode) -> str | None:
        prediction = episode.prediction
        return f"{prediction.rating}, ceiling {prediction.ceiling}" if prediction else None

    def save_model(self, request: HttpRequest, obj: Episode, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "runtime_minutes" in form.changed_data:
            enqueue_rerating(obj.scripts.filter(rejected=False).values_list("pk", flat=True))
