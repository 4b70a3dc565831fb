"""Splits a script into sentences, the unit of a cut, and removes them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ml.scripts.script import Script

MAX_SENTENCE_LENGTH = 200

_BRACKETED = r"\([^()]{0,150}\)|\[[^\[\]]{0,150}\]"
# The first group matches text that contains no boundary; the second, the space after a sentence.
_BOUNDARY = re.compile(
    rf"({_BRACKETED}|\b(?i:mrs?|ms|dr|st|sgt|lt|int|ext|[a-z])\. )"
    r"|((?:(?<=[.!?])|(?<=[.!?][\"'])) (?![a-z]))"
)
# For a sentence over MAX_SENTENCE_LENGTH, in order of preference. Each ends with a space.
_CLAUSE_SEPARATORS = (". ", "; ", "-- ", ", ", " ")
_ONLY_PARENTHETICALS = re.compile(r"(?:\([^()]*+\) ?)*+")


class Sentence(NamedTuple):
    line: int  # index into Script.lines
    start: int
    end: int

    def get_text(self, script: Script) -> str:
        return script.lines[self.line][self.start : self.end]


def split_sentences(script: Script) -> list[Sentence]:
    """Return spans of at most MAX_SENTENCE_LENGTH characters that cover every word of `script`."""
    sentences = []
    for index, line in enumerate(script.lines):
        start = 0
        for end in [*(match.start() for match in _BOUNDARY.finditer(line) if match[2]), len(line)]:
            sentences += [Sentence(index, *span) for span in _split_clauses(line, start, end)]
            start = end + 1
    return sentences


def _split_clauses(line: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > MAX_SENTENCE_LENGTH:
        limit = start + MAX_SENTENCE_LENGTH
        spaces = (
            offset + len(separator) - 1
            for separator in _CLAUSE_SEPARATORS
            if (offset := line.rfind(separator, start + 1, limit)) > 0
        )
        space = next(spaces, None)
        yield start, space or limit
        start = space + 1 if space else limit
    if end > start:
        yield start, end


def build_sentence_script(script: Script, sentences: list[Sentence]) -> Script:
    """Return a Script with one line for each of `sentences`."""
    return Script(
        [sentence.get_text(script) for sentence in sentences],
        [script.positions[sentence.line] for sentence in sentences],
        script.kind,
        frozenset(i for i, sentence in enumerate(sentences) if sentence.line in script.actions),
    )


def remove_sentences(script: Script, sentences: Collection[Sentence]) -> Script:
    """Return a copy of `script` without `sentences`, or the lines that they leave with no text."""
    lines = list(script.lines)
    for index, start, end in sorted(sentences, reverse=True):
        lines[index] = f"{lines[index][:start].rstrip()} {lines[index][end:].lstrip()}".strip()
    emptied = {index for index, _, _ in sentences if _ONLY_PARENTHETICALS.fullmatch(lines[index])}
    return remove_lines(replace(script, lines=lines), emptied)


def remove_lines(script: Script, indices: Collection[int]) -> Script:
    """Return a copy of `script` without the lines at `indices`."""
    return script.select(sorted(set(range(len(script.lines))).difference(indices)))
