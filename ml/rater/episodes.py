"""The head for episodes and shorts. Its four classes are ml.scale.TV_RATINGS."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.rater.features import GENRES
from ml.rater.network import CLASS_COUNT, ORDINAL_BASIS, SEVERITY_FEATURE_COUNT, HeadInputs

# Estimate.ceiling_risks, chosen by cross-validation over series.
EPISODE_RISKS = (0.18, 0.3, 0.09)
# Later series are labelled more strictly. An unknown year counts as the last of these.
YEAR_RANGE = (1990, 2020)


class EpisodeHead(nn.Module):
    """An ordinal regression on the film model's outputs.

    It has no weights for single words: with so few series, those would learn characters' names.
    """

    def __init__(self, film_score_count: int) -> None:
        super().__init__()
        size = film_score_count + CLASS_COUNT - 1 + SEVERITY_FEATURE_COUNT + 1
        self.mean = nn.Buffer(torch.zeros(size))
        self.std = nn.Buffer(torch.ones(size))
        # One set of weights for titles without genres, and one for titles with them.
        self.weight = nn.Buffer(torch.zeros(2, size + len(GENRES) + 2, CLASS_COUNT))

    @staticmethod
    def build_features(inputs: HeadInputs, film_logits: Tensor, years: list[int | None]) -> Tensor:
        year = torch.tensor([[float(year or YEAR_RANGE[1])] for year in years]).clamp(*YEAR_RANGE)
        return torch.cat([inputs.scores, film_logits.diff(), year, inputs.severity], 1)

    def build_design_matrix(self, features: Tensor, genres: Tensor) -> Tensor:
        columns = torch.cat([(features - self.mean) / self.std, genres], 1)
        return functional.pad(columns, (0, 1), value=1)

    def forward(self, features: Tensor, genres: Tensor) -> Tensor:
        design = self.build_design_matrix(features, genres)
        without_genres, with_genres = design @ self.weight @ ORDINAL_BASIS
        return torch.lerp(without_genres, with_genres, genres[:, -1:]).softmax(1)
