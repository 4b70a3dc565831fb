from typing import Any

from django.db import migrations
from django.db.models import F


def describe_predictions(apps: Any, schema_editor: Any) -> None:
    """Every earlier prediction was made from dialogue; one without a script was imported."""
    predictions = apps.get_model("ratings", "Prediction").objects
    predictions.filter(script=None).update(origin="imported")
    predictions.exclude(rating="").update(basis="dialogue", floor=F("rating"))


class Migration(migrations.Migration):
    dependencies = [("ratings", "0002_evidence_and_episodes")]
    operations = [migrations.RunPython(describe_predictions, migrations.RunPython.noop)]
