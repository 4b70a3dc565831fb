"""Detects a file's format from its content and dispatches to the matching reader.

Readers that need a third-party library are imported lazily.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ml.encoding import NotTextError, decode_text
from ml.scripts import archives, signatures, srt
from ml.scripts.filenames import VIDEO_SUFFIXES, check_discs
from ml.scripts.fountain import strip_markup
from ml.scripts.isolation import run_isolated
from ml.scripts.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_SCRIPT_BYTES,
    VIDEO_TIMEOUT_SECONDS,
    check_line_count,
    check_lines,
    check_size,
)
from ml.scripts.line_formats import read_line_cues
from ml.scripts.sanitization import sanitize_utf8
from ml.scripts.screenplay import read_screenplay
from ml.scripts.script import Script, UnreadableScript
from ml.scripts.transcript import read_transcript
lazy from ml.scripts.pdf import extract_pdf_text
lazy from ml.scripts.screenplay_formats import read_celtx, read_fade_in, read_final_draft
lazy from ml.scripts.subtitles import read_ass, read_microdvd, read_sami
lazy from ml.scripts.video import read_scc, read_video
lazy from ml.scripts.xml_formats import read_ttml

_HEAD_CHARACTERS = 4000
_ISOLATION_THRESHOLD = 1_000_000
# Longer than one disc of a split film, and shorter than a feature whose title ends in "Part 1".
_MIN_FEATURE_SECONDS = 85 * 60
_HINT = "Give a film's subtitles, transcript or screenplay."
_UNSUPPORTED_VIDEO_MESSAGE = (
    "This is a video, but Matinee reads subtitle tracks only from MKV and MP4. "
    "Put English subtitles such as SRT beside it, under the same name."
)


def read_script(data: bytes) -> Script:
    """Parse `data` into a Script. Raise UnreadableScript unless all of it can be read."""
    return _read_bytes(data, MAX_ARCHIVE_DEPTH)


def read_file(path: Path | str, kind: str = "film") -> Script:
    """Parse `path` as read_script does, or read the English text track of an MKV or MP4."""
    return read_discs([Path(path)], kind)


def read_discs(paths: Sequence[Path], kind: str = "film") -> Script:
    """Read one title of `kind` (one of ml.scale.KINDS) from `paths`, in disc order."""
    script = _merge_discs([_read_path(path) for path in paths])
    is_short = script.kind == "subtitles" and max(script.positions) < _MIN_FEATURE_SECONDS
    check_discs(paths, is_full_length=kind != "film" or not is_short)
    return script


def _read_path(path: Path) -> Script:
    try:
        with path.open("rb") as file:
            data = file.read(signatures.HEAD_BYTES)
            if format_name := signatures.detect_video_format(data):
                return run_isolated(
                    _read_video, path, format_name, timeout_seconds=VIDEO_TIMEOUT_SECONDS
                )
            if path.suffix.lower() in VIDEO_SUFFIXES and (b"\0" in data or b"\xff" in data):
                raise UnreadableScript(_UNSUPPORTED_VIDEO_MESSAGE)
            data += file.read(MAX_SCRIPT_BYTES)
    except IsADirectoryError as error:
        raise UnreadableScript(f"This folder holds no films or scripts. {_HINT}") from error
    except OSError as error:
        cause = f"This file cannot be opened: {error.strerror}."
        raise UnreadableScript(f"{cause} Check its path.") from error
    return read_script(data)


def _read_bytes(data: bytes, remaining_depth: int) -> Script:
    signatures.reject_unsupported_types(data)
    check_size(len(data))
    if archives.is_archive(data):
        if not remaining_depth:
            raise UnreadableScript("This archive holds archives within archives. Unpack it first.")
        parts = archives.extract_archive(data)
        return _merge_discs([_read_bytes(part, remaining_depth - 1) for part in parts])
    if b"%PDF-" in data[:1024]:
        return run_isolated(_read_pdf, data)
    try:
        data = sanitize_utf8(decode_text(data).encode(errors="replace"))
    except NotTextError as error:
        raise UnreadableScript(f"This file is not text, or is damaged. {_HINT}") from error
    if cues := srt.read_regular_srt(data):
        return cues.to_script()
    text = data.decode()
    if not text or text.isspace():
        raise UnreadableScript(f"This file is empty. {_HINT}")
    if srt.has_timings(text):
        return srt.read_cues(text).to_script()
    check_line_count(text.count("\n"))
    # The other readers are slower, and their libraries give no guarantees on malformed input.
    return _read_text(text) if len(text) < _ISOLATION_THRESHOLD else run_isolated(_read_text, text)


def _read_text(text: str) -> Script:
    head = text[:_HEAD_CHARACTERS]
    if re.search(r"<(?:\w+:)?tt[\s>]|<FinalDraft\b|<!ENTITY", head):
        return read_final_draft(text) if "<FinalDraft" in head else read_ttml(text).to_script()
    if re.search(r"<document\b[^<>]*Open Screenplay Format|<paragraphs>\s*<para\b", head):
        return read_fade_in(text)
    if "<" in head and re.search(r"<p\b[^<>]{0,200}class=.?(?:sceneheading|dialog)\b", text):
        return read_celtx(text)
    if re.search(r"(?i)<sami\b|<sync\s+start", head):
        return read_sami(text).to_script()
    check_lines(text.split("\n"))
    if re.search(r"(?im)^[ \t]*(?:\[(?:script info|events)\]|dialogue: ?\w[\w=]*,\d+:)", head):
        return read_ass(text).to_script()
    if re.search(r"(?m)^[ \t]*\{\d{1,9}\}\{\d{0,9}\}", head):
        return read_microdvd(text).to_script()
    if "Scenarist_SCC" in head:
        return run_isolated(_read_scc, text)
    if cues := read_line_cues(text):
        return cues.to_script()
    if re.match(r"\s*WEBVTT", head):
        raise UnreadableScript("This WebVTT file is empty: it has no cues. Get another copy.")
    if re.match(r"""(?i)\s*(?:<(?:!doctype|html|\?xml)|\[?\s*\{\s*"|#!/)""", head):
        raise UnreadableScript(f"This is a web page, data or code, not a script. {_HINT}")
    return read_screenplay(strip_markup(text)) or read_transcript(text)


def _read_pdf(data: bytes) -> Script:
    text = sanitize_utf8(extract_pdf_text(data).encode(errors="replace")).decode()
    return read_screenplay(text) or read_transcript(text)


def _read_scc(text: str) -> Script:
    return read_scc(text).to_script()


def _read_video(path: Path, format_name: str) -> Script:
    return read_video(path, format_name).to_script()


def _merge_discs(discs: list[Script]) -> Script:
    merged, *rest = discs
    for disc in rest:
        end = max(merged.positions)
        # Each disc's timestamps usually restart from zero.
        offset = end if disc.positions[0] < end / 2 else 0
        merged = replace(
            merged,
            lines=merged.lines + disc.lines,
            positions=merged.positions + [offset + position for position in disc.positions],
            actions=merged.actions | {len(merged.lines) + index for index in disc.actions},
            scenes=merged.scenes + disc.scenes if merged.scenes and disc.scenes else (),
            speakers=merged.speakers + disc.speakers if merged.speakers and disc.speakers else (),
        )
    return merged
