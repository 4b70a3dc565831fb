from django.db import models

from ml.scale import CERTIFICATES


def build_rating_field(*, blank: bool = True, help_text: str = "") -> models.CharField[str, str]:
    choices = [(certificate, certificate) for certificate in CERTIFICATES]
    return models.CharField(max_length=5, choices=choices, blank=blank, help_text=help_text)
