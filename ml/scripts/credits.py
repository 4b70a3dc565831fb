"""Removes adverts and subtitlers' credits. Ambiguous lines are kept."""

import re

from ml.profanity import classify_profanity

_MAX_CREDIT_LENGTH = 400
# Prefilter: every credit contains one of these, and str.find is far faster than the regexes.
_HINTS = ("sub", "caption", "sync", "www", "http", ".com", "yify", "yts.", "ed by", "loaded from")
_SUBTITLING_TERM = (
    r"(?:sub-?titl\w+|subs|subrip|(?:closed[- ])?caption(?:s|ed|ing)"
    r"|(?:re-?)?sync(?:h|h?ed|hroni[sz](?:ed|ation))?)"
)
_ROLE = r"(?:ripped|(?:re-?)?encoded|translated|transcribed|corrected|edited|uploaded|improved)"
_URL = r"(?:https?://|www\.)[\w.-]+\S*|[\w.@-]+\.(?:com|org|net)\b\S*"
_CREDIT = re.compile(
    rf"\b{_SUBTITLING_TERM}\b(?: [\w&,()-]+){{0,4}} by\b"
    rf"|^\W*(?:\w+ ){{0,2}}(?:sub-?titl\w+|subs|subrip|captions) ?(?::|- )"
    rf"|^\W*(?:\w+ (?:and|&) )?{_ROLE}(?: (?:and|&) \w+)? by\b"
    r"|^\W*(?:subtitles? )?downloaded from\b"
    r"|open ?subtitles|addic7ed|subscene|podnapisi|\byify\b|\byts\.|osdb\.link|admitme\.app"
    r"|\wsub(?:s|titles?|titledb)\.(?:com|org|net)\b|rate this subtitle|captioning [il]nstitute"
    r"|captions?,? (?:[il]nc|copyright)"
    rf"|^\W*+(?:{_URL})(?<![.?!,])[^\w.?!]*$",
    re.IGNORECASE,
)
_ADVERT = re.compile(
    r"advertise your product|and become vip|help other users to|best watched using", re.IGNORECASE
)
_CREDIT_HINT = re.compile(
    rf"{_URL}|\bwww\b|©|^\W*(?:{_SUBTITLING_TERM}|{_ROLE}|synchro|transcript|translation|timing"
    r"|proofreading|corrections?|copyright)\b",
    re.IGNORECASE,
)
_SPEECH = re.compile(
    r"\b(?:I|(?i:you|we|s?he|they|me|my|our|was|were))\b|\bby (?:an?|the) [a-z]+\b(?! [A-Z])"
)
_SENTENCE_OR_SOUND = re.compile(r"\b[a-z]+[.?!]+$|[\[(][a-z ]+[\])]")
_WORD = re.compile(r"[a-z]+")
_CENSORED = re.compile(r"[a-z]\*\*|[a-z]\*[a-z]|\[ __ \]")


def remove_credits(text: str, separator: str) -> str:
    """Remove credit rows from the `separator`-delimited passages of `text`."""
    # Encoding to ASCII preserves character offsets, which str.lower() alone does not.
    lowered = text.encode("ascii", "replace").lower().decode()
    candidate_spans = set()
    for keyword in _HINTS:
        index = lowered.find(keyword)
        while index >= 0:
            end = text.find(separator, index)
            end = len(text) if end < 0 else end
            candidate_spans.add((text.rfind(separator, 0, index) + 1, end))
            index = lowered.find(keyword, end)
    pieces, offset = [], 0
    for start, end in sorted(candidate_spans):
        rows = text[start:end].split("\n") if end - start <= _MAX_CREDIT_LENGTH else []
        if any(map(_is_credit, rows)) or (len(rows) > 1 and _is_credit(" ".join(rows))):
            pieces += [text[offset:start], "\n".join(filter(_is_dialogue, rows))]
            offset = end
    return "".join([*pieces, text[offset:]])


def has_profanity(text: str) -> bool:
    """Return True if `text` has a profane or censored word, which cleaning must not remove."""
    lowered = text.lower()
    return any(map(classify_profanity, _WORD.findall(lowered))) or bool(_CENSORED.search(lowered))


def may_be_credit(text: str) -> bool:
    """Return True if a row of `text` resembles a credit or advert, even too weakly to remove it."""
    rows = text[-_MAX_CREDIT_LENGTH:].split("\n")
    return any(_is_credit(row) or _CREDIT_HINT.search(row) for row in rows)


def _is_credit(row: str) -> bool:
    return bool(_ADVERT.search(row) or (_CREDIT.search(row) and not _SPEECH.search(row)))


def _is_dialogue(row: str) -> bool:
    """Return True if `row` is dialogue; a cue sometimes holds both dialogue and a credit."""
    is_spoken = _SPEECH.search(row) or _SENTENCE_OR_SOUND.search(row)
    return has_profanity(row) or bool(is_spoken and not _is_credit(row))
