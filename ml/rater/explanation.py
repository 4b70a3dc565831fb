"""Selects the evidence lines and builds the per-topic timeline."""

import numpy as np

from ml.rater.features import NO_GROUP, EncodedScript
from ml.rater.lexicon import GROUPS
from ml.scale import TOPICS
from ml.scripts.script import Script
from ml.types import Evidence, Facts

# Indexed by topic level.
MAX_EVIDENCE_BY_LEVEL = (0, 2, 3, 5)
# A line with a lower weight is not evidence by itself.
MIN_EVIDENCE_WEIGHT = 1.0
TIMELINE_BIN_COUNT = 24
# The sum of squared weights at which a timeline bin's intensity is about 2/3.
_SATURATION_SCALE = 16

BASIS_DRIVERS = {"plot": "its plot summary", "certificates": "its certificates in other countries"}
# The first term scores predict the topics. One this far above the mean, in deviations, is named.
_MIN_DRIVER_SCORE = 0.5
_TOPIC_DRIVERS = (
    "sex or nudity",
    "violence",
    "strong language",
    "drink or drugs",
    "frightening scenes",
)
_STRICT_GENRES = ("crime", "drama", "horror", "thriller", "war")
_QUIET_WORD_COUNT = 5000

_TOPIC_INDEX_BY_GROUP = np.array([TOPICS.index(group.topic) for group in GROUPS.values()])
_STRENGTH_BY_GROUP = np.array([group.strength for group in GROUPS.values()], float)


def compute_line_weights(text: EncodedScript, line_count: int) -> np.ndarray:
    """Return [line, topic] weights: L2 norms, so one severe word outweighs a few mild ones."""
    word_indices = np.flatnonzero(text.groups != NO_GROUP)
    groups = text.groups[word_indices]
    cells = text.lines[word_indices] * len(TOPICS) + _TOPIC_INDEX_BY_GROUP[groups]
    squares = np.bincount(cells, _STRENGTH_BY_GROUP[groups] ** 2, line_count * len(TOPICS))
    return np.sqrt(squares).reshape(line_count, len(TOPICS))


def select_evidence(script: Script, weights: np.ndarray, levels: dict[str, int]) -> list[Evidence]:
    """Return each topic's highest-weighted lines, in descending order of weight."""
    candidates = np.unique(np.flatnonzero(weights >= MIN_EVIDENCE_WEIGHT) // len(TOPICS))
    candidates = candidates[np.argsort(-weights[candidates].max(axis=1), kind="stable")]
    remaining = [MAX_EVIDENCE_BY_LEVEL[levels.get(topic, 1)] for topic in TOPICS]
    evidence: dict[str, Evidence] = {}
    topics = weights[candidates].argmax(1).tolist()
    for index, topic in zip(candidates.tolist(), topics, strict=True):
        if remaining[topic] and (line := script.lines[index]) not in evidence:
            evidence[line] = Evidence(script.format_position(index), line, TOPICS[topic], index)
            remaining[topic] -= 1
    return list(evidence.values())


def build_timeline(script: Script, weights: np.ndarray) -> dict[str, list[float]]:
    positions = np.array(script.positions, float)
    # An outlier timestamp at the end must not compress the whole film into the first bin.
    end = min(positions.max(), 1.1 * np.sort(positions)[len(positions) * 98 // 100]) + 1
    bins = (positions * TIMELINE_BIN_COUNT / end).astype(int).clip(0, TIMELINE_BIN_COUNT - 1)
    totals = np.array([np.bincount(bins, topic, TIMELINE_BIN_COUNT) for topic in weights.T**2])
    intensities = (1 - np.exp(-totals / _SATURATION_SCALE)).round(2)
    return dict(zip(TOPICS, intensities.tolist(), strict=True))


def list_drivers(standardized_scores: np.ndarray, word_count: int, facts: Facts) -> list[str]:
    """Return phrases for the inputs that point to a strict rating and that no cited line shows."""
    scores = zip(_TOPIC_DRIVERS, standardized_scores.tolist(), strict=False)
    names = [name for name, score in scores if score >= _MIN_DRIVER_SCORE]
    drivers = [f"wording typical of films with {name}" for name in names]
    if genres := [genre for genre in facts.genres if genre.lower() in _STRICT_GENRES]:
        drivers.append(f"its genre ({', '.join(genres)})")
    if word_count < _QUIET_WORD_COUNT and facts.kind == "film":
        drivers.append("sparse dialogue, which leaves more to the pictures")
    return drivers or ["its vocabulary as a whole, which resembles that of films with this rating"]
