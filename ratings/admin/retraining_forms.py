"""Retraining forms. Paths refer to the workers' file system, so the jobs validate them."""

from django import forms

from ml.model import MODEL_NAMES
from ratings.models import ModelVersion
from ratings.retraining.manifests import list_manifest_names, validate_manifest_name
from ratings.retraining.validation import RetrainingError
from ratings.retraining.versions import validate_unused_name

WIDE_INPUT = forms.TextInput({"class": "vTextField"})


class NamedForm(forms.Form):
    name = forms.CharField(required=False, help_text="Letters, digits and hyphens.")

    def validate_step_name(self, name: str) -> str:
        return validate_unused_name(name, self.cleaned_data.get("model", "model"))

    def clean(self) -> None:
        try:
            self.cleaned_data["name"] = self.validate_step_name(self.cleaned_data.get("name", ""))
        except RetrainingError as error:
            self.add_error("name", str(error))


class BuildForm(NamedForm):
    join = forms.CharField(
        label="Join with",
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "vLargeTextField"}),
        help_text="Paths of other manifests on the server, one a line. A home server has too few "
        "films of its own to train on.",
    )

    def validate_step_name(self, name: str) -> str:
        return validate_manifest_name(name)

    def clean_join(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cleaned_data["join"].splitlines())))


class CompareForm(forms.Form):
    manifest = forms.ChoiceField(
        choices=lambda: [(name, name) for name in list_manifest_names()],
        error_messages={"required": "Build a manifest first."},
    )


class TrainForm(NamedForm, CompareForm):
    model = forms.ChoiceField(
        choices=[(name, name) for name in MODEL_NAMES],
        help_text="matinee is the shipped kind. The others are the paper's.",
    )
    epochs = forms.IntegerField(required=False, min_value=1, max_value=10_000)
    preset = forms.CharField(required=False, help_text="For the paper's networks: small or paper.")
    embeddings = forms.CharField(
        required=False,
        widget=WIDE_INPUT,
        help_text="For the paper's networks: a GloVe file's path.",
    )
    bad_words = forms.CharField(
        required=False, widget=WIDE_INPUT, help_text="For threshold: a word list's path."
    )


class RollbackForm(forms.Form):
    target = forms.ModelChoiceField(ModelVersion.objects.all())


class RegisterForm(NamedForm):
    directory = forms.CharField(
        label="Folder", widget=WIDE_INPUT, help_text="One on the server that matinee train wrote."
    )
    field_order = ["directory"]
