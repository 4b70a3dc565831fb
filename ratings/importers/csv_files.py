"""Imports titles and aliases from CSV files."""

from collections.abc import Iterator
from pathlib import Path

from ml.tables import read_table, report_row_error
from ratings.catalogue.bulk import BATCH_ROWS, SORT_BUFFER_ROWS, iter_chunks
from ratings.catalogue.metadata import (
    Metadata,
    filter_existing_ids,
    record_aliases,
    record_metadata_bulk,
)
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import FILE_SOURCE_PREFIX
from ratings.importers.rows import (
    COLUMNS,
    parse_imdb_id,
    parse_metadata,
    parse_title,
    report_unknown_label,
)
from ratings.importers.validation import DuplicateRowMerger, StoredTitles, build_source_name

REQUIRED_COLUMNS = ("imdb_id", "title")


def import_films(path: Path, progress: ImportProgress) -> None:
    source = build_source_name(FILE_SOURCE_PREFIX, path)
    for rows in iter_chunks(_validate_films(path, source, progress), SORT_BUFFER_ROWS):
        films: dict[str, Metadata] = {}
        for imdb_id, metadata in rows:
            films.setdefault(imdb_id, {}).update(metadata)
        record_metadata_bulk(source, films, progress)


def import_aliases(path: Path, progress: ImportProgress) -> None:
    for rows in iter_chunks(_read_aliases(path, progress), SORT_BUFFER_ROWS):
        known = filter_existing_ids(imdb_id for imdb_id, _ in rows)
        aliases = [alias for alias in rows if alias[0] in known]
        record_aliases(build_source_name(FILE_SOURCE_PREFIX, path), aliases)
        progress.increment_count("aliases", len(aliases))
        if unknown_count := len(rows) - len(aliases):
            progress.increment_count("aliases of titles not in the catalogue", unknown_count)


def _validate_films(
    path: Path, source: str, progress: ImportProgress
) -> Iterator[tuple[str, Metadata]]:
    merger = DuplicateRowMerger()
    for rows in iter_chunks(_read_films(path, progress), BATCH_ROWS):
        stored = StoredTitles(source, [imdb_id for _, imdb_id, _ in rows])
        for line_number, imdb_id, metadata in rows:
            with report_row_error(path, line_number, progress.record_error):
                stored.validate_identity(imdb_id, metadata)
                report_unknown_label(metadata.get("label"), progress)
                yield imdb_id, merger.merge_row(imdb_id, metadata)


def _read_films(path: Path, progress: ImportProgress) -> Iterator[tuple[int, str, Metadata]]:
    extra: list[str] | None = None
    for line_number, cells in read_table(path, REQUIRED_COLUMNS, progress.record_error):
        if extra is None and (extra := [name for name in cells if name and name not in COLUMNS]):
            progress.record_notice(
                f"Columns not read: {', '.join(extra)}. Known: {', '.join(COLUMNS)}."
            )
        with report_row_error(path, line_number, progress.record_error):
            yield line_number, parse_imdb_id(cells["imdb_id"]), parse_metadata(cells)


def _read_aliases(path: Path, progress: ImportProgress) -> Iterator[tuple[str, str]]:
    for line_number, cells in read_table(path, REQUIRED_COLUMNS, progress.record_error):
        with report_row_error(path, line_number, progress.record_error):
            yield parse_imdb_id(cells["imdb_id"]), parse_title(cells["title"])
