"""A PostgreSQL and a Redis of our own, on loopback, for the benchmark and the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from benchmarks.studio import free_port
from benchmarks.waiting import wait_until


def _postgres_programs() -> Path | None:
    """Debian keeps them off the PATH."""
    on_path = shutil.which("pg_ctl")
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return Path(on_path).parent if on_path else installed[-1].parent if installed else None


def are_installed() -> bool:
    return bool(_postgres_programs() and shutil.which("redis-server"))


class Postgres:
    """It refuses to run as root, so root starts it as nobody."""

    def __init__(self) -> None:
        self.port = free_port()
        self._folder = tempfile.mkdtemp(prefix="turnproof-postgres-")
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._do("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync", "data")
        self.start()

    def _do(self, program: str, *arguments: str) -> None:
        programs = _postgres_programs()
        assert programs, "PostgreSQL is not installed"
        done = subprocess.run([programs / program, *arguments], cwd=self._folder, user=self._user, capture_output=True)
        log = Path(self._folder, "log")
        assert done.returncode == 0, done.stderr.decode() + (log.read_text()[-2000:] if log.exists() else "")

    def url(self, database: str = "postgres") -> str:
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self, name: str) -> str:
        self._do("createdb", "--host=127.0.0.1", f"--port={self.port}", "--username=postgres", name)
        return self.url(name)

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._do("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait", "--options", options)

    def stop(self, mode: str = "fast") -> None:
        """The mode "immediate" is a crash."""
        self._do("pg_ctl", "stop", "--pgdata=data", "--wait", f"--mode={mode}")

    def remove(self) -> None:
        if (Path(self._folder) / "data" / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._folder)


class Redis:
    """It keeps nothing, so a restart loses every message."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> None:
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_until(self._is_listening)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


if __name__ == "__main__":
    raise SystemExit(not are_installed())
