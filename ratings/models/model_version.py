from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import models

from ml.storage import INFO_FILE, SHIPPED_MODEL_DIRECTORY, ModelInfo, read_info


class ModelVersion(models.Model):
    """A model that this server can rate with. At most one is active."""

    directory_name = models.CharField(
        max_length=100,
        unique=True,
        blank=True,
        help_text="Under the data directory's models/. Empty for the model shipped with Matinee.",
    )
    is_active = models.BooleanField(default=False)
    activated_at = models.DateTimeField(null=True, blank=True)
    replaced = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The model that was active before it, to which rolling back returns.",
    )
    seen_films = models.JSONField(
        null=True, blank=True, help_text="What it was trained on, if this server trained it."
    )
    comparison = models.JSONField(
        null=True, blank=True, help_text="The latest, as a ratings.retraining.comparing.Comparison."
    )

    class Meta:
        verbose_name = "model"
        constraints = [
            models.UniqueConstraint(
                fields=["is_active"], condition=models.Q(is_active=True), name="one_active_model"
            )
        ]

    def __str__(self) -> str:
        return self.directory_name or "Shipped model"

    @classmethod
    def get_active(cls) -> ModelVersion:
        """Return the active row, or an unsaved shipped model, since public pages must not write."""
        active = cls.objects.filter(is_active=True).defer("seen_films", "comparison")
        return active.first() or cls(directory_name="", is_active=True)

    @property
    def path(self) -> Path:
        name = self.directory_name
        return settings.MODELS_DIR / name if name else SHIPPED_MODEL_DIRECTORY

    @property
    def info(self) -> ModelInfo:
        """Raises InvalidModelDirectoryError if the directory is missing or corrupt."""
        info_file = self.path / INFO_FILE
        return _read_cached_info(self.path, info_file.exists() and info_file.stat().st_mtime_ns)


@lru_cache(maxsize=32)
def _read_cached_info(directory: Path, mtime_ns: int) -> ModelInfo:
    return read_info(directory)
