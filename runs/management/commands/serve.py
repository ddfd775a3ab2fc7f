import errno
import logging
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from copy import deepcopy
from pkgutil import resolve_name
from typing import Any

from django.conf import settings
from django.db import connection

from runs.upkeep.keys import demand_the_studios_key
from studio.accounts.first_admin import setup_path
from studio.exchange.sample import load_sample_once
from studio.lib.commands import StudioCommand, refuse
from studio.lib.processes import STARTED_BY_SERVE

RESTART_SECONDS = 5

logger = logging.getLogger(__name__)


class WorkerKeeper(threading.Thread):
    """Keeps one worker process running until told to stop."""

    def __init__(self) -> None:
        super().__init__(name="worker-keeper", daemon=True)
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            # In a session of its own, so that Ctrl-C reaches it once, from here.
            command = [sys.executable, "-P", "-c", "from studio.cli import main; main()", "worker"]
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as worker:
                while worker.poll() is None and not self._stopping.wait(0.2):
                    pass
                worker.terminate()
                try:
                    worker.wait(5)
                except subprocess.TimeoutExpired:
                    worker.kill()
            if not self._stopping.is_set():
                logger.warning("The worker stopped. It is started again in %d s.", RESTART_SECONDS)
                self._stopping.wait(RESTART_SECONDS)

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()


def _keep_time() -> None:
    from runs.schedules.beat import keep_time  # on its own thread, so that the server does not wait for Celery

    keep_time()


def _refuse_taken_port(host: str, port: int) -> None:
    """granian shares ports, so it would not notice another studio on this one."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OverflowError:
        refuse("The port must be between 1 and 65535.")
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            refuse(f"Port {port} is already in use. Stop what is using it, or pick another with --port {port + 1}.")
        refuse(f"Cannot listen on {host}, port {port}: {os.strerror(error.errno) if error.errno else error}.")


class Command(StudioCommand):
    help = "Starts the studio: the web server, a worker and a scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="8000 unless you give another")
        parser.add_argument("--host", default="127.0.0.1", help="to serve other machines, set TURNPROOF_URL too")
        parser.add_argument("--no-worker", action="store_true", help="leave the work to `turnproof worker`")
        parser.add_argument("--no-scheduler", action="store_true", help="leave schedules to `turnproof scheduler`")

    def handle(self, *args: Any, **options: Any) -> None:
        from granian import Granian
        from granian.constants import Interfaces
        from granian.log import LogLevels

        host, port = options["host"], options["port"]
        _refuse_taken_port(host, port or -1)
        demand_the_studios_key()
        load_sample_once()
        first_visit = setup_path()
        connection.close()
        logging.captureWarnings(True)

        os.environ[STARTED_BY_SERVE] = str(os.getpid())
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")]))
        # A fork would inherit this process's event loop without the thread that runs it.
        multiprocessing.set_start_method("spawn", force=True)
        server = Granian(
            "studio.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            blocking_threads=8,
            log_level=LogLevels.error,
            log_dictconfig=deepcopy(settings.LOGGING),
            respawn_failed_workers=True,
            workers_kill_timeout=3,
        )
        keeper = WorkerKeeper()
        if not options["no_worker"]:
            keeper.start()
        if not options["no_scheduler"]:
            threading.Thread(target=_keep_time, name="scheduler", daemon=True).start()
        threading.Thread(target=self._announce, args=(host, port, first_visit), daemon=True).start()
        try:
            # granian's own loader looks in the current folder first, which may have an `agents` of its own.
            server.serve(target_loader=resolve_name)
        finally:
            keeper.stop()

    def _announce(self, host: str, port: int, first_visit: str | None) -> None:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        while True:
            try:
                socket.create_connection((host, port)).close()
                break
            except OSError:
                time.sleep(0.05)
        address = settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        lines = [f"Turnproof is running at {address}/ (Ctrl-C stops it).", f"Its data is in {settings.HOME}."]
        if first_visit:
            lines.append(f"Make the first admin with this one-time link:\n  {address}{first_visit}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
