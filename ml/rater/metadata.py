"""Estimates titles from their plots and certificates, alone or together with their dialogue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from ml.rater import explanation, plots
from ml.rater.certificates import CertificateVocabulary, apply_age_floor
from ml.rater.eras import apply_production_era, get_production_weight, set_own_era
from ml.rater.features import Vocabulary, build_era_features
from ml.rater.metadata_network import (
    HAS_CERTIFICATES,
    HAS_PLOT,
    MetadataInputs,
    MetadataNetwork,
    build_metadata_inputs,
    stack_rows,
)
from ml.rater.network import CLASS_COUNT, TermScorer
from ml.rater.topics import choose_plot_levels
from ml.scripts.script import Script
from ml.types import Estimate, Facts

# Estimate.ceiling_risks, chosen by cross-validation for each basis.
METADATA_RISKS = (0.18, 0.21, 0.055)
FUSED_RISKS = (0.18, 0.18, 0.052)
# A shorter plot omits much, so its risks shrink in proportion to its length.
MIN_FULL_PLOT_WORDS = 100
# A rise by this much in the expected rating (G 0 to R 3) is named as one of its drivers.
MIN_DRIVER_SHIFT = 0.15


class EncodedPlot(NamedTuple):
    features: np.ndarray  # as MetadataInputs.plot
    word_count: int
    sentences: Script | None = None
    sentence_weights: np.ndarray | None = None  # [sentence, topic]


class DialogueEstimate(NamedTuple):
    estimate: Estimate
    own_era: np.ndarray  # the probabilities in the era of Facts.year, if ml.rater.eras uses them


@dataclass(frozen=True)
class MetadataRater:
    vocabulary: Vocabulary
    certificates: CertificateVocabulary
    scorer: TermScorer
    network: MetadataNetwork

    def encode_plot(self, plot: str) -> EncodedPlot | None:
        """Return None if `plot` is missing or unusable."""
        if not (plot.strip() and self.vocabulary.words[1:]):
            return None
        sentences = plots.split_plot(plot)
        text = self.vocabulary.encode_script(plots.remove_names(sentences))
        if not plots.is_usable_plot(text):
            return None
        scores = self.scorer(*map(torch.from_numpy, self.vocabulary.count_terms(text)))
        features = np.concatenate([scores.numpy(), plots.build_count_features(text)])
        weights = explanation.compute_line_weights(text, len(sentences.lines))
        return EncodedPlot(features, len(text.ids), sentences, weights)

    def build_inputs(
        self, titles: Sequence[Facts], encoded: Sequence[EncodedPlot | None]
    ) -> MetadataInputs:
        missing = self.network.plot_mean.numpy()
        features = stack_rows([plot.features if plot else missing for plot in encoded])
        has_plot = [plot is not None for plot in encoded]
        return build_metadata_inputs(titles, features, has_plot, self.certificates)

    @torch.inference_mode()
    def estimate_titles(
        self,
        titles: Sequence[Facts],
        encoded: Sequence[EncodedPlot | None],
        dialogues: Sequence[DialogueEstimate] | None = None,
    ) -> list[Estimate | None]:
        """Return an estimate for each title, or None if it has no usable plot or certificate."""
        inputs = self.build_inputs(titles, encoded)
        today = stack_rows([one.estimate.probabilities for one in dialogues]) if dialogues else None
        ratings = self.network(inputs, today).double().numpy()
        production_weights = list(map(get_production_weight, titles))
        if any(production_weights):
            eras = stack_rows([build_era_features(set_own_era(facts)) for facts in titles])
            dialogue = stack_rows([one.own_era for one in dialogues]) if dialogues else None
            own_era = self.network(inputs._replace(era=eras), dialogue).numpy()
            rows = map(apply_production_era, ratings, own_era, production_weights, strict=True)
            ratings = np.array([*rows])
        age_bands = self.network.certificates.age_bands.numpy()
        ratings = apply_age_floor(ratings, inputs.certificates.numpy(), age_bands)
        topics = self.network.compute_topic_logits(inputs).softmax(2).numpy()
        levels = choose_plot_levels(topics, bool(self.network.has_topics))

        estimates: list[Estimate | None] = []
        for index, basis_index in enumerate(inputs.get_basis_indices().tolist()):
            estimate = _build_estimate(ratings[index], *levels[index], encoded[index], basis_index)
            if dialogues:
                estimate = _add_dialogue(estimate, dialogues[index].estimate)
            estimates.append(estimate if basis_index else None)
        return estimates


def _build_estimate(
    probabilities: np.ndarray,
    levels: dict[str, int],
    ceilings: dict[str, int],
    plot: EncodedPlot | None,
    basis_index: int,
) -> Estimate:
    bits = {"plot": HAS_PLOT, "certificates": HAS_CERTIFICATES}
    basis = [name for name, bit in bits.items() if basis_index & bit]
    evidence = []
    if plot and plot.sentences and plot.sentence_weights is not None:
        evidence = explanation.select_evidence(plot.sentences, plot.sentence_weights, levels)
    risk_factor = min(plot.word_count / MIN_FULL_PLOT_WORDS, 1) if plot and basis == ["plot"] else 1
    return Estimate(
        probabilities.tolist(),
        # Certificates and genres alone say too little about any one topic.
        (levels or None) if plot else None,
        (ceilings or None) if plot else None,
        basis=basis,
        plot_evidence=evidence,
        drivers=[explanation.BASIS_DRIVERS[name] for name in basis],
        ceiling_risks=[risk * risk_factor for risk in METADATA_RISKS],
    )


def _add_dialogue(fused: Estimate, dialogue: Estimate) -> Estimate:
    shift = np.subtract(fused.probabilities, dialogue.probabilities) @ np.arange(CLASS_COUNT)
    ceilings = dialogue.topic_ceilings or fused.topic_ceilings
    if ceilings and fused.topics:
        # The plot shows events that the dialogue does not, so it can raise a topic's ceiling.
        ceilings = {topic: max(ceilings[topic], fused.topics.get(topic, 0)) for topic in ceilings}
    return replace(
        dialogue,
        probabilities=fused.probabilities,
        topics=dialogue.topics or fused.topics,
        topic_ceilings=ceilings,
        basis=["dialogue", *fused.basis],
        plot_evidence=fused.plot_evidence,
        drivers=[*(fused.drivers if shift >= MIN_DRIVER_SHIFT else ()), *dialogue.drivers],
        ceiling_risks=FUSED_RISKS,
    )
