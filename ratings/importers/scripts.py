"""Imports the scripts, plots and certificates that a manifest lists, with their titles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from django.db import transaction

from ml.manifest import ManifestRow, read_manifest
from ml.scripts import read_script
from ml.scripts.limits import read_bounded
from ml.tables import InvalidTableError
from ratings.catalogue.bulk import iter_write_batches
from ratings.catalogue.matching import match_titles
from ratings.catalogue.metadata import Metadata, record_metadata_bulk
from ratings.catalogue.progress import ImportProgress
from ratings.catalogue.query import Query
from ratings.domain.claims import MANIFEST_SOURCE_PREFIX
from ratings.importers.evidence import CertificateRow, parse_certificate_row, parse_plot
from ratings.importers.rows import (
    is_missing,
    parse_imdb_id,
    parse_ratings,
    parse_title,
    report_unknown_label,
)
from ratings.importers.validation import DuplicateRowMerger, StoredTitles, build_source_name
from ratings.models import Film
from ratings.predictions.episodes import get_or_create_episode
from ratings.predictions.evidence import PlotText, store_certificates, store_plots
from ratings.predictions.scripts import store_script

BATCH_SIZE = 100


class _ValidRow(NamedTuple):
    row: ManifestRow
    imdb_id: str
    is_episode: bool
    metadata: Metadata
    plot: PlotText | None
    certificates: list[CertificateRow]


def import_scripts(manifest: Path, progress: ImportProgress) -> None:
    importer = _ManifestImporter(manifest, progress)
    rows = importer.validate_rows(read_manifest(manifest, progress.record_error))
    for batch in iter_write_batches(rows, BATCH_SIZE):
        importer.store_rows(batch)


class _ManifestImporter:
    def __init__(self, path: Path, progress: ImportProgress) -> None:
        self.path, self.progress = path, progress
        self.source = build_source_name(MANIFEST_SOURCE_PREFIX, path)
        self.merger = DuplicateRowMerger()

    def validate_rows(self, rows: Sequence[ManifestRow]) -> Iterator[_ValidRow]:
        for row in rows:
            valid_row = None
            with self._report_errors(row):
                valid_row = self._validate_row(row)
            if valid_row:
                yield valid_row

    def store_rows(self, batch: Sequence[_ValidRow]) -> None:
        metadata_by_id: dict[str, Metadata] = {}
        for item in batch:
            metadata_by_id.setdefault(item.imdb_id, {}).update(item.metadata)
        # The titles' own counts are omitted, since a series has many rows.
        notices = ImportProgress(on_notice=self.progress.record_notice)
        record_metadata_bulk(self.source, metadata_by_id, notices)
        if plots := [item.plot for item in batch if item.plot]:
            store_plots(plots, self.source, is_trusted=True)
            self.progress.increment_count("plots stored", len(plots))
        if certificates := [row for item in batch for row in item.certificates]:
            store_certificates(certificates, self.source)
            self.progress.increment_count("certificates stored", len(certificates))
        for item in batch:
            if item.row.path:
                with self._report_errors(item.row):
                    self._store_script(item, item.row.path)
                    self.progress.increment_count("scripts stored")

    def _validate_row(self, row: ManifestRow) -> _ValidRow:
        is_numbered = row.season is not None and row.episode is not None
        is_episode = row.kind == "episode" or (is_numbered and not row.is_kind_stated)
        metadata = _build_series_metadata(row) if is_episode else _build_film_metadata(row)
        metadata = {name: value for name, value in metadata.items() if value}
        imdb_id = parse_imdb_id(row.imdb_id) if row.imdb_id else _find_imdb_id(metadata)
        stored = StoredTitles(self.source, [imdb_id])
        stored.validate_identity(imdb_id, metadata)
        if is_episode and not stored.is_series_after(imdb_id, metadata):
            raise ValueError(f"{imdb_id} is a film. An episode needs the imdb_id of its series")
        if not is_episode and stored.get_kind(imdb_id) == Film.Kind.SERIES:
            raise ValueError(f"{imdb_id} is a series. Give the row's series, season and episode")
        if row.path:
            read_script(read_bounded(row.path))  # Raises for an invalid file now, not in a job.
        elif is_episode:
            raise ValueError("an episode needs a path, since it is rated from dialogue alone")
        # An episode's plot and certificates do not describe its series.
        plot = None if is_episode or is_missing(row.plot) else parse_plot(imdb_id, row.plot)
        certificates = [
            parse_certificate_row(imdb_id, country, label, self.progress)
            for country, label in (() if is_episode else row.certificates)
        ]
        report_unknown_label(metadata.get("label"), self.progress)
        metadata = self.merger.merge_row(imdb_id, {"kind": "film", **metadata})
        if not is_episode:
            del metadata["kind"]  # Only a default, which must not outweigh another source.
        return _ValidRow(row, imdb_id, is_episode, metadata, plot, certificates)

    def _store_script(self, item: _ValidRow, path: Path) -> None:
        row, content = item.row, read_bounded(path)
        film, episode = Film.objects.only("pk").get(pk=item.imdb_id), None
        with transaction.atomic():
            if item.is_episode:
                # Without numbers, the title identifies the episode.
                is_numbered = row.season is not None and row.episode is not None
                title = row.title or ("" if is_numbered else path.stem)
                episode = get_or_create_episode(
                    film, row.season, row.episode, title, row.runtime_minutes
                )
            script = store_script(film, content, "import", path.name, episode)
        if episode and script.episode_id != episode.pk:
            self.progress.record_notice(
                f"{row.listed_path} is already stored as {script.episode}, and counts only for it."
            )

    @contextmanager
    def _report_errors(self, row: ManifestRow) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"{row.listed_path} cannot be opened: {error.strerror}."
            self.progress.record_error(InvalidTableError(self.path, row.line, cause))
        except ValueError as error:
            cause = f"{row.listed_path}: {str(error).removesuffix('.')}.".removeprefix(": ")
            self.progress.record_error(InvalidTableError(self.path, row.line, cause))


def _build_film_metadata(row: ManifestRow) -> Metadata:
    # The catalogue has no kind for shorts: they are known by running time, or else by genre.
    needs_genre = row.kind == "short" and "Short" not in row.genres
    return {
        "title": row.title and parse_title(row.title),
        "year": row.year,
        "genres": (*row.genres, "Short") if needs_genre else row.genres,
        "directors": row.directors,
        "runtime_minutes": row.runtime_minutes,
        "certificate_reason": row.rating_reason,
        **_parse_row_ratings(row),
    }


def _build_series_metadata(row: ManifestRow) -> Metadata:
    return {
        "title": row.series and parse_title(row.series),
        "kind": "series",
        "year": row.year,
        "genres": row.genres,
        **_parse_row_ratings(row),
    }


def _parse_row_ratings(row: ManifestRow) -> dict[str, str]:
    cells = (row.other_certificate, row.tv_rating)
    labels = [cell for cell in cells if cell and not is_missing(cell)]
    return parse_ratings(row.mpaa or "", "|".join(labels))


def _find_imdb_id(metadata: Metadata) -> str:
    query = Query(metadata.get("title"), metadata.get("year"), metadata.get("kind", "film"))
    if query.title and query.year:
        [match] = match_titles([query])
        if len(match.films) == 1 and not (match.uncertain or match.edition):
            return match.films[0].pk
    raise ValueError(f"give an imdb_id, or the title and year of one {query.kind} in the catalogue")
