from typing import Any

from django import forms

from ratings.answers.types import Answer
from ratings.models import Action, Film
from ratings.models.moderation import MAX_NOTE_LENGTH
from ratings.moderation.log import ActionRequest


class ActionForm(forms.Form):
    name: str
    heading: str
    shortcut_key: str
    hint = ""
    button: str

    reason = forms.CharField(max_length=MAX_NOTE_LENGTH, required=False)
    field_order = [
        *("rating", "title", "year", "service", "service_id", "right_film"),
        *("script", "season", "episode_number", "file"),
    ]

    def __init__(self, film: Film, **options: Any) -> None:
        super().__init__(auto_id=f"{self.name}-%s", label_suffix="", **options)
        self.film = film
        self.configure_fields()

    def configure_fields(self) -> None:
        """Adapt the fields to `self.film`."""

    def set_autofocus(self, name: str | None = None) -> None:
        """Focus the field `name`, else the first invalid one, so that typing fires no shortcut."""
        invalid = (field.name for field in self.visible_fields() if field.errors)
        self.fields[name or next(invalid, "reason")].widget.attrs["autofocus"] = True

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return True

    def perform_action(self, request: ActionRequest) -> Action:
        raise NotImplementedError
