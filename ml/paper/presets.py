"""Hyperparameter presets for the networks. The field names are stored in `model.json`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    units: int
    learning_rate: float
    patience: int  # epochs without a better weighted F1 on dev before stopping
    decay: float = 1.0  # multiplies the learning rate after each epoch
    bfloat16: bool = False  # train in half precision, if the CPU supports it natively
    dropout: float = 0.3
    l2: float = 1e-5
    batch: int = 16
    epochs: int = 200
    words: int = 10_000


PRESETS = {
    "paper": Preset(units=256, learning_rate=1e-5, patience=200),
    "small": Preset(units=64, learning_rate=1e-2, patience=5, decay=0.85, bfloat16=True),
}
DEFAULT_PRESET = "small"
