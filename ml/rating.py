"""The model-independent rules that turn an Estimate into an Assessment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np

from ml.metrics import get_quantile_index
from ml.scale import RATINGS, TV_RATINGS
from ml.scripts import Script, UnreadableScript, read_script
from ml.scripts.coverage import estimate_truncation, find_coverage_gap
from ml.text.language import detect_foreign_language
from ml.text.tokenization import tokenize_script
from ml.types import Assessment, Estimate, Facts, MetadataModel, Model

# The board's practice: one f-word means at least PG-13, and more than a few mean R. Each row reads:
# from this many words of these kinds, the least chance of (PG or stricter, PG-13 or stricter, R).
_COARSE_KINDS = ("profanity", "obscenity", "slur", "bleep")
FLOOR = (
    (1, ("f-word",), (0.99, 0.95, 0.0)),
    (2, ("f-word",), (0.99, 0.98, 0.1)),
    (5, ("f-word",), (1.0, 0.99, 0.55)),
    (10, ("f-word",), (1.0, 1.0, 0.95)),
    (1, _COARSE_KINDS, (0.9, 0.0, 0.0)),
    (5, _COARSE_KINDS, (0.98, 0.2, 0.0)),
    (10, _COARSE_KINDS, (0.99, 0.6, 0.0)),
    (1, ("slur",), (0.95, 0.2, 0.0)),
    (4, ("slur", "obscenity"), (0.98, 0.6, 0.0)),
)
# Before this year the board let all of these pass at PG.
FLOOR_START_YEAR = 1990

# A script with a coverage gap is rated only if the probability of R is at least this.
MIN_PARTIAL_R_PROBABILITY = 0.9
# A partial script of this many words that points to R overrules a milder plot.
MIN_PARTIAL_WORDS = 1200
# Without dialogue PG-13 is often a mere hedge between PG and R, so it is a floor only when sure.
MIN_METADATA_PG13_FLOOR = 0.985

_NO_EVIDENCE = (
    "There is no script, no English plot summary of a few sentences, and no known certificate."
)
_FLOOR_DRIVER = "the number of coarse words, which the board counts"
STRONG_LANGUAGE = "uses of strong language"
_COUNT_PHRASES = {
    "f-word": STRONG_LANGUAGE,
    "obscenity": "crude sexual words",
    "slur": "slurs",
    "profanity": "milder swear words",
    "bleep": "bleeped words",
}
_NO_FACTS = Facts()


@dataclass(frozen=True)
class ScriptAnalysis:
    """The properties of a script that the rules read, independent of the model."""

    foreign_language: str | None = None
    coverage_gap: str | None = None  # why the script cannot prove a film mild
    # By ml.profanity.classify_profanity.
    coarse_words: Counter[str] = field(default_factory=Counter)
    word_count: int = 0
    truncation: float = 0  # from ml.scripts.coverage.estimate_truncation


def assess(model: Model, script: Script | None, facts: Facts = _NO_FACTS) -> Assessment:
    """Assess a title from all of its evidence. If `script` is inconclusive, the rest decides."""
    if script is None:
        return assess_metadata(model, [facts])[0]
    analysis = analyse_script(script, facts)
    is_readable = analysis.foreign_language is None and analysis.word_count > 0
    estimate = model.estimate(script, facts) if is_readable else None
    assessment = build_assessment(estimate, analysis, facts, model.info.version)
    if assessment.rating or not (fallback := _estimate_metadata(model, [facts])[0]):
        return assessment
    if estimate and analysis.word_count >= MIN_PARTIAL_WORDS and estimate.probabilities[-1] >= 0.5:
        cumulative = np.cumsum([fallback.probabilities, estimate.probabilities], axis=1).min(axis=0)
        fallback = replace(fallback, probabilities=np.diff(cumulative, prepend=0).tolist())
    # The script's coarse words still set a floor.
    analysis = ScriptAnalysis(coarse_words=analysis.coarse_words)
    result = build_assessment(fallback, analysis, facts, assessment.model)
    return replace(result, reason=assessment.reason)


def assess_metadata(model: Model, titles: Sequence[Facts]) -> list[Assessment]:
    """Assess titles that have no script, from their plots and certificates."""
    analysis, version = ScriptAnalysis(), model.info.version
    reason = _NO_EVIDENCE if model.info.config.get("evidence") else "This model needs a script."
    return [
        build_assessment(estimate, analysis, facts, version)
        if estimate
        else Assessment("abstained", reason=reason, model=version)
        for estimate, facts in zip(_estimate_metadata(model, titles), titles, strict=True)
    ]


def _estimate_metadata(model: Model, titles: Sequence[Facts]) -> list[Estimate | None]:
    if isinstance(model, MetadataModel):
        return model.estimate_metadata(titles)
    return [None] * len(titles)


def assess_bytes(model: Model, data: bytes, facts: Facts = _NO_FACTS) -> Assessment:
    try:
        return assess(model, read_script(data), facts)
    except UnreadableScript as error:
        return Assessment("error", reason=str(error), model=model.info.version)


def analyse_script(script: Script, facts: Facts = _NO_FACTS) -> ScriptAnalysis:
    words = tokenize_script(script)
    return ScriptAnalysis(
        detect_foreign_language(script),
        find_coverage_gap(
            script, len(words), facts.runtime_minutes, facts.kind, facts.min_runtime_minutes
        ),
        words.coarse_counts,
        len(words),
        estimate_truncation(script, facts.runtime_minutes, facts.kind),
    )


def build_assessment(
    estimate: Estimate | None, analysis: ScriptAnalysis, facts: Facts, version: str | None = None
) -> Assessment:
    """Apply the rules to an estimate, which is None if the model had nothing to read."""
    if language := analysis.foreign_language:
        reason = f"All or much of this is in {language}. Matinee needs English subtitles."
        return Assessment("abstained", reason=reason, model=version)
    if estimate is None:
        return Assessment("abstained", reason=analysis.coverage_gap, model=version)

    counts = analysis.coarse_words
    probabilities = worst_case = np.asarray(estimate.probabilities, float)
    if counts and (facts.as_issued_in or FLOOR_START_YEAR) >= FLOOR_START_YEAR:
        probabilities = apply_floor(probabilities, counts)
        # Any hidden word may be an f-word, so the ceiling assumes that each one is.
        worst_case = apply_floor(probabilities, counts + Counter({"f-word": counts["bleep"]}))
    if analysis.coverage_gap and probabilities[-1] < MIN_PARTIAL_R_PROBABILITY:
        return Assessment("abstained", reason=analysis.coverage_gap, model=version)

    # The probabilities of exceeding G, PG and PG-13.
    exceedances = [1 - total for total in accumulate(probabilities[:-1].tolist())]
    median = sum(exceedance >= 0.5 for exceedance in exceedances)
    # The likeliest rating, unless the film is more likely than not to be stricter than that.
    rating = max(int(probabilities.argmax()), median)
    is_unsure_pg13 = median == 2 and exceedances[1] < MIN_METADATA_PG13_FLOOR
    if is_unsure_pg13 and "dialogue" not in estimate.basis:
        median = 1
    ceiling = max(rating, _get_ceiling(worst_case, estimate.ceiling_risks, analysis.truncation))
    is_unexplained = estimate.topics and rating >= 2 and rating > max(estimate.topics.values())
    is_floored = is_unexplained and _is_set_by_floor(rating, counts)
    return Assessment(
        "rated",
        RATINGS[rating],
        RATINGS[ceiling],
        dict(zip(RATINGS, probabilities.round(4).tolist(), strict=True)),
        estimate.topics,
        estimate.evidence,
        model=version,
        # Part of a film says nothing about what the rest holds, so it clears no limit on a topic.
        topic_ceilings=None if analysis.coverage_gap else estimate.topic_ceilings,
        counts={phrase: counts[kind] for kind, phrase in _COUNT_PHRASES.items() if counts[kind]},
        timeline=estimate.timeline,
        basis=list(estimate.basis),
        floor=RATINGS[median],
        tv_rating=TV_RATINGS[rating] if facts.kind == "episode" else None,
        plot_evidence=estimate.plot_evidence,
        drivers=([_FLOOR_DRIVER] if is_floored else estimate.drivers) if is_unexplained else [],
    )


def _is_set_by_floor(rank: int, coarse_words: Counter[str]) -> bool:
    """Return True if `coarse_words` would give even a certain G the rating of this `rank`."""
    return get_quantile_index(apply_floor(np.eye(len(RATINGS))[0], coarse_words), 0.5) >= rank


def _get_ceiling(probabilities: np.ndarray, risks: Sequence[float], truncation: float) -> int:
    # Subtitles that may be cut short clear no PG limit, and a PG-13 limit at half the usual risk.
    factors = (1 - truncation, 1 - truncation, 1 - truncation / 2)
    steps = zip(accumulate(probabilities[:-1].tolist()), risks, factors, strict=True)
    exceeded = [1 - total > risk * factor or not factor for total, risk, factor in steps]
    return max((index + 1 for index, flag in enumerate(exceeded) if flag), default=0)


def apply_floor(probabilities: np.ndarray, coarse_words: Counter[str]) -> np.ndarray:
    """Move probability to stricter ratings, just enough to meet every row of FLOOR that applies."""
    floors = [
        floor
        for min_count, kinds, floor in FLOOR
        if sum(coarse_words[kind] for kind in kinds) >= min_count
    ]
    if not floors:
        return probabilities
    at_least = np.maximum(probabilities[::-1].cumsum()[-2::-1], np.max(floors, axis=0)).clip(max=1)
    return np.abs(np.diff([1, *at_least, 0]))
