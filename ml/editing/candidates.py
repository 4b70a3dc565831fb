"""Weighs each sentence of a script as a candidate for cutting."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ml.editing.sentences import build_sentence_script, split_sentences
from ml.editing.types import Cut
from ml.profanity import classify_profanity
from ml.rater.lexicon import GROUPS
from ml.scale import TOPICS
from ml.scripts.script import Script
from ml.text.tokenization import find_coarse_words, tokenize_script
from ml.types import Evidence, Facts, Model

# An action sentence is graphic from these weights: those of "naked" and of "stabbed".
GRAPHIC_WEIGHTS = {"sex": 1.3, "violence": 2.0}

# Descriptions that the model's lexicon lacks, because it is built for dialogue.
_GRAPHIC_PATTERNS = {
    "sex": re.compile(
        r"\b(?:nudity|bottomless|full[- ]frontal|pubic|bare[- ](?:breast\w*|buttocks)|buttocks"
        r"|mak(?:es?|ing) love|lovemaking|masturbates|ejaculat\w+|fellatio|cunnilingus)\b",
        re.IGNORECASE,
    ),
    "violence": re.compile(
        r"\b(?:disembowel\w*|eviscerat\w+|entrails|intestines|viscera|impal(?:es|ed|ing)|gory"
        r"|decapitat\w+|behead\w*|dismember\w*|mutilat\w+|tortures|torturing|brain matter"
        r"|(?:blood|brains|gore|guts) (?:spray|spurt|gush|splatter|spatter|spill)\w*"
        r"|(?:slits|slashes|cuts) \S+ throat|gouges (?:out )?\S+ eyes?)\b",
        re.IGNORECASE,
    ),
}
_PROFANITY = TOPICS.index("profanity")
_TOPIC_BY_WORD = {word: group.topic for group in GROUPS.values() for word in group.words.split()}
_WORD = re.compile(r"[A-Za-z]+")
# The one f-word of a PG-13 must be an expletive. These uses are, or may be, sexual.
_SEXUAL_F_WORD = re.compile(
    r"motherf|\bfuck(?:s|ed|ing?)? (?:her|him|me|my|your|his|each)\b|\b(?:to|wanna) fuck\b",
    re.IGNORECASE,
)


class Candidates:
    """The sentences of `script`. Arrays and index lists refer to `sentences`."""

    def __init__(self, model: Model, script: Script, facts: Facts) -> None:
        self.script, self.sentences = script, split_sentences(script)
        by_sentence = build_sentence_script(script, self.sentences)
        self._texts, count = by_sentence.lines, len(self.sentences)
        self._is_action = np.isin(np.arange(count), list(by_sentence.actions))

        words = tokenize_script(by_sentence)
        categories = list(map(classify_profanity, words.spellings))
        is_f_word = words.map_to_tokens([name == "f-word" for name in categories], bool)
        is_coarse = words.map_to_tokens([name is not None for name in categories], bool)
        self.f_word_counts = np.bincount(words.lines[is_f_word], minlength=count)
        coarse_counts = np.bincount(words.lines[is_coarse], minlength=count)

        estimated = model.estimate(by_sentence, facts).line_weights
        if estimated is None:
            self._weights = np.zeros((count, len(TOPICS)))
            self._weights[:, _PROFANITY] = coarse_counts
        else:
            self._weights = estimated.astype(float)
        for topic, pattern in _GRAPHIC_PATTERNS.items():
            rows = [index for index in by_sentence.actions if pattern.search(self._texts[index])]
            self._weights[rows, TOPICS.index(topic)] += GRAPHIC_WEIGHTS[topic]
        # A scene heading names a location, which cutting the heading would not change.
        is_heading = [script.lines[line] == script.get_scene(line) for line, _, _ in self.sentences]
        self._weights[np.array(is_heading) & (coarse_counts == 0)] = 0
        self._is_language = (coarse_counts > 0) | (self._weights[:, _PROFANITY] > 0)

    def rank_sentences(self) -> list[int]:
        """Return the sentences that have any weight: f-words first, then by descending weight."""
        scores = self._weights.sum(axis=1)
        order = np.lexsort((-scores, -self.f_word_counts))
        return order[(scores + self.f_word_counts)[order] > 0].tolist()

    def find_language(self) -> list[int]:
        return np.flatnonzero(self._is_language).tolist()

    def find_sexual_f_words(self) -> list[int]:
        indices = np.flatnonzero(self.f_word_counts).tolist()
        return [index for index in indices if _SEXUAL_F_WORD.search(self._texts[index])]

    def find_graphic_action(self, topics: Iterable[str] = GRAPHIC_WEIGHTS) -> list[int]:
        """Return the action sentences that are graphic in any of `topics`, strongest first."""
        strengths = np.zeros(len(self.sentences))
        for topic in topics:
            ratios = self._weights[:, TOPICS.index(topic)] / GRAPHIC_WEIGHTS[topic]
            strengths = np.maximum(strengths, ratios * self._is_action)
        order = np.argsort(-strengths, kind="stable")
        return order[strengths[order].round(3) >= 1].tolist()

    def get_topic(self, index: int) -> str:
        return "profanity" if self.f_word_counts[index] else TOPICS[self._weights[index].argmax()]

    def build_cuts(self, indices: Iterable[int]) -> list[Cut]:
        return [self._build_cut(index) for index in sorted(indices)]

    def _find_words_at_fault(self, index: int) -> list[list[int]]:
        """Return sorted, disjoint [start, end) spans in the sentence at `index`."""
        text = self._texts[index]
        topics = {TOPICS[column] for column in np.flatnonzero(self._weights[index])}
        found = [(word.start, word.end) for word in find_coarse_words(text)]
        for topic in sorted(topics & _GRAPHIC_PATTERNS.keys()):
            found += [match.span() for match in _GRAPHIC_PATTERNS[topic].finditer(text)]
        words = _WORD.finditer(text)
        found += [word.span() for word in words if _TOPIC_BY_WORD.get(word[0].lower()) in topics]
        spans: list[list[int]] = []
        for start, end in sorted(found):
            if spans and start < spans[-1][1]:
                spans[-1][1] = max(end, spans[-1][1])
            else:
                spans.append([start, end])
        return spans

    def _build_cut(self, index: int) -> Cut:
        script, text, (line, start, _) = self.script, self._texts[index], self.sentences[index]
        return Cut(
            script.format_position(line),
            text,
            self.get_topic(index),
            line,
            start=start,
            words=self._find_words_at_fault(index),
            scene=script.get_scene(line),
            speaker=script.get_speaker(line),
            is_action=line in script.actions,
        )


def locate_evidence(
    model: Model, script: Script, facts: Facts, evidence: Sequence[Evidence]
) -> list[Cut]:
    """Return the strongest sentence of each line that `evidence` quotes, in script order."""
    lines = sorted({quote.line for quote in evidence})
    if not lines:
        return []
    candidates = Candidates(model, script.select(lines), facts)
    # Later entries win: the highest-ranked sentence, or else the line's first.
    order = [*candidates.rank_sentences(), *range(len(candidates.sentences))][::-1]
    strongest = {candidates.sentences[index].line: index for index in order}
    return [replace(cut, line=lines[cut.line]) for cut in candidates.build_cuts(strongest.values())]
