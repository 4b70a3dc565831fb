"""Batch access to LibraryItem rows."""

from collections.abc import Iterator, Sequence

from django.db import connection, transaction
from django.db.models import Model, QuerySet

from ratings.models.libraries import LibraryItem

BATCH_SIZE = 250


def iterate_batches[Row: Model](rows: QuerySet[Row], size: int = BATCH_SIZE) -> Iterator[list[Row]]:
    """Yield `rows` in primary key order, with no cursor open while the caller writes."""
    last_pk = 0
    while batch := list(rows.filter(pk__gt=last_pk).order_by("pk")[:size]):
        last_pk = batch[-1].pk
        yield batch


def save_rows(rows: Sequence[LibraryItem], field_names: Sequence[str]) -> None:
    # bulk_update builds a CASE expression for each field, which is ten times slower.
    if not rows:
        return
    columns = [field.column for field in LibraryItem._meta.fields if field.name in field_names]
    assignments = ", ".join(f'"{column}" = %s' for column in columns)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {LibraryItem._meta.db_table} SET {assignments} WHERE id = %s",
            [[getattr(row, str(name)) for name in (*columns, "pk")] for row in rows],
        )
