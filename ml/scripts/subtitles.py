"""Parses ASS/SSA, SAMI and MicroDVD with pysubs2.

pysubs2 silently skips malformed lines, so each reader checks for them first.
"""

import re
import warnings
from typing import Any

import pysubs2

from ml.scripts.cues import TRUNCATED_MESSAGE, Cues
from ml.scripts.limits import check_lines
from ml.scripts.script import UnreadableScript

_ASS_FIELDS = 10
_ASS_EVENT = re.compile(r"^[ \t]*dialogue ?:(.*)", re.MULTILINE | re.IGNORECASE)
_ASS_OTHER_LINE = re.compile(r"\s*(?:$|;|(?:format|comment|picture|sound|movie|command) ?:)", re.I)
_ASS_OVERRIDE = re.compile(r"\{[^{}]*\}")
_EMPTY_OVERRIDE = "{\\}"
_ASS_DRAWING = re.compile(r"\{[^{}]*?\\p[1-9][^{}]*+\}[^{]*")
_SAMI_PARAGRAPH = re.compile(
    r"<p\s+class\s*=\s*[\"']?(\w+)(?:[^<]|<(?!/?(?:p|sync|body)\b))*+", re.I
)
_FRAMES = re.compile(r"\s*\{ *(\d{1,9}) *\} *\{ *\d{0,9} *\}(.*)")
_DEFAULT_FRAME_RATE = 23.976


def read_ass(text: str) -> Cues:
    events = re.search(r"(?ims)^[ \t]*\[events\](.*?)(?=^\[[\w +]+\]$|\Z)", text)
    for line in (events[1] if events else "").split("\n"):
        match = _ASS_EVENT.match(line)
        if not (match[1].count(",") >= _ASS_FIELDS - 1 if match else _ASS_OTHER_LINE.match(line)):
            raise UnreadableScript(
                f"This ASS file is cut off or damaged at '{line[:40]}'. Get another copy."
            )
    dialogue = "\n".join(f"Dialogue:{fields}" for fields in _ASS_EVENT.findall(text))
    # Outlines and shadows are made by repeating an event on several layers.
    unique = {}
    for event in _parse_events(dialogue, "ass"):
        body = simplify_ass_markup(event.text)
        unique[event.start, event.end, body.replace(_EMPTY_OVERRIDE, "")] = event.start, body
    ordered = sorted(unique.values(), key=lambda event: event[0])
    cues = Cues([body for _, body in ordered], [max(start, 0) // 1000 for start, _ in ordered])
    cues.check_truncation(text)
    return cues


def simplify_ass_markup(text: str) -> str:
    """Remove drawings from `text`, and empty its overrides, whose offsets identify karaoke."""
    text = _ASS_OVERRIDE.sub(lambda _: _EMPTY_OVERRIDE, _ASS_DRAWING.sub("", text))
    return text.replace("\\N", "\n")


def read_sami(text: str) -> Cues:
    source, is_closed = text, re.search(r"(?i)</(?:body|sami)>", text[-2000:])
    if not is_closed and re.search(r"(?i)<(?:sami|body)\b|<[^<>\n]*\Z", text):
        raise UnreadableScript(TRUNCATED_MESSAGE)
    check_lines(re.split(r"(?i)<sync\b", text))
    classes = {name.lower() for name in _SAMI_PARAGRAPH.findall(text)}
    # One file may hold several languages, in classes such as ENCC and KRCC.
    if english := {name for name in classes if name.startswith("en")}:
        others = {name for name in classes - english if re.fullmatch(r"\w+cc|[a-z]{2}", name)}
        text = _SAMI_PARAGRAPH.sub(lambda p: "" if p[1].lower() in others else p[0], text)
    # An HTML parser would parse speech in <angle brackets> as a tag.
    text = re.sub(
        r"(?i)<(?!!--|/?(?:sami|head|title|style|body|sync|p|br|span|font|ruby|rt)\b)", "&lt;", text
    )
    text = re.sub(r"(?i)<p\b", "<br><p", text)
    cues = _build_cues(_parse_events(text if is_closed else f"{text}</BODY>", "sami"))
    cues.check_truncation(source)
    return cues


def read_microdvd(text: str) -> Cues:
    if re.search(r"\n\{[\d{}]*\Z", text[-30:]):
        raise UnreadableScript(TRUNCATED_MESSAGE)
    lines: list[str] = []
    for line in text.split("\n"):
        if cue := _FRAMES.match(line):
            lines.append(f"\n{{{cue[1]}}}{{{cue[1]}}}{cue[2]} ")
        elif lines:
            lines.append(f"|{line}")
    header = re.fullmatch(r"\n\{[01]\}\{[01]\} *([1-9]\d(?:[.,]\d+)?) *", lines[0])
    fps = float(header[1].replace(",", ".")) if header else _DEFAULT_FRAME_RATE
    cues = _build_cues(_parse_events("".join(lines[bool(header) :]), "microdvd", fps=fps))
    cues.check_truncation(text)
    return cues


def _parse_events(text: str, format_name: str, **options: Any) -> pysubs2.SSAFile:
    try:
        with warnings.catch_warnings(action="ignore"):
            return pysubs2.SSAFile.from_string(text, format_name, **options)
    except (ValueError, KeyError, AssertionError, pysubs2.Pysubs2Error) as error:
        cause = f"These subtitles are damaged ({str(error)[:80]})."
        raise UnreadableScript(f"{cause} Get another copy.") from error


def _build_cues(events: pysubs2.SSAFile) -> Cues:
    texts = [event.text.replace("\\N", "\n") for event in events]
    return Cues(texts, [max(event.start, 0) // 1000 for event in events])
