from django import forms
from django.http import QueryDict

from ratings.models import Source


class SourceForm(forms.Form):
    """One source's settings. `ratings.acquisition.setup` validates them."""

    def __init__(self, source: Source, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id=f"{source.name}-%s", label_suffix="")
        self.source = source
        for setting in source.service.settings:
            saved = source.credentials.get(setting.name)
            field = forms.CharField(label=setting.label, required=False, strip=False)
            if setting.secret:
                field.widget = forms.PasswordInput({"autocomplete": "new-password"})
                field.help_text = "Saved. Leave this empty to keep it." if saved else ""
            else:
                field.initial = saved
                field.help_text = "" if setting.required else "Optional."
            self.fields[setting.name] = field
        if source.daily_limit is not None:
            self.fields["daily_limit"] = forms.IntegerField(
                min_value=1,
                max_value=10**7,
                required=False,
                initial=source.daily_limit,
                help_text="Raise it if your plan allows more.",
            )
