"""Fetches the candidates for a batch of names and service ids in one indexed query.

It is raw SQL because the ORM takes longer to compile it than the database takes to run it.
"""

from collections.abc import Collection, Sequence
from datetime import date
from operator import itemgetter
from typing import Literal

import msgspec

from ratings.domain.disambiguation import (
    KEEP_MIN_VOTES,
    SERIES_WEIGHT,
    UNDATED_WEIGHT,
    VOTE_OFFSET,
    YEAR_GAP_WEIGHTS,
    TitleCandidate,
)
from ratings.models.sql import IN_LIST, encode_list, fetch_rows

MatchType = Literal["alias", "id", "title pin", "id pin", "full list"]
# A match key, and the year and kind that its titles must be compatible with.
type NameFilter = tuple[str, int | None, str | None]

# A name's vote cutoff is that of its title of this rank. A year leaves fewer of those above it.
CUTOFF_RANK = 11
CUTOFF_RANK_WITH_YEAR = 60
# A prior is the square root of votes, so these weights are squared to apply to votes.
_SERIES_FACTOR = SERIES_WEIGHT**2
_OTHER_YEAR_FACTOR = max(YEAR_GAP_WEIGHTS[1], YEAR_GAP_WEIGHTS[-1], UNDATED_WEIGHT) ** 2
_NO_LIMIT = 2**31 - 1

_FILM = "film.kind, film.year, film.end_year, film.votes, film.certificate, film.only_in_imdb_list"
_NO_YEAR = "CAST(NULL AS SMALLINT)"
_NO_TITLE = f"'', '', false, false, '', NULL, NULL, 0, '', false, {_NO_YEAR}"
_CUTOFF = """(SELECT votes FROM ratings_film film WHERE film."key" = name."key"
    ORDER BY votes DESC LIMIT 1 OFFSET %s)"""
_ALIASES = f"""alias.title, true, other_kind NOT IN ('', film.kind), {_FILM}, {_NO_YEAR}
FROM ratings_alias alias JOIN ratings_film film ON film.imdb_id = alias.film_id
WHERE alias."key" {IN_LIST} AND NOT alias.rejected"""
# A compatible title is omitted only if it is not always kept, and its score is at most that of an
# uncertified film with `cutoff` votes. filter_candidates relies on both.
_SQL = f"""
WITH name AS MATERIALIZED (
    SELECT name.*, CASE WHEN name.year IS NULL THEN {_CUTOFF} ELSE {_CUTOFF} END AS cutoff
    FROM (
        SELECT item."key" AS id, value ->> 0 AS "key", CAST(value ->> 1 AS INTEGER) AS year,
            value ->> 2 AS kind
        FROM json_each(%s) item
    ) name
)
SELECT 'film', name.id, '', 0, film.imdb_id, film.title, false, false, {_FILM}, {_NO_YEAR}
FROM name CROSS JOIN ratings_film film
WHERE film."key" = name."key" AND (
    name.year IS NULL OR film.year IS NULL
    OR film.year <= name.year + 1 AND (film.year >= name.year - 1 OR film.kind = 'series')
) AND (name.kind IS NULL OR film.kind = name.kind) AND (
    cutoff IS NULL OR votes >= {KEEP_MIN_VOTES} OR certificate <> '' OR film.year = %s
    OR film.kind = 'series' AND NOT only_in_imdb_list
    OR votes > 0 AND cutoff + {VOTE_OFFSET}.0 < (votes + {VOTE_OFFSET}.0) * CASE
        WHEN film.kind = 'series' THEN {_SERIES_FACTOR}
        WHEN name.year IS NULL OR film.year = name.year THEN 1
        ELSE {_OTHER_YEAR_FACTOR}
    END)
UNION ALL
SELECT 'cutoff', id, '', cutoff, {_NO_TITLE} FROM name WHERE cutoff IS NOT NULL
UNION ALL
SELECT 'alias', alias."key", '', 0, film.imdb_id, {_ALIASES}
UNION ALL
SELECT 'id', service_id, service, 0, film.imdb_id, '', false, false, {_FILM}, NULL
FROM ratings_serviceid link JOIN ratings_film film ON film.imdb_id = link.film_id
WHERE service_id {IN_LIST} AND NOT link.rejected
UNION ALL
SELECT CASE WHEN service <> '' AND service_id <> '' THEN 'id pin' ELSE 'title pin' END,
    found_by, service, pin.id, film.imdb_id, pin.title, false, false, {_FILM}, pin.year
FROM ratings_pin pin JOIN ratings_film film ON film.imdb_id = pin.film_id
WHERE found_by {IN_LIST}
UNION ALL
SELECT 'full list', '', '', 0, {_NO_TITLE}
FROM ratings_finishedimport WHERE name = 'imdb' AND is_full
"""
_BY_KEY_SQL = f"""
SELECT film."key", film.imdb_id, film.title, false, false, {_FILM}, {_NO_YEAR}
FROM ratings_film film WHERE film."key" {IN_LIST}
UNION ALL
SELECT alias."key", film.imdb_id, {_ALIASES}
"""


class CandidateIndex:
    """Unless `is_complete`, it omits the obscure titles of names that have many."""

    def __init__(
        self, names: Collection[NameFilter], service_ids: Collection[str], is_complete: bool = False
    ) -> None:
        self._ids = {name: str(index) for index, name in enumerate(names)}
        keys = {key for key, _, _ in names}
        rows = fetch_rows(
            _SQL,
            _NO_LIMIT if is_complete else CUTOFF_RANK,
            _NO_LIMIT if is_complete else CUTOFF_RANK_WITH_YEAR,
            msgspec.json.encode({index: name for name, index in self._ids.items()}).decode(),
            date.today().year,
            encode_list(keys),
            encode_list(service_ids),
            encode_list([*keys, *service_ids]),
        )
        self._cutoffs = {row[1]: row[3] for row in rows if row[0] == "cutoff"}
        self._candidates: dict[tuple[str, str, str], list[TitleCandidate]] = {}
        for row in sorted(rows, key=itemgetter(3), reverse=True):
            self._candidates.setdefault(row[:3], []).append(TitleCandidate(*row[4:]))
        self.has_full_imdb_dataset = bool(self.get("full list", ""))

    def get(self, match_type: MatchType, value: str, service: str = "") -> Sequence[TitleCandidate]:
        """Return the candidates for `value`, a match key or service id. Pins are newest first."""
        return self._candidates.get((match_type, value, service), ())

    def get_films(self, name: NameFilter) -> tuple[Sequence[TitleCandidate], int | None]:
        """Return the titles with this name, and the vote cutoff if any may be omitted."""
        name_id = self._ids[name]
        return self._candidates.get(("film", name_id, ""), ()), self._cutoffs.get(name_id)


def fetch_candidates(keys: Collection[str]) -> list[tuple[str, TitleCandidate]]:
    """Return every title and alias that has one of these match keys, with its key."""
    rows = fetch_rows(_BY_KEY_SQL, encode_list(keys), encode_list(keys))
    return [(row[0], TitleCandidate(*row[1:])) for row in rows]
