"""Strips Fountain markup, leaving a flush-left screenplay."""

import re

from ml.scripts.credits import has_profanity

# strip_markup prefixes forced elements with these control characters, which sanitized text lacks.
FORCED_HEADING, FORCED_SPEAKER, FORCED_ACTION = FORCED_MARKS = ("\1", "\2", "\3")
_MARK_BY_PREFIX = dict(zip(".@!", FORCED_MARKS, strict=True))
_ESCAPED_CHARACTERS = "*_[#^<"
_PLACEHOLDERS = "\x10\x11\x12\x13\x14\x15"

_TITLE_PAGE = re.compile(
    r"\s*(?:title|credit|authors?|source|draft date|contact):.*(?:\n[ \t]*+\S.*){0,60}+",
    re.IGNORECASE,
)
_FLUSH_HEADING = re.compile(r"^(?:INT|EXT)[. ]|(?:\A|\n\n)@[A-Z].*\n.", re.MULTILINE)
_UNPRINTED = re.compile(
    r"/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/|\[\[[^\[\]]*+\]\]|^(?:#+ .*|=.*|\{\{.*\}\})$", re.MULTILINE
)
# Asterisks must open a word and close one, so that "f***" is unchanged.
_EMPHASIS = re.compile(
    r"(?<![^\W_]|\*)(\*{1,3}|_)(?=[^\s*]|\*+\w)"
    r"((?:(?!\W\1\w).){1,500}?)(?<![\s*])\1(?![^\W_]|\*)"
)
_FORCED_PARAGRAPH = re.compile(r"(?:\A|(?<=\n\n))(?:\.(?=\w)|[@!])")
_FORCED_CHARACTER = re.compile(r"^@(.+)", re.MULTILINE)
_FORCED_ELEMENT = re.compile(r"^(?:\.(?=\w)|[!~]|> *)| (?:<|\^|#[\w.-]+#)[ \t]*$", re.MULTILINE)


def strip_markup(text: str) -> str:
    """Return `text` without Fountain markup. Other plain text is returned unchanged."""
    if not _TITLE_PAGE.match(text) and not _FLUSH_HEADING.search(text):
        return text
    for character, placeholder in zip(_ESCAPED_CHARACTERS, _PLACEHOLDERS, strict=True):
        text = text.replace(f"\\{character}", placeholder)
    text = _UNPRINTED.sub("", text)
    for _ in ("outer", "inner"):
        text = _EMPHASIS.sub(r"\2", text)
    if (title_page := _TITLE_PAGE.match(text)) and not has_profanity(title_page[0]):
        text = text[title_page.end() :]
    text = _FORCED_PARAGRAPH.sub(lambda prefix: _MARK_BY_PREFIX[prefix[0]], text)
    text = _FORCED_CHARACTER.sub(lambda cue: cue[1].upper(), text)
    text = _FORCED_ELEMENT.sub("", text)
    return text.translate(str.maketrans(_PLACEHOLDERS, _ESCAPED_CHARACTERS))


def escape_markup(text: str) -> str:
    """Escape the characters of `text` that Fountain would parse as markup."""
    return re.sub(r"[*_]|\[(?=\[)|(?<= )[#^<]", r"\\\g<0>", text)
