"""Times a command, and finds the peak memory of it and all that it starts.

The watch is a small process of its own, since a child's peak starts at its parent's.
"""

import json
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

LOOK_SECONDS = 0.1


class Timing(NamedTuple):
    seconds: float
    megabytes: float = 0
    # It was ended at its bound, so both figures are too low.
    was_stopped: bool = False


def time_command(command: list[str], environment: dict[str, str], folder: Path, bound: float) -> Timing:
    """What the command prints goes to `output.log` in the folder."""
    order = json.dumps([command, environment, str(folder), bound])
    printed = subprocess.check_output([sys.executable, "-m", "benchmarks.stopwatch"], input=order, text=True)
    return Timing(*json.loads(printed))


def _tree() -> list[psutil.Process]:
    return list(psutil.Process().children(recursive=True))


def _resident_bytes() -> int:
    total = 0
    for process in _tree():
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _watch(command: list[str], environment: dict[str, str], folder: str, bound: float) -> Timing:
    ended, stopped, sums = threading.Event(), threading.Event(), [0]

    def look() -> None:
        while not ended.wait(LOOK_SECONDS):
            sums.append(_resident_bytes())
            if time.perf_counter() - began > bound:
                stopped.set()
                for process in _tree():
                    with suppress(psutil.Error):
                        process.kill()

    with (Path(folder) / "output.log").open("w") as log:
        began = time.perf_counter()
        threading.Thread(target=look, daemon=True).start()
        subprocess.run(command, env=environment, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        seconds = time.perf_counter() - began
        ended.set()
    # The system knows the largest single process's peak, even if it fell between two looks.
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(seconds, max(largest, *sums) / 2**20, stopped.is_set())


if __name__ == "__main__":
    print(json.dumps(_watch(*json.load(sys.stdin))))
