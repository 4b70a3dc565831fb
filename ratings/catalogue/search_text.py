"""Separates the title in a search from the year and the words that people add to it."""

import re
from typing import NamedTuple

from ratings.domain.title_parsing import clean_title

_YEAR = r"(?P<year>18[7-9][0-9]|(?:19|20)[0-9]{2})"
_KIND = r"(?:the |full )?(?:(?P<film>movies?|films?)|(?P<series>(?:tv )?(?:series|show)))"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for addition in (_YEAR, _KIND)
    for pattern in (
        rf"(?P<title>.*?\S)[\s,:(\[-]*(?<!\w){addition}[\s)\].,?!]*",
        rf"[(\[]?{addition}[\s,:)\]-]+(?P<title>\S.*)",
    )
]


class SearchText(NamedTuple):
    title: str
    year: int | None = None
    kind: str | None = None


def parse_search_text(text: str) -> list[SearchText]:
    """Return the interpretations of `text`, most literal first: "Scary Movie" is a title too."""
    readings = [SearchText(text)]
    for reading in readings:  # Grows by at most a year and a kind, in either order.
        for pattern in _PATTERNS:
            if not (match := pattern.fullmatch(reading.title)):
                continue
            groups = match.groupdict()
            if "year" in groups and not reading.year:
                readings.append(SearchText(match["title"], int(match["year"]), reading.kind))
            elif "film" in groups and not reading.kind:
                kind = "film" if match["film"] else "series"
                readings.append(SearchText(match["title"], reading.year, kind))
    readings.append(readings[-1]._replace(title=clean_title(readings[-1].title)))
    return list(dict.fromkeys(readings))
