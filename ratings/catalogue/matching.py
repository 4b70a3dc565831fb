"""Matches title queries to films."""

from collections.abc import Sequence

from msgspec import Struct

from ratings.catalogue.candidates import CandidateIndex, NameFilter
from ratings.catalogue.loading import load_films
from ratings.catalogue.query import Query
from ratings.domain.disambiguation import MAX_CANDIDATES, TitleCandidate, filter_candidates
from ratings.domain.normalization import build_match_key, normalize_title
from ratings.domain.title_parsing import TitleVariant, detect_edition, parse_title_variants
from ratings.models import Film

type KeyedVariants = list[tuple[NameFilter, TitleVariant]]


class Match(Struct, frozen=True):
    # The candidate films, likeliest first, loaded `with_answers()`.
    films: Sequence[Film] = ()
    edition: str | None = None
    # The query may refer to a title absent from `films`, so the answer must have no ceiling.
    uncertain: bool = False


class _MatchedIds(Struct):
    imdb_ids: Sequence[str] = ()
    uncertain: bool = False


def match_titles(queries: Sequence[Query]) -> list[Match]:
    """Return one Match for each of `queries`.

    Takes two database queries, or three if a common name's obscure titles may matter.
    """
    parsed = {query: _get_keyed_variants(query) for query in queries if not query.imdb_id}
    by_query = _match_parsed(parsed, is_complete=False)
    if undecided := {query: parsed[query] for query in parsed.keys() - by_query.keys()}:
        by_query |= _match_parsed(undecided, is_complete=True)
    results = [
        _MatchedIds([query.imdb_id]) if query.imdb_id else by_query[query] for query in queries
    ]
    films = load_films({imdb_id for result in results for imdb_id in result.imdb_ids})
    return [
        _build_match(query, result, films) for query, result in zip(queries, results, strict=True)
    ]


def _match_parsed(
    parsed: dict[Query, KeyedVariants], is_complete: bool
) -> dict[Query, _MatchedIds]:
    """Return the results that can be decided. If `is_complete`, all can."""
    names = {name for variants in parsed.values() for name, _ in variants}
    service_ids = {query.service_id for query in parsed if query.service_id}
    index = CandidateIndex(names, service_ids, is_complete)
    results = {}
    for query, variants in parsed.items():
        if result := _match_by_id(query, variants, index) or _match_by_title(
            query, variants, index
        ):
            results[query] = result
    return results


def _get_keyed_variants(query: Query) -> KeyedVariants:
    variants = parse_title_variants(query.title, query.year is not None) if query.title else []
    year, kind = query.year, query.expected_kind
    return [
        ((build_match_key(variant.title), variant.year or year, variant.kind or kind), variant)
        for variant in variants
    ]


def _build_match(query: Query, result: _MatchedIds, films: dict[str, Film]) -> Match:
    matched = [films[imdb_id] for imdb_id in result.imdb_ids if imdb_id in films]
    if not matched:
        return Match()
    edition = detect_edition(query.title, matched[0].title) if query.title else None
    return Match(matched, edition, result.uncertain)


def _match_by_id(
    query: Query, variants: KeyedVariants, index: CandidateIndex
) -> _MatchedIds | None:
    if not (query.service and query.service_id):
        return None
    if pinned := index.get("id pin", query.service_id, query.service):
        return _MatchedIds([pinned[0].imdb_id])
    year = query.year or (variants[0][1].year if variants else None)
    # Anyone can edit Wikidata, and a common error is to assign an id to a same-name title.
    linked = index.get("id", query.service_id, query.service)
    compatible = [item for item in linked if item.is_compatible(year, query.expected_kind)]
    compatible.sort(key=lambda item: -item.votes)
    return _build_result(compatible, False) if compatible else None


def _match_by_title(
    query: Query, variants: KeyedVariants, index: CandidateIndex
) -> _MatchedIds | None:
    """Return None if the titles that `index` omits could change the result."""
    if len(variants) > 1 and variants[0][1].year and _find_title_pin(query, *variants[1], index):
        # Moderators pin the literal title, including its year.
        variants = [variants[1], variants[0], *variants[2:]]
    for name, variant in variants:
        key, year, kind = name
        if variant.kind and query.expected_kind not in (None, kind):
            continue
        films, cutoff = index.get_films(name)
        aliases = index.get("alias", key)
        items = (item for item in (*films, *aliases) if not item.has_wrong_id)
        compatible = [item for item in items if item.is_compatible(year, kind)]
        pins = _find_title_pin(query, name, variant, index)
        kept = pins or filter_candidates(compatible, variant.title, year, cutoff)
        if kept is None:
            return None
        if kept:
            may_be_incomplete = not index.has_full_imdb_dataset and not all(
                item.pinned_year or item.is_confirmed_by(year, kind) for item in kept
            )
            has_id_conflict = any(item.has_wrong_id and item.kind != kind for item in aliases)
            return _build_result(kept, may_be_incomplete or has_id_conflict or variant.is_heuristic)
    return _MatchedIds()


def _find_title_pin(
    query: Query, name: NameFilter, variant: TitleVariant, index: CandidateIndex
) -> list[TitleCandidate]:
    """Return the newest pin for the year in `name`, else the newest compatible undated pin."""
    key, year, kind = name
    pins = [*index.get("title pin", key, query.service or ""), *index.get("title pin", key)]
    if not pins:
        return []
    pins = [pin for pin in pins if normalize_title(pin.name) == normalize_title(variant.title)]
    dated = [pin for pin in pins if year and pin.pinned_year == year and kind in (None, pin.kind)]
    undated = [pin for pin in pins if not pin.pinned_year and pin.is_compatible(year, kind)]
    return (dated or undated)[:1]


def _build_result(candidates: Sequence[TitleCandidate], uncertain: bool) -> _MatchedIds:
    imdb_ids = [item.imdb_id for item in candidates[:MAX_CANDIDATES]]
    return _MatchedIds(imdb_ids, uncertain or len(candidates) > MAX_CANDIDATES)
