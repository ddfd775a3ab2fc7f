import asyncio
import sqlite3
from contextlib import closing

import pytest

from runs.models import Run, Talk, TurnResult
from studio.suites.models import Suite
from tests.stored import FOLDERS, KEY, SECRET, unpack
from tests.stored.checks import assert_opens_whole
from tests.support.processes import Home, wait_until
from tests.support.suites import bot_data, case, echo, suite, turn


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "saved here" / "studio.backup"


def test_a_backup_during_a_run_is_of_one_moment_and_restores_without_sending_anything(
    load, serve, admin, workers, command, backup
):
    async def slow(received):
        await asyncio.sleep(0.02 if not backup.exists() else 0)
        return echo(received)

    bot = serve(slow)
    tests = [case(str(n), *[turn("Hi", {"contains": "Hi"})] * 2) for n in range(1500)]
    admin.post(f"/suites/{load(suite(bot_data(bot, concurrency=1), *tests)).pk}/run/")
    [worker] = workers(1)
    wait_until(lambda: Run.objects.get().passed)
    assert command("backup", backup).code == 0
    with closing(sqlite3.connect(backup)) as file:
        [(passed, replies)] = file.execute("SELECT passed, replies FROM runs_run")
        assert file.execute("SELECT COUNT(*) FROM runs_result WHERE status = 'passed'").fetchone() == (passed,)
        assert file.execute("SELECT COUNT(*) FROM runs_turnresult").fetchone() == (replies,)
        assert file.execute("SELECT COUNT(*) FROM django_session").fetchone() == (0,)
    assert "is running" in command("restore", backup, "--overwrite").output
    workers.stop(worker)

    assert command("restore", backup, "--overwrite").code == 0
    run = Run.objects.get()
    assert (run.passed, run.errors, TurnResult.objects.count()) == (passed, 1500 - passed, replies)
    assert (0 < passed < 1500, "backup was made" in run.stop_reason, backup.stat().st_mode & 0o777) == (
        True,
        True,
        0o600,
    )


def test_neither_command_overwrites_unless_told_to(load, command, backup):
    assert "This studio is empty" in command("backup", backup).output
    load(suite({"name": "Demo", "kind": "demo"}, name="First"))
    assert command("backup", backup).code == 0
    later = load(suite({"name": "Demo", "kind": "demo"}, name="Later"))
    assert (command("backup", backup).code, command("restore", backup).code, Suite.objects.count()) == (2, 2, 2)
    assert command("restore", backup, "--overwrite").code == 0
    assert [saved.name for saved in Suite.objects.all()] == ["First"]
    assert Suite.objects.create(name="Next").pk > later.pk


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_text("suite: Not a backup"), "not a whole Turnproof backup"),
        (lambda path: path.write_bytes(b""), "not a whole Turnproof backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9000]), "not a whole Turnproof backup"),
        (lambda path: path.unlink(), "There is no file"),
        ("INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '0999_later', '')", "newer version"),
        ("UPDATE suites_case SET suite_id = 999", "database could not be used"),
    ],
)
def test_a_backup_that_cannot_be_used_changes_nothing(load, command, backup, damage, cause):
    load(suite({"name": "Demo", "kind": "demo"}, case("a", turn()), name="First"))
    command("backup", backup)
    load(suite({"name": "Demo", "kind": "demo"}, name="Later"))
    if callable(damage):
        damage(backup)
    else:
        with closing(sqlite3.connect(backup)) as file, file:
            file.execute(damage)
    refused = command("restore", backup, "--overwrite")
    assert (refused.code, cause in refused.output, Suite.objects.count()) == (2, True, 2), refused.output


def test_an_earlier_versions_backup_opens_whole_and_holds_no_secret_or_key(home, tmp_path):
    (tmp_path / "old").mkdir()
    old = unpack(FOLDERS[0], Home(tmp_path / "old"))
    home.environment["TURNPROOF_ENCRYPTION_KEY"] = KEY
    assert home.command("restore", old).returncode == 0
    assert_opens_whole(home, FOLDERS[0])
    assert home.command("backup", "new.backup").returncode == 0
    saved = (tmp_path / "new.backup").read_bytes()
    assert (b"Never sent" in saved, SECRET.encode() in saved, KEY.encode() in saved) == (True, False, False)


def test_a_damaged_database_is_not_overwritten_and_the_way_round_it_is_told(home):
    home.load(suite({"name": "Demo", "kind": "demo"}, case("a", turn())))
    home.command("backup", "saved")
    path = home.data / "turnproof.sqlite3"
    path.write_text("damaged" * 100)
    refused = home.command("restore", "saved", "--overwrite")
    assert (refused.returncode, "Move turnproof.sqlite3* out" in refused.stderr) == (2, True)
    assert path.read_text() == "damaged" * 100
    path.unlink()
    assert "Restored 1 test" in home.command("restore", "saved").stdout


def test_the_editor_goes_on_with_no_session_from_a_backup(load, command, backup):
    saved = load(suite({"name": "Demo", "kind": "demo"}, case("a", turn())))
    Talk.objects.create(case=saved.cases.get(), bot=saved.bot, sealed_session="the bot has moved on since")
    command("backup", backup)
    command("restore", backup, "--overwrite")
    assert Talk.objects.get().sealed_session == ""
