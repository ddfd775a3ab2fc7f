"""A piece of work to time, and what must be true of a runner that has done it."""

import json
import math
import os
import sys
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from benchmarks import workload
from benchmarks.studio import free_port, started

Document = dict[str, Any]


class WrongResultError(Exception):
    def shown_with(self, log: Path) -> Self:
        print(f"A runner had {self}. Its output ends:\n{log.read_text(errors='replace')[-2000:]}", file=sys.stderr)
        return self


@dataclass(frozen=True)
class Work:
    tests: int
    # Of the model, if the tests are judged.
    wire: str = ""
    turns: int = 4
    bot_ms: int = 0
    model_ms: int = 0
    bot_limit: int = workload.BOT_LIMIT
    reply_words: int = 0
    slot_entries: int = 0
    reshape: Callable[[Document], Document] | None = None

    def scaled(self, scale: float) -> Self:
        """At least ten tests are left, so that one of them must fail."""
        return replace(self, tests=max(min(self.tests, 10), round(self.tests * scale)))

    def document(self, port: int) -> Document:
        suite = workload.suite(self.tests, port=port, judged=bool(self.wire), wire=self.wire, turns=self.turns)
        suite["bot"]["concurrency"] = self.bot_limit
        return self.reshape(suite) if self.reshape else suite

    @property
    def least_seconds(self) -> float:
        """What the delays and the bot's limit allow: all the bot's calls, and then one verdict."""
        in_a_row = max(self.turns, math.ceil(self.tests * self.turns / self.bot_limit))
        return (in_a_row * self.bot_ms + self.model_ms) / 1000

    def verify(self, outcomes: list[str], stats: dict[str, int]) -> None:
        turns = self.tests * self.turns
        faults = {
            "verdicts": outcomes != ["failed" if n % 10 == 9 else "passed" for n in range(self.tests)],
            "bot calls": stats.get("bot_calls") != turns,
            "order": stats.get("bot_out_of_order"),
            "model calls": stats.get("model_calls", 0) != (len(workload.CRITERIA) * turns if self.wire else 0),
            "wire": stats.get("model_calls") != stats.get(f"{self.wire}_calls"),
            "limits": stats.get("bot_peak", 0) > self.bot_limit or stats.get("model_peak", 0) > workload.MODEL_LIMIT,
        }
        if wrong := [name for name, is_wrong in faults.items() if is_wrong]:
            raise WrongResultError(f"wrong {', '.join(wrong)}")


class StandIns:
    def __init__(self, port: int) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    @classmethod
    @contextmanager
    def serving(cls) -> Iterator[Self]:
        port = free_port()
        with started([sys.executable, "-m", "benchmarks.standins", "--port", str(port)], port, dict(os.environ)):
            yield cls(port)

    def _ask(self, method: str, path: str, body: bytes | None = None) -> Any:
        with urllib.request.urlopen(urllib.request.Request(self.url + path, body, method=method)) as answer:
            return json.load(answer)

    def expect(self, work: Work) -> None:
        """Behaves as the work needs, and counts from zero."""
        settings = {name: getattr(work, name) for name in ("bot_ms", "model_ms", "reply_words", "slot_entries")}
        self._ask("PUT", "/settings", json.dumps(settings).encode())
        self.stats()

    def stats(self) -> dict[str, int]:
        return dict(self._ask("GET", "/stats"))
