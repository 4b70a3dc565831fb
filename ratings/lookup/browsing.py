"""Title search and browsing by popularity, shared by the dashboard and the API."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass

from ratings.answers.decision import decide_answer
from ratings.answers.types import Answer
from ratings.catalogue.search import search_films
from ratings.lookup.filters import FilmFilters, build_prefilter
from ratings.models import Film

PAGE_SIZE = 24
MAX_SEARCH_MATCHES = 200
# A page ends early, with a cursor, after examining this many films.
MAX_FILMS_EXAMINED = 1000


@dataclass(frozen=True)
class Cursor:
    """The last film examined, in vote order or in search result order."""

    votes: int
    imdb_id: str

    def __str__(self) -> str:
        return f"{self.votes}.{self.imdb_id}"


@dataclass(frozen=True)
class FilmPage:
    answers: list[Answer]
    next: Cursor | None = None


def find_film_page(
    filters: FilmFilters, after: Cursor | None = None, *, include_excluded: bool = False
) -> FilmPage:
    """Return the page after the cursor `after`.

    With `include_excluded`, a search by `filters.q` also returns titles that fail the other
    filters. The caller must mark those, using `filters.get_exclusion`.
    """
    if filters.q:
        films = _iter_search_results(filters.q, after)
        return _fill_page(films, FilmFilters() if include_excluded else filters)
    with closing(_iter_films_by_votes(filters, after)) as films:
        return _fill_page(films, filters)


def _fill_page(films: Iterable[Film], filters: FilmFilters) -> FilmPage:
    answers: list[Answer] = []
    cursor = None
    for examined_count, film in enumerate(films):
        answer = decide_answer(film)
        is_match = filters.get_exclusion(answer) is None
        if examined_count == MAX_FILMS_EXAMINED or (is_match and len(answers) == PAGE_SIZE):
            return FilmPage(answers, cursor)
        if is_match:
            answers.append(answer)
        cursor = Cursor(film.votes, film.imdb_id)
    return FilmPage(answers)


def _iter_search_results(text: str, after: Cursor | None) -> Generator[Film]:
    films = list(search_films(text, MAX_SEARCH_MATCHES))
    ids = [film.imdb_id for film in films]
    yield from films[ids.index(after.imdb_id) + 1 :] if after and after.imdb_id in ids else films


def _iter_films_by_votes(filters: FilmFilters, after: Cursor | None) -> Generator[Film]:
    films = Film.objects.with_answers().filter(build_prefilter(filters))
    if after:
        films = films.filter(votes__lte=after.votes)
        films = films.exclude(votes=after.votes, imdb_id__lte=after.imdb_id)
    yield from films.order_by("-votes", "imdb_id")[: MAX_FILMS_EXAMINED + 1].iterator(2 * PAGE_SIZE)
