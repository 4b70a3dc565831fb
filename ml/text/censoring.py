"""Recovers censored words, and distinguishes them from machine sounds and decoration.

`before` and `after` are the text on either side of a word, within its line.
"""

import re
from functools import lru_cache

from ml.profanity import BLEEP

# Candidates for censored words, most likely first.
_CANDIDATES = """
    fuck fucking fuckin fucked fucker fuckers fucks motherfucker motherfuckers motherfucking
    motherfuckin shit shitty shitting bullshit bitch bitches ass asshole assholes cunt cock dick
    pussy bastard goddamn damn nigger nigga niggers niggas faggot whore tits piss
"""
_SUFFIX = r"(?:ing?|ed|ers?)"
# The number of asterisks often differs from the number of hidden letters.
_INEXACT_CENSORING = re.compile(
    r"(?P<fuck>(?:mother)?fu?\*{2,}[a-z]*|[a-z]*f\*+c?k[a-z]*|mother\*{3,}[a-z]*)"
    r"|(?P<shit>sh?\*{2,}t?)"
    rf"|(?P<bleep>[a-z]\*{{3,}}[a-z]*|[a-z]*\*{{3,}}{_SUFFIX}"
    r"|(?:bull|dumb|cluster|un)\*{3,}|\*{3,}(?:you|holes?|heads?|face|wits?|ups?|bags?))"
)
# Each pattern starts with a literal, which lets the regex engine skip ahead to it.
_INNER_DASHES = re.compile(
    rb"-(?:(?<=\b[fsbacdpnt]-)|(?<=\b(?:fu|sh|bi)-)|(?<=\bmotherf-)|(?<=\bbullsh-)|(?<=f-)(?=ck))"
    rb"-{0,9}+(?=[a-z])|-(?<=\bthe -)-{3,7}+(?=[ .,!?])",
    re.IGNORECASE,
)
_EXCLAMATION_FOR_I = re.compile(rb"!(?:(?<=sh!)|(?<=\bb!))(?=t)", re.IGNORECASE)
_LETTERS = re.compile(rb"[A-Za-z]*")

_EXPLICIT_LABELS = frozenset({BLEEP, "bleeped", "censored", "expletive", "expletives", "profanity"})
LABELS = _EXPLICIT_LABELS | {"beep", "beeped", "blip", "bleeping", "deleted", "redacted"}
_INITIALS = frozenset({"f", "motherf", "mothaf"})
CENSOR_WORDS = LABELS | _INITIALS | {"xxxx", "xxxxx"}

_LABEL_START = re.compile(r"[\[(<*][ ?]?(?:(?:censor|long|loud) )?\Z", re.IGNORECASE)
_LABEL_END = re.compile(r"(?: (?:deleted|bleeped|word|out))?[.!? ]{0,2}[\])>*]", re.IGNORECASE)
_MID_SENTENCE = re.compile(r"[A-Za-z][,']?[ -]?\Z")
_SENTENCE_CONTINUES = re.compile(
    rf"[.,!?]|-?(?i:{_SUFFIX})\b|'|[a-z]| '?[a-z]| (?:OFF|YOU|ME|IT|THAT|THIS|HIM|HER|YEAH)[.,!]"
)
_ANSWERING_MACHINE = re.compile(r"\b(?:tone|beep|message|signal)\b", re.IGNORECASE)
_DECORATION = re.compile(r"(?<![\w*#])[*#_]+(?![\w*#])|\A\W*[*#]|[*#=]\W*\Z")
_SYMBOLS = re.compile(r"[@#$%&*!^]*")
_F_WITH_LETTERS = re.compile(rf"(?:-+|\.+)(?:c?k|{_SUFFIX}\b)|'(?:ing?|n)\b", re.IGNORECASE)
_F_WITH_DASH = re.compile(r"--++(?:[.!,](?!\.)|'|face|(?!f)[a-z]| (?![A-Z][a-z]|I\b|[fF]\w)'?\w)")
_F_INTERRUPTED = re.compile(r"--+(?: ?\?| (?!F)[A-Z][a-z]+[.!])")


def replace_inner_marks(data: bytes) -> bytes:
    """Rewrite "f-ck", "s--t" and "sh!t" with asterisks. The length of `data` is unchanged."""
    return _INNER_DASHES.sub(_replace_dashes, _EXCLAMATION_FOR_I.sub(b"*", data))


def _replace_dashes(match: re.Match[bytes]) -> bytes:
    data, asterisks = match.string, b"*" * len(match[0])
    head = _match_letters(data[max(match.start() - 12, 0) : match.start()][::-1])[::-1]
    tail = _match_letters(data[match.end() : match.end() + 12])
    word = (head + asterisks + tail).decode().lower()
    is_censored = not head or (len(word) > 3 and _match_candidate(word)) or "f*ck" in word
    return asterisks if is_censored else match[0]


def _match_letters(data: bytes) -> bytes:
    return _LETTERS.findall(data)[0]


@lru_cache(maxsize=4096)
def _match_candidate(word: str) -> str | None:
    for candidate in _CANDIDATES.split():
        is_match = len(candidate) == len(word) and all(
            char in ("*", letter) for char, letter in zip(word, candidate, strict=True)
        )
        # "as*" and "it*" end a sung line more often than they hide a letter.
        if is_match and (word[-1] != "*" or word.count("*") > 1 or candidate == "fuck"):
            return candidate
    return None


def uncensor_word(word: str) -> str:
    """Recover the word censored as "f**k", "f__k" or "sh#t". Strip marks that decorate lyrics."""
    word = word.replace("#", "*").replace("_", "*")
    is_recoverable = word[0] != "*" or word.endswith(("ck", "cking"))
    if is_recoverable and (candidate := _match_candidate(word)):
        return candidate
    match = _INEXACT_CENSORING.fullmatch(word)
    return str(match.lastgroup) if match else word.replace("*", "")


def resolve_censor_word(before: str, word: str, after: str) -> str:
    """Return the token for `word`, which is one of CENSOR_WORDS in any case."""
    spelling = word.lower()
    if spelling in _INITIALS:
        return _resolve_initial(before, spelling, after)
    if spelling not in LABELS:
        return BLEEP if _is_in_sentence(before, after) and "??" not in after else spelling
    start, end = _LABEL_START.search(before), _LABEL_END.match(after)
    if start and end:
        before, after = before[: start.start()], after[end.end() :]
        is_censored = spelling in _EXPLICIT_LABELS or (
            _is_in_sentence(before, after) and not _ANSWERING_MACHINE.search(before)
        )
    else:  # "what the bleep" and "what the BEEP", but not "[monitor bleep]" or "a bleep"
        is_censored = (spelling == BLEEP or (word == "BEEP" and before[-2:-1].islower())) and not (
            re.search(r"[\[(][^\])]*\Z|\b(?:a|bleep)\W*\Z", before, re.IGNORECASE)
            or re.match(r"\W*bleep", after, re.IGNORECASE)
        )
    return BLEEP if is_censored else spelling.replace(BLEEP, "beep")


def _resolve_initial(before: str, spelling: str, after: str) -> str:
    is_abbreviation = before.endswith(("-", ".")) and before[-2:-1].isalnum()
    is_restart = before.lower().split()[-1:] == after.lower().split()[1:2] != []  # "my f-- my dad"
    if is_abbreviation or is_restart:
        return spelling
    if _F_WITH_LETTERS.match(after) or _F_WITH_DASH.match(after):
        return "fuck"
    # "What the f--?" may be interrupted speech, so it is not a certain f-word.
    return BLEEP if _F_INTERRUPTED.match(after) else spelling


def resolve_symbols(before: str, word: str, after: str) -> str:
    """Return BLEEP if `word`, a run of symbols such as "***" or "@#$%", hides a word, else ""."""
    if _SYMBOLS.findall(before[::-1])[0].strip("!^"):  # the second part of "@#!$%"
        return ""
    symbols = set(word + _SYMBOLS.findall(after)[0])
    if len(symbols) >= 3 or (len(word) >= 3 and len(set(word)) >= 2 and symbols & set("@$%&")):
        return BLEEP
    start, end = _LABEL_START.search(before), _LABEL_END.match(after)
    if start and end:
        before, after = before[: start.start()], after[end.end() :]
        if word[0] == "_":  # as YouTube writes it
            return BLEEP
    # Music and titles are marked on both sides: "** La la **", "*** The End ***".
    is_decoration = (
        (not after.strip() and _DECORATION.search(before))
        or (not _MID_SENTENCE.search(before) and re.search(r"[*#]\s*\Z", after))
        or (word[0] == "#" and "#" in before + after)
    )
    is_long_enough = len(word) >= (3 if word[0] == "*" else 4) and len(word) <= 14
    is_censored = is_long_enough and not is_decoration and _is_in_sentence(before, after)
    return BLEEP if is_censored else ""


def _is_in_sentence(before: str, after: str) -> bool:
    return bool(_MID_SENTENCE.search(before) or _SENTENCE_CONTINUES.match(after))
