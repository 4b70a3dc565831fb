"""User and group admin, reduced to username, password and group."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

ROLE_FIELDSET = ("Role", {"fields": ["groups", "is_staff", "is_active"]})


class PermissionCheckboxMixin:
    filter_horizontal = ()
    formfield_overrides = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}


class LastAdminError(Exception):
    """The change would leave no user who can sign in to the admin and manage users."""


class LastAdminGuard(admin.ModelAdmin):
    """Rolls back any edit or deletion of a user or group that raises LastAdminError."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._call_guarded(super().changeform_view, request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._call_guarded(super().changelist_view, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._call_guarded(super().delete_view, request, *args, **kwargs)

    # These run after the write and before Django queues its success message.
    def save_related(self, *args: Any, **kwargs: Any) -> None:
        super().save_related(*args, **kwargs)
        _require_admin()

    def delete_model(self, *args: Any, **kwargs: Any) -> None:
        super().delete_model(*args, **kwargs)
        _require_admin()

    def delete_queryset(self, *args: Any, **kwargs: Any) -> None:
        super().delete_queryset(*args, **kwargs)
        _require_admin()

    def _call_guarded(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        try:
            with transaction.atomic():
                # Lock the rows: two admins may demote each other concurrently.
                list(User.objects.filter(is_staff=True).order_by("pk").select_for_update())
                return view(request, *args, **kwargs)
        except LastAdminError:
            messages.error(
                request,
                "Nothing was changed, because this server would have no admin left. First give"
                " another active user the Admin group and staff status.",
            )
            return HttpResponseRedirect(request.get_full_path())


def _require_admin() -> None:
    admins = User.objects.with_perm(
        "auth.change_user", backend="django.contrib.auth.backends.ModelBackend"
    )
    if not admins.filter(is_staff=True).exists():
        raise LastAdminError


admin.site.unregister([Group, User])


@admin.register(User)
class UserAdmin(PermissionCheckboxMixin, LastAdminGuard, auth_admin.UserAdmin):  # type: ignore[misc]
    list_display = ["username", "is_staff", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password"]}), ROLE_FIELDSET]  # type: ignore[list-item]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]}), ROLE_FIELDSET]


@admin.register(Group)
class GroupAdmin(PermissionCheckboxMixin, LastAdminGuard, auth_admin.GroupAdmin):  # type: ignore[misc]
    pass
