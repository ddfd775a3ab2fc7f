"""The other tools, each in its fastest fair form."""

import json
import sqlite3
import time
from abc import ABC, abstractmethod
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks import workload
from benchmarks.installing import node_with, python_with
from benchmarks.site import bare_environment
from benchmarks.stopwatch import Timing, time_command
from benchmarks.work import StandIns, Work, WrongResultError

DRIVERS = Path(__file__).resolve().parent / "drivers"
CLIENTS = ["aiohttp==3.14.5", "openai==3.77.0"]
VERDICT_SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "pass": {"type": "boolean"}, "score": {"type": "number"}},
}


class Peer(ABC):
    label: str
    version: str
    settings: dict[str, str] = {}
    command: list[str]

    def __init__(self, cache: Path, folder: Path) -> None:
        """It is installed in `cache`, and keeps its results in `folder`."""
        self.folder = folder
        folder.mkdir()
        self.command = self.install(cache)

    @abstractmethod
    def install(self, cache: Path) -> list[str]: ...

    def describe(self, work: Work, url: str) -> dict[str, Any]:
        return {
            "url": url,
            "conversations": workload.conversations(work.tests, work.turns),
            "criteria": workload.CRITERIA if work.wire else [],
            "bot_limit": work.bot_limit,
            "model_limit": workload.MODEL_LIMIT,
            "verdict_schema": VERDICT_SCHEMA,
        }

    def take_outcomes(self) -> list[str]:
        file = self.folder / "outcomes.json"
        outcomes: list[str] = json.loads(file.read_text()) if file.exists() else []
        file.unlink(missing_ok=True)
        return outcomes

    def run(self, standins: StandIns, work: Work, bound: float) -> Timing:
        (self.folder / "work.json").write_text(json.dumps(self.describe(work, standins.url)))
        # The stand-ins are no proxy, so whatever a peer sends out in spite of its settings is refused on loopback.
        fence = {"HTTPS_PROXY": standins.url, "NO_PROXY": "127.0.0.1"}
        standins.expect(work)
        timing = time_command(self.command, bare_environment(self.folder) | fence | self.settings, self.folder, bound)
        outcomes = self.take_outcomes()
        if timing.was_stopped:
            # Its last requests must not count as the next runner's.
            time.sleep(max(work.bot_ms, work.model_ms) / 1000 + 0.1)
            return timing
        try:
            work.verify(outcomes, standins.stats())
        except WrongResultError as error:
            raise error.shown_with(self.folder / "output.log") from None
        return timing


class Inspect(Peer):
    label, version = "Inspect AI", "0.3.299"
    settings = {"STANDIN_API_KEY": "stand-in-key"}

    def install(self, cache: Path) -> list[str]:
        return [python_with(cache, [f"inspect-ai=={self.version}", *CLIENTS]), str(DRIVERS / "with_inspect.py")]


class DeepEval(Peer):
    label, version = "DeepEval", "4.3.1"
    settings = {"DEEPEVAL_TELEMETRY_OPT_OUT": "1"}

    def install(self, cache: Path) -> list[str]:
        return [python_with(cache, [f"deepeval=={self.version}", *CLIENTS]), str(DRIVERS / "with_deepeval.py")]


class Promptfoo(Peer):
    label, version = "promptfoo", "0.126.0"
    settings = {
        "PROMPTFOO_ASSERTIONS_MAX_CONCURRENCY": str(workload.MODEL_LIMIT // workload.BOT_LIMIT),
        "PROMPTFOO_FETCH_CONNECTIONS": str(workload.MODEL_LIMIT),
        "NODE_COMPILE_CACHE": "bytecode",
    } | {
        f"PROMPTFOO_DISABLE_{part}": "1"
        for part in ("ADAPTIVE_SCHEDULER", "TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
    }
    _last_row = 0

    def install(self, cache: Path) -> list[str]:
        node, program = node_with(cache, f"promptfoo@{self.version}"), cache / "node_modules" / ".bin" / "promptfoo"
        quiet = ["--no-cache", "--no-table", "--no-progress-bar"]
        return [node, str(program), "eval", "--config", "work.json", "-j", str(workload.BOT_LIMIT), *quiet]

    def describe(self, work: Work, url: str) -> dict[str, Any]:
        def assertions(n: int, turn: workload.Turn) -> list[dict[str, str]]:
            text = f"output[{n}].replies.join('\\n')"
            call = f"output[{n}].tool_calls.find(call => call.name === 'search_flights').arguments.to"
            return [
                {"type": "contains", "value": turn.city, "transform": text},
                {"type": "equals", "value": turn.expected_slot, "transform": f"output[{n}].slots.city"},
                {"type": "equals", "value": turn.city, "transform": call},
                *({"type": "llm-rubric", "value": rule, "transform": text} for rule in workload.CRITERIA if work.wire),
            ]

        form = {"type": "json_schema", "json_schema": {"name": "verdict", "schema": VERDICT_SCHEMA}}
        model = {"apiBaseUrl": f"{url}/v1", "apiKey": "stand-in-key", "response_format": form}
        judging = {"options": {"provider": {"id": "openai:chat:stand-in", "config": model}}}
        return {
            "prompts": ["case {{ case }}"],
            "providers": [{"id": f"file://{DRIVERS / 'promptfoo_provider.cjs'}", "config": {"url": f"{url}/bot"}}],
            "defaultTest": judging if work.wire else {},
            "tests": [
                {
                    "vars": {"case": case, "messages": "\n".join(turn.message for turn in turns)},
                    "assert": [assertion for n, turn in enumerate(turns) for assertion in assertions(n, turn)],
                }
                for case, turns in enumerate(workload.conversations(work.tests, work.turns))
            ],
        }

    def take_outcomes(self) -> list[str]:
        """From its database, since writing a report would cost it time."""
        file = self.folder / ".promptfoo" / "promptfoo.db"
        if not file.exists():
            return []
        query = "SELECT rowid, success, failure_reason FROM eval_results WHERE rowid > ? ORDER BY test_idx"
        with closing(sqlite3.connect(file)) as database:
            rows = database.execute(query, [self._last_row]).fetchall()
        self._last_row = max((row[0] for row in rows), default=self._last_row)
        return ["passed" if success else "failed" if reason == 1 else "error" for _, success, reason in rows]


PEERS: dict[str, type[Peer]] = {"promptfoo": Promptfoo, "inspect": Inspect, "deepeval": DeepEval}
