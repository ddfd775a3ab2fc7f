"""Stores a small studio in this version's format, for every later version to open: python -m tests.stored.make NAME"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.studio import Studio
from tests.stored import KEY, SECRET
from tests.support.model import model_handler, provider_data, verdict
from tests.support.processes import Home, wait_until
from tests.support.servers import Server
from tests.support.simulation import PERSONA, saying, simulated
from tests.support.suites import bot_data, case, echo, suite, turn


def _document(bot, model):
    plain = [
        {"contains": "Grüße 🙂"},
        {"regex": "^You", "ignore_case": True},
        {"slot": "word", "value": "00731"},
        {"tool": "note", "arguments": {"word": "00731"}},
        {"event": "chat"},
        {"button": "More"},
        {"max_seconds": 20},
    ]
    tests = [
        case("Plain", turn("Grüße 🙂 00731", *plain), turn("Again", {"script": "Is short"}), tags=["smoke"]),
        case("Judged", turn("rude", {"judge": "Manners", "variables": {"tone": "warm"}}, {"semantic": "Is it kind?"})),
        case("Wrong", turn("Hi", {"exact": "Bye"}), turn("Never sent", {"contains": "sent"}), retries=1),
        case("Repeated", turn("Hi", {"contains": "Bye", "negate": True}), repeat=2, slots={"bags": 0}),
        case("Unchecked", turn("Hi")),
        case(
            "Rows", turn("To {{ city }}", {"slot": "word", "value": "Oslo"}), rows=[{"city": "Oslo"}, {"city": "007"}]
        ),
        case("Simulated", simulated({"contains": "said", "when": "every"}, {"judge": "Manners"})),
    ]
    return suite(
        bot_data(bot, url=f"{bot.url}/chat?token={SECRET}"),
        *tests,
        name="Stored",
        providers=[provider_data(model)],
        judges=[{"name": "Manners", "variables": {"tone": "calm"}, "instructions": "Is the tone {{ tone }}?"}],
        simulators=[PERSONA],
        scripts=[{"name": "Is short", "code": "return len(bot_utterances[0]) < 50"}],
    )


def _use(home, rows):
    """Runs the suite twice, pins the first run, reviews and overrules in it, and sets a few things up."""
    studio = Studio(home.port)
    studio.sign_up(home.setup_link)
    for _ in range(2):
        studio.open("/suites/1/run/", scope="suite")
        wait_until(lambda: not rows("SELECT 1 FROM runs_run WHERE finished_at IS NULL"))
    [(judged,)] = rows("SELECT MIN(turn_id) FROM runs_agentverdict WHERE kind = 'semantic'")
    studio.open(f"/replies/{judged}/verdicts/0/disagree/", reason="It is polite enough.", overrule="on")
    studio.open(f"/replies/{judged}/verdicts/1/agree/", reason="")
    studio.open("/runs/1/baseline/", pin="on")
    studio.open("/schedules/new/", suite="1", bot="1", every="hourly", minute="0", time_zone="Europe/Oslo")
    studio.open("/schedules/1/pause/", pause="on")
    studio.open("/tokens/", name="Nightly")
    studio.open("/tests/5/turns/", user="An edit, for the history")
    return [studio.report(run) for run in (1, 2)]


def _answer(prompt, body):
    if "Criterion:" in prompt:
        return verdict("said: rude" not in prompt, "So it reads.", "rude")
    return saying("one", "two")(prompt, body)


def make(name):
    bot = Server(echo)
    model = Server(model_handler(_answer))
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)
        home.environment["TURNPROOF_ENCRYPTION_KEY"] = KEY
        home.load(_document(bot, model))
        with closing(sqlite3.connect(home.data / "turnproof.sqlite3", isolation_level=None)) as database:
            try:
                reports = _use(home.serve(), lambda query: database.execute(query).fetchall())
            finally:
                home.stop()
            database.executescript("DELETE FROM django_session; DELETE FROM runs_process")
            # Those of the command line name this machine.
            for table in ("accounts_auditentry", "history_casechange"):
                database.execute(f"UPDATE {table} SET person_name = 'Command line' WHERE person_id IS NULL")
            stored = Path(__file__).with_name(name)
            stored.mkdir()
            (stored / "studio.sql").write_text("\n".join(database.iterdump()) + "\n")
        (stored / "suite.yaml").write_text(home.command("export", "Stored").stdout)
        (stored / "reports.json").write_text(json.dumps(reports, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    make(sys.argv[1])
