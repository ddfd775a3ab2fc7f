from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection

from runs.models import Run, live_processes
from runs.upkeep.backups import BackupError, holds_work, restore, verify
from runs.upkeep.keys import key_fault
from studio.accounts.audit import Topic, record
from studio.lib.commands import StudioCommand, refuse
from studio.lib.text import count, storable
from studio.lib.upgrading import NewerDatabaseError, make_safety_copy
from studio.suites.models import Case


class Command(StudioCommand):
    help = "Makes this studio hold what a backup holds. The backup may come from either kind of database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--overwrite", action="store_true", help="replace all that this studio holds")

    def set_up_database(self) -> None:
        """A damaged or newer database is when a backup is needed most, and is never overwritten."""
        try:
            super().set_up_database()
            if connection.vendor == "sqlite":
                verify(connection.settings_dict["NAME"])
        except OperationalError:
            # Out of reach, or busy.
            raise
        except (BackupError, DatabaseError, NewerDatabaseError) as error:
            state = "a newer version's" if isinstance(error, NewerDatabaseError) else "damaged"
            way = (
                f"Move turnproof.sqlite3* out of {settings.HOME}" if connection.vendor == "sqlite" else "Make a new one"
            )
            refuse(f"This studio's database is {state}, so nothing was restored. {way}, and restore again.")

    def handle(self, *args: Any, **options: Any) -> None:
        path: Path = options["path"]
        if not path.is_file():
            refuse(f"There is no file {path}.")
        if holds_work() and not options["overwrite"]:
            refuse("This studio is not empty, so nothing was restored. Give --overwrite to replace all that it holds.")
        if live_processes().exists():
            refuse("This studio is running. Stop its server, workers and scheduler, and if one was killed, wait 15 s.")
        try:
            if holds_work() and connection.vendor == "sqlite":
                self.stdout.write(f"A copy of what this studio held is in {make_safety_copy('restore')}")
            restore(path)
        except (BackupError, OSError) as error:
            refuse(f"Nothing was restored from {path}. {error}")
        record(Topic.SET_UP, "restored the studio from the backup {}", storable(path.name))
        self.stdout.write(f"Restored {count(Case.objects.count(), 'test')} and {count(Run.objects.count(), 'run')}.")
        if fault := key_fault():
            self.stdout.write(fault)
