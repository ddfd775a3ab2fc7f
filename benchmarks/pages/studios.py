"""Generated studios are kept in a cache, and measured on a copy."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]


def inside(environment: dict[str, str], *words: str) -> str:
    """Django serves one database, so each studio gets a process of its own."""
    command = [sys.executable, "-m", "benchmarks.pages.inside", *words]
    return subprocess.run(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def _upgrades(environment: dict[str, str]) -> bool:
    try:
        inside(environment, "migrate")
    except subprocess.CalledProcessError:
        return False
    return True


class Studios:
    def __init__(self, cache: Path, server: str) -> None:
        """`server` is the address of any database on a PostgreSQL server, or "" for SQLite."""
        self._cache, self._server = cache.resolve(), server

    def _environment(self, home: Path, database: str) -> dict[str, str]:
        url = urlsplit(self._server)._replace(path=f"/{database}").geturl() if self._server else ""
        return os.environ | {"TURNPROOF_HOME": str(home), "DATABASE_URL": url, "TURNPROOF_URL": ""}

    def _sql(self, *statements: str) -> None:
        if self._server:
            import psycopg

            with psycopg.connect(self._server, autocommit=True) as connection:
                for statement in statements:
                    connection.execute(statement)

    def _kept(self, tests: int) -> tuple[Path, str]:
        home, database = self._cache / f"{'postgres' if self._server else 'sqlite'}-{tests}", f"turnproof_pages_{tests}"
        if not (home / "complete").exists() or not _upgrades(self._environment(home, database)):
            print(f"Generating a studio of {tests:,} tests in {home}", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            self._sql(f"DROP DATABASE IF EXISTS {database}", f"CREATE DATABASE {database}")
            inside(self._environment(home, database), "generate", str(tests))
            (home / "complete").touch()
        return home, database

    @contextmanager
    def copy_of(self, tests: int) -> Iterator[dict[str, str]]:
        """Gives the environment in which commands use the copy."""
        home, database = self._kept(tests)
        copy = f"{database}_copy_{os.getpid()}"
        with tempfile.TemporaryDirectory(dir=self._cache) as folder:
            shutil.copytree(home, folder, dirs_exist_ok=True)
            self._sql(f"CREATE DATABASE {copy} TEMPLATE {database}")
            try:
                yield self._environment(Path(folder), copy)
            finally:
                self._sql(f"DROP DATABASE {copy} WITH (FORCE)")
