"""Chooses each topic's level and ceiling."""

import numpy as np

from ml.metrics import get_quantile_index
from ml.rater.features import SOUND, SPOKEN
from ml.rater.lexicon import GROUPS
from ml.scale import TOPICS

# Dialogue predicts these poorly, so their levels and ceilings are more conservative.
LOW_SIGNAL_TOPICS = ("sex", "substances")
CEILING_QUANTILES = {topic: 0.9 if topic in LOW_SIGNAL_TOPICS else 0.8 for topic in TOPICS}
PLOT_CEILING_QUANTILE = 0.875

# Words of at least this strength set a minimum level. Each contributes its strength squared,
# and the thresholds are for mild, moderate and severe: 1, 8 and 50 f-words, for example.
MIN_STRENGTH = 1.6
LEVEL_THRESHOLDS = (4, 72, 450)
_GROUP_TOPIC_WEIGHTS = np.array(
    [
        [strength**2 * (topic == name and strength >= MIN_STRENGTH) for name in TOPICS]
        for topic, strength, _ in GROUPS.values()
    ]
)


def choose_levels(
    probabilities: np.ndarray, level_weights: np.ndarray, group_counts: np.ndarray
) -> tuple[dict[str, int], dict[str, int]]:
    """Return the levels and ceilings of the topics that have non-zero `level_weights`."""
    audible = group_counts[SPOKEN, :-1] + group_counts[SOUND, :-1]
    min_levels = np.searchsorted(LEVEL_THRESHOLDS, audible @ _GROUP_TOPIC_WEIGHTS, "right")
    predicted = np.maximum((probabilities * level_weights).argmax(axis=1), min_levels).tolist()
    levels, ceilings = {}, {}
    for index in np.flatnonzero(level_weights.any(axis=1)):
        topic = TOPICS[index]
        levels[topic] = predicted[index]
        upper_bound = get_quantile_index(probabilities[index], CEILING_QUANTILES[topic])
        ceilings[topic] = max(levels[topic], upper_bound)
    return levels, ceilings


def choose_plot_levels(
    probabilities: np.ndarray, has_topics: bool
) -> list[tuple[dict[str, int], dict[str, int]]]:
    """Return each title's levels and ceilings, from probabilities [title, topic, level]."""
    if not has_topics:
        return [({}, {})] * len(probabilities)
    cumulative = probabilities.cumsum(axis=2)[..., :-1]
    medians, ceilings = (
        (cumulative <= quantile).sum(axis=2).tolist() for quantile in (0.5, PLOT_CEILING_QUANTILE)
    )
    return [
        (dict(zip(TOPICS, levels, strict=True)), dict(zip(TOPICS, bounds, strict=True)))
        for levels, bounds in zip(medians, ceilings, strict=True)
    ]
