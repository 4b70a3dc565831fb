"""Wikidata's query service."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ratings.sources.boards import BOARD_PROPERTIES, LABEL_BY_ITEM
from ratings.sources.client import (
    IMDB_ID,
    CertificateClient,
    SourceMetadata,
    translate_parse_errors,
)
from ratings.sources.http import DEFAULT_LIMITS, RequestLimits
from ratings.sources.wikimedia import WikimediaClient

# Queries are standard SPARQL: the service predefines no prefix, and has no label service.
PREFIXES = (
    "PREFIX wdt: <http://www.wikidata.org/prop/direct/>\n"
    "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
)
# The service itself stops a query after a minute.
QUERY_LIMITS = RequestLimits(
    max_bytes=100_000_000, read_timeout_seconds=70, total_timeout_seconds=200
)
MPA_RATING_PROPERTY = "P1657"
RATING_ITEMS = {
    "Q18665330": "G",
    "Q18665334": "PG",
    "Q18665339": "PG-13",
    "Q18665344": "R",
    "Q18665349": "NC-17",
    "Q47274658": "X",
    "Q29841070": "M",
    "Q29841078": "GP",
    "Q50321114": "M/PG",
}


class Statement(NamedTuple):
    imdb_id: str
    value: str


class WikidataClient(WikimediaClient, CertificateClient):
    def test_connection(self) -> None:
        list(self.fetch_metadata("tt0133093"))

    def fetch_metadata(self, imdb_id: str) -> Iterator[SourceMetadata]:
        boards = " UNION ".join(
            f"{{ ?item wdt:{property_id} ?value }}"
            for property_id in (MPA_RATING_PROPERTY, *BOARD_PROPERTIES)
        )
        where = f"VALUES ?imdb {{ {json.dumps(imdb_id)} }} ?item wdt:P345 ?imdb. {boards}"
        yield from _parse_rated_titles(self._run_select("?imdb ?value", where, DEFAULT_LIMITS))

    def fetch_rated_titles(self) -> Iterator[SourceMetadata]:
        """Return every title with an MPA rating, with its English name and first year if known."""
        where = f"""{_build_pattern(MPA_RATING_PROPERTY)}
            OPTIONAL {{ ?item rdfs:label ?title. FILTER(LANG(?title) IN ("en", "mul")) }}
            OPTIONAL {{ ?item wdt:P577 ?date. BIND(YEAR(?date) AS ?year) }}"""
        rows = self._run_select("DISTINCT ?imdb ?value ?title ?year", where)
        return (title for title in _parse_rated_titles(rows) if title.ratings)

    def fetch_board_titles(self, property_id: str) -> Iterator[SourceMetadata]:
        """Return every title that has a certificate under `property_id`, of BOARD_PROPERTIES."""
        return _parse_rated_titles(self._run_select("?imdb ?value", _build_pattern(property_id)))

    def fetch_statements(self, property_id: str) -> list[Statement]:
        """Return every title's value for `property_id`, such as P1874 (Netflix id)."""
        rows = self._run_select("?imdb ?value", _build_pattern(property_id))
        return [Statement(row["imdb"], row["value"]) for row in rows]

    def _run_select(
        self, columns: str, where: str, limits: RequestLimits = QUERY_LIMITS
    ) -> list[dict[str, str]]:
        params = {"query": f"{PREFIXES}SELECT {columns} WHERE {{ {where} }}"}
        url = re.sub(r"(/w)?/api\.php$", "/sparql", self.service.url)
        response = self.send_get(self.http, url, params, limits)
        with translate_parse_errors():
            bindings = response.require_success().parse_json()["results"]["bindings"]
            rows = [{name: cell["value"] for name, cell in row.items()} for row in bindings]
            # People and companies have IMDb ids too.
            return [row for row in rows if IMDB_ID.fullmatch(row["imdb"]) and row["value"]]


def _build_pattern(property_id: str) -> str:
    return f"?item wdt:P345 ?imdb; wdt:{property_id} ?value."


def _parse_rated_titles(rows: list[dict[str, str]]) -> Iterator[SourceMetadata]:
    """Merge `rows`, which has a row per rating, name and release year of each title."""
    rows_by_id = defaultdict(list)
    for row in rows:
        rows_by_id[row["imdb"]].append(row)
    for imdb_id, title_rows in rows_by_id.items():
        items = {row["value"].rpartition("/")[2] for row in title_rows}
        years = [int(row["year"]) for row in title_rows if row.get("year", "").isdecimal()]
        ratings = tuple(name for item, name in RATING_ITEMS.items() if item in items)
        certificates = tuple(sorted(LABEL_BY_ITEM[item] for item in items & LABEL_BY_ITEM.keys()))
        if ratings or certificates:
            title, year = title_rows[0].get("title"), min(years, default=None)
            yield SourceMetadata(
                imdb_id, ratings, title=title, year=year, certificates=certificates
            )
