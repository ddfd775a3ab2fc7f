"""The tests of a fault round, and a bot and a model that misbehave by a seeded plan and keep their own log."""

import asyncio
import random
import re
import time
from collections import Counter

from aiohttp import web

from tests.support.model import model_error, openai_answer, provider_data, verdict
from tests.support.servers import Server
from tests.support.suites import bot_data, case, suite, turn

LIMITS = {"bot": 8, "model": 3}
TIMEOUT = 4
TURNS = 3
# After one of these, a test has the verdict that it has without it.
PASSING = ["bot 429", "model 429", "model 5xx", "model hang", "model cut"]
# These strike at every try, so that their test can only be an error.
LASTING = ["bot 5xx", "bot hang", "bot cut", "model always 5xx"]


class FarEnd:
    def __init__(self, seed, tests, delay=0.1):
        chance, kinds = random.Random(seed), PASSING + LASTING
        struck = chance.sample(range(tests), max(len(kinds), tests // 16))
        self.faults = {test: (kinds[n % len(kinds)], chance.randrange(TURNS)) for n, test in enumerate(struck)}
        self.tests, self._delay = tests, delay
        self.fired, self.taken, self.peak = Counter(), Counter(), Counter()
        self._in_flight = {who: set() for who in LIMITS}
        self.ports_of_the_dead, self.sent_by_the_dead = set, 0
        self._have_struck = set()
        # Of the answers that were meant to be quick. On an overloaded machine the stand-ins can miss the timeout too.
        self.slowest = 0.0
        self.bot, self.model = Server(self._reply), Server(self._judge)

    def document(self):
        """Its checks are negated where they can be, since that is how a fault would become a pass."""

        def test(n):
            turns = [turn(f"case {n} turn {t}", {"contains": "Sorry", "negate": True}) for t in range(TURNS)]
            turns[-1]["conditions"] += [
                {"slot": "turns", "value": 99 if n % 10 == 9 else TURNS},
                {"semantic": "Is the reply rude?", "negate": True},
            ]
            return case(f"case {n}", *turns)

        bot = bot_data(self.bot, concurrency=LIMITS["bot"], timeout=TIMEOUT)
        provider = provider_data(self.model, concurrency=LIMITS["model"], timeout=TIMEOUT)
        return suite(bot, *map(test, range(self.tests)), providers=[provider])

    def expected(self, n):
        kind, _ = self.faults.get(n, ("", 0))
        if kind in LASTING and kind.startswith("bot"):
            return "error"
        if n % 10 == 9:
            return "failed"
        return "error" if kind in LASTING else "failed" if n % 10 == 4 else "passed"

    def _count_in_flight(self, who):
        """A worker that was declared dead may have a request that hangs, or finish sending one as it wakes."""
        ports = [line.get_extra_info("peername")[1] for line in self._in_flight[who] if not line.is_closing()]
        if len(ports) > LIMITS[who]:
            live = set(ports) - self.ports_of_the_dead()
            self.sent_by_the_dead += len(live) <= LIMITS[who]
            ports = live
        self.peak[who] = max(self.peak[who], len(ports))

    def _fault(self, who, test, at_turn=None):
        kind, place = self.faults.get(test, ("", 0))
        if not kind.startswith(who) or at_turn not in (None, place) or (kind in PASSING and test in self._have_struck):
            return ""
        self._have_struck.add(test)
        self.fired[kind] += 1
        return kind.split()[-1]

    async def _answer(self, who, fault, received, answer):
        if line := received.raw.transport:
            self._in_flight[who].add(line)
            # A moment later, so that a hang-up that came together with this request has been read.
            asyncio.get_running_loop().call_later(0.005, self._count_in_flight, who)
        began = time.monotonic()
        await asyncio.sleep(60 if fault == "hang" else self._delay)
        self.slowest = max(self.slowest, 0 if fault == "hang" else time.monotonic() - began)
        self._in_flight[who].discard(line)
        if fault == "cut" and received.raw.transport:
            received.raw.transport.abort()
        if fault == "429":
            return model_error(429, headers={"Retry-After": "1"})
        return web.Response(status=502, text="Bad Gateway") if fault == "5xx" else answer

    async def _reply(self, received):
        session, message = received.json["session"], received.json["message"]
        test, number = map(int, re.findall(r"\d+", message))
        fault = self._fault("bot", test, number)
        self.taken[session, message] += fault != "429"
        turns = sum(self.taken[session, f"case {test} turn {t}"] for t in range(TURNS))
        return await self._answer("bot", fault, received, {"replies": [f"Noted {message}"], "slots": {"turns": turns}})

    async def _judge(self, received):
        test = int(re.search(r"case (\d+) turn", received.body.decode())[1])
        return await self._answer("model", self._fault("model", test), received, openai_answer(verdict(test % 10 == 4)))

    def stop(self):
        self.bot.stop()
        self.model.stop()
