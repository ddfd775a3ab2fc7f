"""Writes many rows at once. bulk_create spends several times as long on objects and on each value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper

# Statements of one length are compiled once, and SQLite keeps each that it has compiled in memory.
ROWS_AT_ONCE = 100
_NEED_NO_PREPARING = (models.BooleanField, models.CharField, models.FloatField, models.IntegerField, models.TextField)

Row = Mapping[str, Any]
Fields = Sequence["models.Field[Any, Any]"]


def _fields(model: type[models.Model], row: Row, *, all_required: bool) -> Fields:
    fields = [f for f in model._meta.concrete_fields if f.attname in row or (all_required and not f.primary_key)]
    if unknown := row.keys() - {field.attname for field in fields}:
        raise TypeError(f"{model.__name__} has no {', '.join(unknown)}")
    return fields


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    rest = iter(rows)
    return iter(lambda: list(islice(rest, ROWS_AT_ONCE)), [])


def _values(fields: Fields, rows: Sequence[Row], database: BaseDatabaseWrapper) -> list[Any]:
    """Row after row."""
    values: list[Any] = [None] * (len(fields) * len(rows))
    for place, field in enumerate(fields):
        name, kind = field.attname, field.target_field if isinstance(field, models.ForeignKey) else field
        if name not in rows[0]:
            column = [field.get_db_prep_save(field.get_default(), database)] * len(rows)
        elif isinstance(kind, _NEED_NO_PREPARING):
            column = [row[name] for row in rows]
        else:
            column = [field.get_db_prep_value(row[name], database) for row in rows]
        values[place :: len(fields)] = column
    return values


def _gaps(fields: Fields, rows: int) -> list[str]:
    return [f"({','.join(['%s'] * len(fields))})"] * rows


def insert(
    model: type[models.Model], rows: Iterable[Row], using: str = DEFAULT_DB_ALIAS, *, replacing: bool = False
) -> list[Any]:
    """Gives their primary keys. Each row has the same columns, as `run_id`; the others get their fields' defaults.

    With `replacing`, a row whose primary key exists is overwritten.
    """
    database = connections[using]
    quote = database.ops.quote_name
    table, key = quote(model._meta.db_table), quote(str(model._meta.pk.column))
    keys: list[Any] = []
    for batch in _batches(rows):
        fields = _fields(model, batch[0], all_required=True)
        names = [quote(str(field.column)) for field in fields]
        sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES {','.join(_gaps(fields, len(batch)))}"
        if replacing:
            changes = ", ".join(f"{name} = EXCLUDED.{name}" for name in names if name != key)
            sql += f" ON CONFLICT ({key}) DO UPDATE SET {changes}"
        with database.cursor() as cursor:
            cursor.execute(f"{sql} RETURNING {key}", _values(fields, batch, database))
            keys += [found for (found,) in cursor.fetchall()]
    return keys


def update(model: type[models.Model], rows: Iterable[Row]) -> None:
    """Each row has its primary key, and the same other columns."""
    database = connections[DEFAULT_DB_ALIAS]
    quote = database.ops.quote_name
    table, key = quote(model._meta.db_table), quote(str(model._meta.pk.column))
    for batch in _batches(rows):
        fields = _fields(model, batch[0], all_required=False)
        names = [quote(str(field.column)) for field in fields]
        # PostgreSQL would take a column of nulls for text.
        new = [f"new.{name}" for name in names]
        if database.vendor == "postgresql":
            new = [f"{value}::{field.cast_db_type(database)}" for value, field in zip(new, fields, strict=True)]
        changes = ", ".join(f"{name} = {value}" for name, value in zip(names, new, strict=True) if name != key)
        given = f"WITH new ({', '.join(names)}) AS (VALUES {','.join(_gaps(fields, len(batch)))})"
        with database.cursor() as cursor:
            sql = f"{given} UPDATE {table} SET {changes} FROM new WHERE {table}.{key} = new.{key}"
            cursor.execute(sql, _values(fields, batch, database))


def _names(row: models.Model) -> list[str]:
    return [field.attname for field in row._meta.concrete_fields if not field.primary_key]


def insert_rows(rows: Sequence[models.Model]) -> None:
    """They are not told their primary keys."""
    if rows:
        names = _names(rows[0])
        insert(type(rows[0]), ({name: getattr(row, name) for name in names} for row in rows))


def update_rows(rows: Sequence[models.Model]) -> None:
    if rows:
        names = [*_names(rows[0]), rows[0]._meta.pk.attname]
        insert(type(rows[0]), ({name: getattr(row, name) for name in names} for row in rows), replacing=True)
