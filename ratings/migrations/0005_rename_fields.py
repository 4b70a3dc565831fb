from typing import Any

from django.db import migrations, models


def rename_registration_argument(apps: Any, schema_editor: Any) -> None:
    """Keep a queued registration runnable: its `folder` argument is now `directory`."""
    jobs = apps.get_model("ratings", "Job").objects.using(schema_editor.connection.alias)
    for job in jobs.filter(kind="retrain", key__startswith="register "):
        if "folder" in job.arguments:
            job.arguments["directory"] = job.arguments.pop("folder")
            job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("ratings", "0004_libraries_and_requests")]

    operations = [
        migrations.RemoveIndex("demand", "demand_to_queue"),
        migrations.RenameField("check", "again_at", "expires_at"),
        migrations.RenameField("demand", "asked", "is_prioritized"),
        migrations.RenameField("demand", "share", "quota_tier"),
        migrations.RenameField("demand", "wants_script", "is_script_requested"),
        migrations.RenameField("modelversion", "folder", "directory_name"),
        migrations.RenameField("source", "memory", "client_state"),
        migrations.AlterField(
            "demand",
            "is_prioritized",
            models.BooleanField(default=False, help_text="A user is waiting for it."),
        ),
        migrations.AlterField(
            "demand",
            "is_script_requested",
            models.BooleanField(default=False, help_text="Despite an answer."),
        ),
        migrations.AlterField(
            "modelversion",
            "directory_name",
            models.CharField(
                blank=True,
                help_text="Under the data directory's models/. "
                "Empty for the model shipped with Matinee.",
                max_length=100,
                unique=True,
            ),
        ),
        migrations.AddIndex(
            "demand",
            models.Index(
                condition=models.Q(queued=False),
                fields=["-is_prioritized", "film"],
                name="demand_to_queue",
            ),
        ),
        migrations.RunPython(rename_registration_argument, migrations.RunPython.noop),
    ]
