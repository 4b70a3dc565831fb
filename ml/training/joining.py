"""Joins plots, certificates and catalogue metadata to manifest rows by IMDb id."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ml.manifest import ManifestRow, parse_manifest_row
from ml.scale import get_strictest_rating, parse_certificate
from ml.tables import read_table, report_row_error


def join_evidence(
    rows: Sequence[ManifestRow],
    plots: Path | None,
    certificates: Path | None,
    catalogue: Path | None,
) -> list[ManifestRow]:
    """Add the tables' evidence to `rows`, and append a row for each other title that has some.

    A title that is in the test split of any table is in it everywhere.
    """
    plot_cells = {cells["imdb_id"].lower(): cells for _, cells in _read_rows(plots, "plot")}
    labels, us_ratings = defaultdict(list), defaultdict(list)
    for _, cells in _read_rows(certificates, "country", "label"):
        imdb_id, country = cells["imdb_id"].lower(), cells["country"].upper()
        if country == "US":
            us_ratings[imdb_id].append(parse_certificate(cells["label"]))
        else:
            labels[imdb_id].append((country, cells["label"]))

    joined = list(rows)
    unlisted_ids = (plot_cells.keys() | labels.keys()) - {row.imdb_id for row in rows}
    for line, cells in _read_rows(catalogue):
        if (imdb_id := cells["imdb_id"].lower()) in unlisted_ids:
            with report_row_error(Path(str(catalogue)), line):
                row = parse_manifest_row(Path(), line, {**cells, "kind": ""})
            joined.append(replace(row, mpaa=row.mpaa or get_strictest_rating(us_ratings[imdb_id])))

    def add_evidence(row: ManifestRow) -> ManifestRow:
        cells = plot_cells.get(str(row.imdb_id), {})
        is_test = cells.get("split", "").lower() == "test"
        return replace(
            row,
            plot=row.plot or cells.get("plot", ""),
            certificates=row.certificates or tuple(labels.get(str(row.imdb_id), ())),
            split="test" if is_test else row.split,
        )

    return [add_evidence(row) if row.kind != "episode" else row for row in joined]


def _read_rows(path: Path | None, *columns: str) -> Iterator[tuple[int, dict[str, str]]]:
    return read_table(path, ["imdb_id", *columns]) if path else iter(())
