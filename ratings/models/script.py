import zlib

from django.db import models

import ml.scripts


class ScriptManager(models.Manager["Script"]):
    def get_queryset(self) -> models.QuerySet[Script]:
        return super().get_queryset().defer("compressed")


class Script(models.Model):
    """A film's subtitles or screenplay. Copyrighted and explicit: only staff may see its text."""

    film = models.ForeignKey("Film", models.CASCADE, related_name="scripts")
    episode = models.ForeignKey(
        "Episode",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="scripts",
        help_text="Needed if the title is a series.",
    )
    source = models.CharField(max_length=40, help_text="A service's name, import or upload.")
    file_name = models.CharField(max_length=255, blank=True)
    # The original bytes, so that parser improvements apply to stored scripts.
    compressed = models.BinaryField()
    checksum = models.CharField(max_length=64, editable=False)
    rejected = models.BooleanField(default=False, help_text="Kept, but never shown or rated.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ScriptManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["film", "checksum"], name="script_once")]

    def __str__(self) -> str:
        return f"{self.file_name or 'Script'} for {self.film_id}"

    @property
    def content(self) -> bytes:
        return zlib.decompress(self.compressed)

    def read(self) -> ml.scripts.Script:
        return ml.scripts.read_script(self.content)
