"""The intermediate representation shared by all subtitle formats."""

import re
from typing import NamedTuple

from ml.scripts.cleaning import build_script, clean_passages
from ml.scripts.credits import has_profanity, may_be_credit
from ml.scripts.limits import check_lines
from ml.scripts.repeats import find_highlight_repeats, remove_scrolling_repeats
from ml.scripts.script import Script, UnreadableScript

TRUNCATED_MESSAGE = (
    "These subtitles are cut off or damaged in the middle of a cue. Download them again."
)
_UNTERMINATED_ENDING = re.compile(
    r"(?:(?P<mark>[a-z], ?|</?[a-z]?)|(?<=[^.']\s)(?P<word>[A-Z]?[a-z]+)|[\w ])\Z"
)
_MIN_FILM_SECONDS = 65 * 60
MAX_HEADER_LENGTH = 400


class Cues(NamedTuple):
    texts: list[str]  # with their markup and line breaks
    starts: list[int]  # whole seconds, since formats differ in anything finer

    def to_script(self) -> Script:
        check_lines(self.texts)
        texts = remove_scrolling_repeats(self.texts)
        lines = clean_passages(texts, "subtitles")
        for index in find_highlight_repeats(texts, lines):
            lines[index] = ""
        return build_script(lines, self.starts, "subtitles")

    def prepend_header(self, header: str) -> Cues:
        """Add the text before the first time as a cue, unless `header` is only a title."""
        if len(header) > MAX_HEADER_LENGTH or has_profanity(header):
            return Cues([header, *self.texts], [0, *self.starts])
        return self

    def check_truncation(self, source: str) -> None:
        """Raise UnreadableScript if `source` ends mid-sentence and mid-line (truncation)."""
        ending = _UNTERMINATED_ENDING.search(source[-40:])
        if not ending or len(self.starts) < 100 or source[-1000:].rstrip(" \t").endswith("\n"):
            return
        if may_be_credit(self.texts[-1]):
            return
        # Many complete files end on a lyric or a credit with no full stop, but not this early.
        last_gap = self.starts[-1] - self.starts[-2]
        is_early = max(self.starts) < _MIN_FILM_SECONDS and 0 <= last_gap <= 10
        if is_early or ending["mark"] or _is_truncated_word(ending["word"], source):
            raise UnreadableScript(TRUNCATED_MESSAGE)

    def remove_hour_offset(self) -> Cues:
        """Subtract the first cue's whole hours: broadcast timecodes start at 01:00 or 10:00."""
        offset = min(self.starts, default=0) // 3600 * 3600
        return Cues(self.texts, [start - offset for start in self.starts])


def _is_truncated_word(word: str | None, source: str) -> bool:
    """Return True if `word` occurs elsewhere in `source` only as a prefix of longer words."""
    if not word or re.search(rf"\b{word}\b(?!\Z)", source, re.IGNORECASE):
        return False
    return re.search(rf"\b{word}[a-z]", source, re.IGNORECASE) is not None
