"""Raw SQL helpers for the lookup path, where the ORM takes five times as long as the database."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any
from weakref import WeakKeyDictionary

from django.db import connection
from django.db.models import Model

# Follows a column and takes one `encode_list` parameter, so that the statement text is constant.
# PostgreSQL would otherwise spend longer planning a hundred values than fetching them.
IN_LIST = (
    "IN (SELECT value FROM json_each(%s))"
    if connection.vendor == "sqlite"
    else "= ANY(ARRAY(SELECT json_array_elements_text(%s)))"
)
# By driver connection, then by SQL text.
_prepared_statements: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()


def encode_list(values: Iterable[str]) -> str:
    return json.dumps([*values])


def fetch_rows(sql: str, *parameters: Any) -> list[Any]:
    """Run the SELECT `sql`, whose text must be the same on every call from its caller."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            sql = _prepare_statement(sql, len(parameters))
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def _prepare_statement(sql: str, parameter_count: int) -> str:
    """Return an EXECUTE of `sql`. Planning it each time would take a quarter of a lookup."""
    statements = _prepared_statements.setdefault(connection.connection, {})
    if sql not in statements:
        name = f"matinee_{len(statements)}"
        numbered = sql % tuple(f"${index + 1}" for index in range(parameter_count))
        with connection.wrap_database_errors, connection.connection.cursor() as cursor:
            cursor.execute(f"PREPARE {name} AS {numbered}")
        placeholders = f"({', '.join(['%s'] * parameter_count)})" if parameter_count else ""
        statements[sql] = f"EXECUTE {name} {placeholders}"
    return statements[sql]


def adapt_datetime(value: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(value)


def convert_datetime(value: datetime) -> datetime:
    """Return `value` as an aware datetime. SQLite stores no time zone."""
    return value if value.tzinfo else value.replace(tzinfo=UTC)


def upsert_rows(
    rows: Sequence[Model], unique_fields: list[str], fields: Sequence[str] = ()
) -> None:
    """Insert `rows`. On a conflict in `unique_fields`, update `fields` (by default, all)."""
    if rows:
        model = type(rows[0])
        fields = fields or [field.name for field in model._meta.fields if not field.primary_key]
        model._default_manager.bulk_create(
            rows, 1000, update_conflicts=True, unique_fields=unique_fields, update_fields=fields
        )
