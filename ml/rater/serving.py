"""Runs the shipped model on one script, or on a batch of titles without scripts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from ml.rater import explanation, features
from ml.rater.episodes import EPISODE_RISKS, EpisodeHead
from ml.rater.eras import apply_production_era, get_production_weight, set_own_era
from ml.rater.features import Vocabulary
from ml.rater.metadata import DialogueEstimate, MetadataRater
from ml.rater.network import HeadInputs, RaterNetwork
from ml.rater.topics import choose_levels
from ml.scripts.script import Script
from ml.storage import ModelInfo
from ml.types import Estimate, Facts

# In a script longer than its film, mild text could dilute severe text, so windows are scored too.
# Their weight rises from 0 to 1 over these ranges, so that no one length makes a rating jump.
OVERLONG_RUNTIME_RATIOS = (1.1, 1.2)
# These apply when the running time is unknown.
OVERLONG_MINUTES = (150, 180)
OVERLONG_WORD_COUNTS = (15_000, 27_000)


@dataclass(frozen=True)
class Rater:
    info: ModelInfo
    vocabulary: Vocabulary
    network: RaterNetwork
    # None if the model was trained without such evidence.
    metadata: MetadataRater | None = None
    episodes: EpisodeHead | None = None

    def estimate(self, script: Script, facts: Facts) -> Estimate:
        dialogue = self.estimate_dialogue(script, facts)
        if self.metadata and (facts.plot or facts.certificates):
            plot = self.metadata.encode_plot(facts.plot)
            if fused := self.metadata.estimate_titles([facts], [plot], [dialogue])[0]:
                return fused
        return apply_dialogue_era(dialogue, facts)

    def estimate_metadata(self, titles: Sequence[Facts]) -> list[Estimate | None]:
        if not (self.metadata and titles):
            return [None] * len(titles)
        plots = [self.metadata.encode_plot(facts.plot) for facts in titles]
        return self.metadata.estimate_titles(titles, plots)

    @torch.inference_mode()
    def estimate_dialogue(self, script: Script, facts: Facts) -> DialogueEstimate:
        text = self.vocabulary.encode_script(script)
        group_counts = text.count_groups()
        word_count = int(group_counts[features.SPOKEN].sum())
        window_weight = _get_window_weight(script, facts, word_count)
        windows = [text, *(text.split_windows() if window_weight else [])]
        terms = [[*map(torch.from_numpy, self.vocabulary.count_terms(one))] for one in windows]
        scores = torch.stack([self.network.scorer(*one) for one in terms])
        heads, episodes = self.network.heads, self.episodes if facts.kind != "film" else None

        def run_heads(facts: Facts) -> tuple[np.ndarray, np.ndarray]:
            # Every window uses the whole script's group counts.
            counts, titles = np.array([group_counts] * len(windows)), [facts] * len(windows)
            inputs = build_inputs(scores, counts, titles, [script.kind] * len(windows))
            ratings, topics = heads(inputs)
            if episodes:
                logits, years = heads.compute_logits(inputs), [facts.year] * len(windows)
                ratings = episodes(episodes.build_features(inputs, logits, years), inputs.genres)
            cumulative = ratings.numpy().cumsum(1)
            blended = cumulative[0] + window_weight * (cumulative.min(0) - cumulative[0])
            return np.diff(blended, prepend=0), topics[0].numpy()

        ratings, topics = run_heads(replace(facts, as_issued_in=None) if episodes else facts)
        levels, ceilings = choose_levels(topics, heads.level_weights.numpy(), group_counts)
        weights = explanation.compute_line_weights(text, len(script.lines))
        mean, std = (b.numpy()[: scores.shape[1]] for b in (heads.linear.mean, heads.linear.spread))
        estimate = Estimate(
            ratings.tolist(),
            levels or None,
            ceilings or None,
            explanation.select_evidence(script, weights, levels),
            explanation.build_timeline(script, weights),
            weights,
            drivers=explanation.list_drivers((scores[0].numpy() - mean) / std, word_count, facts),
        )
        if episodes:
            estimate = replace(estimate, ceiling_risks=EPISODE_RISKS)
        elif get_production_weight(facts):
            ratings, _ = run_heads(set_own_era(facts))
        return DialogueEstimate(estimate, own_era=ratings)


def apply_dialogue_era(dialogue: DialogueEstimate, facts: Facts) -> Estimate:
    estimate, own_era = dialogue
    if weight := get_production_weight(facts):
        probabilities = apply_production_era(np.array(estimate.probabilities), own_era, weight)
        return replace(estimate, probabilities=probabilities.tolist())
    return estimate


def _get_window_weight(script: Script, facts: Facts, word_count: int) -> float:
    is_timed = script.kind == "subtitles"
    # The 98th percentile, since the last timestamp may be an outlier.
    minutes = script.positions[len(script.positions) * 98 // 100] / 60 if is_timed else 0
    if is_timed and facts.runtime_minutes:
        measures = [(minutes / facts.runtime_minutes, OVERLONG_RUNTIME_RATIOS)]
    else:
        measures = [(minutes, OVERLONG_MINUTES), (word_count, OVERLONG_WORD_COUNTS)]
    return max(min(max((value - low) / (high - low), 0), 1) for value, (low, high) in measures)


def build_inputs(
    scores: torch.Tensor, group_counts: np.ndarray, facts: list[Facts], kinds: Sequence[str]
) -> HeadInputs:
    arrays = (
        features.build_severity_features(group_counts),
        np.array([features.build_genre_features(film_facts) for film_facts in facts]),
        np.array([features.build_era_features(film_facts) for film_facts in facts]),
        features.build_action_features(group_counts),
        np.array([kind == "screenplay" for kind in kinds]),
    )
    return HeadInputs(scores, *map(torch.from_numpy, arrays))
