"""The Markdown table, which is printed and saved a line at a time."""

import os
import platform
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.peers import PEERS
from benchmarks.rounds import Figures

LEGEND = """A cell has the median time, the median peak memory, and in brackets the number of timings. A peer that is
"stopped" was ended at the bound, so it needs more than its cell says."""


def hardware() -> str:
    described = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, Python {platform.python_version()}"
    )


class Table:
    def __init__(self, file: Path) -> None:
        self._file = file
        self.has_faults = False

    def say(self, text: str) -> None:
        print(text, flush=True)
        with self._file.open("a") as saved:
            print(text, file=saved)

    def _line(self, *cells: object) -> None:
        self.say(f"| {' | '.join(map(str, cells))} |")

    def begin(self) -> None:
        self.say(f"`bin/benchmark {' '.join(sys.argv[1:])}`\n")
        self.say(f"{hardware()}. The load was {os.getloadavg()[0]:.1f} at the start.\n\n{LEGEND}\n")
        peers = [f"{peer.label} {peer.version}" for peer in PEERS.values()]
        self._line("Work", "Turnproof", *peers, "Result", "Goal", "Met")
        self._line(*["---"] * (len(peers) + 5))

    def add(
        self,
        work: str,
        ours: Figures | str,
        result: str = "",
        goal: str = "",
        is_met: bool | None = None,
        peers: dict[str, Figures] | None = None,
    ) -> None:
        cells = [ours, *((peers or {}).get(name, "") for name in PEERS)]
        self.has_faults |= any(isinstance(cell, Figures) and cell.fault for cell in cells)
        self._line(work, *cells, result, goal, {None: "", True: "yes", False: "**no**"}[is_met])

    @contextmanager
    def surviving(self, work: str) -> Iterator[None]:
        """A row that breaks does not cost the sitting its other rows."""
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            self.add(work, Figures(fault=f"broke with {type(error).__name__}"))
