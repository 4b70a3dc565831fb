"""The network. Shapes in comments: B scripts, S scores."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.rater.features import ERA_END_YEARS, F_WORD_THRESHOLDS, GENRES
from ml.rater.lexicon import GROUP_NAMES
from ml.scale import RATINGS, TOPICS

CLASS_COUNT = len(RATINGS)
SEVERITY_FEATURE_COUNT = len(GROUP_NAMES) + len(F_WORD_THRESHOLDS)
FACTS_FEATURE_COUNT = len(GENRES) + 1 + len(ERA_END_YEARS) + 1
ENSEMBLE_SIZE, HIDDEN_SIZE = 8, 24
# Maps one overall-severity output and three threshold outputs to the class logits.
ORDINAL_BASIS = torch.tensor([[0.0, 1, 2, 3], [0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]])


class HeadInputs(NamedTuple):
    """The heads' features for B scripts. ml.rater.features describes each field."""

    scores: Tensor  # [B, S], from TermScorer
    severity: Tensor
    genres: Tensor
    era: Tensor
    action: Tensor
    is_screenplay: Tensor  # [B]

    def select_rows(self, rows: Tensor) -> HeadInputs:
        return HeadInputs(*(tensor[rows] for tensor in self))

    def adapt_for_topics(self) -> HeadInputs:
        """Zero `era`, since all topic labels are recent, and merge `action` into `severity`."""
        action = functional.pad(self.action, (0, len(F_WORD_THRESHOLDS)))
        severity = torch.maximum(self.severity, action)
        return self._replace(severity=severity, era=self.era * 0)


class TermScorer(nn.Module):
    """Computes linear scores of a script's TF-IDF vector, and the log of its L2 norm."""

    def __init__(self, term_count: int, score_count: int) -> None:
        super().__init__()
        self.rarity = nn.Buffer(torch.empty(term_count, dtype=torch.float16))
        self.weight = nn.Buffer(torch.empty(term_count, score_count - 1, dtype=torch.float16))
        # The minimum norm. Without it, a few lines would be scaled up to a whole film.
        self.shortest = nn.Buffer(torch.ones(()))

    def forward(self, terms: Tensor, log_counts: Tensor) -> Tensor:
        values = log_counts * self.rarity.index_select(0, terms)
        norm = values.norm().clamp(min=self.shortest)
        scores = values @ self.weight.index_select(0, terms).float() / norm
        return torch.cat([scores, norm.log()[None]])  # [S]


class Head(nn.Module):
    """Maps HeadInputs to logits."""

    def __init__(self, score_count: int) -> None:
        super().__init__()
        self.scores = score_count  # the number of leading term scores that it uses
        self.mean = nn.Buffer(torch.zeros(score_count + SEVERITY_FEATURE_COUNT))
        self.spread = nn.Buffer(torch.ones(score_count + SEVERITY_FEATURE_COUNT))

    def get_numeric_features(self, inputs: HeadInputs) -> Tensor:
        return torch.cat([inputs.scores[:, : self.scores], inputs.severity], 1)

    def build_features(self, inputs: HeadInputs) -> Tensor:
        standardized = (self.get_numeric_features(inputs) - self.mean) / self.spread
        return torch.cat([standardized, 1.5 * inputs.genres, 3 * inputs.era], 1)


class LinearHead(Head):
    """Ordinal regression with non-negative weights on the severity features."""

    def __init__(self, score_count: int) -> None:
        super().__init__(score_count)
        # One set of weights for films without genres, and one for films with them.
        input_size = 2 * score_count + SEVERITY_FEATURE_COUNT + FACTS_FEATURE_COUNT + 1
        self.weight = nn.Buffer(torch.zeros(2, input_size, CLASS_COUNT))

    def build_design_matrix(self, inputs: HeadInputs) -> Tensor:
        features = self.build_features(inputs)
        # The scores are also included after a ReLU: the most severe topic determines the rating,
        # and a low score in another does not offset it.
        rectified = features[:, : self.scores].relu()
        return torch.cat([rectified, features, torch.ones(len(features), 1)], 1)

    def forward(self, inputs: HeadInputs) -> Tensor:
        without_genres, with_genres = self.build_design_matrix(inputs) @ self.weight @ ORDINAL_BASIS
        return torch.lerp(without_genres, with_genres, inputs.genres[:, -1:])  # [B, CLASS_COUNT]


class Ensemble(Head):
    """ENSEMBLE_SIZE networks with one hidden layer each, evaluated as one batch."""

    def __init__(self, score_count: int, scale_count: int) -> None:
        super().__init__(score_count)
        input_size = score_count + SEVERITY_FEATURE_COUNT + FACTS_FEATURE_COUNT
        output_size = scale_count * CLASS_COUNT
        self.inner = nn.Parameter(torch.zeros(input_size, ENSEMBLE_SIZE * HIDDEN_SIZE))
        self.inner_bias = nn.Parameter(torch.zeros(ENSEMBLE_SIZE * HIDDEN_SIZE))
        self.outer = nn.Parameter(torch.zeros(ENSEMBLE_SIZE, HIDDEN_SIZE, output_size))
        self.outer_bias = nn.Parameter(torch.zeros(output_size))

    def forward(self, inputs: HeadInputs) -> Tensor:
        hidden = torch.addmm(self.inner_bias, self.build_features(inputs), self.inner).tanh()
        hidden = hidden.view(-1, ENSEMBLE_SIZE, HIDDEN_SIZE).transpose(0, 1)
        raw = torch.baddbmm(self.outer_bias, hidden, self.outer)
        return raw.unflatten(2, (-1, CLASS_COUNT)) @ ORDINAL_BASIS  # [member, B, scale, class]


class Calibration(nn.Module):
    """Temperature, bias and action-line weights, fitted on held-out scripts of one kind."""

    def __init__(self) -> None:
        super().__init__()
        self.sharpness = nn.Parameter(torch.zeros(1))
        self.bias = nn.Parameter(torch.zeros(CLASS_COUNT))
        self.action = nn.Parameter(torch.zeros(len(GROUP_NAMES)))

    def forward(self, logits: Tensor, action: Tensor) -> Tensor:
        severity = (action @ self.action)[:, None] * ORDINAL_BASIS[0]
        return logits * self.sharpness.exp() + self.bias + severity


class Heads(nn.Module):
    """The rating and topic heads that follow TermScorer."""

    ENSEMBLE_WEIGHT = 0.25
    # `guard` has fewer features than the other heads, so its odds are divided by this.
    GUARD_DISCOUNT = 5.0

    def __init__(self, score_count: int) -> None:
        super().__init__()
        self.linear = LinearHead(score_count)
        self.ensemble = Ensemble(score_count, 1)
        self.topics = Ensemble(score_count, len(TOPICS))
        self.subtitles = Calibration()
        self.screenplays = Calibration()
        # Uses no term scores, so it gives a lower bound that added text cannot reduce.
        self.guard = LinearHead(0)
        # Multiplies a topic's probabilities before the argmax over levels; 0 if untrained.
        self.level_weights = nn.Buffer(torch.zeros(len(TOPICS), CLASS_COUNT))

    def compute_logits(self, inputs: HeadInputs) -> Tensor:
        """Return the uncalibrated rating logits [B, CLASS_COUNT]."""
        ensemble = self.ensemble(inputs).mean(0)[:, 0]
        return torch.lerp(self.linear(inputs), ensemble, self.ENSEMBLE_WEIGHT)

    def forward(self, inputs: HeadInputs) -> tuple[Tensor, Tensor]:
        """Return probabilities by [B, rating] and by [B, topic, level], for scripts of one kind."""
        calibration = self.screenplays if inputs.is_screenplay[0] else self.subtitles
        ratings = calibration(self.compute_logits(inputs), inputs.action)
        guard = self.guard(inputs).softmax(1).cumsum(1)
        guard = self.GUARD_DISCOUNT * guard / (1 + (self.GUARD_DISCOUNT - 1) * guard)
        cumulative = torch.minimum(ratings.softmax(1).cumsum(1), guard)
        topics = self.topics(inputs.adapt_for_topics()).mean(0)
        return functional.pad(cumulative, (1, 0)).diff().clamp(min=0), topics.softmax(2)


class RaterNetwork(nn.Module):
    def __init__(self, term_count: int, score_count: int) -> None:
        super().__init__()
        self.scorer = TermScorer(term_count, score_count)
        self.heads = Heads(score_count)
