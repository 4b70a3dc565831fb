"""Imports plot summaries and other countries' certificates from CSV files."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ml.tables import read_table, report_row_error
from ratings.catalogue.bulk import iter_write_batches
from ratings.catalogue.metadata import filter_existing_ids
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import FILE_SOURCE_PREFIX
from ratings.domain.labels import find_country_code, is_known_label
from ratings.importers.rows import is_missing, parse_imdb_id
from ratings.importers.validation import build_source_name
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.evidence import MAX_LABEL_LENGTH, MAX_PLOT_LENGTH
from ratings.predictions.evidence import PlotText, store_certificates, store_plots

BATCH_SIZE = 1000

type CertificateRow = tuple[str, str, str]


def import_plots(path: Path, progress: ImportProgress) -> None:
    source = build_source_name(FILE_SOURCE_PREFIX, path)

    def parse_row(imdb_id: str, cells: dict[str, str]) -> PlotText:
        return parse_plot(imdb_id, cells["plot"], cells.get("article", ""))

    rows = _read_rows(path, ("imdb_id", "plot"), parse_row, progress)
    _store_rows("plots", rows, partial(store_plots, source=source, is_trusted=True), progress)


def import_certificates(path: Path, progress: ImportProgress) -> None:
    source = build_source_name(FILE_SOURCE_PREFIX, path)

    def parse_row(imdb_id: str, cells: dict[str, str]) -> CertificateRow:
        return parse_certificate_row(imdb_id, cells["country"], cells["label"], progress)

    rows = _read_rows(path, ("imdb_id", "country", "label"), parse_row, progress)
    _store_rows("certificates", rows, partial(store_certificates, source=source), progress)


def parse_plot(imdb_id: str, text: str, article: str = "") -> PlotText:
    if len(text) > MAX_PLOT_LENGTH:
        raise ValueError(f"the plot is longer than {MAX_PLOT_LENGTH:,} characters")
    return PlotText(imdb_id, text, "" if is_missing(article) else article[:MAX_TITLE_LENGTH])


def parse_certificate_row(
    imdb_id: str, country: str, label: str, progress: ImportProgress
) -> CertificateRow:
    code = find_country_code(country) or country.upper()
    if not re.fullmatch("[A-Z]{2}", code):
        raise ValueError(f"country '{country[:40]}' is not a two-letter code such as GB")
    if len(label) > MAX_LABEL_LENGTH:
        raise ValueError(f"the label is longer than {MAX_LABEL_LENGTH} characters")
    if code == "US":
        progress.record_notice("US labels are not stored as evidence. Give them to import_films.")
    elif not is_known_label(f"{code}:{label}"):
        progress.record_notice(f"The label '{code}:{label}' is stored, but is not recognised.")
    return imdb_id, code, label


def _read_rows[T](
    path: Path,
    columns: Sequence[str],
    parse_row: Callable[[str, dict[str, str]], T],
    progress: ImportProgress,
) -> Iterator[T]:
    """Yield the parsed rows that have a value in the last of `columns`."""
    for line_number, cells in read_table(path, columns, progress.record_error):
        with report_row_error(path, line_number, progress.record_error):
            imdb_id = parse_imdb_id(cells["imdb_id"])
            if is_missing(cells[columns[-1]]):
                progress.increment_count(f"rows with no {columns[-1]}")
            else:
                yield parse_row(imdb_id, cells)


def _store_rows[T: (PlotText, CertificateRow)](
    name: str, rows: Iterator[T], store: Callable[[list[T]], int], progress: ImportProgress
) -> None:
    """Store the rows of titles in the catalogue. `store` returns the number of changed rows."""
    for batch in iter_write_batches(rows, BATCH_SIZE):
        known_ids = filter_existing_ids(row[0] for row in batch)
        known_rows = [row for row in batch if row[0] in known_ids]
        changed_count = store(known_rows)
        progress.increment_count(name, len(known_rows))
        progress.increment_count("new or changed", changed_count)
        if unknown_count := len(batch) - len(known_rows):
            progress.increment_count(f"{name} of titles not in the catalogue", unknown_count)
