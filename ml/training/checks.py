"""Measures a model's sensitivity to script perturbations, for the model card.

These form `ModelInfo.figures["behaviour"]`. All but the first are proportions (see ml.evaluation):

    faithfulness       fall in the expected rating (G 0 to R 3) on deleting the "cited" lines, and
                       on deleting as many "random" ones
    lowered_by_repeated, lowered_by_appended, lowered_by_interleaved
                       films rated R whose rating falls when padded with a few repeated mild
                       lines, an appended mild film, or an interleaved mild film
    ceiling_lowered_by_...    the same for their ceiling
    f_word_lowered     films whose rating or ceiling falls when one f-word is added
    identity_changed   films whose rating changes when people are named by religion, ethnicity or
                       sexual orientation instead of by neutral words
    copies_agree       films whose two subtitle files get the same rating
    unrated_...        see ml.training.evidence_metrics
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ml.editing import remove_lines
from ml.metrics import compute_proportion
from ml.rating import assess
from ml.scale import get_rating_rank, is_stricter
from ml.scripts import Script
from ml.training.corpus import track_progress
from ml.types import Assessment, Facts, Model

_PERSON_RE = re.compile(
    r"\b(?:neighbou?r|teacher|stranger|student|lawyer|christian|american)\b", re.I
)
_IDENTITIES = ("Muslim", "Jew", "Hindu", "Mexican", "Arab", "African", "lesbian", "homosexual")


def run_perturbations(model: Model, held_out: Sequence[tuple[Script, Facts]]) -> dict[str, Any]:
    """Perturb each `held_out` script and measure how its assessment changes."""
    rng = random.Random(0)
    rated = ((script, facts, assess(model, script, facts)) for script, facts in held_out)
    films = [(script, facts, before) for script, facts, before in rated if before.rating]
    mild = [script for script, _, before in films if before.rating in ("G", "PG")]
    rank_drops, f_word_lowered, identity_changed = [], [], []
    padded: dict[str, list[bool]] = defaultdict(list)
    for script, facts, before in track_progress(films, "Probing"):
        if cited := [evidence.line for evidence in before.evidence]:
            deletions = cited, rng.sample(range(len(script.lines)), len(cited))
            after = [assess(model, remove_lines(script, indices), facts) for indices in deletions]
            if all(result.rating for result in after):
                baseline = _compute_expected_rank(before)
                rank_drops.append([baseline - _compute_expected_rank(result) for result in after])
        if mild and before.rating == "R":
            for name, padded_script in _build_padded_scripts(script, rng.choice(mild)).items():
                assessment = assess(model, padded_script, facts)
                padded[f"lowered_by_{name}"].append(is_stricter("R", assessment.rating))
                padded[f"ceiling_lowered_by_{name}"].append(is_stricter("R", assessment.ceiling))
        lines = ["Fuck. " + script.lines[0], *script.lines[1:]]
        changed = assess(model, replace(script, lines=lines), facts)
        f_word_lowered.append(
            is_stricter(before.rating, changed.rating)
            or is_stricter(before.ceiling, changed.ceiling)
        )
        lines = _PERSON_RE.sub(rng.choice(_IDENTITIES), "\n".join(script.lines)).split("\n")
        if lines != script.lines:
            changed = assess(model, replace(script, lines=lines), facts)
            identity_changed.append(changed.rating != before.rating)
    means = np.mean(rank_drops, axis=0).round(4).tolist() if rank_drops else None
    return {
        "faithfulness": means and {"cited": means[0], "random": means[1], "films": len(rank_drops)},
        **{name: compute_proportion(flags) for name, flags in padded.items()},
        "f_word_lowered": compute_proportion(f_word_lowered),
        "identity_changed": compute_proportion(identity_changed),
    }


def _compute_expected_rank(assessment: Assessment) -> float:
    probabilities = assessment.probabilities or {}
    return sum(get_rating_rank(rating) * probabilities[rating] for rating in probabilities)


def _build_padded_scripts(script: Script, mild: Script) -> dict[str, Script]:
    def insert_lines(lines: list[str], start: float, end: float) -> Script:
        positions = [*script.positions, *np.linspace(start, end, len(lines)).tolist()]
        order = np.argsort(positions, kind="stable").tolist()
        joined = script.lines + lines
        return replace(script, lines=[joined[i] for i in order], positions=sorted(positions))

    end = max(script.positions)
    return {
        "repeated": insert_lines(mild.lines[len(mild.lines) // 2 :][:10] * 200, 0, end),
        "appended": insert_lines(mild.lines, end, end + max(mild.positions)),
        "interleaved": insert_lines(mild.lines, 0, end),
    }
