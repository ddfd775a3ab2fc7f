import sqlite3
from contextlib import closing

import pytest

from tests.stored import FOLDERS, SECRET, unpack
from tests.stored.checks import assert_opens_whole
from tests.support.processes import Home
from tests.support.suites import echo


@pytest.fixture
def old_home(tmp_path):
    home = Home(tmp_path)
    yield home
    home.stop()


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {table: [dict(row) for row in database.execute(f"SELECT * FROM {table}")] for table in tables}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_studio_opens_whole_and_still_runs(old_home, folder, serve):
    before = contents(path := unpack(folder, old_home))
    old_home.command("export", "Stored")
    after = contents(path)
    seen = {(row["bot_id"], row["topic"], row["name"]) for row in after["runs_sighting"]}
    for row in before.pop("bots_seenname", []):
        assert (row["bot_id"], row["part"].replace("tool_calls", "tools"), row["name"]) in seen
    assert all(row in after["runs_sighting"] for row in before.get("runs_sighting", []))
    for table in before.keys() - {"sqlite_sequence", "django_migrations", "auth_permission", "django_content_type"}:
        assert len(after[table]) >= len(before[table]), table
    assert_opens_whole(old_home, folder)
    with closing(sqlite3.connect(path)) as database, database:
        bot = serve(echo)
        database.execute("UPDATE bots_bot SET settings = json_set(settings, '$.url', ?) WHERE id = 1", [bot.url])
    assert old_home.command("run", "Stored", "--tag", "smoke").returncode == 0
    assert bot.received[0].query == {"token": SECRET}


def test_two_processes_that_start_at_once_upgrade_once_after_a_safety_copy(old_home):
    before = contents(unpack(FOLDERS[0], old_home))
    processes = [old_home.start("export", "Stored") for _ in range(3)]
    assert [process.wait(120) for process in processes] == [0, 0, 0]
    [copy] = (old_home.data / "backups").iterdir()
    assert contents(copy) == before
    assert sum(str(copy) in process.output() for process in processes) == 1


def test_a_newer_database_is_refused_and_left_as_it_is(home):
    path = home.data / "turnproof.sqlite3"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '0999_later', '')")
    before = contents(path)
    for command in (["serve"], ["worker"], ["export", "Suite"]):
        refused = home.command(*command)
        assert (refused.returncode, "newer version of Turnproof" in refused.stderr) == (2, True)
    assert contents(path) == before


@pytest.mark.parametrize("more", ["", "CREATE TABLE django_migrations AS SELECT 'shop' app, '0001_initial' name"])
def test_the_database_of_the_application_under_test_is_refused_and_left_as_it_is(home, more):
    path = home.folder / "shop.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"CREATE TABLE orders (id INTEGER); {more}")
    before = contents(path)
    refused = home.command("export", "Suite", DATABASE_URL=f"sqlite:///{path}")
    assert (refused.returncode, "another program's tables, such as orders" in refused.stderr) == (2, True)
    assert contents(path) == before


def shape(path):
    """Each table's columns, keys and indexes, whatever their order and names."""
    with closing(sqlite3.connect(path)) as database:

        def ask(query, name):
            return sorted(database.execute(query, [name]), key=repr)

        return {
            table: [
                ask('SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)', table),
                ask('SELECT "from", "table" FROM pragma_foreign_key_list(?)', table),
                sorted(
                    (unique, partial, [*database.execute("SELECT name FROM pragma_index_info(?)", [name])])
                    for name, unique, partial in ask('SELECT name, "unique", partial FROM pragma_index_list(?)', table)
                ),
            ]
            for table in contents(path)
        }


def test_a_new_database_has_the_shape_of_an_upgraded_one(old_home, migrated):
    upgraded = unpack(FOLDERS[0], old_home)
    assert old_home.command("export", "Stored").returncode == 0
    assert shape(migrated) == shape(upgraded)
