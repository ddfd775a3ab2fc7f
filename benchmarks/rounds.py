"""Gives runners their turns on a row, and spends little time on those that cannot be the fastest."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.stopwatch import Timing
from benchmarks.work import WrongResultError

# Takes the seconds after which to give up, and verifies its own result.
Attempt = Callable[[float], Timing]


@dataclass
class Figures:
    timings: list[Timing] = field(default_factory=list)
    fault: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(timing.seconds for timing in self.timings)

    @property
    def megabytes(self) -> float:
        return statistics.median(timing.megabytes for timing in self.timings)

    @property
    def was_stopped(self) -> bool:
        return any(timing.was_stopped for timing in self.timings)

    def __str__(self) -> str:
        if self.fault:
            return f"**{self.fault}**"
        memory = f", {self.megabytes:.0f} MB" if self.megabytes else ""
        return f"{self.seconds:.2f} s{memory} ({'stopped' if self.was_stopped else len(self.timings)})"


def fastest(entries: dict[str, Figures]) -> float:
    finished = [entry for entry in entries.values() if entry.timings and not entry.fault and not entry.was_stopped]
    return min((entry.seconds for entry in finished), default=math.inf)


@dataclass
class Rounds:
    count: int
    # The seconds that a runner may spend on a row, past which it gets no further round.
    budget: float = math.inf
    # How many times slower than the fastest peer another may be in its first round, before it is stopped.
    bound: float = math.inf

    def play(self, ours: dict[str, Attempt], peers: dict[str, Attempt] | None = None) -> dict[str, Figures]:
        peers = peers or {}
        figures = {name: Figures() for name in ours | peers}
        for number in range(self.count):
            for name, attempt in (ours | peers).items():
                entry = figures[name]
                if number and not self._deserves_another(entry):
                    continue
                best = fastest({peer: figures[peer] for peer in peers}) if name in peers and not number else math.inf
                try:
                    entry.timings.append(attempt(self.bound * best))
                except WrongResultError as error:
                    entry.fault = str(error)
        return figures

    def _deserves_another(self, entry: Figures) -> bool:
        return not entry.fault and not entry.was_stopped and entry.seconds * (len(entry.timings) + 1) <= self.budget
