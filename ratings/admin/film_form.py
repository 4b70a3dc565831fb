from typing import Any

from django import forms

from ml.scale import LEVELS, TOPICS
from ratings.answers.wording import TOPIC_NAMES
from ratings.models import Film

GUIDE_FIELDS = {f"guide_{topic}": topic for topic in TOPICS}


def _build_level_field(topic: str) -> forms.Field:
    choices = [("", "Not known"), *enumerate(map(str.capitalize, LEVELS))]
    return forms.TypedChoiceField(
        label=TOPIC_NAMES[topic], choices=choices, coerce=int, empty_value=None, required=False
    )


class FilmForm(forms.ModelForm):
    year = forms.IntegerField(min_value=1870, max_value=2200, required=False)
    guide_sex, guide_violence, guide_profanity, guide_substances, guide_frightening = map(
        _build_level_field, TOPICS
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        levels = self.instance.guide_levels or {}
        self.initial.update({name: levels.get(topic) for name, topic in GUIDE_FIELDS.items()})
        # Detect edits against the rendered values. Otherwise a concurrently imported value would
        # be reverted, and then locked as an admin's edit.
        for name, field in self.fields.items():
            has_initial = self.add_initial_prefix(name) in self.data
            field.show_hidden_initial = has_initial or not self.is_bound

    def apply_edits(self, film: Film) -> list[str]:
        """Update the dependent fields of `film`, and return the names of the changed fields."""
        edited = [name for name in self.changed_data if name not in GUIDE_FIELDS]
        has_old_reason = film.certificate_reason and "certificate_reason" not in edited
        if "certificate" in edited and has_old_reason:
            # The reason was stated for the previous certificate.
            film.certificate_reason = ""
            edited.append("certificate_reason")
        changed_levels = {
            topic: self.cleaned_data[name]
            for name, topic in GUIDE_FIELDS.items()
            if name in self.changed_data
        }
        if not changed_levels:
            return edited
        merged = (film.guide_levels or {}) | changed_levels
        levels = {topic: level for topic, level in merged.items() if level is not None}
        film.guide_levels = levels or None
        return [*edited, "guide_levels"]
