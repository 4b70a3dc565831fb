"""Loads a backup's tables into an empty database, without building model instances."""

import io
from collections.abc import Callable, Iterator
from typing import IO, Any
from zipfile import ZipFile

import msgspec
from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from tqdm import tqdm

from ratings.backup.archive import Migration, get_historical_models

CHUNK_BYTES = 1 << 20

# Each query returns (DROP, CREATE) statements for the tables in its parameter, in drop order.
# Building an index or checking a foreign key once is several times faster than once per row.
_REBUILD_QUERIES = {
    "sqlite": """
        SELECT 'DROP INDEX "' || name || '"', sql FROM sqlite_master
        WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN (SELECT value FROM json_each(%s))
    """,
    "postgresql": """
        WITH tables AS (SELECT quote_ident(json_array_elements_text(%s))::regclass AS id)
        SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', id, conname),
            format('ALTER TABLE %%s ADD CONSTRAINT %%I ', id, conname) || pg_get_constraintdef(oid),
            contype <> 'f' AS position
        FROM pg_constraint JOIN tables ON id = conrelid WHERE contype IN ('f', 'p', 'u')
        UNION ALL
        SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid), true
        FROM pg_index JOIN tables ON id = indrelid
        WHERE indexrelid NOT IN (SELECT conindid FROM pg_constraint)
        ORDER BY position
    """,
}


def load_tables(archive: ZipFile, migrations: list[Migration]) -> None:
    """Create the schema of `migrations` and load the rows. Must run in a transaction."""
    tables = get_historical_models(migrations)
    MigrationExecutor(connection).migrate(migrations)
    table_names = msgspec.json.encode([model._meta.db_table for model in tables.values()]).decode()
    total_bytes = sum(archive.getinfo(name).file_size for name in tables)
    with (
        connection.cursor() as cursor,
        tqdm(desc="Restoring", total=total_bytes, unit="B", unit_scale=True, disable=None) as bar,
    ):
        cursor.execute(_REBUILD_QUERIES[connection.vendor], [table_names])
        rebuild_statements = cursor.fetchall()
        for drop_statement, *_ in rebuild_statements:
            cursor.execute(drop_statement)
        for name, model in tables.items():
            with archive.open(name) as table_file:
                _load_table(cursor, model, _read_chunks(table_file, bar.update))
        for _, create_statement, *_ in reversed(rebuild_statements):
            cursor.execute(create_statement)
        for statement in connection.ops.sequence_reset_sql(no_style(), [*tables.values()]):
            cursor.execute(statement)
    connection.check_constraints()


def _read_chunks(table_file: IO[bytes], on_progress: Callable[[int], object]) -> Iterator[bytes]:
    while chunk := table_file.read(CHUNK_BYTES) + table_file.readline():
        yield chunk
        on_progress(len(chunk))


def _load_table(cursor: Any, model: type[models.Model], chunks: Iterator[bytes]) -> None:
    fields = model._meta.concrete_fields
    row_type = msgspec.defstruct(
        "Row", [(field.attname, _get_json_type(field)) for field in fields], gc=False
    )
    decoder = msgspec.json.Decoder(row_type)
    converters = [_get_converter(field) for field in fields]
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"
    for chunk in chunks:
        raw_columns = zip(*map(msgspec.structs.astuple, decoder.decode_lines(chunk)), strict=True)
        columns: list[Any] = [
            [None if value is None else convert(value) for value in column] if convert else column
            for convert, column in zip(converters, raw_columns, strict=True)
        ]
        if connection.vendor == "sqlite":
            statement = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})"
            cursor.executemany(statement, zip(*columns, strict=True))
        else:
            rows = zip(*map(_format_csv_column, columns), strict=True)
            content = io.BytesIO("\n".join([*map(",".join, rows), ""]).encode())
            with connection.wrap_database_errors:
                cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", content, CHUNK_BYTES)


def _get_json_type(field: models.Field[Any, Any]) -> Any:
    if isinstance(field, models.JSONField):
        return msgspec.Raw  # the database takes the same text, so it is never parsed
    is_binary = isinstance(field, models.BinaryField)
    return bytes | None if is_binary else str | int | float | bool | None


def _get_converter(field: models.Field[Any, Any]) -> Callable[[Any], object] | None:
    """Return the function from a non-null saved value to the database's, or None if they agree."""
    is_sqlite = connection.vendor == "sqlite"
    if isinstance(field, models.JSONField):
        return lambda raw: None if (text := str(raw, "utf-8")) == "null" and field.null else text
    if isinstance(field, models.BinaryField):
        return None if is_sqlite else lambda content: rf"\x{content.hex()}"
    if not is_sqlite:
        return None  # COPY parses every other type from its string
    if isinstance(field, models.DateTimeField):
        return lambda text: text.removesuffix("+00:00")
    stored_field = field.target_field if isinstance(field, models.ForeignKey) else field
    plain_types = (models.CharField, models.TextField, models.IntegerField, models.BooleanField)
    if isinstance(stored_field, plain_types):
        return None
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def _format_csv_column(values: list[Any]) -> list[str]:
    """Quote every value, since COPY reads an unquoted empty field as NULL."""
    return ["" if value is None else '"' + str(value).replace('"', '""') + '"' for value in values]
