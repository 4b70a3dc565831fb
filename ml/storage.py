"""Reads and writes model directories: `model.json` and `weights.safetensors`. Never pickle."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
SHIPPED_MODEL_DIRECTORY = Path(__file__).parent / "weights"
INFO_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"


class InvalidModelDirectoryError(ValueError):
    """The model directory is missing, corrupt or in an unsupported format."""


@dataclass(frozen=True)
class ModelInfo:
    name: str  # a key of ml.model.MODEL_NAMES
    checksum: str  # SHA-256 of the weights file
    # How many held-out films the probabilities were calibrated on; 0 if they were not.
    calibrated_on: int = 0
    config: dict[str, Any] = field(default_factory=dict)
    # Evaluation metrics, as ml.evaluation returns them.
    figures: dict[str, Any] = field(default_factory=dict)
    format: int = FORMAT_VERSION

    @property
    def version(self) -> str:
        return f"{self.name}-{self.checksum[:8]}"


def read_info(directory: Path) -> ModelInfo:
    """Parse `model.json` and verify the weights' checksum, without importing torch."""
    try:
        fields = json.loads((directory / INFO_FILE).read_bytes())
        found_format = fields["format"]
        info = ModelInfo(**fields) if found_format == FORMAT_VERSION else None
        checksum = hashlib.sha256((directory / WEIGHTS_FILE).read_bytes()).hexdigest()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InvalidModelDirectoryError(
            f"{directory} is not a readable model folder: {error}"
        ) from error
    if info is None:
        raise InvalidModelDirectoryError(
            f"{directory} has format {found_format}; this Matinee reads {FORMAT_VERSION}."
        )
    if checksum != info.checksum:
        raise InvalidModelDirectoryError(
            f"{directory / WEIGHTS_FILE} is damaged. Copy or train the model again."
        )
    return info


def write_model_directory(directory: Path, name: str, weights: bytes, **fields: Any) -> ModelInfo:
    """Write `weights` (from safetensors' `save`) and a ModelInfo built from `fields`."""
    info = ModelInfo(name, hashlib.sha256(weights).hexdigest(), **fields)
    write_atomically(directory / WEIGHTS_FILE, weights)
    write_info(directory, info)
    return info


def write_info(directory: Path, info: ModelInfo) -> None:
    write_atomically(directory / INFO_FILE, json.dumps(asdict(info), indent=1).encode() + b"\n")


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_suffix(".partial")
    temporary_path.write_bytes(content)
    temporary_path.replace(path)
