"""The paper's network, and its convolutional baseline.

Shapes: T words, B films, E embedding dimensions, H units. Films are padded on the right, which does
not affect a forward LSTM, because packed sequences miss PyTorch's fused CPU kernel.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.scale import CERTIFICATES


@dataclass(frozen=True)
class EncodedFilm:
    """One film's input tensors."""

    words: Tensor  # (T,) rows of the embedding matrix; row 0 is unknown words and padding
    extras: Tensor  # the emotion and genre vectors that this variant uses, concatenated


class Attention(nn.Module):
    """Computes the weights softmax(vᵀ tanh(W hᵢ + b)), with padding masked."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.project = nn.Linear(units, units)
        self.v = nn.Linear(units, 1, bias=False)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:  # (T, B, H), (T, B) -> (T, B)
        scores = self.v(self.project(states).tanh()).squeeze(2).float()
        return scores.masked_fill(padding, -torch.inf).softmax(0)


class AttentiveLstm(nn.Module):
    def __init__(self, dimensions: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dimensions, units)
        self.attention = Attention(units)
        self.width = units

    def compute_attention(self, vectors: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        states, _ = self.lstm(vectors)
        return states, self.attention(states, padding)

    def forward(self, vectors: Tensor, padding: Tensor) -> Tensor:  # (T, B, E), (T, B) -> (B, H)
        states, weights = self.compute_attention(vectors, padding)
        return (weights.to(states.dtype).unsqueeze(2) * states).sum(0)


class Convolutions(nn.Module):
    """Convolutions with kernel sizes 3, 4 and 5, each followed by global max pooling."""

    KERNEL_SIZES = (3, 4, 5)

    def __init__(self, dimensions: int, units: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(dimensions, units, k) for k in self.KERNEL_SIZES)
        self.width = units * len(self.KERNEL_SIZES)

    def forward(self, vectors: Tensor, padding: Tensor) -> Tensor:  # (T, B, E), (T, B) -> (B, 3H)
        # A window starts at every word; the last ones extend into zero padding, as in a batch.
        channels = functional.pad(vectors.permute(1, 2, 0), (0, max(self.KERNEL_SIZES) - 1))
        padding_mask = padding.T.unsqueeze(1)
        outputs = (filters(channels)[:, :, : len(padding)] for filters in self.filters)
        pooled = [output.masked_fill(padding_mask, -torch.inf).max(2).values for output in outputs]
        return torch.cat(pooled, 1).relu()


class PaperNetwork(nn.Module):
    embeddings: Tensor

    def __init__(
        self, embeddings: Tensor, *, convolutional: bool, extras: int, units: int, dropout: float
    ) -> None:
        super().__init__()
        # Frozen, so checkpoints omit them.
        self.register_buffer("embeddings", embeddings, persistent=False)
        self.reader = (Convolutions if convolutional else AttentiveLstm)(embeddings.shape[1], units)
        # Means over thousands of words have little initial variance, so genres would dominate.
        self.normalise = nn.BatchNorm1d(self.reader.width)
        self.head = nn.Sequential(
            *_build_dense_layers(self.reader.width + extras, units, dropout),
            *_build_dense_layers(units, units, dropout),
            nn.Linear(units, len(CERTIFICATES)),
        )

    def embed_words(self, films: list[EncodedFilm]) -> tuple[Tensor, Tensor]:
        """Return the word vectors (T, B, E) and the padding mask (T, B)."""
        words = nn.utils.rnn.pad_sequence([film.words for film in films], padding_value=-1)
        # Pad to one of eight lengths per power of two: oneDNN caches a kernel for every shape,
        # and many distinct sizes fragment memory.
        step = 2 ** max(len(words).bit_length() - 4, 0)
        words = functional.pad(words, (0, 0, 0, -len(words) % step), value=-1)
        words = words.to(self.embeddings.device)
        return functional.embedding(words.clamp(min=0), self.embeddings), words < 0

    def forward(self, films: list[EncodedFilm], bfloat16: bool = False) -> Tensor:
        """Return log probabilities (B, 5) in the order of CERTIFICATES."""
        device = self.embeddings.device
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            summary = self.reader(*self.embed_words(films))
        extras = torch.stack([film.extras for film in films]).to(device)
        return self.head(torch.cat([self.normalise(summary.float()), extras], 1)).log_softmax(1)


def _build_dense_layers(input_size: int, units: int, dropout: float) -> list[nn.Module]:
    return [nn.Linear(input_size, units), nn.BatchNorm1d(units), nn.ReLU(), nn.Dropout(dropout)]
