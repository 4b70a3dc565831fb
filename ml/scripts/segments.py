"""Merges concatenated HLS segments, each a WebVTT file of its own, into one WebVTT text."""

import re

from ml.scripts.limits import check_line_count
from ml.scripts.script import format_clock_time

_HEADER = re.compile(r"^\ufeff?WEBVTT\b.*((?:\n[\w-]+[=:](?!.*-->).*)*+)", re.MULTILINE)
_TIME = r"((?:\d{1,4}:)?\d\d:\d\d\.\d{3})"
_CUE = re.compile(rf"^{_TIME}[ \t]+-->[ \t]+{_TIME}.*((?:\n(?!.*-->).*\S.*)*+)", re.MULTILINE)
_MPEG_TICKS_PER_SECOND = 90_000


def merge_segments(text: str) -> str:
    """Remove repeated headers, and the second copy of a cue that crosses a segment boundary."""
    if text.count("WEBVTT") < 2:
        return text
    check_line_count(text.count("\n"))
    start, *parts = _HEADER.split(text)
    offsets = list(map(_parse_offset, parts[::2]))
    pieces = [start, "WEBVTT\n"]
    previous_cues: dict[str, tuple[float, float]] = {}
    for offset, body in zip(offsets, parts[1::2], strict=True):
        piece, previous_cues = _rewrite_segment(body, offset - offsets[0], previous_cues)
        pieces.append(piece)
    return "".join(pieces)


def _rewrite_segment(
    body: str, offset: float, previous_cues: dict[str, tuple[float, float]]
) -> tuple[str, dict[str, tuple[float, float]]]:
    """Return `body` shifted by `offset` seconds, and the (start, end) of each cue's text."""
    cues = {}

    def rewrite_cue(cue: re.Match[str]) -> str:
        start, end = (max(_parse_time(cue[group]) + offset, 0) for group in (1, 2))
        cues[cue[3]] = start, end
        previous_start, previous_end = previous_cues.get(cue[3], (0, -1))
        # Segmenters either repeat the cue or split it at the boundary.
        is_repeat = previous_start - 0.002 <= start <= previous_end + 0.002
        return f"{_format_time(start)} --> {_format_time(end)}{'' if is_repeat else cue[3]}"

    return "\n" + _CUE.sub(rewrite_cue, body), cues


def _parse_offset(header: str) -> float:
    """Return the seconds that X-TIMESTAMP-MAP in `header` adds to the segment's times."""
    ticks, local = re.search(r"MPEGTS:(\d{1,12})", header), re.search(f"LOCAL:{_TIME}", header)
    return int(ticks[1]) / _MPEG_TICKS_PER_SECOND - _parse_time(local[1]) if ticks and local else 0


def _parse_time(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.split(":"))))


def _format_time(seconds: float) -> str:
    whole_seconds, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{format_clock_time(whole_seconds)}.{milliseconds:03}"
