"""A Turnproof of the benchmark's own, embedded or on PostgreSQL and Redis, and the two ways to run work on it."""

import json
import os
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.services import Postgres, Redis
from benchmarks.stopwatch import Timing, time_command
from benchmarks.studio import TURNPROOF, Studio
from benchmarks.waiting import wait_until
from benchmarks.work import Document, StandIns, Work, WrongResultError

DATABASES = {"sqlite": "SQLite", "postgres": "PostgreSQL and Redis"}


def bare_environment(home: Path) -> dict[str, str]:
    """No key, database or setting of the person's own reaches a runner."""
    kept = {name: os.environ[name] for name in ("PATH", "LANG", "LD_LIBRARY_PATH", "TMPDIR") if name in os.environ}
    return kept | {"HOME": str(home)}


class Site:
    studio: Studio

    def __init__(self, stack: ExitStack, standins: StandIns, database: str) -> None:
        self.standins, self.database, self._stack = standins, DATABASES[database], stack
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="turnproof-benchmark-")))
        self.environment = bare_environment(self._folder)
        self.environment |= {"TURNPROOF_HOME": str(self._folder), "STANDIN_KEY": "stand-in-key"}
        self._suites: dict[Work, int] = {}
        if database == "postgres":
            stack.callback((postgres := Postgres()).remove)
            stack.callback((redis := Redis()).stop)
            self.environment |= {"DATABASE_URL": postgres.url(), "CELERY_BROKER_URL": redis.url}
            connection: Any = psycopg.connect(postgres.url(), autocommit=True)
        else:
            self._command("migrate")
            connection = sqlite3.connect(self._folder / "turnproof.sqlite3", timeout=30, isolation_level=None)
        self._connection = stack.enter_context(closing(connection))

    def _command(self, *arguments: str) -> None:
        done = subprocess.run([*TURNPROOF, *arguments], env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"turnproof {arguments[0]} failed: {done.stderr}")

    def _write(self, document: Document) -> str:
        file = self._folder / "suite.json"
        file.write_text(json.dumps(document))
        return str(file)

    def column(self, query: str) -> list[Any]:
        return [row[0] for row in self._connection.execute(query).fetchall()]

    @property
    def last_run(self) -> int:
        return int(self.column("SELECT coalesce(max(id), 0) FROM runs_run")[0])

    def load(self, document: Document) -> int:
        self._command("import", self._write(document), "--overwrite")
        return int(self.column("SELECT max(id) FROM suites_suite")[0])

    def suite_of(self, work: Work) -> int:
        if work not in self._suites:
            name = f"Benchmark {len(self._suites) + 1}"
            self._suites[work] = self.load(work.document(self.standins.port) | {"suite": name})
        return self._suites[work]

    def serve(self) -> None:
        """With one worker."""
        self.studio = self._stack.enter_context(Studio.serving(self.environment))
        self._await_workers(1)

    def hire(self, workers: int) -> None:
        """Starts workers until there are that many."""
        for _ in range(workers - self._workers()):
            worker = subprocess.Popen([*TURNPROOF, "worker"], env=self.environment, stdout=subprocess.DEVNULL)
            self._stack.callback(self._stack.enter_context(worker).terminate)
        self._await_workers(workers)

    def _workers(self) -> int:
        return len(self.column("SELECT 1 FROM runs_process WHERE is_worker AND died_at IS NULL"))

    def _await_workers(self, count: int) -> None:
        wait_until(lambda: self._workers() == count, 120)

    @contextmanager
    def verifying(self, work: Work) -> Iterator[None]:
        """Reads the verdicts of the run that the block makes from the database, since they must have been stored."""
        before = self.last_run
        self.standins.expect(work)
        yield
        results = f"runs_result WHERE run_id > {before}"
        work.verify(self.column(f"SELECT status FROM {results} ORDER BY position"), self.standins.stats())
        stored = self.column(f"SELECT count(*) FROM runs_turnresult WHERE result_id IN (SELECT id FROM {results})")
        if stored != [work.tests * work.turns]:
            raise WrongResultError("turns were not stored")

    def run_command(self, work: Work, bound: float) -> Timing:
        command = [*TURNPROOF, "run", self._write(work.document(self.standins.port))]
        try:
            with self.verifying(work):
                return time_command(command, self.environment, self._folder, bound)
        except WrongResultError as error:
            raise error.shown_with(self._folder / "output.log") from None

    def run_in_studio(self, work: Work, _bound: float, suite: int | None = None) -> Timing:
        suite = suite or self.suite_of(work)
        if work.wire:
            # Semantic conditions ask the default model.
            self._connection.execute("UPDATE agents_provider SET is_default = false")
            self._connection.execute(f"UPDATE agents_provider SET is_default = true WHERE name = '{work.wire}'")
        with self.verifying(work):
            return Timing(self.studio.time_run(suite))


@contextmanager
def open_site(standins: StandIns, database: str = "sqlite") -> Iterator[Site]:
    with ExitStack() as stack:
        yield Site(stack, standins, database)
