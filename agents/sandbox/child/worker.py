"""The loop of a long-lived helper. A request that goes over a limit ends the process."""

import json
import os
import signal
from collections.abc import Callable

from . import walls, wire
from .catalogue import OUT_OF_MEMORY, WORKER_MEGABYTES, WORKER_SECONDS


class InputError(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def serve(**actions: Callable[..., object]) -> None:
    # The timer counts CPU time, and its signal kills even in the middle of C code. Both settings are inherited.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    walls.forget_surroundings()
    wire.write(1, wire.encode(walls.lock(WORKER_MEGABYTES)))
    try:
        while True:
            request = json.loads(wire.read(0))
            signal.setitimer(signal.ITIMER_PROF, WORKER_SECONDS)
            try:
                answer = {"value": actions[request["action"]](*request["arguments"])}
            except InputError as error:
                answer = {"error": str(error), "line": error.line}
            signal.setitimer(signal.ITIMER_PROF, 0)
            wire.write(1, wire.encode(answer))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except EOFError:
        os._exit(0)
