"""The networks' training loop, which can resume from a checkpoint after any epoch."""

import json
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from ml.paper.films import compute_rating_f1
from ml.paper.network import EncodedFilm, PaperNetwork
from ml.paper.presets import Preset
from ml.scale import CERTIFICATES, RATINGS
from ml.storage import write_atomically
from ml.types import TrainingInputError

CHECKPOINT_FILE = "checkpoint.safetensors"
# Each pool is sorted by length and split into batches: little padding, but still shuffled.
BATCHES_PER_POOL = 4
# While the learning rate is high, dev F1 is too noisy to detect convergence.
MIN_EPOCHS = 15


@dataclass(frozen=True)
class Examples:
    films: list[EncodedFilm]
    ranks: np.ndarray


class Trainer:
    def __init__(self, network: PaperNetwork, preset: Preset, seed: int) -> None:
        self.network, self.preset, self.seed = network, preset, seed
        self.optimiser = torch.optim.Adam(network.parameters(), weight_decay=preset.l2)
        self.history: list[float] = []  # weighted F1 on dev after each epoch
        self.best_state: dict[str, Tensor] = {}

    @property
    def has_converged(self) -> bool:
        recent, earlier = (
            self.history[-self.preset.patience :],
            self.history[: -self.preset.patience],
        )
        return len(self.history) >= MIN_EPOCHS and max(recent) <= max(earlier, default=-1)

    def fit_network(
        self, train: Examples, dev: Examples, checkpoint: Path, fingerprint: str
    ) -> None:
        """Train until convergence or `preset.epochs`, then restore the best epoch's weights."""
        if checkpoint.exists():
            self._load_checkpoint(checkpoint, fingerprint)
        while len(self.history) < self.preset.epochs and not self.has_converged:
            self._train_epoch(train)
            score = compute_rating_f1(dev.ranks, score_films(self.network, dev.films).argmax(1))
            if score > max(self.history, default=-1):
                self.best_state = deepcopy(self.network.state_dict())
            self.history.append(score)
            self._save_checkpoint(checkpoint, fingerprint)
        self.network.load_state_dict(self.best_state)

    def _train_epoch(self, train: Examples) -> None:
        epoch = len(self.history)
        # The RNG seed and learning rate depend only on the epoch, so checkpoints omit them.
        rng = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        self.optimiser.param_groups[0]["lr"] = self.preset.learning_rate * self.preset.decay**epoch
        bfloat16 = self.preset.bfloat16 and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        targets = torch.eye(len(CERTIFICATES), device=self.network.embeddings.device)[train.ranks]
        batches = _build_batches([len(film.words) for film in train.films], self.preset.batch, rng)
        best_f1_suffix = f", best dev F1 {100 * max(self.history):.1f}" if self.history else ""
        self.network.train()
        for batch in tqdm(batches, desc=f"Epoch {epoch + 1}{best_f1_suffix}", unit="batch"):
            output = self.network([train.films[index] for index in batch], bfloat16)
            loss = functional.binary_cross_entropy(output.exp(), targets[batch])
            self.optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self.optimiser.step()

    def _save_checkpoint(self, checkpoint: Path, fingerprint: str) -> None:
        groups = {"network": self.network.state_dict(), "best": self.best_state}
        groups |= self.optimiser.state_dict()["state"]
        tensors = {
            f"{name}/{key}": value for name, group in groups.items() for key, value in group.items()
        }
        metadata = {"run": fingerprint, "history": json.dumps(self.history)}
        write_atomically(checkpoint, save(tensors, metadata))

    def _load_checkpoint(self, checkpoint: Path, fingerprint: str) -> None:
        remedy = "Delete it, or train into another folder."
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(checkpoint, "pt") as saved:
                metadata = saved.metadata() or {}
                for path, tensor in saved.get_tensors().items():
                    name, _, key = path.partition("/")
                    groups.setdefault(name, {})[key] = tensor
        except SafetensorError as error:
            raise TrainingInputError(f"{checkpoint} is damaged. {remedy}") from error
        if metadata.get("run") != fingerprint:
            raise TrainingInputError(f"{checkpoint} is from other films or settings. {remedy}")
        self.history = json.loads(metadata["history"])
        self.best_state = groups.pop("best")
        self.network.load_state_dict(groups.pop("network"))
        state = {int(index): group for index, group in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})


@torch.inference_mode()
def score_films(
    network: PaperNetwork, films: list[EncodedFilm], batch_size: int = 16
) -> np.ndarray:
    """Return log probabilities (films, RATINGS), with NC-17 merged into R."""
    network.eval()
    scores = torch.empty(len(films), len(CERTIFICATES))
    by_length = torch.tensor([len(film.words) for film in films]).argsort(stable=True)
    for indices in by_length.split(batch_size):
        scores[indices] = network([films[index] for index in indices]).cpu()
    last_index = len(RATINGS) - 1
    merged = scores[:, last_index:].logsumexp(1, keepdim=True)
    return torch.cat([scores[:, :last_index], merged], 1).numpy()


def _build_batches(
    lengths: list[int], batch_size: int, rng: np.random.Generator
) -> list[list[int]]:
    """Return batches of near-equal size, since batch normalisation fails on a batch of one."""
    batches = []
    pool_count = max(len(lengths) // (batch_size * BATCHES_PER_POOL), 1)
    for pool in np.array_split(rng.permutation(len(lengths)), pool_count):
        parts = np.array_split(
            sorted(pool, key=lengths.__getitem__), max(len(pool) // batch_size, 1)
        )
        batches += [part.tolist() for part in parts]
    rng.shuffle(batches)
    return batches
