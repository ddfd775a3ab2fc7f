"""The helper that forks a process for each script. It reads no script or data, so a fork inherits none."""

import contextlib
import gc
import json
import os
import signal
import socket
from typing import NoReturn

from . import script, walls, wire

_PROBE_MEGABYTES = 512


def _probe() -> bytes:
    """Locks a throwaway fork, to learn which walls this system has."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            wire.write(writing, wire.encode(walls.lock(_PROBE_MEGABYTES)))
        finally:
            os._exit(0)
    os.close(writing)
    found = json.loads(wire.read(reading))
    os.close(reading)
    os.waitpid(pid, 0)
    return wire.encode(found)


def _become_script(line: int, parent: int) -> NoReturn:
    try:
        # This replaces both of the forker's own lines to the application.
        os.dup2(line, 0)
        os.dup2(line, 1)
        os.close(line)
        script.run(parent)
    finally:
        os._exit(1)


def _fork(line: int) -> int | None:
    parent = os.getpid()
    try:
        return os.fork() or _become_script(line, parent)
    except OSError as error:
        with contextlib.suppress(OSError):
            wire.write(line, wire.encode({"error": f"The system could not start the script: {error.strerror}."}))
        return None
    finally:
        os.close(line)


def _kill(pid: int | None) -> None:
    # A fork is reaped only here, so its id cannot have passed to another process.
    if pid:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    walls.forget_surroundings()
    script.prepare()
    # Otherwise a fork's first collection would copy every page that it shares with this process.
    gc.freeze()
    wire.write(1, _probe())
    orders = socket.socket(fileno=0)
    forks: dict[int, int | None] = {}
    try:
        while True:
            order, lines, _, _ = socket.recv_fds(orders, wire.ORDER.size, 1)
            if not order:
                break
            kind, number = wire.ORDER.unpack(order)
            if kind == wire.FORK:
                forks[number] = _fork(lines[0])
            else:
                _kill(forks.pop(number))
    finally:
        for pid in forks.values():
            _kill(pid)
    os._exit(0)
