"""The base of Turnproof's commands: any of them sets up the data folder on first use."""

import fcntl
from pathlib import Path
from typing import Any, NoReturn

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection

COULD_NOT_RUN = 2


class Error(CommandError):
    """Django prints the name of the class before the message."""


def refuse(message: object) -> NoReturn:
    raise Error(str(message), returncode=COULD_NOT_RUN)


def write_report(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        refuse(f"{path} could not be written: {error.strerror}.")


def _is_migrated() -> bool:
    """Compares file names, since loading the migrations would slow every command down."""
    shipped = {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/0*.py")
    }
    if "django_migrations" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return shipped <= set(cursor.fetchall())


def prepare_database() -> None:
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_migrated():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


class StudioCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def needs_database(self, options: dict[str, Any]) -> bool:
        return True

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database(options):
                prepare_database()
            return super().execute(*args, **options)
        except DatabaseError as error:
            refuse(f"The database could not be used: {error}")
