"""Times whole runs, storing included, and refuses a figure unless every verdict and call count is right.

python -m benchmarks.timing [--rounds 3] [SCENARIO ...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import workload
from benchmarks.studio import TURNPROOF, Studio, free_port, started


@dataclass
class Scenario:
    tests: int
    wire: str = ""
    extra: dict[str, Any] | None = None
    bot_ms: int = 0
    model_ms: int = 0

    def document(self, port: int) -> dict[str, Any]:
        suite = workload.suite(self.tests, port=port, judged=bool(self.wire), wire=self.wire)
        return workload.with_extra(suite, self.extra) if self.extra else suite

    def verify(self, report: dict[str, Any], stats: dict[str, int]) -> None:
        wanted = ["failed" if n % 10 == 9 else "passed" for n in range(self.tests)]
        faults = {
            "verdicts": [test["outcome"] for test in report["tests"]] != wanted,
            "bot calls": stats["bot_calls"] != 4 * self.tests or stats["bot_out_of_order"],
            "model calls": stats.get("model_calls", 0) != (8 * self.tests if self.wire else 0),
            "limits": stats["bot_peak"] > workload.BOT_LIMIT or stats.get("model_peak", 0) > workload.MODEL_LIMIT,
        }
        if wrong := [name for name, is_wrong in faults.items() if is_wrong]:
            sys.exit(f"Wrong {' and '.join(wrong)}: {stats}")


SCENARIOS = {
    "one": Scenario(1),
    "plain": Scenario(500),
    "large": Scenario(5000),
    "regexes": Scenario(500, extra={"regex": r"flight to City\d+x\d"}),
    "scripts": Scenario(500, extra={"script": workload.SCRIPT["name"]}),
    "judged-openai": Scenario(500, "openai"),
    "judged-anthropic": Scenario(500, "anthropic"),
    "lifelike": Scenario(100, "anthropic", bot_ms=200, model_ms=800),
}


def time_command(file: Path, environment: dict[str, str]) -> tuple[float, float]:
    timed = [sys.executable, "-m", "benchmarks.stopwatch", *TURNPROOF, "run", str(file)]
    seconds, megabytes = subprocess.check_output(timed, env=environment).split()
    return float(seconds), float(megabytes)


def measure(name: str, scenario: Scenario, rounds: int, folder: Path) -> str:
    port = free_port()
    environment = {**os.environ, "TURNPROOF_HOME": str(folder / name), "STANDIN_KEY": "stand-in-key"}
    # Or every start would compile its modules again.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    file = folder / f"{name}.json"
    file.write_text(json.dumps(scenario.document(port)))
    subprocess.run([*TURNPROOF, "import", file], env=environment, check=True, stdout=subprocess.DEVNULL)
    delays = ["--bot-ms", str(scenario.bot_ms), "--model-ms", str(scenario.model_ms)]
    standins = [sys.executable, "-m", "benchmarks.standins", "--port", str(port), *delays]

    with started(standins, port, environment), Studio.serving(environment) as studio:

        def verified(action: Callable[[], tuple[float, float]]) -> list[float]:
            figures = []
            for _ in range(rounds):
                figures.append(action())
                with urllib.request.urlopen(f"http://127.0.0.1:{port}/stats") as stats:
                    scenario.verify(studio.next_report(), json.load(stats))
            return [statistics.median(column) for column in zip(*figures, strict=True)]

        seconds, megabytes = verified(lambda: time_command(file, environment))
        in_studio, _ = verified(lambda: (studio.time_run(), 0))
    return f"| {name} | {scenario.tests:,} | {seconds:.2f} s | {megabytes:.0f} MB | {in_studio:.2f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    options = parser.parse_args()
    print("| Scenario | Tests | `turnproof run` | Peak memory | In the studio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.scenarios or SCENARIOS:
            print(measure(name, SCENARIOS[name], options.rounds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
