"""The form fields that turn on the free sources, for the first-run form and the checklist."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ratings.acquisition.setup import FREE_SERVICES, enable_free_sources, validate_contact


class FreeSourcesForm(forms.Form):
    services = FREE_SERVICES

    contact = forms.CharField(
        label="Your e-mail address or website",
        validators=[validate_contact],
        help_text="Wikimedia requires a contact address with every request that a program sends.",
    )

    def enable_sources(self, request: HttpRequest) -> HttpResponse:
        """Enable and test the sources, then redirect to the page that shows their state."""
        errors = enable_free_sources(self.cleaned_data["contact"])
        if working := [str(source) for source, error in errors.items() if not error]:
            messages.success(request, f"Turned on and tested: {', '.join(working)}.")
        return redirect("operations-progress")
