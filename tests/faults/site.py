"""A whole studio as real processes: embedded, or a team's on PostgreSQL and Redis."""

import os
import signal
import sqlite3
import time
from contextlib import closing, suppress

import psutil
import psycopg
import redis

from benchmarks.services import Postgres, Redis
from benchmarks.studio import Studio
from tests.support.processes import Home, wait_until

# 15 s from its last heartbeat, which may be 2 s old.
SECONDS_UNTIL_DEAD = 12
SEND_WAKE_UPS = "from studio.celery import app\nfor _ in range(10): app.send_task('play_run', [{}])"


def _ports(pid):
    return {line.laddr.port for line in psutil.Process(pid).net_connections()}


class Embedded:
    serve_options = ()

    def __init__(self, folder):
        self.home = Home(folder)
        # By process id: when a worker that had been declared dead was woken.
        self.raised_at = {}
        # The ports that a worker had open when it was paused, and when it may be declared dead.
        self.left_open = []

    def ports_of_the_dead(self):
        """Those that they left open, and those of workers woken just now, before they can have joined again."""
        pids = [pid for pid, then in self.raised_at.items() if time.monotonic() - then < 2]
        left_open = (ports for ports, dead_at in self.left_open if time.monotonic() > dead_at)
        return set().union(*map(_ports, pids), *left_open)

    def start(self, document):
        self.home.load(document)
        self.home.serve(*self.serve_options)
        self.studio = Studio(self.home.port)
        self.studio.sign_up(self.home.setup_link)

    def start_run(self):
        [(self.suite,)] = self.rows("SELECT id FROM suites_suite WHERE name = 'Suite'")
        self.studio.open(f"/suites/{self.suite}/run/", scope="suite")

    def has_finished(self):
        return bool(self.rows("SELECT 1 FROM runs_run WHERE finished_at IS NOT NULL"))

    def report(self):
        return self.studio.report(1)

    def rows(self, query):
        with closing(sqlite3.connect(self.home.data / "turnproof.sqlite3", timeout=30)) as database:
            return database.execute(query).fetchall()

    def busy_workers(self):
        """The token and process id of each live one that holds tests."""
        query = (
            "SELECT token, name FROM runs_process WHERE died_at IS NULL AND token IN "
            "(SELECT holder FROM runs_result WHERE status = 'running') ORDER BY name"
        )
        return [(token, int(name.rpartition(":")[2])) for token, name in self.rows(query)]

    def send_wake_ups(self, run=1):
        done = self.home.command("shell", "-c", SEND_WAKE_UPS.format(run))
        assert done.returncode == 0, done.stderr

    def unread_messages(self):
        return len(list((self.home.data / "queue").glob("*.msg")))

    def crash_and_start_again(self, with_children):
        server = self.home.server
        for process in [server, *(psutil.Process(server.pid).children(recursive=True) if with_children else [])]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
        self.studio.port = self.home.serve().port

    def server_errors(self):
        return [line for line in self.home.server.output().splitlines() if "Internal Server Error" in line]

    def stop(self):
        self.home.stop()


class Team(Embedded):
    serve_options = ("--no-worker",)

    def __init__(self, folder, workers=3):
        super().__init__(folder)
        self.postgres, self.redis, self._workers = Postgres(), Redis(), workers
        self.home.environment |= {"DATABASE_URL": self.postgres.url(), "CELERY_BROKER_URL": self.redis.url}
        self.paused = set()

    def start(self, document):
        super().start(document)
        for _ in range(self._workers):
            self.home.start("worker")
        wait_until(lambda: len(self.rows("SELECT 1 FROM runs_process WHERE is_worker")) == self._workers, 120)

    def rows(self, query):
        def ask():
            with suppress(psycopg.OperationalError), psycopg.connect(self.postgres.url()) as database:
                return [database.execute(query).fetchall()]

        return wait_until(ask, 120)[0]

    def unread_messages(self):
        with redis.Redis(port=self.redis.port) as client:
            return client.llen("turnproof")

    def pause(self, pid):
        self.paused.add(pid)
        os.kill(pid, signal.SIGSTOP)

    def pause_for_long(self, pid):
        self.pause(pid)
        self.left_open.append((_ports(pid), time.monotonic() + SECONDS_UNTIL_DEAD))

    def resume(self, pid):
        os.kill(pid, signal.SIGCONT)
        self.paused.discard(pid)

    def stop(self):
        try:
            for pid in list(self.paused):
                self.resume(pid)
            super().stop()
        finally:
            self.redis.stop()
            self.postgres.remove()
