"""Searches for a small set of sentences whose removal meets a target rating."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from ml.editing.candidates import Candidates
from ml.editing.sentences import remove_lines, remove_sentences
from ml.rating import STRONG_LANGUAGE, assess, assess_bytes
from ml.scale import RATINGS, get_rating_rank
from ml.scripts.script import Script
from ml.scripts.writing import write_script
from ml.types import Assessment, Facts, Model

# The margin: after the cuts, the probability of a rating above the target is below this.
MAX_RISK = 0.25
MAX_F_WORDS = {"G": 0, "PG": 0, "PG-13": 1}
# An edit removes at most this fraction of the sentences, clamped to the bounds below.
MAX_CUT_FRACTION = 0.05
MIN_CUT_LIMIT, MAX_CUT_LIMIT = 30, 200
# Restoring a sentence costs one assessment, so pruning stops after about this many characters.
_MAX_PRUNING_CHARACTERS = 10_000_000


class VerifiedEdit(NamedTuple):
    indices: set[int]
    text: str
    result: Assessment  # of `text`, read as a file


def compute_exceedance(assessment: Assessment, target: str) -> float:
    """Return the probability of a rating above `target`; 1 if `assessment` has no rating."""
    if not assessment.probabilities:
        return 1
    return sum(assessment.probabilities[name] for name in RATINGS[get_rating_rank(target) + 1 :])


def meets_target(assessment: Assessment, target: str) -> bool:
    f_word_count = assessment.counts.get(STRONG_LANGUAGE, 0)
    is_within_f_words = f_word_count <= MAX_F_WORDS.get(target, f_word_count)
    return is_within_f_words and compute_exceedance(assessment, target) < MAX_RISK


@dataclass(frozen=True)
class CutSearch:
    model: Model
    facts: Facts
    target: str
    candidates: Candidates

    @property
    def cut_limit(self) -> int:
        limit = int(MAX_CUT_FRACTION * len(self.candidates.sentences))
        return min(max(limit, MIN_CUT_LIMIT), MAX_CUT_LIMIT)

    def assess_without(self, indices: Collection[int]) -> Assessment:
        return assess(self.model, self._build_edited_script(indices), self.facts)

    def find_edit(self, required: set[int]) -> VerifiedEdit | None:
        """Return an edit that includes `required` and is within `cut_limit`, if one is found."""
        if len(required) > self.cut_limit:
            return None
        ranked = [index for index in self.candidates.rank_sentences() if index not in required]
        del ranked[self.cut_limit - len(required) :]
        count = bisect_left(
            range(len(ranked) + 1), True, key=lambda n: self._is_enough({*required, *ranked[:n]})
        )
        if count > len(ranked):
            return None
        selected = self._prune_cuts({*required, *ranked[:count]}, ranked[:count])
        # Verification reads the script differently, so it may need a few more cuts.
        unused = [index for index in ranked if index not in selected]
        for exponent in range(len(unused).bit_length() + 1):
            if edit := self._verify_edit({*selected, *unused[: 2**exponent - 1]}):
                return edit
        return None

    def _prune_cuts(self, selected: set[int], optional: list[int]) -> set[int]:
        """Restore each of `optional`, mildest first, if the target is still met."""
        budget = _MAX_PRUNING_CHARACTERS // sum(map(len, self.candidates.script.lines))
        for index in optional[::-1][:budget]:
            if self._is_enough(selected - {index}):
                selected = selected - {index}
        return selected

    def _is_enough(self, indices: set[int]) -> bool:
        counts = self.candidates.f_word_counts
        # Counting is much faster than an assessment, and rules out most candidates.
        if counts.sum() - counts[list(indices)].sum() > MAX_F_WORDS[self.target]:
            return False
        return meets_target(self.assess_without(indices), self.target)

    def _verify_edit(self, indices: set[int]) -> VerifiedEdit | None:
        """Check both ways to apply the cuts: the edited file, and deleting the whole lines."""
        lines = {self.candidates.sentences[index].line for index in indices}
        without_lines = assess(self.model, remove_lines(self.candidates.script, lines), self.facts)
        if not meets_target(without_lines, self.target):
            return None
        text = write_script(self._build_edited_script(indices))
        result = assess_bytes(self.model, text.encode(), self.facts)
        return VerifiedEdit(indices, text, result) if meets_target(result, self.target) else None

    def _build_edited_script(self, indices: Collection[int]) -> Script:
        sentences = [self.candidates.sentences[index] for index in indices]
        return remove_sentences(self.candidates.script, sentences)
