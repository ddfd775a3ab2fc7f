import io
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command
from django.db import connections
from django.test import Client
from hypothesis import settings

from runs.models import UNFINISHED, Errand, Run
from runs.work.database import LANES
from runs.work.worker import Worker
from studio.accounts.models import Role, User
from studio.accounts.tokens import issue
from studio.exchange.importing import import_files
from studio.exchange.suite_file import SuiteFile
from studio.lib.loop import wait_for
from tests.support.processes import Home, wait_until
from tests.support.servers import Server
from tests.support.suites import echo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def serve():
    """Starts loopback servers, and stops them after the test."""
    started = []

    def start(handler, port=0, ssl_context=None):
        started.append(Server(handler, port, ssl_context))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def bot(serve):
    return serve(echo)


@pytest.fixture
def database(transactional_db):
    """Real commits, since the engine writes from another thread."""
    yield
    for lane in LANES:
        wait_for(lane(connections.close_all))


@dataclass
class Finished:
    code: int
    output: str
    report: dict | None = None
    junit: ElementTree.Element | None = None

    @property
    def tests(self):
        return self.report["tests"]

    @property
    def outcomes(self):
        return [test["outcome"] for test in self.tests]

    @property
    def conditions(self):
        return [condition for test in self.tests for turn in test["turns"] for condition in turn["conditions"]]


@pytest.fixture
def command(database):
    """A `turnproof` command, in this process."""

    def call(*arguments):
        output = io.StringIO()
        try:
            call_command(*map(str, arguments), stdout=output)
        except CommandError as error:
            return Finished(error.returncode, f"{output.getvalue()}{error}")
        except SystemExit as ending:
            return Finished(ending.code, output.getvalue())
        return Finished(0, output.getvalue())

    return call


@pytest.fixture
def write(tmp_path):
    """A suite file: YAML from text, JSON from data."""

    def to_file(document):
        is_text = isinstance(document, str)
        path = tmp_path / ("suite.yaml" if is_text else "suite.json")
        path.write_text(document if is_text else json.dumps(document))
        return path

    return to_file


@pytest.fixture
def run(command, write, tmp_path):
    """`turnproof run` on a document, or on the saved suite `saved`, with both reports read back."""

    def play(document=None, *options, saved=None):
        report, junit = tmp_path / "report.json", tmp_path / "report.xml"
        report.unlink(missing_ok=True)
        finished = command("run", saved or write(document), *options, "--json", report, "--junit", junit)
        with suppress(FileNotFoundError):
            finished.report, finished.junit = json.loads(report.read_text()), ElementTree.parse(junit).getroot()
        return finished

    return play


@pytest.fixture
def load(database, write):
    """Imports a document and returns its suite."""
    return lambda document: import_files([SuiteFile.from_path(write(document))], approval=True).suites[0]


@pytest.fixture
def sign_in(database):
    def as_a(role):
        email = f"{role.label.lower()}{User.objects.count()}@example.com"
        client = Client()
        client.user = User.objects.create(email=email, name=f"Test {role.label.lower()}", role=role)
        client.force_login(client.user)
        client.htmx = lambda url, data=None: client.post(url, data or {}, headers={"HX-Request": "true"})
        return client

    return as_a


@pytest.fixture
def admin(sign_in):
    return sign_in(Role.ADMIN)


@pytest.fixture
def program(sign_in):
    """A client of the API, with a new person's token and no cookie."""

    def as_a(role):
        user = sign_in(role).user
        token = issue(user, "Tests")
        client = Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)
        client.user, client.token = user, token
        return client

    return as_a


@pytest.fixture
def work(database):
    """Starts the real worker, without Celery, and stops it once all waiting work is done."""

    def until_idle():
        worker = Worker()
        wait_for(worker.start())
        try:
            busy = (Run.objects.filter(finished_at=None), Errand.objects.filter(status__in=UNFINISHED))
            wait_until(lambda: not any(rows.exists() for rows in busy))
        finally:
            wait_for(worker.stop())

    return until_idle


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("migrated"))
    assert "no suite called" in home.command("export", "nothing").stderr
    return home.data / "turnproof.sqlite3"


@pytest.fixture
def home(tmp_path, migrated):
    """A data folder for real processes. Its database is migrated already, to save time."""
    home = Home(tmp_path)
    home.data.mkdir()
    shutil.copy(migrated, home.data)
    yield home
    home.stop()
