"""Checks that a script covers its whole title. Rating and downloading use the same policy."""

from dataclasses import dataclass

import numpy as np

from ml.scripts.script import Script

# A title card or a mistyped time at either end says nothing about what the file covers.
_OUTLIER_CUE_COUNT = 3
# The fraction of `typical_end_minutes` that must be missing for a truncation of 1.
_FULL_TRUNCATION_SHORTFALL = 0.1


@dataclass(frozen=True)
class CoveragePolicy:
    noun: str
    min_subtitle_words: int
    # Text without times needs more words, since nothing else shows that it spans the title.
    min_untimed_words: int
    # Subtitles must reach this fraction of the running time or, without one, `min_end_minutes`.
    min_end_fraction: float
    min_end_minutes: float
    # Without a running time, subtitles that end before this may be whole, or one disc of two.
    typical_end_minutes: float
    max_start_minutes: float
    max_gap_minutes: float


POLICIES = {
    "film": CoveragePolicy("film", 1200, 2000, 0.75, 55, 75, 30, 30),
    "episode": CoveragePolicy("episode", 400, 700, 0.75, 9, 18, 10, 10),
    "short": CoveragePolicy("short film", 400, 700, 0.75, 4, 4, 10, 10),
}


def get_cue_minutes(script: Script) -> np.ndarray:
    """Return the sorted start times of the cues in minutes, without outliers at either end."""
    minutes = np.sort(script.positions) / 60
    has_enough_cues = len(minutes) > 2 * _OUTLIER_CUE_COUNT
    return minutes[_OUTLIER_CUE_COUNT:-_OUTLIER_CUE_COUNT] if has_enough_cues else minutes


def estimate_truncation(script: Script, runtime_minutes: int | None, kind: str = "film") -> float:
    """Return how far subtitles of unknown running time may be cut short, from 0 (not) to 1."""
    if runtime_minutes or script.kind != "subtitles" or not script.positions:
        return 0
    typical_end = POLICIES[kind].typical_end_minutes
    shortfall = 1 - float(get_cue_minutes(script)[-1]) / typical_end
    return min(max(shortfall / _FULL_TRUNCATION_SHORTFALL, 0), 1)


def may_be_truncated(script: Script, runtime_minutes: int | None, kind: str = "film") -> bool:
    return estimate_truncation(script, runtime_minutes, kind) > 0


def find_coverage_gap(
    script: Script,
    word_count: int,
    runtime_minutes: int | None,
    kind: str = "film",
    min_runtime_minutes: int | None = None,
) -> str | None:
    """Return a message for users if `script` may cover only part of a title of this `kind`."""
    policy = POLICIES[kind]
    remedy = f"Matinee needs the whole {policy.noun} to call it mild."
    is_timed = script.kind == "subtitles"
    min_words = policy.min_subtitle_words if is_timed else policy.min_untimed_words
    if word_count < min_words:
        return f"Too little text ({word_count:,} of at least {min_words:,} words). {remedy}"
    if not is_timed:
        return None
    minutes = get_cue_minutes(script)
    gaps = np.diff(minutes, append=minutes[-1])
    gap_index = int(gaps.argmax())
    default_end = max(policy.min_end_fraction * (min_runtime_minutes or 0), policy.min_end_minutes)
    min_end = policy.min_end_fraction * runtime_minutes if runtime_minutes else default_end
    if minutes[-1] < min_end:
        total = f" of {runtime_minutes}" if runtime_minutes else ""
        part = f"end at minute {int(minutes[-1])}{total}"
    elif minutes[0] > policy.max_start_minutes:
        part = f"start at minute {int(minutes[0])}"
    elif gaps[gap_index] > policy.max_gap_minutes:
        part = f"skip from minute {int(minutes[gap_index])} to {int(minutes[gap_index + 1])}"
    else:
        return None
    return f"These subtitles {part}, so they seem to cover only part of a {policy.noun}. {remedy}"
