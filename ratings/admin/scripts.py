"""Admin for scripts and predictions. Changing either reselects the film's prediction."""

import hashlib
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from ml.scale import LEVELS, RATINGS, TOPICS
from ratings.admin.base import ReadOnlyMixin, TitleDataAdmin, build_review_link
from ratings.models import Film, Prediction, Script
from ratings.moderation.scripts import find_script_error
from ratings.predictions.episodes import get_or_create_episode
from ratings.predictions.evidence import filter_with_evidence, mark_stale
from ratings.predictions.scripts import enqueue_rerating, store_script
from ratings.predictions.selection import select_prediction
from ratings.web.moderation.uploads import ScriptFileField, build_episode_fields, clean_episode_key


def queue_rerating(
    request: HttpRequest, scripts: QuerySet[Script], films: QuerySet[Film] | None = None
) -> None:
    """Queue `scripts`, and those of `films` that have a plot or certificates."""
    script_ids = list(scripts.filter(rejected=False).values_list("pk", flat=True))
    imdb_ids = [] if films is None else [*filter_with_evidence(films).values_list("pk", flat=True)]
    if not (script_ids or imdb_ids):
        messages.warning(request, "Nothing was queued: the selection has no evidence in use.")
        return
    enqueue_rerating(script_ids)
    mark_stale(imdb_ids)
    messages.success(
        request,
        f"Queued {len(script_ids):,} script{pluralize(len(script_ids))}, and the plot and "
        f"certificates of {len(imdb_ids):,} title{pluralize(len(imdb_ids))}.",
    )


class ScriptUploadForm(forms.ModelForm):
    season, episode_number = build_episode_fields()
    file = ScriptFileField(help_text="Subtitles, a transcript or a screenplay, in English.")

    def clean(self) -> None:
        if self.errors:
            return
        film, (_, content) = self.cleaned_data["film"], self.cleaned_data["file"]
        self.cleaned_data["episode_key"] = clean_episode_key(film, self.cleaned_data)
        if error := find_script_error(film, content):
            self.add_error("file", error)
        checksum = hashlib.sha256(content).hexdigest()
        stored = film.scripts.filter(checksum=checksum).first()
        # A series' script that has no episode is assigned to one by uploading it again.
        if stored and (stored.episode_id or film.kind == Film.Kind.FILM):
            state = ", and is rejected. Restore it on its own page" if stored.rejected else ""
            self.add_error("file", f"This file is already stored as script no. {stored.pk}{state}.")


class PredictionSourceAdmin(TitleDataAdmin):
    actions = ["repredict_selected"]
    unbounded_actions = ("repredict_selected",)

    def has_rerate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ratings.change_script")


@admin.register(Script)
class ScriptAdmin(PredictionSourceAdmin):
    list_display = ["__str__", "film", "episode", "source", "rejected", "created_at"]
    list_select_related = ["film", "episode"]
    list_filter = ["rejected", "source"]
    autocomplete_fields = ["film"]

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any
    ) -> Any:
        options |= {} if obj else {"form": ScriptUploadForm}
        return super().get_form(request, obj, change, **options)

    def get_fields(self, request: HttpRequest, obj: Script | None = None) -> Any:
        if obj is None:
            return ["film", "season", "episode_number", "file"]
        return [*self.get_readonly_fields(request, obj), "rejected"]

    def get_readonly_fields(self, request: HttpRequest, obj: Script | None = None) -> list[str]:
        return ["film", "episode", "file_name", "source", "created_at", "lines"] if obj else []

    def save_model(self, request: HttpRequest, obj: Script, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["rejected"])
            select_prediction(obj.film_id)
            return
        file_name, content = form.cleaned_data["file"]
        episode_key = form.cleaned_data["episode_key"]
        episode = episode_key and get_or_create_episode(obj.film, *episode_key)
        stored = store_script(obj.film, content, "upload", file_name, episode)
        obj.pk, obj.file_name = stored.pk, stored.file_name

    def lines(self, script: Script) -> str:
        return build_review_link(script.film_id, "Read it", f"?script={script.pk}#script")

    @admin.action(description="Predict again", permissions=["rerate"])
    def repredict_selected(self, request: HttpRequest, scripts: QuerySet[Script]) -> None:
        queue_rerating(request, scripts)


@admin.register(Prediction)
class PredictionAdmin(ReadOnlyMixin, PredictionSourceAdmin):
    list_display = ["film", "status", "rating", "ceiling", "basis", "in_use", "model", "made_at"]
    list_filter = ["origin", "status", "rating", "ceiling", "model"]
    exclude = ["topics", "topic_ceilings", "details"]
    readonly_fields = ["made_at", "in_use", "chances", "levels", "reason", "evidence"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Prediction]:
        return super().get_queryset(request).defer("details")

    @admin.display(boolean=True)
    def in_use(self, prediction: Prediction) -> bool:
        return prediction.film.prediction_id == prediction.pk

    def chances(self, prediction: Prediction) -> str:
        by_rating = prediction.assessment.probabilities or {}
        return ", ".join(f"{name} {by_rating[name]:.0%}" for name in RATINGS if name in by_rating)

    def levels(self, prediction: Prediction) -> str:
        levels = prediction.topics or {}
        return ", ".join(f"{topic} {LEVELS[levels[topic]]}" for topic in TOPICS if topic in levels)

    @admin.display(description="Why it was not rated")
    def reason(self, prediction: Prediction) -> str:
        return prediction.assessment.reason or "-"

    def evidence(self, prediction: Prediction) -> str:
        return build_review_link(prediction.film_id, query=f"?script={prediction.script_id or ''}")

    @admin.action(description="Predict again", permissions=["rerate"])
    def repredict_selected(self, request: HttpRequest, predictions: QuerySet[Prediction]) -> None:
        titles = predictions.filter(script=None).values("film")
        scripts = Q(pk__in=predictions.values("script")) | Q(film__in=titles, episode__isnull=False)
        queue_rerating(request, Script.objects.filter(scripts), Film.objects.filter(pk__in=titles))
