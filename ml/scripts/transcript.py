"""Parses plain text that has no timings and no screenplay layout."""

import re

from ml.scripts.cleaning import build_script, clean_passages
from ml.scripts.credits import has_profanity
from ml.scripts.script import Script, UnreadableScript

_LEADING_TIME = re.compile(r"^[ \t]*+[\[(]?\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?:?(?=\s|$)", re.M)
_SENTENCE_END = re.compile(r"(?<=[.?!]) +")
_MAX_UNSPLIT_LENGTH = 300
_SAMPLE_LENGTH = 200_000
_CODE_MARKER = re.compile(r"[<=_|\\/;]|,[^ \n]|\w[(.]\w")
_SPEECH_MARKER = re.compile(r"\b(?:i|me|my|oh|yeah|okay)\b|n't|'(?:re|ll|m)\b|[?!]")
_PROSE_MARKER = re.compile(r"\b(?:the|of|and)\b")
_CONVERSATION_MARKER = re.compile(
    r"\b(?:oh|yeah|okay|hey|yes)\b|n't|'(?:re|ll|m|ve|d)\b|\b(?:it|that|s?he|what|let|there)'s|[?!]"
)
_SENTENCE_MARK = re.compile(r"[.?!](?![\w.?!])")
# Documentary narration averages up to 15.5 words per sentence.
_MIN_DOCUMENT_SENTENCE_WORDS = 17
_MAX_PUNCTUATED_SENTENCE_WORDS = 80


def read_transcript(text: str) -> Script:
    passages: list[str] = []
    line_numbers: list[int] = []
    for line_number, line in enumerate(_LEADING_TIME.sub("", text).split("\n"), 1):
        pieces = _SENTENCE_END.split(line) if len(line) > _MAX_UNSPLIT_LENGTH else [line]
        passages += pieces
        line_numbers += [line_number] * len(pieces)
    script = build_script(clean_passages(passages, "transcript"), line_numbers, "transcript")
    if description := _detect_non_speech("\n".join(script.lines)[:_SAMPLE_LENGTH].lower()):
        raise UnreadableScript(
            f"This is not a script: it looks like {description}. "
            "Give a film's subtitles, transcript or screenplay."
        )
    return script


def _detect_non_speech(text: str) -> str | None:
    """Return a description of `text` if it is not speech, else None."""
    letter_count = sum(map(str.isalpha, text))
    if letter_count < len(text) / 3 or len(_CODE_MARKER.findall(text)) > max(letter_count / 25, 10):
        return "data or program code"
    return "a document in which nobody speaks" if _is_document(text) else None


def _is_document(text: str) -> bool:
    prose_count = len(_PROSE_MARKER.findall(text))
    if prose_count <= 20 or has_profanity(text):
        return False
    if len(_SPEECH_MARKER.findall(text)) < prose_count / 25:
        return True
    # An essay may be in the first person, but its sentences are longer than any narrator's.
    word_count = len(text.split())
    sentence_length = word_count / (len(_SENTENCE_MARK.findall(text)) + 1)
    return (
        _MIN_DOCUMENT_SENTENCE_WORDS <= sentence_length <= _MAX_PUNCTUATED_SENTENCE_WORDS
        and len(_CONVERSATION_MARKER.findall(text)) < word_count / 100
    )
