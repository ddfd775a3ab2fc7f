"""The base of Turnproof's commands: any of them sets up the data folder on first use."""

from pathlib import Path
from typing import Any, NoReturn

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from studio.cli import COULD_NOT_RUN
from studio.lib.upgrading import NewerDatabaseError, upgrade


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

    def set_up_database(self) -> None:
        upgrade()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database(options):
                self.set_up_database()
            return super().execute(*args, **options)
        except NewerDatabaseError as error:
            refuse(error)
        except DatabaseError as error:
            refuse(f"The database could not be used: {error}")
