"""Parses MPL2 and TMPlayer subtitles, which have one cue per line.

pysubs2 silently skips any line that lacks a time; here it continues the previous cue.
"""

import re

from ml.scripts.cues import TRUNCATED_MESSAGE, Cues
from ml.scripts.script import UnreadableScript
from ml.scripts.srt import parse_seconds

_MPL2_TIME = re.compile(r"^[ \t]*\[(\d{1,9})\] ?\[\d{0,9}\]", re.MULTILINE)
_TMPLAYER_TIME = re.compile(r"^[ \t]*(\d\d?:\d\d?:\d\d?)(?:,\d)?[:=]", re.MULTILINE)
_TRUNCATED_TIME = re.compile(r"\n(?:\[[\d\[\]]*|\d\d?:[\d:]*\d)\Z")
_ITALIC_MARK = re.compile(r"^/", re.MULTILINE)


def read_line_cues(text: str) -> Cues | None:
    """Parse `text` as MPL2 or TMPlayer. Return None if it is neither."""
    for pattern in (_MPL2_TIME, _TMPLAYER_TIME):
        header, *parts = pattern.split(text)
        times, texts = parts[::2], parts[1::2]
        if not times or len(times) < sum(map(bool, map(str.strip, text.split("\n")))) / 4:
            continue
        if _TRUNCATED_TIME.search(text[-30:]):
            raise UnreadableScript(TRUNCATED_MESSAGE)
        starts = [int(t) // 10 if pattern is _MPL2_TIME else parse_seconds(t) for t in times]
        cues = Cues([_ITALIC_MARK.sub("", text.replace("|", "\n")) for text in texts], starts)
        cues.check_truncation(text)
        return cues.prepend_header(header)
    return None
