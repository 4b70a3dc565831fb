"""Fits the heads on leave-one-out term scores."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import optimize, special
from torch import Tensor, nn
from torch.nn import functional

from ml.manifest import ManifestRow
from ml.rater.features import F_WORD, F_WORD_THRESHOLDS
from ml.rater.network import (
    CLASS_COUNT,
    ENSEMBLE_SIZE,
    ORDINAL_BASIS,
    SEVERITY_FEATURE_COUNT,
    Calibration,
    Ensemble,
    Head,
    HeadInputs,
    Heads,
    LinearHead,
)
from ml.rater.topics import LOW_SIGNAL_TOPICS
from ml.scale import TOPICS

UNLABELLED = -100
EPOCHS = 50
BATCHES_PER_EPOCH = 6
LEARNING_RATE = 0.02
WEIGHT_PENALTY = 0.002
# Many films have no genres, so the heads are also trained without them.
GENRE_DROPOUT = 0.25
NOISE_SCALE = 0.25


def build_topic_targets(rows: Sequence[ManifestRow]) -> Tensor:
    return torch.tensor([[row.topics.get(topic, UNLABELLED) for topic in TOPICS] for row in rows])


def fit_heads(inputs: HeadInputs, ratings: Tensor, topics: Tensor, epochs: int) -> Heads:
    """`ratings` is [B], and `topics` is [B, TOPICS] with UNLABELLED for a missing level."""
    heads = Heads(inputs.scores.shape[1])
    _fit_ensemble(heads.ensemble, inputs, ratings[:, None], epochs)
    _fit_linear(heads.linear, inputs, ratings)
    _fit_linear(heads.guard, inputs, ratings)
    labelled = (topics != UNLABELLED).any(1)
    if labelled.sum() > 1:
        topic_inputs = inputs.adapt_for_topics().select_rows(labelled)
        _fit_ensemble(heads.topics, topic_inputs, topics[labelled], epochs)
        heads.level_weights.copy_(_compute_level_weights(topics))
    return heads.requires_grad_(False)


def fit_calibration(logits: Tensor, action: Tensor, ratings: Tensor) -> Calibration:
    """Fit a Calibration to the rating head's out-of-fold `logits`."""
    calibration = Calibration()

    def compute_loss() -> Tensor:
        loss = functional.cross_entropy(calibration(logits, action), ratings, reduction="sum")
        penalty = (
            calibration.sharpness.square().sum()
            + 0.5 * calibration.bias.square().sum()
            + 20 * calibration.action.square().sum()
        )
        return (loss + penalty) / max(len(ratings), 1)

    optimize_parameters(calibration, compute_loss, 100, 0.05)
    return calibration.requires_grad_(False)


def _fit_standardization(head: Head, inputs: HeadInputs) -> Tensor:
    features = head.get_numeric_features(inputs)
    std = features.std(0)
    head.mean.copy_(features.mean(0))
    head.spread.copy_(torch.where(std > 1e-3, std, 1))
    return std


def _fit_ensemble(head: Ensemble, inputs: HeadInputs, labels: Tensor, epochs: int) -> None:
    std = _fit_standardization(head, inputs)
    nn.init.normal_(head.inner, std=0.5 / len(head.inner) ** 0.5)
    nn.init.normal_(head.outer, std=0.1)
    score_noise, count_noise = (NOISE_SCALE * std).split([head.scores, SEVERITY_FEATURE_COUNT])

    def compute_loss() -> Tensor:
        rows = torch.randint(len(labels), (max(len(labels) // BATCHES_PER_EPOCH, 32),))
        batch = inputs.select_rows(rows)
        batch = batch._replace(
            genres=batch.genres * (torch.rand(len(rows), 1) > GENRE_DROPOUT),
            scores=batch.scores + torch.randn_like(batch.scores) * score_noise,
            severity=batch.severity + torch.randn_like(batch.severity) * count_noise,
        )
        logits = head(batch).flatten(0, 2)
        loss = functional.cross_entropy(logits, labels[rows].flatten().repeat(ENSEMBLE_SIZE))
        squared_norm = (head.inner.square().sum() + head.outer.square().sum()) / ENSEMBLE_SIZE
        return loss + WEIGHT_PENALTY * squared_norm

    optimize_parameters(head, compute_loss, epochs * BATCHES_PER_EPOCH, LEARNING_RATE)


def _fit_linear(head: LinearHead, inputs: HeadInputs, ratings: Tensor) -> None:
    _fit_standardization(head, inputs)
    severity_slice = slice(2 * head.scores, 2 * head.scores + SEVERITY_FEATURE_COUNT)
    # Era and f-words have large, certain effects; each of the other inputs adds a little.
    penalty = np.full((head.weight.shape[1], 1), 10.0)
    penalty[severity_slice][F_WORD] = penalty[severity_slice][-len(F_WORD_THRESHOLDS) :] = 1
    penalty[severity_slice.stop :] = 5
    penalty[-1 - inputs.era.shape[1] :] = 1
    penalty[-1] = 0.05
    lower_bounds = np.full(head.weight.shape[1:], -np.inf)
    lower_bounds[severity_slice] = 0
    for weight, genres in zip(head.weight, (inputs.genres * 0, inputs.genres), strict=True):
        design = head.build_design_matrix(inputs._replace(genres=genres)).double().numpy()
        weight.copy_(fit_ordinal_regression(design, ratings.numpy(), penalty, lower_bounds))


def fit_ordinal_regression(
    design: np.ndarray,
    ratings: np.ndarray,
    penalty: np.ndarray,
    lower_bounds: np.ndarray,
    offsets: np.ndarray | float = 0,
    row_weights: np.ndarray | float = 1,
) -> Tensor:
    """Return weights [column of `design`, CLASS_COUNT] for logits that are added to `offsets`."""
    basis, targets = ORDINAL_BASIS.numpy(), np.eye(CLASS_COUNT)[ratings]
    # The optimiser converges much faster on centred inputs. The last column is the intercept.
    means = np.append(design[:, :-1].mean(axis=0), 0)
    centred = design - means

    def compute_loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weight = flat.reshape(lower_bounds.shape)
        log_probs = special.log_softmax(offsets + centred @ (weight @ basis), axis=1)
        errors = row_weights * (np.exp(log_probs) - targets)
        gradient = centred.T @ errors @ basis.T + 2 * penalty * weight
        loss = (penalty * weight**2).sum() - (row_weights * log_probs * targets).sum()
        return loss, gradient.ravel()

    bounds = optimize.Bounds(lower_bounds.ravel())
    result = optimize.minimize(
        compute_loss_and_gradient, np.zeros(lower_bounds.size), jac=True, bounds=bounds, tol=1e-6
    )
    weight = result.x.reshape(lower_bounds.shape)
    weight[-1] -= means @ weight
    return torch.from_numpy(weight)


def _compute_level_weights(topics: Tensor) -> Tensor:
    """Upweight rare levels, except level 0 of LOW_SIGNAL_TOPICS."""
    counts = (topics[:, :, None] == torch.arange(CLASS_COUNT)).sum(0)
    weights = (counts + 1).rsqrt() * counts.any(1, keepdim=True)
    for topic in map(TOPICS.index, LOW_SIGNAL_TOPICS):
        weights[topic, 0] = weights[topic, :2].min()
    return weights


def optimize_parameters(
    module: nn.Module, compute_loss: Callable[[], Tensor], step_count: int, learning_rate: float
) -> None:
    """Run Adam, with a learning rate that decays linearly to zero."""
    optimiser = torch.optim.Adam(module.parameters(), learning_rate)
    for step in range(step_count):
        optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / step_count)
        optimiser.zero_grad()
        compute_loss().backward()
        optimiser.step()
