"""The form that connects a library."""

from typing import Any

from django import forms

from ratings.models.libraries import Library
from ratings.sources.errors import SourceError


class LibraryForm(forms.ModelForm):
    token = forms.CharField(
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="A server's API key or token. Leave it empty to keep the saved one.",
    )
    # Set if the connection was tested.
    connection_description = ""

    class Meta:
        model = Library
        fields = [
            *("name", "type", "location", "token"),
            *("sync_interval_hours", "tags_rated_items", "requires_scraper_url"),
        ]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        is_directory = values.get("type", self.instance.type) == Library.Type.DIRECTORY
        # A saved token is sent only to the address that it was entered for.
        if values.get("token") or "location" in self.changed_data:
            self.instance.credentials = {} if is_directory else {"token": values.get("token", "")}
        return values

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and not self.errors and {"location", "token"} & {*self.changed_data}:
            try:
                adapter = self.instance.connection.create_adapter()
                self.connection_description = adapter.test_connection()
            except SourceError as error:
                self.add_error(None, f"The connection test failed. {error}")
