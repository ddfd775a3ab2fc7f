"""Runs suites against real bots and a real model, and checks the outcome of every test.

A test's name says what must come of it: its outcome, and in quotation marks some words of the cause.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from tests.real import counterparts
from tests.support.processes import Home

SUITES = Path(__file__).parent / "suites"
IMPORTS = Path(__file__).parent / "imports"
EXPECTED = re.compile(r"(passed|failed|error)(?: “(.+)”)?: ")


def model_suites(kind):
    return [
        (s, {"KIND": kind, "STREAM": stream}) for stream in ("false", "true") for s in ("model-bot", "model-cut-off")
    ]


# The bot's folder, how to start it, and each suite with the words to replace in it.
CHECKS = {
    "rasa": ("rasa", counterparts.rasa, [("rasa", {}), ("rasa-without-token", {}), ("imported rasa", {})]),
    "ag-ui": ("ag-ui", counterparts.ag_ui, [("ag-ui", {})]),
    "langgraph": (
        "langgraph",
        counterparts.langgraph,
        [("langgraph", {}), ("langgraph-nodes", {}), ("langgraph-paused", {})],
    ),
    "openai": ("model", counterparts.model, model_suites("openai")),
    "anthropic": ("model", counterparts.model, model_suites("anthropic")),
    "judge": ("model", counterparts.model, [("judge", {})]),
    "model": ("model", counterparts.model, [("simulated", {})]),
}


def surprise(test):
    """How the test differs from what its name says, if it does. Only its last turn may decide it."""
    outcome, cause = EXPECTED.match(test["name"]).groups("")
    said = [part for turn in test["turns"] for part in (turn, *turn["conditions"]) if part["outcome"] != "passed"]
    messages = " ".join(dict.fromkeys(part.get("message") or "" for part in said))
    if test["outcome"] == test["turns"][-1]["outcome"] == outcome and cause in messages:
        return ""
    return f"{test['outcome']}: {messages} Replies: {[turn['replies'] for turn in test['turns']]}"


def imported(home, name):
    """The suite that a folder of another tool's tests becomes, with the bot of our own suite of that name."""
    done = home.command("import", IMPORTS / name)
    if done.returncode:
        sys.exit(f"The tests of {name} were not imported.\n{done.stdout}{done.stderr}")
    bot = re.search(r"^bot: .*", (SUITES / f"{name}.yaml").read_text(), re.MULTILINE)[0]
    return f"{home.command('export', name).stdout}{bot}\n"


def run_suite(home, name, words):
    """Whether each test went as expected."""
    folder = name.removeprefix("imported ")
    text = imported(home, folder) if folder != name else (SUITES / f"{name}.yaml").read_text()
    for word, value in words.items():
        text = text.replace(word, value)
    report = home.folder / "report.json"
    report.unlink(missing_ok=True)
    done = home.command("run", home.write(text, f"{name}.yaml"), "--json", report, REAL_KEY=counterparts.KEY)
    if not report.exists():
        sys.exit(f"The suite {name} did not run.\n{done.stdout}{done.stderr}")
    print(name, *(f"{word.lower()}={value}" for word, value in words.items()))
    for test in json.loads(report.read_text())["tests"]:
        found = surprise(test)
        print(f"  WRONG {test['name']}\n        {found}" if found else f"  ok    {test['name']}", flush=True)
        yield not found


def main():
    parser = argparse.ArgumentParser("bin/check-real-bots", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(CHECKS)} (default: all)")
    parser.add_argument("--cache", type=Path, default=user_cache_path("turnproof-real-bots"), help="where to install")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CHECKS]:
        parser.error(f"there is no check called {unknown[0]}")
    options.cache.mkdir(parents=True, exist_ok=True)
    results = []
    for name in options.names or CHECKS:
        bot, start, suites = CHECKS[name]
        folder = Path(tempfile.mkdtemp(prefix=f"turnproof-{name}-"))
        home = Home(folder)
        for variable in ("DATABASE_URL", "CELERY_BROKER_URL"):
            home.environment.pop(variable, None)
        with counterparts.Bench(options.cache.resolve(), folder, bot) as bench:
            address = {"ADDRESS": start(bench)}
            found = [result for suite, words in suites for result in run_suite(home, suite, words | address)]
        results += found
        if all(found):
            shutil.rmtree(folder)
        else:
            print(f"The runs and the servers' log are kept in {folder}")
    print(f"{sum(results)} of {len(results)} tests had the expected outcome.")
    return 0 if all(results) else 1


sys.exit(main())
