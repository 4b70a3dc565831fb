"""Matches library items to catalogue titles."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

lazy from rapidfuzz.fuzz import ratio

from ratings.catalogue.matching import Match, match_titles
from ratings.catalogue.query import Query
from ratings.domain.normalization import build_match_key
from ratings.domain.title_parsing import detect_edition, parse_title_variants
from ratings.models import Alias, Film
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.film import IMDB_ID_PATTERN
from ratings.models.libraries import LibraryItem
from ratings.sources.media_servers.types import MediaItem

# Percent similarity of two spellings of one title.
MIN_TITLE_SIMILARITY = 90
# Cuts of one film differ in running time by less than this factor.
MAX_RUNTIME_RATIO = 1.6


@dataclass
class LibraryEntry:
    """A row that is being previewed."""

    row: LibraryItem
    # For an episode, its series. None if the catalogue has no certain match.
    film: Film | None = None
    series: LibraryEntry | None = None
    edition: str | None = None
    note: str = ""

    @property
    def item(self) -> MediaItem:
        return self.row.item

    @property
    def imdb_id(self) -> str | None:
        """Return the id of `film`, or else the item's own id unless `note` casts doubt on it."""
        return self.film.pk if self.film else None if self.note else self.item.imdb_id

    @property
    def is_series(self) -> bool:
        return self.row.kind == "series"


def build_query(item: MediaItem, imdb_id: str | None) -> Query:
    return Query(
        title=item.title.replace("\0", "")[:MAX_TITLE_LENGTH] or None,
        year=item.year if item.year and 1870 <= item.year <= 2200 else None,
        kind="film" if item.kind == "film" else "series",
        imdb_id=imdb_id if imdb_id and re.fullmatch(IMDB_ID_PATTERN, imdb_id) else None,
    )


def match_entries(entries: Sequence[LibraryEntry]) -> None:
    """Set the `film` of each film or series in `entries`: by its IMDb id, or else by its title."""
    entries = [entry for entry in entries if entry.item.kind != "episode"]
    queries = [build_query(entry.item, entry.item.imdb_id) for entry in entries]
    by_id = []
    for entry, query, match in zip(entries, queries, match_titles(queries), strict=True):
        _accept_match(entry, match)
        if entry.film and query.imdb_id:
            by_id.append((entry, entry.film))

    if conflicts := _find_id_conflicts(by_id):
        rematches = match_titles([build_query(entry.item, None) for entry, _ in conflicts])
        for (entry, film), match in zip(conflicts, rematches, strict=True):
            entry.film = None
            _accept_match(entry, Match() if film in match.films else match)
            entry.note = f"Its IMDb id belongs to {film}, and was ignored."
    for entry in entries:
        if entry.film and entry.item.kind == "film":
            names = (entry.item.title, re.sub(r"[._]", " ", entry.item.file_name))
            editions = (detect_edition(name, entry.film.title) for name in names)
            entry.edition = next(filter(None, editions), None)


def _accept_match(entry: LibraryEntry, match: Match) -> None:
    if len(match.films) > 1 or match.uncertain:
        entry.note = "Its name does not identify one title in the catalogue."
    elif match.films and _has_compatible_runtime(entry.item, match.films[0]):
        entry.film = match.films[0]
    elif match.films:
        entry.note = f"Its running time is not that of {match.films[0]}."


def _find_id_conflicts(
    pairs: Sequence[tuple[LibraryEntry, Film]],
) -> list[tuple[LibraryEntry, Film]]:
    """Return the pairs whose kind, year or name shows that the IMDb id is another title's."""
    doubtful = [(entry, film) for entry, film in pairs if not _is_match(entry, film, [film.title])]
    aliases = defaultdict(list)
    rows = Alias.objects.filter(film__in=[film.pk for _, film in doubtful], rejected=False)
    for imdb_id, title in rows.values_list("film", "title"):
        aliases[imdb_id].append(title)
    return [
        (entry, film) for entry, film in doubtful if not _is_match(entry, film, aliases[film.pk])
    ]


def _is_match(entry: LibraryEntry, film: Film, titles: Sequence[str]) -> bool:
    item = entry.item
    has_other_year = item.year and film.year and abs(item.year - film.year) > 1
    return item.kind == film.kind and not has_other_year and _has_name(item, titles)


def _has_compatible_runtime(item: MediaItem, film: Film) -> bool:
    if item.kind != "film" or not (item.runtime_minutes and film.runtime_minutes):
        return True
    return 1 / MAX_RUNTIME_RATIO < item.runtime_minutes / film.runtime_minutes < MAX_RUNTIME_RATIO


def _has_name(item: MediaItem, titles: Sequence[str]) -> bool:
    if not item.names or {*item.names} & {*titles}:
        return True
    return any(_is_same_title(name, title) for name in item.names for title in titles)


def _is_same_title(first: str, second: str) -> bool:
    """Allow for annotations, misspellings, and a subtitle that only one of the two has."""
    first_names, second_names = (
        [variant.title for variant in parse_title_variants(title[:MAX_TITLE_LENGTH])]
        for title in (first, second)
    )
    return any(
        _is_similar_key(build_match_key(whole), build_match_key(part))
        for names, others in ((first_names, second_names), (second_names, first_names))
        for whole in names
        for other in others
        for part in {other, *other.split(": ")}
    )


def _is_similar_key(first: str, second: str) -> bool:
    # A sequel's title may differ only in its number.
    has_same_numbers = re.findall(r"\d+", first) == re.findall(r"\d+", second)
    return has_same_numbers and ratio(first, second) >= MIN_TITLE_SIMILARITY
