"""Parses the free text of a library's rating field."""

import re

# Jellyfin's score for each US label. An integer scores itself in every country.
US_SCORES = {
    **{"G": 0, "PG": 10, "PG-13": 13, "R": 17, "NC-17": 18},
    **{"TV-Y": 0, "TV-G": 0, "TV-Y7": 7, "TV-Y7-FV": 7, "TV-PG": 10, "TV-14": 14, "TV-MA": 17},
}
_US_LABEL = r"TV-(?:Y7(?:-FV)?|Y|G|(?:PG|14|MA)(?:-[DLSV]{1,4})?)|PG-13|NC-17|PG|G|R"
_US_LABEL_PATTERN = re.compile(_US_LABEL)
_EMBEDDED_US_LABEL = re.compile(rf"({_US_LABEL.replace('-', '[- ]?')})(?:$| *\(| for )", re.I)
_PREFIX = re.compile(r"(?:(?:USA?|United States) ?[:/-] ?)?(?:Rated:? +)?", re.IGNORECASE)
_UNRATED = re.compile(
    r"(?:[\w ]+[:/] ?)?(?:|n/?a|nr|ur|un-?rated|not (?:yet )?rated|no rating|none|null|unknown"
    r"|tb[acd]|passed|[-?]+)",
    re.IGNORECASE,
)


def is_unrated(text: str) -> bool:
    """Return True for an empty field and for placeholders such as "NR" and "US:Not Rated"."""
    return bool(_UNRATED.fullmatch(strip_us_prefix(text)))


def strip_us_prefix(text: str) -> str:
    return _PREFIX.sub("", text.strip(), count=1)


def is_us_label(text: str) -> bool:
    """Return True if `text` is exactly a US label. Servers compare labels case-sensitively."""
    return text == "Approved" or bool(_US_LABEL_PATTERN.fullmatch(text))


def extract_us_label(text: str) -> str | None:
    """Return the US label that `text` starts with: "R" for "Rated R for gore"."""
    match = _EMBEDDED_US_LABEL.match(strip_us_prefix(text))
    return match[1] if match else None
