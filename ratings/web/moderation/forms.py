"""One form for each of a moderator's actions."""

from functools import partial

from django import forms
from django.utils.html import format_html

from ml.scale import CERTIFICATES
from ratings.answers.types import Answer
from ratings.catalogue.search import search_films
from ratings.models import Action, Film
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.moderation import actions
from ratings.moderation.cards import SERVICE_NAMES, Card, parse_service
from ratings.moderation.log import ActionRequest, format_answer
from ratings.web.moderation.base_form import ActionForm
from ratings.web.moderation.evidence_forms import (
    AcceptPlotForm,
    KeepPlotForm,
    RejectForm,
    UploadForm,
)


class ConfirmForm(ActionForm):
    name, heading, shortcut_key, button = "confirm", "Confirm the answer", "c", "Confirm"
    hint = "Closes the case. A prediction or label becomes your verdict, and outlasts new models."

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return answer.rating is not None

    def perform_action(self, request: ActionRequest) -> Action:
        return actions.confirm_answer(request)


class RatingForm(ActionForm):
    name, heading, shortcut_key, button = "rate", "Set a rating", "s", "Set the rating"

    rating = forms.ChoiceField(widget=forms.RadioSelect)

    def configure_fields(self) -> None:
        film = self.film
        previews = {rating: actions.preview_answer(film, rating) for rating in CERTIFICATES}
        self.fields["rating"].choices = [  # type: ignore[attr-defined]
            _make_choice(rating, rating, answer) for rating, answer in previews.items()
        ]
        if previews["G"].status == "official":
            self.hint = (
                f"The {film.certificate} certificate stays on the badge: a stricter rating only "
                "raises the ceiling. To replace the certificate, dispute it."
            )

    def perform_action(self, request: ActionRequest) -> Action:
        return actions.set_rating(request, self.cleaned_data["rating"])


class DisputeForm(ActionForm):
    name, heading, shortcut_key, button = "dispute", "Dispute the certificate", "d", "Set it aside"
    hint = "For a certificate that is wrong, or belongs to another film."
    NO_RATING = "none"

    rating = forms.ChoiceField(label="Rating in its place", widget=forms.RadioSelect)

    def configure_fields(self) -> None:
        preview = partial(actions.preview_answer, self.film, set_aside=True)
        self.fields["rating"].choices = [  # type: ignore[attr-defined]
            _make_choice(self.NO_RATING, "None", preview("")),
            *(_make_choice(rating, rating, preview(rating)) for rating in CERTIFICATES),
        ]

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return answer.status == "official"

    def perform_action(self, request: ActionRequest) -> Action:
        rating = self.cleaned_data["rating"]
        return actions.dispute_certificate(request, "" if rating == self.NO_RATING else rating)


class MatchForm(ActionForm):
    name, heading, shortcut_key, button = "match", "Fix a wrong match", "m", "Use this film"
    hint = "Says which film a card means: by the service's id if you give one, else by its title."

    title = forms.CharField(label="Title on the card", max_length=MAX_TITLE_LENGTH, required=False)
    year = forms.IntegerField(
        label="Year on the card",
        min_value=1870,
        max_value=2200,
        required=False,
        help_text="If it shows one.",
    )
    service = forms.CharField(
        max_length=20, required=False, help_text="Such as Netflix. Empty means every service."
    )
    service_id = forms.CharField(label="The service's id", max_length=100, required=False)
    right_film = forms.CharField(
        label="The right film", max_length=MAX_TITLE_LENGTH, help_text="Its IMDb id or its title."
    )

    def clean_service(self) -> str:
        text = self.cleaned_data["service"]
        if (service := text and parse_service(text)) is None:
            names = ", ".join(names[0] for names in SERVICE_NAMES.values())
            raise forms.ValidationError(f"No lookup uses that service. Choose from {names}.")
        return service

    def clean_right_film(self) -> Film:
        text = self.cleaned_data["right_film"]
        matches = search_films(text, 8)
        if not matches:
            raise forms.ValidationError("No title in the catalogue matches that.")
        if matches[0].pk in text.lower():
            return matches[0]
        # Films that share a title cause wrong matches, so require a choice by IMDb id.
        self.fields["right_film"].help_text = ""
        self.fields["right_film"].widget = forms.RadioSelect(
            choices=[(film.pk, f"{film}, {film.kind}, {film.pk}") for film in matches]
        )
        raise forms.ValidationError("Choose which of these it is.")

    def clean(self) -> None:
        card = self.cleaned_data
        if card.get("service_id") and card.get("service") == "":
            self.add_error("service", "Name the service that this id belongs to.")
        elif not (card.get("title") or card.get("service_id")):
            self.add_error("title", "Give the card's title, or a service and its id.")

    def perform_action(self, request: ActionRequest) -> Action:
        card = {name: self.cleaned_data[name] for name in Card._fields}
        return actions.fix_match(request, self.cleaned_data["right_film"], **card)


class DismissForm(ActionForm):
    name, heading, shortcut_key, button = "dismiss", "Dismiss the case", "i", "Dismiss"
    hint = "Closes the reports and flags, and leaves the answer as it is."

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return is_open

    def perform_action(self, request: ActionRequest) -> Action:
        return actions.dismiss_case(request)


class UndoForm(ActionForm):
    """Rendered by history.html, once per log entry."""

    name = "undo"

    entry: forms.ModelChoiceField[Action] = forms.ModelChoiceField(None)

    def configure_fields(self) -> None:
        self.fields["entry"].queryset = self.film.actions.all()  # type: ignore[attr-defined]

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return False

    def perform_action(self, request: ActionRequest) -> Action:
        return actions.undo_action(request, self.cleaned_data["entry"])


FORMS: dict[str, type[ActionForm]] = {
    form.name: form
    for form in (
        KeepPlotForm,
        AcceptPlotForm,
        ConfirmForm,
        RatingForm,
        DisputeForm,
        MatchForm,
        RejectForm,
        UploadForm,
        DismissForm,
        UndoForm,
    )
}


def _make_choice(value: str, text: str, answer: Answer) -> tuple[str, str]:
    template = '<b>{}</b> <span class="muted small">shows {}</span>'
    return value, format_html(template, text, format_answer(answer))
