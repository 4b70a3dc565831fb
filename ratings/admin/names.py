"""Aliases, services' ids and moderators' pins."""

from typing import Any

from django import forms
from django.contrib import admin

from ratings.admin.base import FilmSearchAdmin, ReadOnlyMixin
from ratings.domain.claims import ADMIN_SOURCE
from ratings.models import Alias, Pin, ServiceId


class NameForm(forms.ModelForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, field in self.fields.items():
            # Screen readers do not use a column heading as the label of its inputs.
            field.widget.attrs["aria-label"] = field.label
            # The next import would recreate an edited row, so it can only be rejected.
            field.disabled = self.instance.source != ADMIN_SOURCE and name != "rejected"

    def clean_service(self) -> str:
        return self.cleaned_data["service"].lower()

    def _get_validation_exclusions(self) -> set[str]:
        # Django would skip the check for duplicates, since this field is not on the form.
        return super()._get_validation_exclusions() - {"other_kind"}  # type: ignore[misc]


class NameInline(admin.TabularInline):
    form = NameForm
    readonly_fields = ["source"]
    extra = 0
    can_delete = False
    show_change_link = True


class AliasInline(NameInline):
    model = Alias


class ServiceIdInline(NameInline):
    model = ServiceId


class NameAdmin(FilmSearchAdmin):
    form = NameForm
    autocomplete_fields = ["film"]
    readonly_fields = ["source"]
    list_select_related = ["film"]
    ordering = ["-pk"]


@admin.register(Alias)
class AliasAdmin(NameAdmin):
    list_display = ["title", "film", "source", "rejected"]
    list_filter = ["rejected"]


@admin.register(ServiceId)
class ServiceIdAdmin(NameAdmin):
    list_display = ["service_id", "service", "film", "source", "rejected"]
    list_filter = ["service", "rejected"]
    extra_search_lookups = ("service_id",)
    search_help_text = "Service's id, title or IMDb id"


@admin.register(Pin)
class PinAdmin(ReadOnlyMixin, FilmSearchAdmin):
    list_display = ["__str__", "film", "moderator", "created_at"]
    list_select_related = ["film", "moderator"]
    extra_search_lookups = ("service_id", "title__icontains")
    ordering = ["-pk"]
