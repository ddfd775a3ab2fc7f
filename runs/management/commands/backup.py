from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from runs.upkeep.backups import BackupError, back_up, holds_work
from studio.lib.commands import StudioCommand, refuse
from studio.lib.upgrading import is_of_an_earlier_version


class Command(StudioCommand):
    help = "Writes the whole studio to one file, as it is at this moment. Runs may go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")

    def set_up_database(self) -> None:
        if connection.vendor != "sqlite" and is_of_an_earlier_version():
            refuse(
                "This database is an earlier version's, and would be upgraded before there is a copy of it. "
                "Back it up with that version, or with pg_dump."
            )
        super().set_up_database()

    def handle(self, *args: Any, **options: Any) -> None:
        path: Path = options["path"]
        if not holds_work():
            refuse(f"This studio is empty. Is {settings.HOME} the data folder that you meant, and is DATABASE_URL set?")
        if path.is_dir():
            refuse(f"{path} is a folder. Give a file's name, such as {path / 'turnproof.backup'}.")
        if path.resolve() == Path(connection.settings_dict["NAME"]).resolve():
            refuse(f"{path} is the studio's own database.")
        if path.exists() and not options["overwrite"]:
            refuse(f"{path} exists. Give another name, or --overwrite.")
        try:
            back_up(path)
        except (BackupError, OSError) as error:
            refuse(f"{path} could not be written: {error}")
        self.stdout.write(f"Wrote {path} ({path.stat().st_size / 1e6:,.1f} MB).")
        self.stdout.write("The encryption key is not in it. Keep that too, in another place.")
