"""Profanity classification, and masking for display."""

import re
from collections.abc import Callable

# The token for a censored word that cannot be recovered.
BLEEP = "bleep"

F_WORD = (
    r"[a-z]*(?:fuck|fvck|fxck|phuck)[a-z]*"
    r"|(?:m[ou]th(?:er|a))?(?:fck|fuk|fuc|fuq|fook)(?:k?ing?|ers?|ed)?"
)
PROFANITY = (
    r"(?:bull?|horse|dip|chicken|bat|ape|dog|dumb|gob|jack|pig|rat|bird|cow|hot)?"
    r"shit(?!ak|s[uz]|zu|al\b|ij|o\b)[a-z]*"
    r"|(?:sonofa|sonsa|s[ou]m)?bitch[a-z]*|bastards?|go(?:d|dd)am[mn][a-z]*"
    r"|(?:dumb|jack|smart|bad|fat)?(?:ass|arse)(?:es|s?holes?|wipes?)?|piss(?:ed|es|ing)?"
    r"|bollocks|douche(?:bags?)?|dickheads?|pricks?|twats?|wank(?:ers?|ing)?"
)
OBSCENITY = (
    r"cunts?|cocks?|cocksuck[a-z]*|puss(?:y|ies)|blowjobs?|handjobs?|dildos?|tits|titties|clit"
    r"|jizz|whores?|sluts?|slutty"
)
SLUR = (
    r"nigg(?:er|a|ah)[sz]?|fag(?:s|gots?|gy)?|dykes?|kikes?|spics?|chinks?|gooks?|wetbacks?|wops?"
    r"|dagos?|coons?|japs?|retards?|trann(?:y|ies)|ragheads?|towelheads?|pakis?|darkies?|honky"
)
PROFANITY_CATEGORIES = {
    "f-word": F_WORD,
    "profanity": PROFANITY,
    "obscenity": OBSCENITY,
    "slur": SLUR,
}
_CATEGORY = re.compile(
    "|".join(f"({category})" for category in (*PROFANITY_CATEGORIES.values(), BLEEP))
)
_CATEGORY_NAMES = (None, *PROFANITY_CATEGORIES, "bleep")
_WORD = re.compile(r"[A-Za-z]+")

# Lost line breaks join two words, as in "youbastard". The rarer a stem is inside clean words and
# names, the less is required of the word that is joined to it.
_COMMON_WORD = (
    r"(?:a|an|the|this|that|these|those|my|your|his|her|our|their|you|me|him|them|us|it|i|he|she|we"
    r"|they|and|but|or|so|to|of|off|on|in|at|up|out|for|with|like|who|what|when|is|are|was|be|not"
    r"|no|oh|hey|some|all|just|get|got|go|such|real|little|big|old|fat|holy|stupid|dumb|dirty"
    r"|filthy|lying|crazy|lazy|sick|poor|damn|bloody|total|cheap|here|there|now|man)"
)
# Prefilter: each of the two patterns below requires one of these.
_STEM = re.compile(
    r"ass|arse|bastard|bitch|blowjob|bollocks|cock|cunt|dick|douche|dyke|fag|goddamn|nigg|piss"
    r"|prick|pussy|retard|shit|slut|tits|twat|wanker|whore"
)
_JOINED_IN_ANY_CASE = re.compile(
    r"[a-z]*?(assholes?|arseholes?|bastards?(?!i[sz]|[oyu])|faggots?|dickheads?|goddamn|cocksucker"
    r"|blowjobs?|bullshit|douchebags?|bollocks)[a-z]*"
    rf"|(?!washit|ashit[a-z]){_COMMON_WORD}(shit|bitch(?:es)?|whores?|sluts?|cunts?|pricks?"
    rf"|piss(?:ed|ing)?|nigg(?:er|a)s?|wankers?|twats?){_COMMON_WORD}?"
    rf"|(whores?|sluts?|cunts?|pricks?|piss(?:ed|ing)?|nigg(?:er|a)s?|wankers?){_COMMON_WORD}"
    r"|(?:my|your|her|their|the|you|that|little|big|old)(ass|cock|tits|pussy|fag|dyke|retard)"
    r"|(ass|cock|tits|pussy|fag|dyke|retard)(?:you|off|and|the|out|with|who|that)"
)
_JOINED_IN_LOWERCASE = re.compile(
    r"(?!washit|mishit|[a-z]*(?:shit(?:[aio]\b|ak|s[uz]|zu)|ishit[a-z])|pinprick|snigger|niggard)"
    r"[a-z]*?(shit|bitch(?:es)?|whores?(?!al|m[eoi]|c[eo]|[fglpqtv][aeiou]|a[cd]|cu|p|id)|sluts?"
    r"|cunts?|pricks?(?!l[eiy](?!ke)|ed|ing|er)|piss(?:ed|ing)?(?!oir|al)|nigg(?:er|a)s?|wankers?)"
    r"[a-z]*"
)


class WordCache[T](dict[str, T]):
    """Memoizes `function`. Every word of every script is looked up, so lru_cache is too slow."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, word: str) -> T:
        if len(word) > 40:
            return self._function("")
        if len(self) > 100_000:
            self.clear()
        result = self[word] = self._function(word)
        return result


def _match_category(word: str) -> str | None:
    match = _CATEGORY.fullmatch(word)
    return _CATEGORY_NAMES[match.lastindex or 0] if match else None


# Maps a lowercase word to its category name, "bleep" or None.
classify_profanity = WordCache(_match_category).__getitem__


def find_joined_profanity(word: str) -> str | None:
    """Return the profanity in `word` if it is two words with no space, such as "youbastard"."""
    if len(word) > 40 or not _STEM.search(word.lower()) or classify_profanity(word.lower()):
        return None
    match = _JOINED_IN_ANY_CASE.fullmatch(word.lower())
    if not match and word[:1].islower():  # a capitalized word may be a name, such as "Harshit"
        match = _JOINED_IN_LOWERCASE.fullmatch(word.lower())
    return match[match.lastindex or 0] if match else None


def mask_profanity(text: str) -> str:
    """Replace all but the first letter of each profanity and slur in `text` with asterisks."""

    def mask_word(match: re.Match[str]) -> str:
        word = match[0]
        category = classify_profanity(find_joined_profanity(word) or word.lower())
        return word[0] + "*" * (len(word) - 1) if category in PROFANITY_CATEGORIES else word

    return _WORD.sub(mask_word, text)
