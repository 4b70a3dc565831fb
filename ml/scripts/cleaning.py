"""Removes markup, credits and OCR errors. Each step is one pass over the whole text, for speed."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import batched, compress

from ml.profanity import classify_profanity
from ml.scripts.credits import remove_credits
from ml.scripts.limits import check_lines
from ml.scripts.script import Script, ScriptKind, UnreadableScript

# Separates passages while they are cleaned as one string.
SEPARATOR = "\0"

# Only tags that players support: some captions put speech in <angle brackets> or {braces}.
_TAG = re.compile(
    r"</? ?(?:[ibusc]|em|strong|ruby|rt|p) ?/?>"
    r"|</?(?:(?:font|span|v|lang)\b|(?:[ibuc]|ruby|rt)\.\w)[^<>\0\n]{0,200}>"
    r"|</ font>|<[\d:.]{7,13}>",
    re.IGNORECASE,
)
_LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_STYLE_CODE = re.compile(r"\{(?:\\[^{}\0]{0,500}|[A-Za-z]:[^{}\0 ]{1,30})\}")
_ENTITY = re.compile(r"&#?\w{1,30};?")
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]{0,11}")
_SPACES = re.compile("   *")

_PUNCTUATION_TABLE = str.maketrans(
    dict.fromkeys("‘’‚´ʼ′", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‐‑‒–", "-")
    | dict.fromkeys("\x85\u2028\u2029", " ")
    | dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\ufeff", "")
    | {"—": "--"}
)
# UTF-8 that an earlier tool read in another encoding and saved again.
_MOJIBAKE = {
    character.encode().decode(encoding, "replace"): character
    for character in "’‘“”…—–♪♫\ufeff\xa0áàçéèíñóöúü"
    for encoding in ("cp1252", "mac-roman")
}
# OCR programs substitute Greek and Cyrillic letters for Latin ones.
_HOMOGLYPHS = dict(zip("νοΑΒΕΙΚΜΝΟΤΥаеорсухі", "voABEIKMNOTYaeopcyxi", strict=True))

# The usual non-ASCII characters. None is a homoglyph, combines, or starts mojibake.
_CONTEXT_FREE_CHARACTERS = frozenset("‘’“”´…—–♪♫¶£°¡¿áàãäçéèêëíîïñóôöúüÉ\ufeff\u200b")
_ASCII_BYTES = bytes(range(128))

_BATCH_CHARACTERS = 500_000  # each step copies its text, so this bounds memory
_MAX_OCR_REPAIRS = 200_000  # bounds the time; the worst real files have a few thousand
# Each pattern starts with its letter, which lets the regex engine skip ahead to it.
_I_FOR_L = re.compile(
    r"I(?:(?<=[a-z]I)(?<!\bMcI)(?<!\bMacI)I{0,2}(?=[a-z])"  # peopIe
    r"|(?<=[aeiouwr]I)I?\b"  # feeI, wiII
    r"|(?<=\b[A-HJ-Z]I)I?(?=[a-z]{2}|y)"  # PIease
    r"|(?<=[A-Za-z]'I)I\b|(?<=\bAI)I\b"  # we'II, AII
    r"|(?<![A-Za-z]I)(?=[aeiouy][a-z])(?!(?:an|ain|ago|owa|ota|ons?)\b|odi|oni))"  # Iike
)
_L_FOR_I = re.compile(
    r"l(?:(?<![\w'*@#$%&-]l)(?:(?=[cdfgmnrstvA-Z])(?!td\b)|(?![\w*-])(?!'[aeiouhA-Z]))"  # lt, l'm
    r"|(?<=[A-Z]l)(?=[A-Z])|(?<=[A-Z][A-Z]l)\b)"  # SHlT, FBl
)


def clean_passages(passages: list[str], kind: ScriptKind) -> list[str]:
    """Return one line, possibly empty, for each of `passages`, which must not contain SEPARATOR."""
    check_lines(passages)
    batch_count = sum(map(len, passages)) // _BATCH_CHARACTERS + 1
    lines: list[str] = []
    for batch in batched(passages, len(passages) // batch_count + 1, strict=False):
        lines += _clean_batch(batch, kind, _MAX_OCR_REPAIRS // batch_count)
    if not any(lines):
        raise UnreadableScript("This file holds no dialogue. Get another copy of the script.")
    return lines


def _clean_batch(passages: Sequence[str], kind: ScriptKind, max_repairs: int) -> Iterator[str]:
    text = normalize_text(SEPARATOR.join(passages))
    if kind != "screenplay":
        text = remove_credits(text, SEPARATOR)
    text = _I_FOR_L.sub(_repair_capital_i, _L_FOR_I.sub("I", text), max_repairs)
    text = _SPACES.sub(" ", text.replace("\n", " ").replace("\t", " ").replace("\f", " "))
    return map(str.strip, text.split(SEPARATOR))


def build_script(lines: list[str], positions: Sequence[float], kind: ScriptKind) -> Script:
    """Build a Script from the non-empty `lines`."""
    return Script(list(filter(None, lines)), list(compress(positions, lines)), kind)


def normalize_text(text: str) -> str:
    """Strip markup from `text` and normalize quotation marks and ligatures."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\r", " "), text)
    if "<" in text:
        text = _TAG.sub("", _LINE_BREAK_TAG.sub("\n", text))
    if "{" in text:
        text = _STYLE_CODE.sub("", text).replace("{", "[").replace("}", "]")
    if "\\" in text:
        text = text.replace("\\N", "\n").replace("\\n", "\n").replace("\\h", " ")
    if not text.isascii():
        text = _normalize_unicode(text)
    return text.replace("`", "'")


def _normalize_unicode(text: str) -> str:
    characters = set(text.encode(errors="replace").translate(None, _ASCII_BYTES).decode())
    if not characters <= _CONTEXT_FREE_CHARACTERS:
        return unicodedata.normalize("NFC", _NOT_ASCII.sub(_normalize_match, text))
    for character in characters:
        text = text.replace(character, _normalize_non_ascii(character))
    return text


def _repair_capital_i(match: re.Match[str]) -> str:
    """Replace a misread "I" with "l", or with "i" if that gives a profanity, as in "bItch"."""
    before = re.split("[^A-Za-z]", match.string[max(match.start() - 12, 0) : match.start()])[-1]
    after = re.split("[^A-Za-z]", match.string[match.end() : match.end() + 12])[0]
    is_profane = match[0] == "I" and classify_profanity(f"{before}i{after}".lower())
    return "i" if is_profane else "l" * len(match[0])


def _normalize_match(match: re.Match[str]) -> str:
    if match[0] in _HOMOGLYPHS:
        context = match.string[max(match.start() - 1, 0) : match.end() + 1]
        if re.search("[A-Za-z]", context):
            return _HOMOGLYPHS[match[0]]
    return _normalize_non_ascii(match[0])


@lru_cache(maxsize=4096)
def _normalize_non_ascii(characters: str) -> str:
    for mojibake, character in _MOJIBAKE.items():
        characters = characters.replace(mojibake, character)
    return unicodedata.normalize("NFKC", characters.translate(_PUNCTUATION_TABLE))
