"""OMDb, which relays IMDb's US rating."""

import re
from collections.abc import Iterator
from typing import Any

from ratings.sources.client import (
    IMDB_ID,
    SourceMetadata,
    TitleSearchClient,
    translate_parse_errors,
)
from ratings.sources.errors import AuthenticationError, QuotaExceededError, SourceError
from ratings.sources.services import get_next_reset

KINDS = {"movie": "film", "series": "series"}
PAGE_SIZE = 10
NOT_FOUND_ERROR = re.compile(r"not found|error getting data|incorrect imdb id", re.IGNORECASE)
# OMDb also returns other countries' ratings, such as 12 or the Australian M.
US_RATING = re.compile(r"G|PG|PG-13|R|NC-17|X|GP|M/PG|TV-.+|[0-9]+\+|(NOT |UN)RATED", re.IGNORECASE)
US_M_RATING_YEARS = range(1968, 1971)


class OmdbClient(TitleSearchClient):
    def test_connection(self) -> None:
        self._query_api(i="tt0133093")

    def fetch_metadata(self, imdb_id: str) -> Iterator[SourceMetadata]:
        data = self._query_api(i=imdb_id)
        if "Error" not in data:
            yield _parse_title(data)

    def search_titles(
        self, text: str, year: int | None, page: int
    ) -> tuple[list[SourceMetadata], int | None]:
        data = self._query_api(s=text, y=year, page=page)
        if "Error" in data:
            return [], 0 if NOT_FOUND_ERROR.search(data["Error"]) else None
        with translate_parse_errors():
            page_count = -(-int(data["totalResults"]) // PAGE_SIZE)
            return [_parse_title(item) for item in data["Search"]], page_count

    def _query_api(self, **query: str | int | None) -> dict[str, Any]:
        """Return the response's JSON, which has an "Error" key if nothing matched."""
        params = {**query, "apikey": self.credentials["api_key"]}
        response = self.http.send_request("GET", f"{self.service.url}/", params=params)
        data = response.parse_json()
        error = str(data.get("Error", "")).lower()
        # An exceeded quota has status 200 or 401.
        if "limit reached" in error:
            raise QuotaExceededError(get_next_reset())
        if response.status == 401 or "api key" in error:
            raise AuthenticationError("OMDb refused the API key.")
        response.require_success()
        if data.get("Response") == "True" or NOT_FOUND_ERROR.search(error) or "too many" in error:
            return data
        raise SourceError("OMDb answered with an error.")


def _parse_title(item: dict[str, Any]) -> SourceMetadata:
    with translate_parse_errors():
        fields = {name: value for name, value in item.items() if value != "N/A"}
        year, rated = _parse_first_year(fields.get("Year", "")), fields.get("Rated", "")
        is_us_rating = US_RATING.fullmatch(rated) or (rated == "M" and year in US_M_RATING_YEARS)
        minutes = re.fullmatch(r"([0-9]{1,4}) min", fields.get("Runtime", ""))
        if not IMDB_ID.fullmatch(fields["imdbID"]):
            raise ValueError
        return SourceMetadata(
            fields["imdbID"],
            (rated,) if is_us_rating else (),
            title=item["Title"].strip(),
            year=year,
            kind=KINDS.get(fields["Type"]),
            genres=_split_names(fields.get("Genre", "")),
            directors=_split_names(fields.get("Director", "")),
            runtime_minutes=int(minutes[1]) if minutes else None,
        )


def _parse_first_year(years: str) -> int | None:
    """Parse a year, or the start of a series' range such as "2008–2013"."""
    return int(years[:4]) if years[:4].isdecimal() else None


def _split_names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split(", ")))
