"""Parses displayed titles: strips formats, languages, years, seasons, editions and studios."""

import re
import unicodedata
from typing import NamedTuple

from ratings.domain.normalization import TRADE_MARKS

_I = re.IGNORECASE
_ASCII_PUNCTUATION = TRADE_MARKS | str.maketrans(
    {
        **dict.fromkeys("’‘ʼ´`", "'"),
        **dict.fromkeys("‐‑‒–—―", "-"),
        **dict(zip("（）：", "():", strict=True)),
    }
)

# Editions that may contain material absent from the rated version.
_EDITIONS = {
    "unrated": r"un-?rated",
    "uncut": r"uncut|uncensored|ungekürzt|explicit(?=[)\]]| version)",
    "extended": r"extended|langfassung|version longue",
    "director's cut": r"director'?s'? (?:\w+ )?(?:cut|edition|version)",
    "final cut": r"final cut",
    "redux": r"redux",
    "special edition": r"(?:special|ultimate|definitive|collector'?s) edition",
    "alternate": r"alternat(?:e|ive) (?:version|ending)|r[ -]rated|rated r|(?:rated )?nc-17",
}
_EDITION_PATTERNS = {name: re.compile(rf"\b(?:{words})\b", _I) for name, words in _EDITIONS.items()}
_EDITION_PREFILTER = re.compile(
    r"rated|cut|censored|extended|ion|redux|ending|17|kürzt|fassung|explicit"
)
_EDITION = "|".join(_EDITIONS.values())

_LANGUAGE = (
    "english|spanish|español|french|german|deutsch|italian|portuguese|russian|turkish|arabic|"
    "japanese|korean|mandarin|cantonese|chinese|thai|hindi|tamil|telugu|malayalam|kannada|"
    "bengali|marathi|punjabi|gujarati|urdu"
)
# Noise wherever it ends a title.
_FORMAT = (
    r"4k|uhd|ultra ?hd|hdr(?:10)?|1080p|blu-?ray|imax(?: enhanced)?|dolby (?:vision|atmos)|"
    r"(?:digitally )?re-?mastered|colou?ri[sz]ed|widescreen|sing[ -]?a-?long|"
    r"(?:\d+\w\w )?anniversary edition|theatrical(?= (?:cut|version|edition|release))|"
    rf"(?:{_LANGUAGE}) (?:sub(?:title[sd]|bed)?|dub(?:bed)?|version|audio)|"
    r"(?:with|plus) bonus (?:features?|content|material)"
)
# Noise only in brackets: "Jaws 3-D" and "Johnny English" are titles.
_ANNOTATION = (
    rf"{_LANGUAGE}|[23]-?d|hd|sd|dvd|sub(?:title[sd]|bed)?|dub(?:bed)?|doblad[ao]|subtitulad[ao]|"
    r"dt|ov|omu|vf|vo|vost(?:fr)?|asl|audio descri(?:ption|bed)|closed captions?|cc|theatrical|"
    r"rated|restored|restoration|edited|colou?r|b ?& ?w|black (?:and|&) white|silent|feature|"
    r"(?:\d+\w\w )?anniversary"
)
_FILLER = r"the|and|in|with|original|version|edition|cut|release|audio|language"
# Extended versions can have arbitrary names, such as "The Rogue Cut".
_NAMED_CUT = re.compile(r"[\w']+ (?:cut|edition|version)\b", _I)
_NAMED_CUT_SUFFIX = re.compile(
    r"(?:: | - | ?[(\[])(?:[\w']+ ){1,4}(?:cut|edition|version)[)\]]?$", _I
)
_BRACKETED = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")
_NOISE_WORD = re.compile(rf"\b(?:{_EDITION}|{_FORMAT}|{_ANNOTATION}|{_FILLER})\b", _I)
_NOISE_SUFFIX = re.compile(
    rf"(?:[:,]| -)? (?:the )?(?:{_EDITION}|{_FORMAT})(?: (?:version|edition|cut|release))?"
    r"(?: &| and)?$",
    _I,
)
_YEAR = re.compile(r"\b(?:18[7-9]|19\d|20[0-4])\d\b")
_NUMBER = r"\d{1,4}|one|two|three|four|five|six|seven|eight|nine|ten"
_SEASON_WORD = "seasons?|series|staffel|saison|temporada|stagione|seizoen"
_SEASON = re.compile(
    rf"(?:[:,.]| -)? [(\[]?(?:(?:{_SEASON_WORD}) (?:{_NUMBER})\b.*|s\d\d?(?: ?e\d+)?|"
    r"(?:the )?complete (?:\w+ )?(?:seasons?|series)|(?:the )?(?:\d+\w\w|first|second|third|"
    r"fourth|fifth|sixth|seventh|eighth|ninth|tenth|final) season|"
    r"(?:limited|tv|mini-?) ?series)[)\]]?$",
    _I,
)
_STUDIO = re.compile(
    r"(?:marvel studios'?|(?:walt disney|disney|marvel|pixar|dreamworks|illumination)'s|"
    r"disney[ ·•/-]pixar(?:'s)?|disneynature:?|(?:\w+ ){1,2}presents:?) (?=\S)",
    _I,
)
_EPISODE_SUFFIX = re.compile(r"([^:]+: .+) \(episode \w+\)", _I)

_AUTHOR = re.compile(r"(?:disney|go to|(?!(?:the|an?|my) )(?:[\w.&]+ ){1,2}\w+(?:'s|s')) (.+)", _I)
_THE_MOVIE = re.compile(r"(.+?)(?::| -)? \(?the movie\)?", _I)
_TRANSLATION = re.compile(r"(.+) \((?!.*\b(?:part|vol|chapter|episode|[ivx]+)\b)\D+ \D+\)", _I)
_MAX_SUFFIXES = 4
# Without a year, a shorter heuristic variant too often equals another film's title.
_MIN_HEURISTIC_WORDS = 3
# Fast paths: few titles have a word that a suffix needs, and most need no parsing at all.
_SUFFIX_WORDS = (
    r"ion|ed\b|ea?son|series|cut|redux|hd|ray|imax|dolby|screen|long|sub|dub|audio|bonus|ending|"
    r"release|kürzt|fassung"
)
_SUFFIX_PREFILTER = re.compile(
    rf"{_SUFFIX_WORDS}|rated|4k|1080p|17|s\d|staffel|saison|temporada|seizoen"
)
_NOISE_PREFILTER = re.compile(rf"[(\[:\d]|'s |s' | - |marvel|disney|presents|movie|{_SUFFIX_WORDS}")


class TitleVariant(NamedTuple):
    """One interpretation of a displayed title."""

    title: str
    year: int | None = None
    kind: str | None = None
    # Words were dropped that may belong to the title.
    is_heuristic: bool = False


def parse_title_variants(displayed: str, has_year: bool = False) -> list[TitleVariant]:
    """Return variants from most to least literal. Callers use the first that matches a title."""
    title = normalize_characters(displayed)
    if not _NOISE_PREFILTER.search(title.lower()):
        return [TitleVariant(title)]
    stripped, year = _strip_annotations(title)
    # "Dracula (2000)" is more likely a Dracula of that year than "Dracula 2000".
    variants = [TitleVariant(title)]
    variants.insert(0 if year else 1, TitleVariant(stripped, year))
    kind = None
    for _ in range(_MAX_SUFFIXES):
        suffix = _SUFFIX_PREFILTER.search(stripped.lower()) and (
            _NOISE_SUFFIX.search(stripped, 1)
            or _SEASON.search(stripped, 1)
            or _NAMED_CUT_SUFFIX.search(stripped, 1)
        )
        if not suffix:
            break
        kind = "series" if suffix.re is _SEASON else kind
        stripped = stripped[: suffix.start()]
        variants.append(TitleVariant(stripped, year, kind))
    if studio := _STUDIO.match(stripped):
        stripped = stripped[studio.end() :]
        variants.append(TitleVariant(stripped, year, kind))
    if episode := _EPISODE_SUFFIX.fullmatch(stripped):
        variants.append(TitleVariant(episode[1], year, kind))
    for pattern in (_AUTHOR, _THE_MOVIE, _TRANSLATION):
        match = pattern.fullmatch(stripped)
        if match and (year or has_year or len(match[1].split()) >= _MIN_HEURISTIC_WORDS):
            inferred_kind = "film" if pattern is _THE_MOVIE else kind
            variants.append(TitleVariant(match[1], year, inferred_kind, is_heuristic=True))
    return list(dict.fromkeys(variants))


def clean_title(displayed: str) -> str:
    """Return the shortest non-heuristic variant's title, for queries to external services."""
    variants = [variant for variant in parse_title_variants(displayed) if not variant.is_heuristic]
    return min(variants, key=lambda variant: len(variant.title)).title


def detect_edition(displayed: str, own_title: str = "") -> str | None:
    """Return the edition in `displayed`, ignoring words of `own_title`, as in "Uncut Gems"."""
    if displayed == own_title or not _EDITION_PREFILTER.search(displayed.lower()):
        return None
    title, own_title = normalize_characters(displayed), normalize_characters(own_title)
    for name, pattern in _EDITION_PATTERNS.items():
        if len(pattern.findall(title)) > len(pattern.findall(own_title)):
            return name
    return "alternate" if _count_named_cuts(title) > _count_named_cuts(own_title) else None


def _count_named_cuts(title: str) -> int:
    return sum(bool(_NOISE_WORD.sub("", cut).strip()) for cut in _NAMED_CUT.findall(title))


def normalize_characters(title: str) -> str:
    """Normalize quotes, dashes and whitespace, and remove non-printable characters."""
    if not title.isascii() or "`" in title:
        title = unicodedata.normalize("NFC", title.translate(_ASCII_PUNCTUATION))
    title = " ".join(title.split())
    if not title.isprintable():  # Sites wrap titles in invisible direction marks.
        title = " ".join("".join(filter(str.isprintable, title)).split())
    return title


def _strip_annotations(title: str) -> tuple[str, int | None]:
    """Remove bracketed noise from `title`. Return the result and the bracketed year, if any."""
    stripped, year = title, None
    for annotation in _BRACKETED.finditer(title):
        remainder = _NOISE_WORD.sub("", annotation[0])
        if annotation.start() and not any(map(str.isalnum, _YEAR.sub("", remainder))):
            stripped = stripped.replace(annotation[0], "")
            # In "(2019 Restoration)" the year is not the film's.
            if remainder == annotation[0] and (year_match := _YEAR.search(remainder)):
                year = int(year_match[0])
    return stripped or title, year
