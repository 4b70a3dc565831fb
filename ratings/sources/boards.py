"""Other countries' boards, as Wikidata and IMDb name them. Labels have IMDb's spelling."""

import re
from collections.abc import Iterable

type CountryLabel = tuple[str, str]

# Each country's Wikidata property, and the item of each label. Other items are ignored.
WIKIDATA_BOARDS = {
    "DE": ("P1981", "0=Q20644794, 6=Q20644795, 12=Q20644796, 16=Q20644797, 18=Q20644798"),
    "FR": (
        "P2758",
        "Tous publics=Q23817729, Tous publics avec avertissement=Q23817739, 12=Q23817740, "
        "16=Q23817741, 18=Q23817742",
    ),
    "NL": ("P2684", "AL=Q23649980, 6=Q23649981, 9=Q23649982, 12=Q23649983, 16=Q23649984"),
    "RO": ("P3402", "AG=Q27915574, AP-12=Q27915575, N-15=Q27915576, IM-18=Q27915577"),
    "MX": ("P3834", "A=Q28980099, B=Q28980109, B15=Q28980118"),
    "ES": (
        "P3306",
        "A=Q27253939, 7=Q27253940, 12=Q27253945, 16=Q27253947, 18=Q27253952, X=Q27253956, "
        "A/i=Q27253957",
    ),
    "BR": (
        "P3216",
        "Livre=Q26678731, 10=Q26678732, 12=Q26678733, 14=Q26678734, 16=Q26678735, 18=Q26678736",
    ),
    "JP": ("P2756", "G=Q23790275, PG12=Q23790279, R15+=Q23790282"),
    "GB": (
        "P2629",
        "U=Q23301853, PG=Q23301854, 12A=Q23301855, 12=Q23301856, 15=Q4550895, 18=Q4557532, "
        "R18=Q7274429",
    ),
    "KR": ("P3818", "15=Q28951021"),
    "AU": (
        "P3156",
        "G=Q26708075, PG=Q26708076, M=Q26708077, MA15+=Q26708078, R18+=Q26708079, "
        "X18+=Q26708080, RC=Q26708081",
    ),
    "RU": ("P2637", "0+=Q23308560, 6+=Q23308561, 12+=Q23308562, 16+=Q23308563, 18+=Q23308564"),
    "IE": ("P7573", "12A=Q74434531, 16=Q74434540"),
    "ZA": ("P4437", "16=Q42012505, 18=Q42012509"),
}
BOARD_PROPERTIES = tuple(property_id for property_id, _ in WIKIDATA_BOARDS.values())
LABEL_BY_ITEM: dict[str, CountryLabel] = {
    item: (country, label)
    for country, (_, pairs) in WIKIDATA_BOARDS.items()
    for label, item in (pair.split("=") for pair in pairs.split(", "))
}

# IMDb's Parents Guide gives only a country's name.
COUNTRY_BY_NAME = {
    "Argentina": "AR",
    "Australia": "AU",
    "Brazil": "BR",
    "Canada": "CA",
    "Denmark": "DK",
    "Finland": "FI",
    "France": "FR",
    "Germany": "DE",
    "Hong Kong": "HK",
    "India": "IN",
    "Ireland": "IE",
    "Italy": "IT",
    "Japan": "JP",
    "Mexico": "MX",
    "Netherlands": "NL",
    "New Zealand": "NZ",
    "Norway": "NO",
    "Philippines": "PH",
    "Portugal": "PT",
    "Russia": "RU",
    "Singapore": "SG",
    "South Africa": "ZA",
    "South Korea": "KR",
    "Spain": "ES",
    "Sweden": "SE",
    "United Kingdom": "GB",
}
_RESPELLINGS = {("JP", "PG-12"): "PG12", ("JP", "R-15"): "R15+", ("JP", "R-18"): "R18+"}
_CUT_VERSION = re.compile(r"\b(?:tv|edited|censored|cuts?)\b", re.IGNORECASE)
_FULL_VERSION = re.compile(r"director|extended|\b(?:no|without) cuts", re.IGNORECASE)


def parse_imdb_label(country: str | None, label: str, notes: Iterable[str]) -> CountryLabel | None:
    """Return None for a US label, a former country, "Not Rated", or the label of a cut version."""
    label, note = label.strip(), " ".join(notes)
    if not (country and re.fullmatch("[A-Z]{2}", country)) or country == "US":
        return None
    if not label.isprintable() or label.lower() in ("", "not rated", "unrated"):
        return None
    if _CUT_VERSION.search(note) and not _FULL_VERSION.search(note):
        return None
    # Quebec has its own board, whose G is given to much stronger films.
    if country == "CA" and re.search("qu[eé]bec", note, re.IGNORECASE):
        return country, f"{label} (Quebec)"
    return country, _RESPELLINGS.get((country, label), label)
