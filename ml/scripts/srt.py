"""Parses SRT, WebVTT and YouTube's SBV: text under timing lines.

The libraries take several times as long, and skip cues whose timing line is malformed.
This parser keeps everything that is not a timing line, so no dialogue is lost.
"""

import re
from functools import lru_cache
from itertools import compress, count
from operator import eq

from ml.scripts.credits import has_profanity
from ml.scripts.cues import MAX_HEADER_LENGTH, TRUNCATED_MESSAGE, Cues
from ml.scripts.script import UnreadableScript
from ml.scripts.segments import merge_segments

_TIME = r"-?\d{1,4}(?:: ?-?\d{1,3}){1,2}"
_FRACTION = r"(?:[,.:] ?-?[\d#]{1,9}){0,2}"
_SETTING = r"[ \t]+(?:[XY][12]|align|position|line|size|vertical|region):\S+"
# A blank line may separate a cue's number from its timing only if another precedes the number.
_NUMBER = r"(?<=\n\n)\d{1,9}+\s{1,4}+|[ \t]*+(?:\d{1,9}+(?=\s)[ \t]*+\n?[ \t]*+)?"
_ARROW = r"[ \t?]*+[-–—.]{1,3} ?(?:>|&gt;)[ \t]*+|,(?=\d+:\d\d:\d\d\.)"
_TIMING_SUFFIX = rf"{_FRACTION}(?: \d\d?)?(?:{_ARROW}){_TIME}{_FRACTION}(?:{_SETTING})*+"
# Each first alternative is a fast path for the common case of the second.
_TIMING = re.compile(
    rf"\n(?=[-\d \t])(?:\d{{1,9}}+\n|{_NUMBER})(\d\d:\d\d:\d\d|{_TIME})"
    rf"(?:,\d\d\d --> \d\d:\d\d:\d\d,\d\d\d(?=\n)|{_TIMING_SUFFIX})",
    re.ASCII,
)
_REGULAR_TIMING = re.compile(
    rb"\n\n[0-9]{1,9}+\n(\d\d:\d\d:\d\d),\d\d\d --> \d\d:\d\d:\d\d,\d\d\d(?=\n)"
)
_TWO_TIMES = re.compile(r": ?-?\d.{0,80}: ?-?\d")  # every timing line matches this
_MAX_CACHED_TIMES = 2**15
_WEBVTT_BLOCK = re.compile(r"\n ?\n(?:NOTE|STYLE|REGION)(?=\s).*(?:\n(?!.*-->) *+.+)*+")
_WEBVTT_CUE_NAME = re.compile(r"\n ?\n(?![\d:.]+ -->).++(?=\n[\d:.]++[ \t]++-->)")
_TRUNCATED_TIMING = re.compile(r"\n\n(?:\d+\n?|(?:\d+\n)?\d\d?(?::[\d:,. >-]{0,25})?)\Z")


def has_timings(text: str) -> bool:
    return _TIMING.search("\n" + text) is not None


def read_regular_srt(data: bytes) -> Cues | None:
    """Parse UTF-8 `data` as read_cues would, twice as fast. Return None unless it is strict SRT."""
    header, *parts = _REGULAR_TIMING.split(b"\n\n" + data)
    if not parts or header.strip():
        return None
    starts, text = list(map(_get_seconds, parts[::2])), b"\0".join(parts[1::2]).decode()
    del parts  # lowers peak memory
    if _TWO_TIMES.search(text) or "WEBVTT" in text[:MAX_HEADER_LENGTH]:
        return None
    cues = Cues(text.split("\0"), starts)
    if _find_adjacent_repeats(cues):
        return None
    _check_ending(cues, text)
    return cues


def read_cues(text: str) -> Cues:
    is_webvtt = "WEBVTT" in text[:MAX_HEADER_LENGTH]
    if is_webvtt:
        text = _WEBVTT_CUE_NAME.sub("\n", _WEBVTT_BLOCK.sub("", merge_segments(text)))
    header, *parts = _TIMING.split("\n\n" + text)
    cues = Cues(parts[1::2], list(map(parse_seconds, parts[::2])))
    _check_ending(cues, text)
    for index in _find_duplicates(cues, text):
        cues.texts[index] = ""
    # WebVTT's header may be long; in other formats, a long one follows an unparsed timing line.
    if is_webvtt and not has_profanity(header[:MAX_HEADER_LENGTH]):
        header = ""
    return cues.prepend_header(header)


def _check_ending(cues: Cues, source: str) -> None:
    if cues.texts and _TRUNCATED_TIMING.search(cues.texts[-1][-60:]):
        raise UnreadableScript(TRUNCATED_MESSAGE)
    cues.check_truncation(source)


def _find_adjacent_repeats(cues: Cues) -> list[int]:
    """Return the indices of cues that have the same text and start second as the previous cue."""
    texts, starts = cues
    return [
        index
        for index in compress(count(1), map(eq, starts[:-1], starts[1:], strict=True))
        if texts[index].strip() == texts[index - 1].strip() != ""
    ]


def _find_duplicates(cues: Cues, text: str) -> list[int]:
    """Return the indices of cues that have the same times and text as the previous cue."""
    if not (candidates := _find_adjacent_repeats(cues)):
        return []
    source = "\n\n" + text
    timings = [source[match.start(1) : match.end()] for match in _TIMING.finditer(source)]
    return [index for index in candidates if timings[index] == timings[index - 1]]


@lru_cache(maxsize=_MAX_CACHED_TIMES)
def parse_seconds(time: str) -> int:
    seconds = 0
    for part in time.split(":"):
        seconds = seconds * 60 + max(int(part), 0)
    return seconds


class _SecondsCache(dict[bytes, int]):
    """Maps b"HH:MM:SS" to seconds. Every cue is looked up, so lru_cache is too slow."""

    def __missing__(self, time: bytes) -> int:
        seconds = int(time[:2]) * 3600 + int(time[3:5]) * 60 + int(time[6:])
        if len(self) < _MAX_CACHED_TIMES:
            self[time] = seconds
        return seconds


_get_seconds = _SecondsCache().__getitem__
