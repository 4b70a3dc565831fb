"""Incremental title search. It reads a bounded number of rows, whatever the catalogue's size."""

import re
from typing import NamedTuple

from django.db.models import Q

from ratings.catalogue.candidates import fetch_candidates
from ratings.catalogue.loading import load_films
from ratings.catalogue.search_text import SearchText, parse_search_text
from ratings.catalogue.typos import generate_edits, generate_title_keys, is_misspelling
from ratings.domain.claims import MAX_YEAR_GAP
from ratings.domain.normalization import (
    ARTICLES,
    MAX_WORD_LENGTH,
    build_match_key,
    normalize_title,
    normalize_word,
    tokenize_title,
)
from ratings.domain.title_parsing import normalize_characters
from ratings.models import Film, Word
from ratings.models.catalogue import MAX_TITLE_LENGTH

MAX_TERMS = 6
# If more keys than this match, the rest are searched only among the most-voted titles.
MAX_KEYS = 400
POPULAR_TITLE_COUNT = 20_000
# Vote multipliers, by how a title matches the text. Having its words counts 1.
EXACT_MATCH_BOOST = 30
SAME_KEY_BOOST = 5
PREFIX_MATCH_BOOST = 3
TYPO_BOOST = 1
# Multiplies the votes of a title whose year is off by one, or whose kind is not the one typed.
NEAR_MISS_WEIGHT = 0.02
# A title that equals the text comes first if it has this many votes.
NOTABLE_MIN_VOTES = 100
# Lists of series often have no votes, so a listed series or a certified film counts as this many.
ASSUMED_VOTES = 1000

_IMDB_ID = re.compile(r"\btt[0-9]{7,10}\b")


class _Hit(NamedTuple):
    imdb_id: str
    votes: int
    title: str
    key: str
    year: int | None
    kind: str


class _ScoredId(NamedTuple):
    score: float
    imdb_id: str
    is_exact_match: bool = False
    is_notable: bool = False


def search_films(text: str, limit: int = 10) -> list[Film]:
    """Return up to `limit` films, best match first, loaded `with_answers()`."""
    imdb_ids = search_ids(text, limit)
    films = load_films(imdb_ids)
    return [films[imdb_id] for imdb_id in imdb_ids if imdb_id in films]


def search_ids(text: str, limit: int = 10) -> list[str]:
    """Return the ranked ids for `text`: an IMDb id, or word prefixes with a year or a typo."""
    text = normalize_characters(text[:MAX_TITLE_LENGTH])
    if imdb_id := _IMDB_ID.search(text.lower()):
        return [imdb_id[0]]
    readings = parse_search_text(text) if text else []
    results = _search_readings(readings, limit)
    if not results:  # The year may be misremembered.
        undated = [item._replace(year=None) for item in readings if item.year]
        results = _search_readings(undated, limit)
    ranked = list(dict.fromkeys(result.imdb_id for result in results))
    # A third of `limit` is reserved for exact matches, regardless of votes.
    exact = list(dict.fromkeys(result.imdb_id for result in results if result.is_exact_match))
    kept = set(list(dict.fromkeys(exact[: (limit + 2) // 3] + ranked))[:limit])
    return [imdb_id for imdb_id in ranked if imdb_id in kept]


def _search_readings(readings: list[SearchText], limit: int) -> list[_ScoredId]:
    """Return results by score, led by the best notable exact match of the most literal reading."""
    results: list[_ScoredId] = []
    leaders: list[_ScoredId] = []
    for reading in readings:
        matches = _score_matches(reading, limit)
        leaders = leaders or sorted(match for match in matches if match.is_notable)[-1:]
        results += matches
    if not leaders:
        has_results = bool(results)
        for reading in readings:
            results += _score_misspelled_titles(reading)
            results += [] if has_results else _score_misspelled_terms(reading)
    return leaders + sorted(results, key=lambda result: (-result.score, result.imdb_id))


def _score_matches(text: SearchText, limit: int) -> list[_ScoredId]:
    key, wording = build_match_key(text.title), normalize_title(text.title)
    words, terms = _get_words_and_terms(text.title)
    term_keys = _find_keys_by_terms(terms) if terms else []
    hits = _fetch_hits({key, *_find_keys_by_prefix(key), *term_keys})
    if len(term_keys) == MAX_KEYS or (words and not terms):
        condition = _build_key_filter(terms) if terms else Q(title__istartswith=words[0])
        hits += _fetch_popular_hits(condition, text.year, 2 * limit + 100)

    results, term_match_count = [], 0
    for weight, hit in _weigh_hits(hits, text):
        if hit.key == key:
            boost = EXACT_MATCH_BOOST if normalize_title(hit.title) == wording else SAME_KEY_BOOST
            is_notable = hit.votes >= NOTABLE_MIN_VOTES or (text.year or 0) == hit.year
            results.append(_ScoredId(weight * boost, hit.imdb_id, True, is_notable))
        elif hit.key.startswith(key):
            results.append(_ScoredId(weight * PREFIX_MATCH_BOOST, hit.imdb_id))
        elif term_match_count < 2 * limit and not _find_missing_terms(hit.title, terms or words):
            results.append(_ScoredId(weight, hit.imdb_id))
            term_match_count += 1
    return results


def _score_misspelled_titles(text: SearchText) -> list[_ScoredId]:
    keys = generate_title_keys(tokenize_title(text.title)) - {build_match_key(text.title)}
    weighted = _weigh_hits(_fetch_hits(keys), text)
    return [_ScoredId(weight * TYPO_BOOST, hit.imdb_id) for weight, hit in weighted]


def _score_misspelled_terms(text: SearchText) -> list[_ScoredId]:
    """Score the titles that have every term of `text`, but one misspelled."""
    _, terms = _get_words_and_terms(text.title)
    keys: set[str] = set()
    for term in terms:
        others = _build_key_filter([other for other in terms if other != term])
        entries = Word.objects.filter(others, word__in=generate_edits(term))
        keys.update(entries.values_list("key", flat=True)[:MAX_KEYS])
    results = []
    for weight, hit in _weigh_hits(_fetch_hits(keys), text):
        missing = _find_missing_terms(hit.title, terms)
        words = tokenize_title(hit.title)
        if len(missing) == 1 and any(is_misspelling(missing[0], word) for word in words):
            results.append(_ScoredId(weight * NEAR_MISS_WEIGHT, hit.imdb_id))
    return results


def _get_words_and_terms(title: str) -> tuple[list[str], list[str]]:
    words = list(dict.fromkeys(word[:MAX_WORD_LENGTH] for word in tokenize_title(title)))
    return words, [word for word in words if word not in ARTICLES][:MAX_TERMS]


def _weigh_hits(hits: list[_Hit], text: SearchText) -> list[tuple[float, _Hit]]:
    """Return the hits that fit the year of `text` with their weights, highest first."""
    weighted = []
    for hit in set(hits):
        year_gap = abs(text.year - (hit.year or 0)) if text.year else 0
        if year_gap <= MAX_YEAR_GAP:
            miss_count = year_gap + (text.kind not in (None, hit.kind))
            weighted.append(((hit.votes + 1) * NEAR_MISS_WEIGHT**miss_count, hit))
    return sorted(weighted, key=lambda pair: (-pair[0], pair[1].imdb_id))


def _find_keys_by_prefix(key: str) -> list[str]:
    films = Film.objects.filter(key__range=_build_range(key)).order_by("key")
    return list(films.values_list("key", flat=True)[: MAX_KEYS // 4])


def _find_keys_by_terms(terms: list[str]) -> list[str]:
    """Return keys that contain every term. Keys have no spaces, so some match only mid-word."""
    rarest = max(terms, key=lambda term: (normalize_word(term) == term, len(term)))
    others = _build_key_filter([term for term in terms if term != rarest])
    entries = Word.objects.filter(others, word__range=_build_range(rarest)).order_by("word", "key")
    return list(entries.values_list("key", flat=True)[:MAX_KEYS])


def _fetch_hits(keys: set[str]) -> list[_Hit]:
    hits = []
    for key, item in fetch_candidates(keys) if keys else ():
        is_known = item.certificate or (item.kind == "series" and not item.only_in_imdb_list)
        votes = item.votes or (ASSUMED_VOTES if is_known else 0)
        if not item.has_wrong_id:
            hits.append(_Hit(item.imdb_id, votes, item.name, key, item.year, item.kind))
    return hits


def _fetch_popular_hits(condition: Q, year: int | None, limit: int) -> list[_Hit]:
    films = Film.objects.order_by("-votes", "imdb_id")
    cutoff = max(films.values_list("votes", flat=True)[POPULAR_TITLE_COUNT:][:1], default=-1)
    films = films.filter(condition, Q(year=year) if year else Q(), votes__gt=cutoff)
    return [_Hit(*row) for row in films.values_list(*_Hit._fields)[:limit]]


def _build_range(prefix: str) -> tuple[str, str]:
    # A range uses the index on both databases, which LIKE does not.
    return prefix, prefix + "z" * MAX_WORD_LENGTH


def _build_key_filter(terms: list[str]) -> Q:
    term_filters = (Q(key__contains=term) | Q(key__contains=normalize_word(term)) for term in terms)
    return Q(*term_filters)


def _find_missing_terms(title: str, terms: list[str]) -> list[str]:
    words = tokenize_title(title)
    canonical_words = {*map(normalize_word, words)}
    unmatched = [term for term in terms if normalize_word(term) not in canonical_words]
    return [term for term in unmatched if not any(word.startswith(term) for word in words)]
