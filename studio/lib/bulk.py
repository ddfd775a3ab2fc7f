"""Writes many rows at once. bulk_create spends several times as long on objects and on each value."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

# Within what SQLite and PostgreSQL allow in one statement.
MOST_VALUES = 30_000
_NEED_NO_PREPARING = (models.BooleanField, models.CharField, models.FloatField, models.IntegerField, models.TextField)


def insert(
    model: type[models.Model],
    rows: Sequence[Mapping[str, Any]],
    using: str = DEFAULT_DB_ALIAS,
    *,
    replacing: bool = False,
) -> list[Any]:
    """Gives their primary keys. Each row has the same columns, as `run_id`; the others get their fields' defaults.

    With `replacing`, a row whose primary key exists is overwritten.
    """
    if not rows:
        return []
    database, meta = connections[using], model._meta
    fields = [field for field in meta.concrete_fields if field.attname in rows[0] or not field.primary_key]
    if unknown := rows[0].keys() - {field.attname for field in fields}:
        raise TypeError(f"{model.__name__} has no {', '.join(unknown)}")
    columns = []
    for field in fields:
        name, kind = field.attname, field.target_field if isinstance(field, models.ForeignKey) else field
        if name not in rows[0]:
            columns.append([field.get_db_prep_save(field.get_default(), database)] * len(rows))
        elif isinstance(kind, _NEED_NO_PREPARING):
            columns.append([row[name] for row in rows])
        else:
            columns.append([field.get_db_prep_value(row[name], database) for row in rows])
    values = [value for row in zip(*columns, strict=True) for value in row]

    quote, width = database.ops.quote_name, len(fields)
    names = [quote(str(field.column)) for field in fields]
    into = f"INSERT INTO {quote(meta.db_table)} ({', '.join(names)})"
    gaps, step = f"({','.join(['%s'] * width)})", MOST_VALUES // width * width
    key = quote(str(meta.pk.column))
    changes = ", ".join(f"{name} = EXCLUDED.{name}" for name in names if name != key)
    clash = f"ON CONFLICT ({key}) DO UPDATE SET {changes}" if replacing else ""
    keys: list[Any] = []
    with database.cursor() as cursor:
        for start in range(0, len(values), step):
            batch = values[start : start + step]
            sql = f"{into} VALUES {','.join([gaps] * (len(batch) // width))} {clash} RETURNING {key}"
            keys += [found for (found,) in cursor.execute(sql, batch).fetchall()]
    return keys


def _names(row: models.Model) -> list[str]:
    return [field.attname for field in row._meta.concrete_fields if not field.primary_key]


def insert_rows(rows: Sequence[models.Model]) -> None:
    """They are not told their primary keys."""
    if rows:
        names = _names(rows[0])
        insert(type(rows[0]), [{name: getattr(row, name) for name in names} for row in rows])


def update_rows(rows: Sequence[models.Model]) -> None:
    if rows:
        names = [*_names(rows[0]), rows[0]._meta.pk.attname]
        insert(type(rows[0]), [{name: getattr(row, name) for name in names} for row in rows], replacing=True)
