"""Serializes a Script as text that the readers parse into the same lines."""

import re

from ml.scripts.fountain import escape_markup
from ml.scripts.script import Script, format_clock_time

SUFFIX_BY_KIND = {"screenplay": ".fountain", "subtitles": ".srt", "transcript": ".txt"}
_CUE_MILLISECONDS = 2000
_PLAIN_HEADING = re.compile(r"(?:INT|EXT)\. ")
_PLAIN_SENTENCE = re.compile(r"(?!Int\.|Ext\.|INT|EXT|EST|I/E)[A-Z(][^:]*[a-z] [a-z]+\b[^/]*")


def write_script(script: Script) -> str:
    """Return `script` in the format that SUFFIX_BY_KIND names. Page numbers are not preserved."""
    if script.kind == "screenplay":
        return "\n".join(_format_element(script, index) for index in range(len(script.lines)))
    if script.kind == "subtitles":
        return _write_srt(script)
    return "".join(f"{line}\n" for line in script.lines)


def _format_element(script: Script, index: int) -> str:
    """Format line `index` as Fountain, forcing its element type where it could be ambiguous."""
    line = script.lines[index]
    text, is_plain = escape_markup(line), _PLAIN_SENTENCE.fullmatch(line)
    if index not in script.actions:
        speaker = script.get_speaker(index) or "SPEAKER"
        is_plain = is_plain and re.fullmatch(r"(?!INT|EXT|OMIT|CONT|.*FUCK)[A-Z]{2,30}", speaker)
        indent = "" if text[0].isalnum() or text[0] == "(" else " "
        return f"{'' if is_plain else '@'}{speaker}\n{indent}{text}\n"
    if line == script.get_scene(index) and line[0].isalnum():
        return f"{'' if _PLAIN_HEADING.match(line) else '.'}{text}\n"
    follows_parenthetical = index > 0 and "(" in script.lines[index - 1]
    return f"{'' if is_plain and not follows_parenthetical else '!'}{text}\n"


def _write_srt(script: Script) -> str:
    blocks, start = [], -1
    for number, (position, line) in enumerate(zip(script.positions, script.lines, strict=True), 1):
        # Cues with identical times and text would be read as duplicates.
        start = start + 1 if start // 1000 == int(position) else int(position) * 1000
        timing = f"{_format_time(start)} --> {_format_time(start + _CUE_MILLISECONDS)}"
        blocks.append(f"{number}\n{timing}\n{line}\n\n")
    return "".join(blocks)


def _format_time(milliseconds: int) -> str:
    return f"{format_clock_time(milliseconds // 1000)},{milliseconds % 1000:03}"
