"""Turnproof as a user starts it: real commands, a real web server and a real Celery worker."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.studio import free_port
from benchmarks.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, str(ROOT / "manage.py")]


class Home:
    """A data folder, and the commands that run on it."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.data = self.folder / "data"
        self.environment = {**os.environ, "TURNPROOF_HOME": str(self.data)}
        self.program = COMMAND
        self._started = []

    def command(self, *arguments, **environment):
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    def start(self, *arguments):
        log = self.folder / f"process-{len(self._started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*self.program, *map(str, arguments)],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        process.output = log.read_text
        self._started.append(process)
        return process

    def serve(self, *arguments):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.server = self.start("serve", "--port", self.port, *arguments)
        wait_until(lambda: "is running at" in self.server.output() or self.server.poll() is not None, 60)
        assert self.server.poll() is None, self.server.output()
        link = re.search(r"http\S+/set-up/\S+", self.server.output())
        self.setup_link = link and link[0]
        return self

    def write(self, document, name="suite.json"):
        path = self.folder / name
        path.write_text(document if isinstance(document, str) else json.dumps(document))
        return path

    def load(self, document):
        done = self.command("import", self.write(document), "--overwrite")
        assert done.returncode == 0, done.stderr

    def admin_token(self):
        script = (
            "from studio.accounts.models import Role, User; from studio.accounts.tokens import issue;"
            "print(issue(User.objects.create(name='Test admin', email='api@example.com', role=Role.ADMIN), 'Tests'))"
        )
        return self.command("shell", "-v0", "-c", script).stdout.strip()

    def stop(self):
        for process in self._started:
            if process.poll() is None:
                process.send_signal(signal.SIGTERM)
        for process in self._started:
            process.wait(20)


def descendants(pid):
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    children = [int(line.split()[0]) for line in table.splitlines() if int(line.split()[1]) == pid]
    return children + [grandchild for child in children for grandchild in descendants(child)]
