"""A process that is frozen for a while blames neither the bot nor a script."""

import asyncio
import json
import os
import signal
import time

from tests.support.processes import wait_until
from tests.support.suites import bot_data, case, echo, suite, turn


def test_a_freeze_is_neither_a_timeout_nor_a_slow_reply(home, serve):
    async def freezes_its_caller(received):
        os.kill(process.pid, signal.SIGSTOP)
        # The signal may take a moment to reach all its threads.
        await asyncio.sleep(1)
        return echo(received)

    bot = serve(freezes_its_caller)
    test = case("a", turn("Hi", {"contains": "Hi"}, {"max_seconds": 2}, {"max_seconds": 60}))
    process = home.start("run", home.write(suite(bot_data(bot, timeout=2), test)), "--json", "report.json")
    wait_until(lambda: bot.received)
    time.sleep(3)
    process.send_signal(signal.SIGCONT)
    assert process.wait(30) == 2
    conditions = json.loads((home.folder / "report.json").read_text())["tests"][0]["turns"][0]["conditions"]
    assert [condition["outcome"] for condition in conditions] == ["passed", "error", "passed"]
    assert "Turnproof stood still" in conditions[1]["message"]
