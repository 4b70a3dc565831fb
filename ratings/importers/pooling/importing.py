"""Imports another server's answers, which may only add an answer or make one stricter."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

import msgspec
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from ml.scale import get_highest_levels, is_stricter
from ml.tables import InvalidTableError
from ml.types import Assessment
from ratings.answers.decision import decide_answer
from ratings.answers.types import Answer
from ratings.catalogue.bulk import encode_json, insert_rows, iter_write_batches
from ratings.catalogue.loading import load_films
from ratings.catalogue.progress import ImportProgress
from ratings.importers.pooling.format import (
    HEADER,
    MAX_LINE_BYTES,
    READABLE_VERSIONS,
    PooledPrediction,
    PooledTitle,
    PooledVerdict,
)
from ratings.models import Film, Prediction, Verdict
from ratings.models.sql import adapt_datetime
from ratings.predictions.selection import select_predictions

BATCH_SIZE = 2000


def import_answers(path: Path, progress: ImportProgress) -> None:
    for batch in iter_write_batches(_read_records(path, progress), BATCH_SIZE):
        for outcome, count in _import_batch(batch).items():
            progress.increment_count(outcome, count)


def _read_records(path: Path, progress: ImportProgress) -> Iterator[PooledTitle]:
    decoder = msgspec.json.Decoder(PooledTitle)
    with path.open("rb") as file:
        lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
        _validate_header(path, next(lines, b""))
        for line_number, line in enumerate(lines, 2):
            if len(line) == MAX_LINE_BYTES:
                raise InvalidTableError(
                    path, line_number, f"is over {MAX_LINE_BYTES:,} bytes long."
                )
            try:
                if line.strip():
                    yield decoder.decode(line)
            except msgspec.ValidationError as error:
                progress.record_error(f"{path}, line {line_number}: {error}.")
            except msgspec.DecodeError, ValueError, RecursionError:
                progress.record_error(f"{path}, line {line_number}: is not JSON.")


def _validate_header(path: Path, line: bytes) -> None:
    try:
        header = json.loads(line)
    except ValueError, RecursionError:
        header = None
    if not isinstance(header, dict) or header.get("format") != HEADER["format"]:
        raise ValueError(
            f"{path} is not a file as `matinee export` writes it. Unpack it if zipped."
        )
    if header.get("version") not in READABLE_VERSIONS:
        raise ValueError(f"{path} comes from a newer Matinee. Upgrade this one to import it.")


@transaction.atomic
def _import_batch(records: Sequence[PooledTitle]) -> Counter[str]:
    queryset = Film.objects.filter(pk__in=[record.imdb_id for record in records]).order_by("pk")
    films = load_films(list(queryset.select_for_update(no_key=True).values_list("pk", flat=True)))
    # The history also holds a verdict that a moderator here has since withdrawn.
    history = Verdict.objects.filter(film__in=[row.imdb_id for row in records if row.verdict])
    known_verdicts = set(history.filter(imported=True).values_list("film", "rating", "ceiling"))
    outcomes: Counter[str] = Counter()
    predictions: dict[str, Prediction] = {}
    verdicts: dict[str, Verdict] = {}
    for record in records:
        film = films.get(record.imdb_id)
        if film is None or film.kind != record.kind:
            outcomes["films not in the catalogue"] += 1
            continue
        is_updated = False
        if record.prediction and (prediction := _apply_prediction(film, record.prediction)):
            predictions[film.pk] = prediction
            is_updated = True
        verdict = _build_verdict(film, record.verdict) if record.verdict else None
        if verdict and (key := (film.pk, verdict.rating, verdict.ceiling)) not in known_verdicts:
            known_verdicts.add(key)
            film.verdict = verdicts[film.pk] = verdict
            is_updated = True
        outcomes["films updated" if is_updated else "films left as they were"] += 1
    _insert_predictions(predictions.values())
    select_predictions(list(predictions))
    Verdict.objects.bulk_create(verdicts.values())
    latest = Verdict.objects.filter(film=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    Film.objects.filter(pk__in=verdicts).update(verdict=Subquery(latest))
    return outcomes


def _insert_predictions(predictions: Iterable[Prediction]) -> None:
    """Insert with raw SQL, since bulk_create would be nearly half of the import's time."""
    columns = ("film_id", "origin", "model", "status", "rating", "ceiling", "floor", "basis")
    get_values = attrgetter(*columns)
    json_columns = ("coverage", "topics", "topic_ceilings", "details")
    get_json_values = attrgetter(*json_columns)
    now = adapt_datetime(timezone.now())
    rows = [(*get_values(row), *map(encode_json, get_json_values(row)), now) for row in predictions]
    insert_rows(Prediction, (*columns, *json_columns, "made_at"), rows, on_conflict="")


def _build_verdict(film: Film, imported: PooledVerdict) -> Verdict | None:
    current = film.verdict
    if current and (not current.imported or (current.rating and not imported.rating)):
        return None
    if _lowers_answer(imported, decide_answer(film)):
        return None
    rating = imported.rating or ""
    return Verdict(film_id=film.pk, rating=rating, ceiling=imported.ceiling, imported=True)


def _apply_prediction(film: Film, imported: PooledPrediction) -> Prediction | None:
    """Set and return `film.prediction` in memory, unless `imported` adds nothing or lowers."""
    current, previous_answer = film.prediction, decide_answer(film)
    if current and not _supersedes_prediction(imported, current):
        return None
    levels = {name: getattr(imported, name) for name in ("topics", "topic_ceilings")}
    for name, own_levels in levels.items():
        # Without imported levels only the guide's would count, which may be milder.
        current_levels = getattr(current, name, None)
        if current_levels and (own_levels or film.guide_levels):
            levels[name] = get_highest_levels([current_levels, own_levels or film.guide_levels])
    assessment = Assessment(
        "rated",
        imported.rating,
        imported.ceiling,
        imported.probabilities,
        model=imported.model,
        basis=[*imported.basis],
        floor=imported.floor,
        **levels,
    )
    film.prediction = Prediction.from_assessment(
        assessment, film_id=film.pk, origin=Prediction.Origin.IMPORTED, coverage=imported.coverage
    )
    if _lowers_answer(decide_answer(film), previous_answer):
        film.prediction = current
        return None
    return film.prediction


def _supersedes_prediction(imported: PooledPrediction, current: Prediction) -> bool:
    has_dialogue, had_dialogue = "dialogue" in imported.basis, "dialogue" in current.basis
    is_local = current.origin != Prediction.Origin.IMPORTED
    # A series' own episodes always decide, and a plot never outweighs local work or dialogue.
    is_outweighed = not has_dialogue and (is_local or had_dialogue)
    if (
        current.origin == Prediction.Origin.SERIES
        or is_outweighed
        or _lowers_answer(imported, current)
    ):
        return False
    is_changed = (imported.rating, imported.ceiling) != (current.rating, current.ceiling)
    return is_changed or has_dialogue != had_dialogue


def _lowers_answer(
    new: Answer | PooledPrediction | PooledVerdict, old: Answer | Prediction
) -> bool:
    return is_stricter(old.rating, new.rating) or is_stricter(old.ceiling, new.ceiling)
