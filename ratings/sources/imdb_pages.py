"""Parses the JSON embedded in IMDb's pages."""

import json
from typing import Any

from bs4 import BeautifulSoup, SoupStrainer

from ml.scale import LEVELS
from ratings.sources.boards import COUNTRY_BY_NAME, parse_imdb_label
from ratings.sources.client import SourceMetadata, translate_parse_errors

DATA_SCRIPT_ID = "__NEXT_DATA__"
FIREWALL_MARKERS = (b"awsWafCookieDomainList", b"gokuProps", b"awswaf.com")
TOPIC_BY_CATEGORY = {
    "NUDITY": "sex",
    "VIOLENCE": "violence",
    "PROFANITY": "profanity",
    "ALCOHOL": "substances",
    "FRIGHTENING": "frightening",
}


def is_challenge(page: bytes) -> bool:
    # Real pages may load the firewall's script too.
    has_marker = any(marker in page for marker in FIREWALL_MARKERS)
    return has_marker and DATA_SCRIPT_ID.encode() not in page


def parse_title_page(imdb_id: str, page: bytes) -> SourceMetadata:
    """Parse a title or reference page. The title is omitted, since it may be translated."""
    with translate_parse_errors():
        data = _extract_page_data(page)
        top, main = data["aboveTheFoldData"], data.get("mainColumnData")
        certificates = [edge["node"] for edge in _get_path(main, "certificates.edges") or ()]
        us_entries = [entry for entry in certificates if _get_path(entry, "country.id") == "US"]
        mpa_entries = [item for item in us_entries if _get_path(item, "ratingsBody.id") == "MPAA"]
        us_entries = mpa_entries or us_entries
        ratings = tuple(entry["rating"] for entry in us_entries)
        labels = [
            parse_imdb_label(
                _get_path(entry, "country.id"),
                entry["rating"],
                (attribute["text"] for attribute in entry.get("attributes") or ()),
            )
            for entry in certificates
        ]
        # The headline certificate is that of the visitor's country.
        country = _get_path(data, "requestContext.sidecar.localizationResponse.userCountryCode")
        headline = not certificates and country == "US" and _get_path(top, "certificate.rating")
        if headline:
            ratings = (headline,)
        genres = _get_path(top, "genres.genres") or _get_path(main, "genres.genres") or ()
        groups = top.get("directorsPageTitle") or ()
        credits = [credit for group in groups for credit in group["credits"]]
        return SourceMetadata(
            imdb_id,
            ratings,
            reasons=tuple(filter(None, (entry.get("ratingReason") for entry in us_entries))),
            genres=tuple(genre["text"] for genre in genres),
            directors=tuple(credit["name"]["nameText"]["text"] for credit in credits),
            runtime_minutes=(_get_path(top, "runtime.seconds") or 0) // 60 or None,
            certificates=tuple(filter(None, labels)),
        )


def parse_guide_page(imdb_id: str, page: bytes) -> SourceMetadata:
    with translate_parse_errors():
        content = _extract_page_data(page)["contentData"]
        levels = {}
        for category in content.get("categories") or ():
            severity = (_get_path(category, "severitySummary.text") or "").lower()
            if category["id"] in TOPIC_BY_CATEGORY and severity in LEVELS:
                levels[TOPIC_BY_CATEGORY[category["id"]]] = LEVELS.index(severity)
        ratings = tuple(
            entry["rating"]
            for country in content.get("certificates") or ()
            if country["country"] == "United States"
            for entry in country["ratings"]
        )
        reason = _get_path(content, "contentRatingData.ratingReason")
        labels = [
            parse_imdb_label(
                COUNTRY_BY_NAME.get(country["country"]),
                entry["rating"],
                entry.get("extraInformation") or (),
            )
            for country in content.get("certificates") or ()
            for entry in country["ratings"]
        ]
        reasons, certificates = (reason,) if reason else (), tuple(filter(None, labels))
        return SourceMetadata(
            imdb_id, ratings, reasons, guide_levels=levels, certificates=certificates
        )


def _extract_page_data(page: bytes) -> dict[str, Any]:
    strainer = SoupStrainer("script", id=DATA_SCRIPT_ID)
    script = BeautifulSoup(page, "html.parser", parse_only=strainer, from_encoding="utf-8").script
    return json.loads(script.string)["props"]["pageProps"]  # type: ignore[union-attr,arg-type]


def _get_path(data: Any, path: str) -> Any:
    """Return the value at the dotted `path`, or None if any segment is null or missing."""
    for name in path.split("."):
        data = data.get(name) if data else None
    return data
