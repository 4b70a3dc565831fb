"""Builds manifest rows from the stored titles whose rating is known."""

from collections.abc import Iterator
from pathlib import Path

from django.db.models import Exists, OuterRef, Q
from tqdm import tqdm

from ml.manifest import ManifestRow
from ml.scale import TV_RATINGS, get_predictable_rank
from ml.storage import write_atomically
from ratings.answers.decision import decide_answer
from ratings.domain.labels import map_label_to_certificate
from ratings.models import Film, Prediction, Script
from ratings.predictions.evidence import filter_with_evidence
from ratings.predictions.inputs import build_facts, with_evidence

CHUNK_SIZE = 500


def iter_stored_rows(script_directory: Path) -> Iterator[ManifestRow]:
    """Yield one row per film and per episode, writing their scripts to `script_directory`."""
    predictions = Prediction.objects.filter(script=OuterRef("pk"))
    usable = Script.objects.filter(
        ~Exists(predictions) | Exists(predictions.filter(basis__contains="dialogue")),
        rejected=False,
    )
    newest = {
        (script.film_id, script.episode_id): script
        for script in usable.select_related("episode").order_by("pk")
    }
    labelled = Film.objects.with_answers().filter(
        Q(certificate__gt="") | Q(verdict__isnull=False), kind=Film.Kind.FILM
    )
    films = filter_with_evidence(labelled) | labelled.filter(pk__in=usable.values("film"))
    rated = with_evidence(films).order_by("pk").iterator(CHUNK_SIZE)
    for film in tqdm(rated, "Writing films", films.count(), unit="film", disable=None):
        if decide_answer(film).status in ("official", "reviewed"):
            script = newest.get((film.pk, None))
            path = _export_script(script, script_directory) if script else None
            yield _build_film_row(film, path)

    all_series = Film.objects.with_answers().filter(kind=Film.Kind.SERIES)
    series_by_id = {row.pk: row for row in all_series.filter(pk__in=usable.values("film"))}
    for (imdb_id, _), script in newest.items():
        series = series_by_id.get(imdb_id)
        if series and script.episode and (tv_rating := _get_tv_rating(series)):
            yield ManifestRow(
                _export_script(script, script_directory),
                imdb_id=imdb_id,
                title=script.episode.title or None,
                year=series.year,
                genres=series.genre_list,
                runtime_minutes=script.episode.runtime_minutes,
                kind="episode",
                series=series.title,
                season=script.episode.season,
                episode=script.episode.number,
                tv_rating=tv_rating,
            )


def _build_film_row(film: Film, path: Path | None) -> ManifestRow:
    answer, facts = decide_answer(film), build_facts(film)
    verdict = film.verdict if answer.status == "reviewed" else None
    return ManifestRow(
        path,
        imdb_id=film.imdb_id,
        title=film.title,
        # The year feature encodes the rating standard, which for a verdict is its own year's.
        year=verdict.created_at.year if verdict else film.year,
        genres=film.genre_list,
        directors=film.director_list,
        runtime_minutes=film.runtime_minutes,
        mpaa=answer.rating,
        rating_reason=None if verdict else film.certificate_reason,
        topics=film.guide_levels or {},
        plot=facts.plot,
        certificates=facts.certificates,
        kind=facts.kind,
    )


def _get_tv_rating(series: Film) -> str | None:
    """Return the verdict's rating or else the label, on the TV scale."""
    rating = (series.verdict and series.verdict.rating) or map_label_to_certificate(series.label)
    return TV_RATINGS[get_predictable_rank(rating)] if rating else None


def _export_script(script: Script, directory: Path) -> Path:
    """Write the script to a file named by checksum, which all manifests share."""
    path = directory / script.checksum
    if not path.exists():
        write_atomically(path, script.content)
        del script.compressed  # or every script would stay in memory
    return path
