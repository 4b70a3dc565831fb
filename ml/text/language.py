"""Detects whether a script is in English, without importing torch."""

import numpy as np

# Slow to load, and not needed for most English scripts.
lazy from py3langid import classify

from ml.scripts.script import Script
from ml.text.tokenization import tokenize_script

# Common in English, and rare in other languages: so not "a", "in", "is", "me", "no" or "was".
_STOP_WORD_TEXT = """
    the you and that it what this your with have not for are my he she they be there here know just
    get got all like right about out up go going want one now how why who if can at him his from
    think see would could should did didn were been when where them some our us good yeah please
    thank sorry never something tell time look take make little need really very into off down back
    then than these those because over only any more much too well way oh
"""
STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())
# Lines shorter than this often lack such a word in any language.
MIN_LINE_BYTES = 16
# The fraction of a script that may be in another language, as when characters are foreign.
MAX_FOREIGN_FRACTION = 0.2
_SAMPLE_COUNT = 24
_SAMPLE_LENGTH = 600
_MIN_LETTERS = 30

_LANGUAGES = """
    af:Afrikaans ar:Arabic bg:Bulgarian bn:Bengali bs:Bosnian ca:Catalan cs:Czech cy:Welsh
    da:Danish de:German el:Greek es:Spanish et:Estonian eu:Basque fa:Persian fi:Finnish fr:French
    ga:Irish gl:Galician he:Hebrew hi:Hindi hr:Croatian hu:Hungarian hy:Armenian id:Indonesian
    is:Icelandic it:Italian ja:Japanese ka:Georgian km:Khmer ko:Korean la:Latin lt:Lithuanian
    lv:Latvian mk:Macedonian ml:Malayalam mr:Marathi ms:Malay nl:Dutch nn:Norwegian no:Norwegian
    pa:Punjabi pl:Polish pt:Portuguese ro:Romanian ru:Russian si:Sinhala sk:Slovak sl:Slovenian
    sq:Albanian sr:Serbian sv:Swedish sw:Swahili ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish
    uk:Ukrainian ur:Urdu vi:Vietnamese wuu:Chinese yue:Chinese zh:Chinese
"""
_NAMES = dict(pair.split(":") for pair in _LANGUAGES.split())
# py3langid classifies slang as pidgin (pcm), and names and sounds as non-linguistic (zxx).
_ENGLISH_CODES = {"en", "pcm", "zxx"}


def detect_foreign_language(script: Script) -> str | None:
    """Return the name of the main non-English language if over MAX_FOREIGN_FRACTION, else None."""
    words = tokenize_script(script)
    sizes = np.fromiter(map(len, map(str.encode, script.lines)), np.intp, len(script.lines))
    sizes[sizes < min(MIN_LINE_BYTES, int(sizes.max(initial=0)))] = 0
    unmatched = sizes.copy()
    is_stop_word = np.frombuffer(bytes(map(STOP_WORDS.__contains__, words.spellings)), bool)
    unmatched[words.lines.compress(is_stop_word[words.ids])] = 0
    if unmatched.sum() <= MAX_FOREIGN_FRACTION * sizes.sum():
        return None

    text = " ".join(script.lines[index] for index in np.flatnonzero(unmatched)).lower()
    step = max(len(text) // _SAMPLE_COUNT, _SAMPLE_LENGTH)
    samples = [text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step)]
    codes = [
        classify(sample)[0] for sample in samples if sum(map(str.isalpha, sample)) >= _MIN_LETTERS
    ]
    names = [_NAMES.get(code, "another language") for code in codes if code not in _ENGLISH_CODES]
    if unmatched.sum() * len(names) / len(samples) <= MAX_FOREIGN_FRACTION * sizes.sum():
        return None
    return max(names, key=names.count)
