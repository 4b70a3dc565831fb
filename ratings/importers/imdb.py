"""Imports IMDb's title dataset: 13 million rows, of which about one in eight is kept."""

import gzip
import pickle
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from django.conf import settings

from ratings.acquisition.clients import open_source
from ratings.catalogue.bulk import SORT_BUFFER_ROWS, iter_chunks, update_statistics
from ratings.catalogue.indexing import EntryWriter, defer_entries, write_entries
from ratings.catalogue.metadata import Metadata, record_aliases, record_metadata_bulk
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import IMDB_DATASET_SOURCE
from ratings.importers.rows import VALID_YEARS, parse_imdb_id, parse_title
from ratings.models import FinishedImport
from ratings.models.catalogue import MAX_TITLE_LENGTH

# A file with fewer rows is an excerpt, which cannot show that a title's name is unique.
MIN_FULL_DATASET_ROWS = 10_000_000
MAX_ERROR_RATE = 0.0001
MAX_LINE_BYTES = 10_000
MAX_HANDWRITTEN_ROWS = 1000
# Titles with this many votes are stored first, so that the server is useful sooner.
POPULAR_MIN_VOTES = 1000

_BASICS_COLUMNS = (
    "tconst titleType primaryTitle originalTitle isAdult startYear endYear runtimeMinutes genres"
)
_RATINGS_COLUMNS = "tconst averageRating numVotes"
_KINDS = {
    **dict.fromkeys(("movie", "tvMovie", "tvSpecial", "short", "tvShort", "video"), "film"),
    **dict.fromkeys(("tvSeries", "tvMiniSeries"), "series"),
}
# There are over a million of these, and no service offers one with zero votes.
_TYPES_REQUIRING_VOTES = {"short", "tvShort", "video"}
_NULL = "\\N"
_VALID_MINUTES = range(100_000)
_VOTE_BITS = 28
_BLOCK_BYTES = 1 << 20

# An id, its metadata, and its original title ("" if that is the same).
type _Title = tuple[str, Metadata, str]


def download_imdb(progress: ImportProgress) -> None:
    """Download and import the dataset. Raises SourceError, also if the source is disabled."""
    directory = settings.DATA_DIR  # The system's temporary directory may be small, or in memory.
    with TemporaryFile(dir=directory) as basics, TemporaryFile(dir=directory) as ratings:
        with open_source(IMDB_DATASET_SOURCE) as client:
            report = partial(_report_download, progress)
            client.download_dataset("title.ratings", ratings, partial(report, "title.ratings"))
            client.download_dataset("title.basics", basics, partial(report, "title.basics"))
        import_imdb(basics, ratings, progress)


def import_imdb(basics: IO[bytes], ratings: IO[bytes], progress: ImportProgress) -> None:
    """Import IMDb's two TSV files, optionally gzipped. Raises ValueError if one is invalid."""
    reader = _TsvReader("title.basics", basics, _BASICS_COLUMNS)
    votes = _VoteIndex(_TsvReader("title.ratings", ratings, _RATINGS_COLUMNS), progress)
    with TemporaryFile(dir=settings.DATA_DIR) as spool:
        chunk_count = 0
        for titles in iter_chunks(_read_titles(reader, votes, progress), SORT_BUFFER_ROWS):
            popular = [title for title in titles if title[1]["votes"] >= POPULAR_MIN_VOTES]
            _store_titles(popular, progress, write_entries)
            pickle.dump([title for title in titles if title[1]["votes"] < POPULAR_MIN_VOTES], spool)
            chunk_count += 1
        spool.seek(0)
        with defer_entries() as write_index:
            for _ in range(chunk_count):
                _store_titles(pickle.load(spool), progress, write_index)
            progress.on_progress(f"{progress}. Building the search index")
    update_statistics()
    has_few_errors = progress.error_count <= reader.line_number * MAX_ERROR_RATE
    is_full = has_few_errors and reader.line_number > MIN_FULL_DATASET_ROWS
    if is_full or not FinishedImport.objects.filter(name="imdb", is_full=True).exists():
        FinishedImport("imdb", progress.counts["titles"], is_full).save()


def _store_titles(titles: list[_Title], progress: ImportProgress, write_index: EntryWriter) -> None:
    metadata_by_id = {imdb_id: metadata for imdb_id, metadata, _ in titles}
    record_metadata_bulk(IMDB_DATASET_SOURCE, metadata_by_id, progress, write_index)
    aliases = [(imdb_id, alias) for imdb_id, _, alias in titles if alias]
    record_aliases(IMDB_DATASET_SOURCE, aliases, write_index)


def _report_download(progress: ImportProgress, name: str, received: int, total: int | None) -> None:
    total_text = f" of {total / 1e6:,.0f}" if total else ""
    progress.on_progress(f"Downloading {name}: {received / 1e6:,.0f}{total_text} MB")


class _TsvReader:
    """Reads IMDb's TSV. Its quotes are literal and often unbalanced, so `csv` is not used."""

    def __init__(self, name: str, file: IO[bytes], columns: str) -> None:
        self.name, self.columns, self.line_number = name, columns.encode().split(), 1
        is_gzipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        self.file = gzip.GzipFile(fileobj=file, mode="rb") if is_gzipped else file

    def __iter__(self) -> Iterator[list[str]]:
        """Yield the cells of each row but episodes, which are most of title.basics."""
        try:
            if self.file.readline(MAX_LINE_BYTES).split() != self.columns:
                expected = b", ".join(self.columns).decode()
                raise ValueError(f"{self.name} must start with IMDb's columns: {expected}.")
            while block := self.file.read(_BLOCK_BYTES):
                block += self.file.readline(MAX_LINE_BYTES)
                *lines, remainder = block.decode(errors="replace").split("\n")
                # A hand-written excerpt may lack the final newline, but IMDb's files have it.
                is_short = self.line_number + len(lines) + 1 < MAX_HANDWRITTEN_ROWS
                if remainder and is_short and len(remainder) < MAX_LINE_BYTES:
                    lines, remainder = [*lines, remainder], ""
                for line in lines:
                    self.line_number += 1
                    if "\ttvEpisode\t" not in line and (line := line.rstrip("\r")):
                        yield line.split("\t")
                if remainder:
                    self.line_number += 1
                    raise ValueError(self.format_error("is cut short, or is far too long"))
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"{self.name} is damaged or incomplete: {error}.") from error

    def format_error(self, cause: object) -> str:
        return f"{self.name}, line {self.line_number}: {cause}."


class _VoteIndex:
    """Packs each title's numeric id and vote count in 8 bytes. A dict would take 200 MB."""

    def __init__(self, reader: _TsvReader, progress: ImportProgress) -> None:
        progress.on_progress("Reading title.ratings")
        self.packed = array("Q")
        for cells in reader:
            try:
                count = min(abs(int(cells[2])), 2**_VOTE_BITS - 1)
                self.packed.append(int(cells[0][2:]) << _VOTE_BITS | count)
            except IndexError, OverflowError, ValueError:
                cause = "is not an id, a score and a number of votes"
                progress.record_error(reader.format_error(cause))
        np.frombuffer(self.packed, np.uint64).sort()

    def get_count(self, imdb_id: str) -> int:
        lower_bound = int(imdb_id[2:]) << _VOTE_BITS
        index = bisect_left(self.packed, lower_bound)
        count = self.packed[index] - lower_bound if index < len(self.packed) else 0
        return count if count < 2**_VOTE_BITS else 0


def _read_titles(
    reader: _TsvReader, votes: _VoteIndex, progress: ImportProgress
) -> Iterator[_Title]:
    for cells in reader:
        if len(cells) != len(reader.columns):
            cause = f"has {len(cells)} cells, not {len(reader.columns)}"
            progress.record_error(reader.format_error(cause))
        elif cells[1] in _KINDS and cells[4] != "1":  # Adult films stay out of children's search.
            try:
                imdb_id = parse_imdb_id(cells[0])
                count = votes.get_count(imdb_id)
                if count or cells[1] not in _TYPES_REQUIRING_VOTES:
                    alias = "" if cells[3] in (cells[2], _NULL) else cells[3]
                    yield imdb_id, _parse_metadata(cells, count), alias
            except ValueError as error:
                progress.record_error(reader.format_error(error))


def _parse_metadata(cells: Sequence[str], vote_count: int) -> Metadata:
    """Parse a row. An invalid number becomes None, since a skipped row would hide a candidate."""
    return {
        "title": parse_title("" if cells[2] == _NULL else cells[2][:MAX_TITLE_LENGTH]),
        "year": _parse_number(cells[5], VALID_YEARS),
        "end_year": _parse_number(cells[6], VALID_YEARS),
        "runtime_minutes": _parse_number(cells[7], _VALID_MINUTES),
        "genres": "" if cells[8] == _NULL else cells[8].replace(",", "|"),
        "kind": _KINDS[cells[1]],
        "votes": vote_count,
    }


def _parse_number(cell: str, allowed: range) -> int | None:
    return number if cell.isdecimal() and (number := int(cell)) in allowed else None
