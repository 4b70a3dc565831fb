"""Forms for the actions on a title's scripts and plot."""

from typing import Any

from django import forms

from ratings.answers.types import Answer
from ratings.models import Action, Film
from ratings.models.moderation import MAX_NOTE_LENGTH
from ratings.moderation import evidence_actions
from ratings.moderation.flag_reasons import hash_plot_text
from ratings.moderation.log import ActionRequest
from ratings.web.moderation.base_form import ActionForm
from ratings.web.moderation.uploads import ScriptFileField, build_episode_fields, clean_episode_key


class RejectForm(ActionForm):
    name, heading, shortcut_key, button = "reject", "Reject a script", "x", "Reject it"
    hint = "For the wrong film or a bad copy. It is kept, but no longer counts."

    script: forms.ModelChoiceField[Any] = forms.ModelChoiceField(None, empty_label="Choose one")

    def configure_fields(self) -> None:
        field: Any = self.fields["script"]
        scripts = self.film.scripts.filter(rejected=False)
        field.queryset = scripts.select_related("episode").order_by("pk")
        field.label_from_instance = _format_script_label

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return has_scripts

    def perform_action(self, request: ActionRequest) -> Action:
        return evidence_actions.reject_script(request, self.cleaned_data["script"])


class UploadForm(RejectForm):
    name, heading, shortcut_key, button = "upload", "Replace or add a script", "u", "Upload"
    hint = "English subtitles or a screenplay, complete if it replaces one. It is rated shortly."

    script = forms.ModelChoiceField(
        None, label="In place of", required=False, empty_label="Nothing: add it"
    )
    season, episode_number = build_episode_fields()
    file = ScriptFileField()
    reason = forms.CharField(max_length=MAX_NOTE_LENGTH)

    def configure_fields(self) -> None:
        super().configure_fields()
        self.fields["season"].help_text = "A replacement keeps its episode, and needs neither."
        if self.film.kind != Film.Kind.SERIES:
            del self.fields["season"], self.fields["episode_number"]

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        return True

    def clean(self) -> None:
        data = self.cleaned_data
        if not (data.get("script") and data["script"].episode):
            data["episode_key"] = clean_episode_key(self.film, data)

    def perform_action(self, request: ActionRequest) -> Action:
        data = self.cleaned_data
        file_name, content = data["file"]
        return evidence_actions.replace_script(
            request, data["script"], content, file_name, data.get("episode_key")
        )


class KeepPlotForm(ActionForm):
    name, heading, shortcut_key, button = "keep-plot", "Keep the stored plot", "p", "Keep it"
    hint = "For a new text that leaves out what happens. The answer stays as it is."

    text_hash = forms.CharField(widget=forms.HiddenInput)

    def configure_fields(self) -> None:
        if hasattr(self.film, "plot"):
            self.initial["text_hash"] = hash_plot_text(self.film.plot.proposed_text)
        if self.is_bound:
            # A redisplayed form must refer to the text now on the page, not the submitted one.
            self.fields["text_hash"].bound_data = lambda data, initial: initial  # type: ignore[method-assign]

    @classmethod
    def is_applicable(cls, answer: Answer, has_scripts: bool, is_open: bool) -> bool:
        plot = getattr(answer.film, "plot", None)
        return bool(plot and plot.awaits_review)

    def perform_action(self, request: ActionRequest) -> Action:
        return evidence_actions.keep_plot(request, self.cleaned_data["text_hash"])


class AcceptPlotForm(KeepPlotForm):
    name, heading, shortcut_key, button = "accept-plot", "Accept the new plot", "a", "Accept it"
    hint = "Replaces the stored text. A worker rates it shortly, and the answer may become milder."

    reason = forms.CharField(max_length=MAX_NOTE_LENGTH)

    def perform_action(self, request: ActionRequest) -> Action:
        return evidence_actions.accept_plot(request, self.cleaned_data["text_hash"])


def _format_script_label(script: Any) -> str:
    parts = (f"No. {script.pk}", script.episode, script.file_name or script.source)
    return ", ".join(str(part) for part in parts if part)
