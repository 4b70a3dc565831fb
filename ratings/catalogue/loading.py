"""Loads films as `with_answers()` does, in a third of the time.

Most of the ORM's time is spent recompiling the query and in Model.__init__.
"""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from django.db import models
from django.db.models.base import ModelState

from ratings.models import Film, Prediction, Verdict
from ratings.models.sql import IN_LIST, encode_list, fetch_rows


class _RowMapper:
    """One model's columns in the joined row. Excluded fields are deferred."""

    def __init__(self, model: type[models.Model], start: int, excluded: Sequence[str]) -> None:
        fields = [field for field in model._meta.fields if field.name not in excluded]
        self.model, self.column_slice = model, slice(start, start + len(fields))
        self.names = [field.attname for field in fields]
        self.columns = [f'{model._meta.db_table}."{field.column}"' for field in fields]
        self.json_fields = [field.name for field in fields if isinstance(field, models.JSONField)]
        self.bool_fields = [
            field.name for field in fields if isinstance(field, models.BooleanField)
        ]

    def build_instance(self, row: Sequence[Any]) -> Any:
        # Sets Django's private `_state` because Model.from_db is slower: for 100 titles on SQLite
        # it takes 2.3 times the CPU time here, and 1.28 times for the whole lookup request.
        instance = self.model.__new__(self.model)
        values = instance.__dict__
        values.update(zip(self.names, row[self.column_slice], strict=True))
        for name in self.json_fields:
            values[name] = values[name] and msgspec.json.decode(values[name])
        for name in self.bool_fields:
            values[name] = bool(values[name])
        instance._state = ModelState()
        instance._state.adding, instance._state.db = False, "default"
        return instance


_FILM = _RowMapper(Film, 0, ["claims"])
_PREDICTION = _RowMapper(Prediction, _FILM.column_slice.stop, ["details", "made_at"])
_VERDICT = _RowMapper(Verdict, _PREDICTION.column_slice.stop, ["created_at"])
_SQL = f"""
SELECT {", ".join(_FILM.columns + _PREDICTION.columns + _VERDICT.columns)} FROM ratings_film
LEFT JOIN ratings_prediction ON ratings_prediction.id = ratings_film.prediction_id
LEFT JOIN ratings_verdict ON ratings_verdict.id = ratings_film.verdict_id
WHERE ratings_film.imdb_id {IN_LIST}
"""


def load_films(imdb_ids: Collection[str]) -> dict[str, Film]:
    films = {}
    for row in fetch_rows(_SQL, encode_list(imdb_ids)):
        film = _FILM.build_instance(row)
        film._state.fields_cache = {
            "prediction": _PREDICTION.build_instance(row) if film.prediction_id else None,
            "verdict": _VERDICT.build_instance(row) if film.verdict_id else None,
        }
        films[film.imdb_id] = film
    return films
