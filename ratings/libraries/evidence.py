"""Rates the subtitles of new or changed items, and stores them with their catalogue titles."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from django.db import transaction

from ml.types import Assessment, Facts
from ratings.libraries.assessor import Assessor, RatingResult, RatingTask
from ratings.libraries.matching import LibraryEntry
from ratings.libraries.rows import save_rows
from ratings.models import Episode, Film, Script
from ratings.models.libraries import LibraryItem, encode_stable_json
from ratings.predictions.episodes import get_or_create_episode
from ratings.predictions.inputs import build_facts, get_model_kind, with_evidence
from ratings.predictions.scripts import store_predictions
from ratings.predictions.selection import select_predictions

SCRIPT_SOURCE = "library"
# Results are committed at least this often, because extracting one embedded track can take minutes.
COMMIT_INTERVAL_SECONDS = 10
_MAX_SEASON, _MAX_EPISODE, _MAX_RUNTIME_MINUTES = 9999, 99_999, 9999


def rate_changed_entries(
    entries: Sequence[LibraryEntry], assessor: Assessor, on_rated: Callable[[], None]
) -> bool:
    """Rate the entries whose inputs differ from those of the last attempt. Return True if any."""
    changed = [
        entry
        for entry in entries
        if entry.item.subtitles or entry.row.input_key
        if entry.row.input_key != _compute_input_key(entry, assessor.model_version)
    ]
    if not changed:
        return False
    abstention = RatingResult(Assessment("abstained"))
    results = [(entry, abstention) for entry in changed if not entry.item.subtitles]
    readable = [entry for entry in changed if entry.item.subtitles]
    imdb_ids = {entry.film.pk for entry in readable if entry.film}
    films = with_evidence(Film.objects.all()).in_bulk(imdb_ids)
    tasks = [
        RatingTask(entry.item, _build_item_facts(entry, films), _can_store_script(entry))
        for entry in readable
    ]
    committed_at = time.monotonic()
    try:
        for entry, result in zip(readable, assessor.run_tasks(tasks), strict=True):
            on_rated()
            if result.is_transient_failure:
                entry.note = f"{entry.note} {result.assessment.reason}".strip()
            else:
                results.append((entry, result))
            if time.monotonic() > committed_at + COMMIT_INTERVAL_SECONDS:
                _store_results(results, assessor.model_version)
                results, committed_at = [], time.monotonic()
    finally:
        _store_results(results, assessor.model_version)
    return True


def _can_store_script(entry: LibraryEntry) -> bool:
    # An extended cut's subtitles would raise the answer for the film that was rated.
    return bool(entry.film and not entry.edition)


def _compute_input_key(entry: LibraryEntry, model_version: str) -> str:
    item = entry.item
    inputs: list[object] = [item.subtitles, item.fingerprint, item.season, item.episode]
    inputs += [entry.film and entry.film.pk, entry.edition]
    # A stored script is rated again from the database, and never read twice.
    if entry.row.script_id is None:
        genres = entry.series.item.genres if entry.series else ()
        inputs += [model_version, item.kind, item.year, item.genres, genres, item.runtime_minutes]
    return hashlib.blake2b(encode_stable_json(inputs).encode(), digest_size=16).hexdigest()


def _build_item_facts(entry: LibraryEntry, films: dict[str, Film]) -> Facts:
    item = entry.item
    title = entry.series.item if entry.series else item
    runtime = _filter_in_range(item.runtime_minutes, _MAX_RUNTIME_MINUTES)
    if entry.film:
        facts = build_facts(films[entry.film.pk])
        if facts.runtime_minutes and not entry.edition:
            return facts
        return replace(facts, runtime_minutes=runtime or facts.runtime_minutes)
    genres = title.genres or item.genres
    kind = Film.Kind.FILM if item.kind == "film" else Film.Kind.SERIES
    film = Film(kind=kind, genres="|".join(genres), runtime_minutes=runtime)
    return Facts(genres, runtime_minutes=runtime, year=title.year, kind=get_model_kind(film))


def _filter_in_range(value: int | None, maximum: int) -> int | None:
    return value if value is not None and 0 <= value <= maximum else None


def _get_episode(entry: LibraryEntry) -> Episode | None:
    item = entry.item
    if not entry.film or item.kind != "episode":
        return None
    return get_or_create_episode(
        entry.film,
        _filter_in_range(item.season, _MAX_SEASON),
        _filter_in_range(item.episode, _MAX_EPISODE),
        item.title.replace("\0", ""),
        _filter_in_range(item.runtime_minutes, _MAX_RUNTIME_MINUTES),
    )


@transaction.atomic
def _store_results(
    results: Sequence[tuple[LibraryEntry, RatingResult]], model_version: str
) -> None:
    new_scripts = {
        entry.row.pk: Script(
            film_id=entry.film.pk,
            episode=_get_episode(entry),
            source=SCRIPT_SOURCE,
            file_name=entry.item.file_name.replace("\0", "")[-255:],
            compressed=result.compressed,
            checksum=result.checksum,
        )
        for entry, result in results
        if entry.film and result.checksum
    }
    Script.objects.bulk_create(new_scripts.values(), ignore_conflicts=True)
    imdb_ids = {script.film_id for script in new_scripts.values()}
    checksums = [script.checksum for script in new_scripts.values()]
    stored = {
        (script.film_id, script.checksum, script.episode_id): script
        for script in Script.objects.filter(film__in=imdb_ids, checksum__in=checksums)
    }
    assessed, replaced_ids = [], set()
    for entry, result in results:
        row, new = entry.row, new_scripts.get(entry.row.pk)
        script = stored.get((new.film_id, new.checksum, new.episode_id)) if new else None
        # Deleting a sidecar does not withdraw the evidence that it gave.
        if row.script_id and result.assessment.ceiling:
            replaced_ids.add(row.script_id)
        if script:
            assessed.append((script, result.assessment))
        row.script_id = script.pk if script else None
        summary = replace(result.assessment, evidence=[], plot_evidence=[], timeline={})
        row.assessment_json = "" if script else encode_stable_json(summary)
        row.input_key = _compute_input_key(entry, model_version)
    store_predictions(assessed)
    save_rows([entry.row for entry, _ in results], ["script", "assessment_json", "input_key"])

    if replaced_ids:
        in_use = LibraryItem.objects.filter(script__in=replaced_ids).values("script")
        replaced = Script.objects.filter(pk__in=replaced_ids, source=SCRIPT_SOURCE, rejected=False)
        imdb_ids.update(replaced.values_list("film", flat=True))
        replaced.exclude(pk__in=in_use).delete()
    select_predictions(imdb_ids)
