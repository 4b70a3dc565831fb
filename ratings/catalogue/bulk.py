"""Bulk writes that do not starve other writers."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec
from django.db import connection, models, transaction

BATCH_ROWS = 2000
# Rows that an import buffers in memory and sorts before writing.
SORT_BUFFER_ROWS = 50_000
_SQLITE_RETRY_SECONDS = 0.11
# A 48 MB page cache, and a checkpoint for every 32 MB written. The defaults suit web threads.
_SQLITE_BULK_PRAGMAS = {"cache_size": -48_000, "wal_autocheckpoint": 8000}
_IMPORTED_TABLES = "ratings_film, ratings_alias, ratings_serviceid, ratings_word"


def iter_write_batches[T](items: Iterable[T], size: int = BATCH_ROWS) -> Iterator[list[T]]:
    """Yield batches of `size` items, each to be written in one short transaction.

    SQLite has one write lock and no queue for it: blocked writers poll. So this sleeps after
    each batch for as long as the batch took, up to the longest polling interval. The time that
    `items` takes to produce the next batch counts towards that.
    """
    if connection.vendor != "sqlite":
        yield from iter_chunks(items, size)
        return
    resume_at = 0.0
    with ExitStack() as stack:
        for index, batch in enumerate(iter_chunks(items, size)):
            if index == 0 and len(batch) >= BATCH_ROWS:
                stack.enter_context(_set_bulk_pragmas())
            time.sleep(max(0, resume_at - time.monotonic()))
            started_at = time.monotonic()
            yield batch
            resume_at = time.monotonic() + min(time.monotonic() - started_at, _SQLITE_RETRY_SECONDS)


@contextmanager
def _set_bulk_pragmas() -> Iterator[None]:
    connection.ensure_connection()
    execute = connection.connection.execute
    previous = {name: execute(f"PRAGMA {name}").fetchone()[0] for name in _SQLITE_BULK_PRAGMAS}
    for name, value in _SQLITE_BULK_PRAGMAS.items():
        execute(f"PRAGMA {name} = {value}")
    try:
        yield
    finally:
        for name, value in previous.items():
            execute(f"PRAGMA {name} = {value}")


def iter_chunks[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield lists of `size` items. If `items` raises ValueError, yield the partial list first."""
    chunk: list[T] = []
    try:
        for item in items:
            chunk.append(item)
            if len(chunk) == size:
                yield chunk
                chunk = []
    except ValueError:
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


def update_statistics() -> None:
    """Analyze the imported tables. Until autovacuum does, PostgreSQL ignores their indexes."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"VACUUM (ANALYZE, SKIP_LOCKED) {_IMPORTED_TABLES}")


def encode_json(value: Any) -> str | None:
    """Return `value` as `insert_rows` takes it for a JSONField."""
    return None if value is None else msgspec.json.encode(value).decode()


def insert_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    on_conflict: str = "ON CONFLICT DO NOTHING",
) -> None:
    """Insert `rows` with raw SQL. bulk_create spends most of its time on model instances."""
    if not rows:
        return
    column_list = ", ".join(map(connection.ops.quote_name, columns))
    prefix = f"INSERT INTO {model._meta.db_table} ({column_list})"
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            placeholders = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"{prefix} VALUES ({placeholders}) {on_conflict}", rows)
            return
        # One JSON parameter. psycopg2's executemany makes a round trip for each row, and a long
        # VALUES list takes longer to quote and plan than to insert.
        values = ", ".join(_build_cast(model, name, index) for index, name in enumerate(columns))
        cursor.execute(
            f"{prefix} SELECT {values} FROM jsonb_array_elements(%s) item {on_conflict}",
            [encode_json(rows)],
        )


def _build_cast(model: type[models.Model], column: str, index: int) -> str:
    [field] = [field for field in model._meta.fields if field.column == column]
    # Without its length: a cast to varchar(n) would truncate a long value instead of failing.
    column_type = str(field.db_type(connection)).partition("(")[0]
    return f"CAST(item ->> {index} AS {column_type})"
