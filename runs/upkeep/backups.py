"""A backup is an SQLite database, whichever kind the studio uses. So an old one opens by the same migrations."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, transaction

from agents.models import Agent, Provider
from runs.ending import stop_run
from runs.models import WAITING, Delivery, Run, Talk
from runs.upkeep.copying import copy_studio, opened
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.lib.upgrading import copy_embedded_database
from studio.suites.models import Suite

# They mean nothing once the processes that wrote them are gone, and a session would let its reader sign in.
_PASSING = ["sessions.Session", "runs.Errand", "runs.Process", "runs.Receipt", "runs.SchedulerBeat", "runs.Share"]
_UPGRADE = """
import django; django.setup()
from studio.lib.upgrading import NewerDatabaseError, upgrade
try: upgrade(safety_copy=False)
except NewerDatabaseError as error: raise SystemExit(str(error))
"""


class BackupError(Exception):
    pass


def _upgraded_database(folder: Path) -> Path:
    """Makes or upgrades the folder's database, in a process of its own, where it is the only one."""
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment |= {"TURNPROOF_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "studio.settings"}
    command = [sys.executable, "-c", _UPGRADE]
    done = subprocess.run(command, cwd=settings.BASE_DIR, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BackupError(done.stderr.strip().rpartition("\n")[2])
    return folder / "turnproof.sqlite3"


def _drop_passing_rows(path: Path) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=DELETE; PRAGMA secure_delete=ON")
        for name in _PASSING:
            database.execute(f"DELETE FROM {apps.get_model(name)._meta.db_table}")


def back_up(path: Path) -> None:
    """The file appears only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".turnproof-backup-") as folder:
        if connection.vendor == "sqlite":
            copy_embedded_database(draft := Path(folder, "backup"))
        else:
            with opened(draft := _upgraded_database(Path(folder).resolve())) as file:
                copy_studio(DEFAULT_DB_ALIAS, file)
        _drop_passing_rows(draft)
        draft.chmod(0o600)
        with draft.open("rb") as whole:
            os.fsync(whole.fileno())
        draft.replace(path)


def holds_work() -> bool:
    return any(model._base_manager.exists() for model in (User, Suite, Run, Bot, Provider, Agent))


def verify(copy: Path) -> None:
    try:
        with closing(sqlite3.connect(copy)) as database:
            is_ours = database.execute("SELECT 1 FROM django_migrations WHERE app = 'runs'").fetchone()
            is_sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        raise BackupError(f"It is not a whole Turnproof backup ({error}).") from None
    if not (is_ours and is_sound):
        raise BackupError("It is not a whole Turnproof backup.")


def restore(path: Path) -> None:
    """All or nothing. The backup itself is only read."""
    with tempfile.TemporaryDirectory(dir=settings.HOME, prefix="restoring-") as folder:
        copy = Path(folder, "turnproof.sqlite3")
        # The log is there if this is a stopped studio's own database, and holds its last writes.
        for suffix in ("", *(["-wal"] if Path(f"{path}-wal").exists() else [])):
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        verify(copy)
        _drop_passing_rows(_upgraded_database(Path(folder)))
        with opened(copy) as file, transaction.atomic():
            copy_studio(file, DEFAULT_DB_ALIAS)
            # Or what they have sent since would be sent a second time.
            for run_id in Run.objects.filter(finished_at=None).values_list("pk", flat=True):
                stop_run(run_id, "It was still going when the backup was made.")
            Talk.objects.update(sealed_session="")
            unsent = Delivery.objects.filter(status=WAITING)
            unsent.update(status=Delivery.FAILED, error="It was still waiting when the backup was made.")
