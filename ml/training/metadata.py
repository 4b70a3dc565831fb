"""Fits the heads for plots and certificates, and their fusion with the dialogue's estimate."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.manifest import ManifestRow
from ml.rater.certificates import CertificateVocabulary, normalize_certificate
from ml.rater.features import NO_GROUP, build_genre_features
from ml.rater.metadata import MetadataRater
from ml.rater.metadata_network import (
    FUSION_CORE_SIZE,
    HAS_CERTIFICATES,
    HAS_DIALOGUE,
    HAS_PLOT,
    MetadataInputs,
    MetadataNetwork,
    stack_rows,
)
from ml.rater.network import CLASS_COUNT
from ml.training.corpus import track_progress
from ml.training.fitting import (
    UNLABELLED,
    build_topic_targets,
    fit_ordinal_regression,
    optimize_parameters,
)
from ml.training.plots import PlotFit, get_training_rank
from ml.training.sparse_ridge import FOLD_COUNT
from ml.types import Facts

BATCH_SIZE = 256
# Each head or basis needs this many labelled titles to be fitted.
MIN_TITLES = 20
# A label that names no age is known only if this many training titles have it.
MIN_LABEL_COUNT = 3
# Fusion's L2 penalties on the log odds and era, the plot's features and the intercept.
FUSION_PENALTIES = (4.0, 400.0, 1.0)


@dataclass(frozen=True)
class MetadataFit:
    fold_raters: list[MetadataRater]  # each without one fold's titles
    rater: MetadataRater  # on all titles


def limit_genres(facts: Facts) -> Facts:
    """Keep the first three genres in alphabetical order, as IMDb's datasets do."""
    return replace(facts, genres=tuple(sorted(facts.genres)[:3]))


def build_training_facts(row: ManifestRow, as_issued: bool = False) -> Facts:
    """Return the facts with the certificate and its reason, which only the topic head reads."""
    return replace(row.build_facts(as_issued), mpaa=row.mpaa, rating_reason=row.rating_reason or "")


def fit_metadata(
    rows: Sequence[ManifestRow],
    folds: np.ndarray,
    plots: PlotFit,
    dialogue: Mapping[int, Sequence[float]],
    epochs: int,
    seed: int,
) -> MetadataFit:
    """`dialogue` has out-of-fold probabilities, as issued, by index into `rows`."""
    torch.manual_seed(seed)
    certificates = _build_certificate_vocabulary(rows)
    networks = [MetadataNetwork(plots.feature_count, certificates) for _ in range(FOLD_COUNT + 1)]
    raters = [MetadataRater(plots.vocabulary, certificates, plots.scorer, one) for one in networks]
    facts = [build_training_facts(row, as_issued=True) for row in rows]
    inputs = raters[0].build_inputs(facts, plots.encoded)
    three_genres = stack_rows([build_genre_features(limit_genres(one)) for one in facts])
    ranks = torch.tensor([get_training_rank(row) for row in rows])
    topics = build_topic_targets(rows)
    data = _TrainingData(inputs, three_genres, ranks, topics, torch.from_numpy(folds))
    # No title is in the last fold, so its fit is the final one.
    for fold, network in enumerate(track_progress(networks, "Fitting plots and certificates")):
        _fit_heads(network, data, data.folds != fold, epochs)
    _fit_fusion(networks, data, dialogue)
    return MetadataFit(raters[:-1], raters[-1])


@dataclass(frozen=True)
class _TrainingData:
    inputs: MetadataInputs
    three_genres: Tensor
    ranks: Tensor  # -1 if unlabelled
    topics: Tensor
    folds: Tensor

    def augment_rows(self, rows: Tensor, plot_dropout: float) -> MetadataInputs:
        """Return the inputs of `rows` with evidence removed at random, as it is in use."""
        batch = self.inputs.select_rows(rows)

        def draw_mask(probability: float) -> Tensor:
            return torch.rand(len(rows), 1) < probability

        genres = torch.where(draw_mask(0.7), self.three_genres[rows], batch.genres)
        # Wikidata lists few of a title's certificates, and IMDb all of them.
        order = torch.rand_like(batch.certificates) * batch.certificates
        cutoff = order.max(1, keepdim=True).values * torch.rand(len(rows), 1).mul(1.4).clamp(max=1)
        official = batch.official * draw_mask(0.75)
        official[:, CLASS_COUNT:] *= draw_mask(0.8)
        return batch._replace(
            has_plot=batch.has_plot * draw_mask(1 - plot_dropout),
            certificates=batch.certificates * (order >= cutoff),
            genres=genres * draw_mask(0.85),
            runtime=batch.runtime * draw_mask(0.6),
            official=official,
        )


def _build_certificate_vocabulary(rows: Sequence[ManifestRow]) -> CertificateVocabulary:
    counts = Counter(
        key
        for row in rows
        if get_training_rank(row) >= 0
        for key in {normalize_certificate(*one) for one in row.certificates if one[0] != "US"}
    )
    keys = [key for key in counts if counts[key] >= MIN_LABEL_COUNT or any(map(str.isdigit, key))]
    return CertificateVocabulary(sorted(keys) if counts.total() >= MIN_TITLES and keys else [""])


def _fit_heads(
    network: MetadataNetwork, data: _TrainingData, is_training: Tensor, epochs: int
) -> None:
    has_plot = data.inputs.has_plot[:, 0] > 0
    is_labelled = is_training & (data.ranks >= 0)
    if (plot_features := data.inputs.plot[has_plot & is_labelled]).shape[0] > 1:
        network.plot_mean.copy_(plot_features.mean(0))
        network.plot_std.copy_(plot_features.std(0).clamp(min=0.02))
        # Word counts are mostly zero; scaling them up would make each word an outlier.
        network.plot_std[-(NO_GROUP + 1) :].clamp_(min=1)

    def fit_module(
        module: nn.Module,
        mask: Tensor,
        compute_loss: Callable[[Tensor], Tensor],
        step_count: int,
        penalty: float,
    ) -> None:
        rows = mask.nonzero()[:, 0]
        if not len(rows):
            return

        def compute_penalized_loss() -> Tensor:
            matrices = (weight for weight in module.parameters() if weight.dim() > 1)
            squared_norm = sum(matrix.square().sum() for matrix in matrices)
            batch = rows[torch.randint(len(rows), (BATCH_SIZE,))]
            return compute_loss(batch) + penalty / len(rows) * squared_norm

        optimize_parameters(module, compute_penalized_loss, step_count, 0.01)
        module.requires_grad_(False)

    def compute_rating_loss(rows: Tensor) -> Tensor:
        logits = network.compute_rating_logits(data.augment_rows(rows, 0.12))
        return functional.cross_entropy(logits, data.ranks[rows])

    def compute_certificate_loss(rows: Tensor) -> Tensor:
        batch = data.augment_rows(rows, 0.3)
        logits = network.compute_rating_logits(batch) + network.certificates(batch.certificates)
        return functional.cross_entropy(logits, data.ranks[rows])

    def compute_topic_loss(rows: Tensor) -> Tensor:
        batch = data.augment_rows(rows, 0)
        noise = 0.3 * network.plot_std * torch.randn_like(batch.plot)
        logits = network.compute_topic_logits(batch._replace(plot=batch.plot + noise))
        return functional.cross_entropy(logits.flatten(0, 1), data.topics[rows].flatten())

    fit_module(network.ratings, is_labelled, compute_rating_loss, 40 * epochs, 3)
    has_certificates = is_labelled & data.inputs.certificates.any(1)
    fit_module(network.certificates, has_certificates, compute_certificate_loss, 10 * epochs, 0.4)
    has_topics = is_training & has_plot & (data.topics != UNLABELLED).all(1)
    if has_topics.sum() >= MIN_TITLES:
        fit_module(network.topics, has_topics, compute_topic_loss, 10 * epochs, 1.2)
        network.has_topics.fill_(True)
    network.requires_grad_(False)


def _fit_fusion(
    networks: Sequence[MetadataNetwork],
    data: _TrainingData,
    dialogue: Mapping[int, Sequence[float]],
) -> None:
    """Fit each basis's correction on the outputs of networks that did not see the title."""
    probabilities = torch.full((len(data.ranks), CLASS_COUNT), torch.nan)
    for index, row in dialogue.items():
        probabilities[index] = torch.tensor(row)
    for basis in range(1, 2 * HAS_DIALOGUE):
        evidence_bits = basis & (HAS_PLOT | HAS_CERTIFICATES)
        has_evidence = data.inputs.get_basis_indices() & evidence_bits == evidence_bits
        mask = has_evidence & (data.ranks >= 0)
        if basis & HAS_DIALOGUE:
            mask &= ~probabilities[:, 0].isnan()
        if not evidence_bits or mask.sum() < MIN_TITLES:
            continue
        # Certificates are subsampled, so each title is used with several draws.
        draw_count = 4 if basis & HAS_CERTIFICATES else 1
        parts = []
        for fold, network in enumerate(networks[:-1]):
            rows = (mask & (data.folds == fold)).nonzero()[:, 0].repeat(draw_count)
            batch = data.augment_rows(rows, 0 if basis & HAS_PLOT else 1)
            batch = batch._replace(certificates=batch.certificates * bool(basis & HAS_CERTIFICATES))
            scripts = probabilities[rows] if basis & HAS_DIALOGUE else None
            parts.append((rows, *network.build_fusion_inputs(batch, scripts)))
        rows, offsets, design = (torch.cat(column) for column in zip(*parts, strict=True))
        sizes = [FUSION_CORE_SIZE, design.shape[1] - FUSION_CORE_SIZE - 1, 1]
        penalty = draw_count * np.repeat(FUSION_PENALTIES, sizes)[:, None]
        bounds = np.full((design.shape[1], CLASS_COUNT), -np.inf)
        for fold, network in enumerate(networks):
            is_training = data.folds[rows] != fold
            network.fusion[basis] = fit_ordinal_regression(
                design[is_training].double().numpy(),
                data.ranks[rows][is_training].numpy(),
                penalty,
                bounds,
                offsets[is_training].double().numpy(),
            )
