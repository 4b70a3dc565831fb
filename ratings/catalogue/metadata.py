"""Records each source's metadata for titles. Every importer and crawler writes through here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction

from ratings.catalogue.bulk import (
    BATCH_ROWS,
    encode_json,
    insert_rows,
    iter_chunks,
    iter_write_batches,
)
from ratings.catalogue.indexing import EntryWriter, index_titles, write_entries
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import (
    ADMIN_SOURCE,
    IMDB_DATASET_SOURCE,
    METADATA_FIELDS,
    Claim,
    filter_identified_claims,
    get_claim,
    get_strictness_key,
    merge_claim,
    resolve_values,
)
from ratings.domain.normalization import build_match_key
from ratings.models import Alias, Film
from ratings.models.catalogue import MAX_SOURCE_LENGTH, MAX_TITLE_LENGTH
from ratings.models.sql import IN_LIST, encode_list, fetch_rows
from ratings.predictions.evidence import refresh_predictions

Metadata = dict[str, Any]

# What ratings.predictions.inputs.build_facts reads.
MODEL_INPUT_FIELDS = (
    *("kind", "year", "genres", "directors", "runtime_minutes"),
    *("certificate", "certificate_reason"),
)

_FIELDS = {field.name: field for field in Film._meta.fields if field.name in METADATA_FIELDS}
_DEFAULTS = {name: field.get_default() for name, field in _FIELDS.items()}
_MAX_LENGTHS = {name: field.max_length for name, field in _FIELDS.items()}
_COLUMNS = ("imdb_id", *METADATA_FIELDS, "key", "claims", "only_in_imdb_list")
_ALIAS_COLUMNS = ("key", "film_id", "title", "other_kind", "source", "rejected")
_UPSERT_CLAUSE = "ON CONFLICT (imdb_id) DO UPDATE SET " + ", ".join(
    f'"{column}" = excluded."{column}"' for column in _COLUMNS[1:]
)
_get_column_values = itemgetter(*_COLUMNS)


class _PendingWrite(NamedTuple):
    imdb_id: str
    metadata: Metadata
    new_row: Sequence[Any] | None  # None if the film is already stored


def record_metadata(film_or_id: Film | str, source: str, **metadata: Any) -> Film:
    """Record `metadata` from `source`, and return the updated or newly created film.

    Empty values are ignored. Genres and directors may be sequences.
    """
    imdb_id = film_or_id.pk if isinstance(film_or_id, Film) else film_or_id
    record_metadata_bulk(source, {imdb_id: metadata})
    if isinstance(film_or_id, Film):
        film_or_id.refresh_from_db(fields=_COLUMNS[1:])
        return film_or_id
    return Film.objects.with_answers().get(pk=imdb_id)


def record_metadata_bulk(
    source: str,
    metadata_by_id: Mapping[str, Metadata],
    progress: ImportProgress | None = None,
    write_index: EntryWriter = write_entries,
) -> None:
    """Record metadata in short transactions, in index order. Pass thousands of titles a call.

    In file order, every transaction would rewrite pages throughout the indexes.
    """
    source = source[:MAX_SOURCE_LENGTH]
    cleaned = {imdb_id: _clean_metadata(fields) for imdb_id, fields in metadata_by_id.items()}
    titles = (fields["title"] for fields in cleaned.values() if "title" in fields)
    keys = index_titles(titles, write_index)
    items = sorted(cleaned.items(), key=lambda item: keys.get(item[1].get("title", ""), ""))
    progress = progress or ImportProgress()
    for batch in iter_write_batches(_prepare_writes(source, items, keys)):
        try:
            _record_batch(source, batch, progress)
        except IntegrityError:  # A concurrent writer created one of these films.
            batch = list(_prepare_writes(source, [write[:2] for write in batch], keys))
            _record_batch(source, batch, progress)


@transaction.atomic
def release_edits(film: Film) -> bool:
    """Remove the admin's claim on `film`. Return False if it has none, or no other claim."""
    stored = _lock_films([film.pk])[film.pk]
    claims = [claim for claim in stored["claims"] if claim["source"] != ADMIN_SOURCE]
    if not claims or claims == stored["claims"]:
        return False
    edited = Film(claims=stored["claims"]).edited_fields
    defaults = {name: _DEFAULTS[name] for name in edited if name != "title"}
    _update_films([{**stored, **defaults, "claims": claims}], {film.pk: stored})
    film.refresh_from_db(fields=_COLUMNS[1:])
    return True


@transaction.atomic
def resolve_edits(film: Film, fields: Iterable[str]) -> None:
    """Update derived columns and predictions after `film.mark_edited(fields)`."""
    stored = _lock_films([film.pk])[film.pk]
    if stored["claims"]:
        _write_films([stored])
    if {*fields} & {*MODEL_INPUT_FIELDS}:
        refresh_predictions([film.pk])


def record_aliases(
    source: str, aliases: Iterable[tuple[str, str]], write_index: EntryWriter = write_entries
) -> None:
    """Store (IMDb id, title) aliases. The films must exist."""
    source = source[:MAX_SOURCE_LENGTH]
    titles = [(imdb_id, _truncate_text(title, MAX_TITLE_LENGTH)) for imdb_id, title in aliases]
    keys = index_titles((title for _, title in titles), write_index)
    rows = sorted((keys[title], imdb_id, title, "", source, False) for imdb_id, title in titles)
    for batch in iter_write_batches(rows, 10 * BATCH_ROWS):
        insert_rows(Alias, _ALIAS_COLUMNS, batch)


def filter_existing_ids(imdb_ids: Iterable[str]) -> set[str]:
    sql = f"SELECT imdb_id FROM ratings_film WHERE imdb_id {IN_LIST}"
    chunks = iter_chunks(imdb_ids, BATCH_ROWS)
    return {imdb_id for chunk in chunks for (imdb_id,) in fetch_rows(sql, encode_list(chunk))}


def _clean_metadata(metadata: Metadata) -> Metadata:
    stored = {}
    for name, value in metadata.items():
        max_length = _MAX_LENGTHS[name]
        if not value:
            continue
        if isinstance(value, (list, tuple)):
            value = "|".join(value)
        stored[name] = _truncate_text(value, max_length) if isinstance(value, str) else value
    return stored


def _truncate_text(text: str, max_length: int | None) -> str:
    return text.replace("\0", "")[:max_length]  # PostgreSQL rejects NUL characters.


def _prepare_writes(
    source: str, items: Iterable[tuple[str, Metadata]], keys: Mapping[str, str]
) -> Iterator[_PendingWrite]:
    """Build the rows of new films. This runs between transactions, while others may write."""
    for chunk in iter_chunks(items, BATCH_ROWS):
        existing_ids = filter_existing_ids([imdb_id for imdb_id, _ in chunk])
        for imdb_id, metadata in chunk:
            row = None
            if imdb_id not in existing_ids:
                claims = merge_claim([], source, metadata)
                film = {**_DEFAULTS, "imdb_id": imdb_id, "title": imdb_id, "claims": claims}
                row = _resolve_row(film, keys)
            yield _PendingWrite(imdb_id, metadata, row)


def _record_batch(source: str, batch: Sequence[_PendingWrite], progress: ImportProgress) -> None:
    new_rows = [write.new_row for write in batch if write.new_row]
    updates = {write.imdb_id: write.metadata for write in batch if not write.new_row}
    changed: list[Metadata] = []
    with transaction.atomic():
        stored = _lock_films(list(updates))
        for imdb_id, film in stored.items():
            claims = film["claims"]
            if [claim["source"] for claim in claims] == [ADMIN_SOURCE]:
                # An admin added this film, and may have accepted the default kind.
                claims = merge_claim(claims, ADMIN_SOURCE, {"kind": film["kind"]})
            claims = merge_claim(claims, source, updates[imdb_id])
            if claims != film["claims"]:
                changed.append({**_apply_retractions(film, claims[-1]), "claims": claims})
        insert_rows(Film, _COLUMNS, new_rows, on_conflict="")
        _update_films(changed, stored)
    for film in changed:
        _report_lowered_ratings(film, stored[film["imdb_id"]], progress)
    progress.increment_count("titles", len(batch))
    progress.increment_count("new", len(new_rows))


def _report_lowered_ratings(film: Metadata, previous: Metadata, progress: ImportProgress) -> None:
    for field in ("certificate", "label"):
        if get_strictness_key(film[field])[0] < get_strictness_key(previous[field])[0]:
            progress.record_notice(
                f"The {field} of {film['title']} ({film['imdb_id']}) changed from "
                f"{previous[field]} to {film[field] or 'none'}."
            )


def _apply_retractions(film: Metadata, claim: Claim) -> Metadata:
    """Return `film` without the values that `claim` retracts, and delete its outdated alias."""
    previous = get_claim(film["claims"], claim["source"])
    if "title" in previous and previous["title"] != claim["title"]:
        alias_filter = {"title": previous["title"], "source": claim["source"]}
        Alias.objects.filter(film=film["imdb_id"], rejected=False, **alias_filter).delete()
    if "certificate" in previous and "certificate" not in claim:
        # _write_films resolves these fields again from the remaining claims.
        return {**film, "certificate": "", "certificate_reason": "", "label": ""}
    return film


def _update_films(films: Sequence[Metadata], stored: Mapping[str, Metadata]) -> None:
    _write_films(films)
    get_inputs = itemgetter(*MODEL_INPUT_FIELDS)
    changed = [film for film in films if get_inputs(film) != get_inputs(stored[film["imdb_id"]])]
    refresh_predictions([film["imdb_id"] for film in changed])


def _lock_films(imdb_ids: Sequence[str]) -> dict[str, Any]:
    films = Film.objects.filter(pk__in=imdb_ids).order_by("pk").select_for_update(no_key=True)
    return {film["imdb_id"]: film for film in films.values(*_COLUMNS)}


def _write_films(films: Sequence[Metadata]) -> None:
    """Resolve each stored film's fields from its claims. Titles that lose become aliases."""
    insert_rows(Film, _COLUMNS, [_resolve_row(film, {}) for film in films], _UPSERT_CLAUSE)
    aliases = []
    for film in films:
        for claim in filter_identified_claims(film["claims"]):
            other_kind = claim["kind"] if claim.get("kind", film["kind"]) != film["kind"] else ""
            if (title := claim.get("title")) and (other_kind or title != film["title"]):
                key = build_match_key(title)
                aliases.append((key, film["imdb_id"], title, other_kind, claim["source"], False))
    insert_rows(Alias, _ALIAS_COLUMNS, aliases)


def _resolve_row(film: Metadata, keys: Mapping[str, str]) -> Sequence[Any]:
    """Update `film` from its claims, and return its values for _COLUMNS. `keys` is a cache."""
    claims: list[Claim] = film["claims"]
    film.update(resolve_values(claims))
    derived = {
        "key": keys.get(film["title"]) or build_match_key(film["title"]),
        "only_in_imdb_list": len(claims) == 1 and claims[0]["source"] == IMDB_DATASET_SOURCE,
        "claims": encode_json(claims),
        "guide_levels": encode_json(film["guide_levels"] or None),
    }
    return _get_column_values(film | derived)
