"""Adds titles to the search index in bulk."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from ratings.catalogue.bulk import insert_rows, iter_write_batches
from ratings.domain.normalization import build_index_terms
from ratings.models import Word

WORD_BATCH_SIZE = 100_000

# Takes sorted "word key" entries. Strings sort several times faster than tuples.
type EntryWriter = Callable[[list[str]], None]


def write_entries(entries: Iterable[str]) -> None:
    rows = (entry.split(" ", 1) for entry in entries)
    for batch in iter_write_batches(rows, WORD_BATCH_SIZE):
        insert_rows(Word, ("word", "key"), batch)


def index_titles(titles: Iterable[str], write: EntryWriter = write_entries) -> dict[str, str]:
    """Add `titles` to the search index, and return their match keys.

    Call before storing the titles, so that an interruption leaves none unindexed.
    """
    keys, entries = {}, []
    for title in titles:
        if title not in keys:
            key, words = build_index_terms(title)
            keys[title] = key
            entries += [f"{word} {key}" for word in words]
    entries.sort()
    write(entries)
    return keys


@contextmanager
def defer_entries() -> Iterator[EntryWriter]:
    """Yield a writer that spools entries to disk, and write them in one sorted pass on exit.

    Otherwise each call to `index_titles` would rewrite pages throughout a large index.
    """
    with ExitStack() as stack:
        open_file = partial(TemporaryFile, "w+", encoding="utf-8", dir=settings.DATA_DIR)
        files: dict[str, IO[str]] = defaultdict(lambda: stack.enter_context(open_file()))

        def spool_entries(entries: list[str]) -> None:
            for initial, group in groupby(entries, itemgetter(0)):
                files[initial].write("\n".join(group) + "\n")

        yield spool_entries
        write_entries(entry for initial in sorted(files) for entry in _read_sorted(files[initial]))


def _read_sorted(file: IO[str]) -> list[str]:
    file.seek(0)
    return sorted(file.read().splitlines())
