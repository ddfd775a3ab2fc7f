"""A studio on its way to PostgreSQL and back, and the compose file's commands."""

import json
import re
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import yaml

from benchmarks.services import Redis
from benchmarks.studio import Studio
from tests.stored import FOLDERS, KEY, unpack
from tests.stored.checks import assert_opens_whole
from tests.support.processes import ROOT, Home, wait_until


@pytest.fixture
def new_home(tmp_path):
    made = []

    def make(**environment):
        (folder := tmp_path / str(len(made))).mkdir()
        made.append(Home(folder))
        made[-1].environment |= {"TURNPROOF_ENCRYPTION_KEY": KEY, **environment}
        return made[-1]

    yield make
    for home in made:
        home.stop()


@pytest.mark.timeout(400)
def test_a_studio_moves_to_postgresql_and_back_whole(postgres, new_home, tmp_path):
    embedded, team, again = new_home(), new_home(DATABASE_URL=postgres.url()), new_home()
    unpack(FOLDERS[-1], embedded)
    for source, target in ((embedded, team), (team, again)):
        assert source.command("backup", tmp_path / "moving", "--overwrite").returncode == 0
        restored = target.command("restore", tmp_path / "moving")
        assert restored.returncode == 0, restored.stderr
        studio = assert_opens_whole(target, FOLDERS[-1])
        assert target.url in studio.open("/suites/new/", name=f"Made at {target.url}")
        target.stop()


@pytest.mark.timeout(400)
def test_the_compose_files_commands_make_a_working_studio_when_started_at_once(postgres, new_home):
    services, redis = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"], Redis()
    shared = {"DATABASE_URL": postgres.url(), "CELERY_BROKER_URL": redis.url, "TURNPROOF_LOG_FORMAT": "json"}
    try:
        # Each has a data folder of its own, as each container does.
        for name in ("worker", "worker", "scheduler"):
            new_home(**shared).start(*services[name]["command"][1:])
        web = new_home(**shared)
        web.serve(*(word.replace("0.0.0.0", "127.0.0.1") for word in services["web"]["command"][2:]))
        studio, healthy = Studio(web.port), {"database": True, "workers": 2, "scheduler": True}
        wait_until(lambda: json.loads(studio.open("/health/")) == healthy, 120)
        studio.sign_up(web.setup_link)
        studio.open(re.search(r"/suites/\d+/", studio.open("/"))[0] + "run/", scope="suite")
        assert wait_until(lambda: studio.report(1)["passed"])

        postgres.stop()
        with pytest.raises(urllib.error.HTTPError, match="503"):
            studio.open("/health/")
        postgres.start()
        wait_until(lambda: json.loads(studio.open("/health/")) == healthy)
    finally:
        redis.stop()


@pytest.mark.timeout(400)
def test_web_servers_that_start_at_once_on_an_empty_database_make_one_sample(postgres, new_home):
    homes = [new_home(DATABASE_URL=postgres.url()) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda home: home.serve("--no-worker", "--no-scheduler"), homes))
    with psycopg.connect(postgres.url(), autocommit=True) as database:
        imports = "SELECT person_name FROM accounts_auditentry WHERE text LIKE 'imported %'"
        assert database.execute(imports).fetchall() == [("Turnproof",)]
        assert database.execute("SELECT COUNT(*) FROM suites_suite").fetchone() == (1,)


def test_a_backup_does_not_upgrade_postgresql_before_there_is_a_copy(postgres, new_home):
    home = new_home(DATABASE_URL=postgres.url())
    assert home.command("migrate", "contenttypes").returncode == 0
    refused = home.command("backup", "saved")
    assert (refused.returncode, "an earlier version's" in refused.stderr) == (2, True)
    with psycopg.connect(postgres.url()) as database:
        assert database.execute("SELECT DISTINCT app FROM django_migrations").fetchall() == [("contenttypes",)]
