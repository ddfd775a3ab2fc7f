from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from runs.models import Run, live_processes
from runs.upkeep.backups import BackupError, holds_work, restore
from runs.upkeep.keys import key_fault
from studio.accounts.audit import Topic, record
from studio.lib.commands import StudioCommand, refuse
from studio.lib.text import count, storable
from studio.lib.upgrading import make_safety_copy
from studio.suites.models import Case


class Command(StudioCommand):
    help = "Makes this studio hold what a backup holds. The backup may come from either kind of database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--overwrite", action="store_true", help="replace all that this studio holds")

    def handle(self, *args: Any, **options: Any) -> None:
        path: Path = options["path"]
        if not path.is_file():
            refuse(f"There is no file {path}.")
        if holds_work() and not options["overwrite"]:
            refuse("This studio is not empty, so nothing was restored. Give --overwrite to replace all that it holds.")
        if live_processes().exists():
            refuse("This studio is running. Stop its server, workers and scheduler first.")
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
