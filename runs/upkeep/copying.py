"""Copies a whole studio from one database to another, of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connections, models, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper

from studio.lib.bulk import insert

ROWS_AT_A_TIME = 500


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """An SQLite file as a second database, under the alias that it yields."""
    alias, engine = "file", {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {}}
    connections[alias] = DatabaseWrapper(settings.DATABASES["default"] | engine, alias)
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias]


def _last_id(alias: str, table: str) -> int:
    """The highest ever given out. A deleted judge's id is still on its verdicts, and must not go to a new one."""
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table])
        return cursor.fetchone()[0] or 0


def _go_on_from(alias: str, table: str, last_id: int) -> None:
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s, false)", [table, last_id + 1])


def _copy_rows(model: Any, source: str, target: str) -> None:
    unread = model._base_manager.using(source).order_by().values().iterator(ROWS_AT_A_TIME)
    while batch := list(islice(unread, ROWS_AT_A_TIME)):
        insert(model, batch, target)


def copy_studio(source: str, target: str) -> None:
    """Replaces all that the target holds, in one transaction. Both must have this program's format."""
    everything = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    operations = connections[target].ops
    with transaction.atomic(source), transaction.atomic(target):
        if connections[source].vendor == "postgresql":
            with connections[source].cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        operations.execute_sql_flush(operations.sql_flush(no_style(), [model._meta.db_table for model in everything]))
        for model in everything:
            _copy_rows(model, source, target)
        # Last, and never backwards, since PostgreSQL does not roll a sequence back.
        for table in (model._meta.db_table for model in everything if isinstance(model._meta.pk, models.AutoField)):
            _go_on_from(target, table, max(_last_id(source, table), _last_id(target, table)))
