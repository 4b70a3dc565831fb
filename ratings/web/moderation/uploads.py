from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from ml.scripts import MAX_SCRIPT_BYTES, UnreadableScript, read_script
from ratings.models import Film


class ScriptFileField(forms.FileField):
    """Cleans to (file name, content), after validating that `read_script` accepts the content."""

    def clean(self, data: Any, initial: Any = None) -> tuple[str, bytes]:
        upload: UploadedFile = super().clean(data, initial)
        content = upload.read(MAX_SCRIPT_BYTES + 1)
        try:
            read_script(content)
        except UnreadableScript as error:
            raise forms.ValidationError(str(error)) from error
        return upload.name or "", content


def build_episode_fields() -> tuple[forms.IntegerField, forms.IntegerField]:
    """Return the `season` and `episode_number` fields that `clean_episode_key` reads."""
    return (
        forms.IntegerField(min_value=0, max_value=9999, required=False, help_text="For a series."),
        forms.IntegerField(label="Episode", min_value=0, max_value=99_999, required=False),
    )


def clean_episode_key(film: Film, data: dict[str, Any]) -> tuple[int, int] | None:
    """Return the season and episode number in `data` for a series, and None for a film."""
    key: Any = (data.get("season"), data.get("episode_number"))
    if film.kind != Film.Kind.SERIES:
        if key != (None, None):
            raise forms.ValidationError(f"{film} is a film, so it has no season or episode.")
        return None
    if None in key:
        raise forms.ValidationError(f"{film} is a series. Give the season and the episode.")
    return key
