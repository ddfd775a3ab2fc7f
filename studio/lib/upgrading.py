"""Brings the database up to this program's format."""

import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.utils import timezone

_LOCK_NUMBER = int.from_bytes(b"turnprf")

logger = logging.getLogger(__name__)


class NewerDatabaseError(Exception):
    pass


def _shipped() -> set[tuple[str, str]]:
    """By file name, since loading the migrations would slow every command down."""
    return {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/0*.py")
    }


def _applied() -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


def is_of_an_earlier_version() -> bool:
    return set() < _applied() < _shipped()


@contextmanager
def alone() -> Iterator[None]:
    """Other processes that are starting wait for as long as it takes."""
    if connection.vendor == "sqlite":
        with (settings.HOME / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    # The others may be on other machines.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK_NUMBER])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK_NUMBER])


def copy_embedded_database(path: Path) -> None:
    """As it was at one moment, whoever is writing to it."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [os.fsdecode(path)])


def make_safety_copy(before: str) -> Path:
    path: Path = settings.HOME / "backups" / f"before-{before}-{timezone.now():%Y-%m-%d-%H%M%S-%f}.sqlite3"
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name("unfinished")
    draft.unlink(missing_ok=True)
    copy_embedded_database(draft)
    return draft.rename(path)


def _make_tables(shipped: set[tuple[str, str]]) -> None:
    """Straight from the models. Each CI job starts with no database, and the migrations would take it seconds."""
    from django.db.migrations.recorder import MigrationRecorder

    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in sorted(shipped))


def _refuse_anothers_database() -> None:
    """A CI job often sets DATABASE_URL for the application that it tests."""
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    # PostGIS puts the second into every new database.
    if others := set(connection.introspection.table_names()) - ours - {"django_migrations", "spatial_ref_sys"}:
        raise OperationalError(
            f"It holds another program's tables, such as {min(others)}, and is left as it is. "
            "Set DATABASE_URL to an empty database, or to nothing for the embedded one."
        )


def upgrade(*, safety_copy: bool = True) -> None:
    shipped = _shipped()
    with alone():
        applied = _applied()
        if ("runs", "0001_initial") not in applied:
            _refuse_anothers_database()
        if applied - shipped:
            raise NewerDatabaseError(
                "This data was written by a newer version of Turnproof, and is left as it is. Upgrade Turnproof."
            )
        if applied == shipped:
            return
        if not applied:
            _make_tables(shipped)
            return
        if safety_copy and connection.vendor == "sqlite":
            logger.warning("Upgrading the database. A copy of it is in %s", make_safety_copy("upgrade"))
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
