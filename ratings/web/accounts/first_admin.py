"""The one-time link that creates the first admin. It is printed only to the server's console."""

from contextlib import suppress
from datetime import timedelta

from django import forms
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.signing import BadSignature, TimestampSigner
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import get_random_string
from django.views.decorators.cache import never_cache

from ratings.web.accounts.free_sources import FreeSourcesForm

LINK_MAX_AGE = timedelta(days=1)


class FirstAdminForm(FreeSourcesForm, UserCreationForm):
    free_sources = forms.BooleanField(label="Turn on these sources", initial=True, required=False)

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data, label_suffix="", use_required_attribute=False)
        self.fields["contact"].required = bool(self["free_sources"].data)

    def get_account_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("username", "password1", "password2")]


def create_first_admin_path() -> str | None:
    """Return the path of a newly signed link, or None if a superuser exists."""
    if admin_exists():
        return None
    return reverse("first-admin", args=[_create_signer().sign(get_random_string(8))])


@never_cache
def create_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not _is_valid_token(token):
        return render(request, "accounts/link_expired.html", status=404)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid() and (user := _save_if_first(form)):
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        if form.cleaned_data["free_sources"]:
            return form.enable_sources(request)
        return redirect("operations-checklist")
    if not admin_exists():
        return render(request, "accounts/first_admin.html", {"form": form})
    # A repeated submission grants nothing: the progress page asks the user to sign in.
    if form.is_bound and User.objects.filter(is_superuser=True, username=_get_username(form)):
        return redirect("operations-progress")
    return render(request, "accounts/link_expired.html", status=404)


def _get_username(form: FirstAdminForm) -> str:
    return form.data.get("username", "").replace("\0", "").strip()


def _save_if_first(form: FirstAdminForm) -> User | None:
    # Hashing the password is slow, so a concurrent request may finish meanwhile.
    user = form.save(commit=False)
    user.is_staff = user.is_superuser = True
    with suppress(IntegrityError), transaction.atomic():
        if not admin_exists():
            user.save()
    return user if user.pk else None


def admin_exists() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def _create_signer() -> TimestampSigner:
    return TimestampSigner(salt="first-admin", sep=".")


def _is_valid_token(token: str) -> bool:
    try:
        _create_signer().unsign(token, max_age=LINK_MAX_AGE)
    except BadSignature:
        return False
    return True
