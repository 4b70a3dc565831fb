"""The heads that read a plot and certificates, and fuse them with the dialogue's estimate.

Shapes in comments: B titles.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.rater.certificates import AGE_BAND_STARTS, CertificateVocabulary
from ml.rater.features import ERA_END_YEARS, build_era_features, build_genre_features
from ml.rater.network import CLASS_COUNT, FACTS_FEATURE_COUNT, ORDINAL_BASIS
from ml.rater.reasons import REASON_PATTERNS, build_reason_flags
from ml.scale import TOPICS, get_predictable_rank
from ml.types import Facts

HIDDEN_SIZE = 96
OFFICIAL_FEATURE_COUNT = CLASS_COUNT + len(REASON_PATTERNS) + 1
# A basis is indexed by the sum of these.
HAS_PLOT, HAS_CERTIFICATES, HAS_DIALOGUE = 1, 2, 4
# Bounds the log odds that fusion reads, so that a near-certain input is no outlier.
MAX_LOG_ODDS = 6
# Fusion reads five sets of log odds and the era, before the plot's features.
FUSION_CORE_SIZE = 5 * (CLASS_COUNT - 1) + len(ERA_END_YEARS) + 1


class MetadataInputs(NamedTuple):
    plot: Tensor  # [B, features]: term scores, then word counts; arbitrary without `has_plot`
    has_plot: Tensor  # [B, 1]
    certificates: Tensor  # [B, CertificateVocabulary.keys]
    genres: Tensor
    era: Tensor
    runtime: Tensor  # [B, 2]: its log ratio to 100 minutes, and whether it is known
    official: Tensor  # the MPA certificate and reason; read by the topic head only

    def select_rows(self, rows: Tensor) -> MetadataInputs:
        return MetadataInputs(*(tensor[rows] for tensor in self))

    def get_basis_indices(self) -> Tensor:
        return self.has_plot[:, 0].long() * HAS_PLOT + self.certificates.any(1) * HAS_CERTIFICATES


def stack_rows(rows: Sequence[Sequence[float] | np.ndarray]) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32))


def build_metadata_inputs(
    titles: Sequence[Facts],
    plot: Tensor,
    has_plot: Sequence[bool],
    vocabulary: CertificateVocabulary,
) -> MetadataInputs:
    columns: tuple[list, ...] = (
        [[flag] for flag in has_plot],
        [vocabulary.encode_certificates(facts.certificates) for facts in titles],
        [build_genre_features(facts) for facts in titles],
        [build_era_features(facts) for facts in titles],
        [_build_runtime_features(facts.runtime_minutes) for facts in titles],
        [_build_official_features(facts) for facts in titles],
    )
    return MetadataInputs(plot, *map(stack_rows, columns))


def _build_runtime_features(minutes: int | None) -> tuple[float, float]:
    return (4 * np.log(min(max(minutes, 65), 180) / 100), 1) if minutes else (0, 0)


def _build_official_features(facts: Facts) -> np.ndarray:
    features = np.zeros(OFFICIAL_FEATURE_COUNT, np.float32)
    if facts.mpaa:
        features[get_predictable_rank(facts.mpaa)] = 1
        if facts.rating_reason:
            features[CLASS_COUNT:] = [*build_reason_flags(facts.rating_reason), 1]
    return features


class DenseHead(nn.Module):
    """A linear map plus one hidden layer, with logits on `scale_count` ordinal scales."""

    def __init__(self, input_size: int, scale_count: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, scale_count * CLASS_COUNT)
        self.inner = nn.Linear(input_size, HIDDEN_SIZE)
        self.outer = nn.Linear(HIDDEN_SIZE, scale_count * CLASS_COUNT, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        raw = self.linear(features) + self.outer(self.inner(features).tanh())
        return raw.unflatten(1, (-1, CLASS_COUNT)) @ ORDINAL_BASIS / 2  # [B, scale, class]


class CertificateHead(nn.Module):
    """Computes what the certificates add to another head's logits."""

    def __init__(self, vocabulary: CertificateVocabulary) -> None:
        super().__init__()
        self.age_bands = nn.Buffer(torch.from_numpy(vocabulary.build_age_bands()), persistent=False)
        self.label_weight = nn.Parameter(torch.zeros(len(vocabulary.keys), CLASS_COUNT))
        self.band_weight = nn.Parameter(torch.zeros(len(AGE_BAND_STARTS), CLASS_COUNT))

    def forward(self, certificates: Tensor) -> Tensor:
        total = certificates @ (self.label_weight + self.age_bands @ self.band_weight)
        # Boards largely agree, so n labels carry much less than n times the evidence of one.
        return total @ ORDINAL_BASIS / certificates.sum(1, keepdim=True).clamp(min=1) ** 0.6


class MetadataNetwork(nn.Module):
    def __init__(self, plot_feature_count: int, vocabulary: CertificateVocabulary) -> None:
        super().__init__()
        self.plot_mean = nn.Buffer(torch.zeros(plot_feature_count))
        self.plot_std = nn.Buffer(torch.ones(plot_feature_count))
        input_size = plot_feature_count + 1 + FACTS_FEATURE_COUNT + 2
        self.ratings = DenseHead(input_size, 1)
        self.topics = DenseHead(input_size + OFFICIAL_FEATURE_COUNT, len(TOPICS))
        self.certificates = CertificateHead(vocabulary)
        # One correction for each basis, which calibrates it. See `build_fusion_inputs`.
        fusion_size = FUSION_CORE_SIZE + plot_feature_count + 1
        self.fusion = nn.Buffer(torch.zeros(2 * HAS_DIALOGUE, fusion_size, CLASS_COUNT))
        # False if too few training titles had both a plot and topic levels.
        self.has_topics = nn.Buffer(torch.tensor(False))

    def standardize_plot(self, inputs: MetadataInputs) -> Tensor:
        return ((inputs.plot - self.plot_mean) / self.plot_std).clamp(-6, 6) * inputs.has_plot

    def build_features(self, inputs: MetadataInputs) -> Tensor:
        plot = self.standardize_plot(inputs)
        return torch.cat([plot, inputs.has_plot, inputs.genres, inputs.era, inputs.runtime], 1)

    def compute_rating_logits(self, inputs: MetadataInputs) -> Tensor:
        """Return the logits [B, CLASS_COUNT] given the plot, genres, era and running time."""
        return self.ratings(self.build_features(inputs))[:, 0]

    def compute_topic_logits(self, inputs: MetadataInputs) -> Tensor:
        features = self.build_features(inputs._replace(era=inputs.era * 0))
        return self.topics(torch.cat([features, 2 * inputs.official], 1))

    def build_fusion_inputs(
        self, inputs: MetadataInputs, dialogue: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Return the logits before fusion, and the features from which it corrects them.

        `dialogue` is the probabilities [B, CLASS_COUNT] from the scripts, if there are any.
        """
        plot = self.compute_rating_logits(inputs)
        prior = self.compute_rating_logits(inputs._replace(has_plot=inputs.has_plot * 0))
        certificates = self.certificates(inputs.certificates)
        agreement = certificates * inputs.certificates.sum(1, keepdim=True).clamp(min=1).log() / 2
        base = plot + certificates if dialogue is None else dialogue.clamp(min=1e-6).log()
        log_odds = torch.cat(
            [logits.diff() for logits in (base, plot - prior, certificates, agreement, prior)], 1
        )
        features = [
            log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS),
            inputs.era,
            self.standardize_plot(inputs),
        ]
        return base, functional.pad(torch.cat(features, 1), (0, 1), value=1)

    def forward(self, inputs: MetadataInputs, dialogue: Tensor | None = None) -> Tensor:
        """Return the probabilities [B, CLASS_COUNT] given all of the evidence."""
        base, features = self.build_fusion_inputs(inputs, dialogue)
        weights = self.fusion[inputs.get_basis_indices() + HAS_DIALOGUE * (dialogue is not None)]
        return (base + (features[:, None] @ weights)[:, 0] @ ORDINAL_BASIS).softmax(1)
