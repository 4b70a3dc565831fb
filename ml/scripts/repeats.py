"""Removes text that captions display several times although it is spoken once."""

import re
from collections.abc import Iterable
from itertools import accumulate, batched, chain, compress, count, starmap
from operator import eq

from ml.scripts.cleaning import SEPARATOR, normalize_text

_SAMPLE_COUNT = 40
_MAX_ROWS = 4  # displayed at once by a caption decoder
_HIGHLIGHT_TAG = re.compile(r"</?(?:font|span|[ubic])\b[^<>]{0,200}>|\{\\[^{}]{0,500}\}", re.I)


def remove_scrolling_repeats(texts: list[str]) -> list[str]:
    """Return `texts` without the repeats of roll-up and word-by-word captions."""
    # An odd step, because every other cue of YouTube's adds nothing.
    sampled = range(1, len(texts), len(texts) // _SAMPLE_COUNT | 1)
    pairs = [(texts[index - 1], texts[index]) for index in sampled]
    if _count_roll_ups(pairs) > len(pairs) / 5:
        return _deduplicate_roll_up(texts)
    if sum(starmap(_is_extended, pairs)) > max(len(pairs) / 3, 5):
        following = [*texts[1:], ""]
        return ["" if _is_extended(a, b) else a for a, b in zip(texts, following, strict=True)]
    return texts


def find_highlight_repeats(texts: list[str], lines: list[str]) -> list[int]:
    """Return the indices of karaoke cues that only advance the previous cue's highlight.

    `lines` are the cleaned `texts`. A highlight that restarts means that the line is said again.
    """
    repeats = []
    previous_index = -1
    progress: list[int] = []
    for index in compress(count(1), map(eq, lines[:-1], lines[1:], strict=True)):
        before, after = _find_tag_offsets(texts[index - 1]), _find_tag_offsets(texts[index])
        if index - 1 != previous_index:
            progress = []
        progress, previous_index = before or progress, index
        if after > progress or (before and not after):
            repeats.append(index)
    return repeats


def _find_tag_offsets(text: str) -> list[int]:
    """Return the offset in the plain text of each style tag that is not at either end."""
    offsets = list(accumulate(map(len, _HIGHLIGHT_TAG.split(text.strip()))))
    return [offset for offset in offsets if 0 < offset < offsets[-1]]


def _is_extended(previous: str, text: str) -> bool:
    previous, text = previous.strip(), text.strip()
    return text.startswith(previous) and text[len(previous) :][:1].isspace()


def _count_roll_ups(pairs: list[tuple[str, str]]) -> int:
    """Count the pairs of cues in which the second repeats the first's last rows and adds one."""
    # YouTube's timing of each word.
    total = sum("><c>" in text for _, text in pairs)
    candidates = [pair for pair in pairs if "\n" in pair[1].strip() and "><c>" not in pair[1]]
    texts = _normalize_texts(chain.from_iterable(candidates)) if candidates else []
    for previous, text in batched(texts, 2, strict=True):
        previous_words = previous.lower().split()
        if all(word in previous_words for word in text.lstrip().partition("\n")[0].lower().split()):
            previous_rows, rows = _split_rows(previous), _split_rows(text)
            overlap_count = _count_overlap(previous_rows, rows, len(rows) - 1)
            total += rows != previous_rows and overlap_count > 0
    return total


def _normalize_texts(texts: Iterable[str]) -> list[str]:
    return normalize_text(SEPARATOR.join(texts)).split(SEPARATOR)


def _deduplicate_roll_up(texts: list[str]) -> list[str]:
    """Remove from each cue the rows that it repeats from the previous cue."""
    result: list[str] = []
    previous: list[str] = []
    for rows in map(_split_rows, _normalize_texts(texts)):
        # A cue may just hold the last row on screen. Two in succession mean it was said again.
        may_hold = len(rows) == 1 and any(result[-1:])
        result.append("\n".join(rows[_count_overlap(previous, rows, len(rows) - 1 + may_hold) :]))
        previous = rows
    return result


def _split_rows(text: str) -> list[str]:
    return list(filter(None, (" ".join(row.split()) for row in text.split("\n"))))


def _count_overlap(previous: list[str], rows: list[str], max_size: int) -> int:
    sizes = range(min(max_size, _MAX_ROWS), 0, -1)
    previous, rows = [row.lower() for row in previous], [row.lower() for row in rows]
    return next((size for size in sizes if previous[-size:] == rows[:size]), 0)
