"""A conversation through a real connector, and the pieces that stand-in servers answer with."""

import json
from dataclasses import asdict

import pytest
from aiohttp import web

from runs.engine.plan import Credentials, Plan
from runs.engine.stage import open_stage
from studio.bots.connectors import CONNECTORS
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.limits import Limiter
from studio.lib.loop import wait_for

KEY = "key-7c1e55d0a9"


def settings_for(kind, url, **more):
    model = {"model": "stand-in"} if kind in ("openai", "anthropic") else {}
    return {"name": "Bot", "kind": kind, "url": url, **model, **more}


class Chat:
    def __init__(self, server, kind, *, path="", slots=None, secrets=None, **settings):
        self.server = server
        spec = CONNECTORS[kind].model_validate(settings_for(kind, server.url + path, **settings))
        self._plan = Plan(bot=spec, credentials=Credentials(bot=secrets or {}))
        self.session = Session(seeded_slots=slots or {})

    def say(self, message="Hello", **tool_results):
        async def once():
            async with open_stage(self._plan, Limiter()) as stage:
                self.line = Line(stage.bot, tool_results=tool_results)
                return await self.line.say(message, self.session)

        reply = wait_for(once())
        # The editor puts a session away as JSON between turns.
        self.session = Session(**json.loads(json.dumps(asdict(self.session))))
        return reply

    def fault(self, message="Hello", **tool_results):
        with pytest.raises(BotError) as raised:
            self.say(message, **tool_results)
        return str(raised.value)

    @property
    def sent(self):
        return [received.json for received in self.server.received if received.body]


def in_turn(*answers):
    """A handler that gives these answers, one for each request."""
    waiting = list(answers)

    def handle(received):
        answer = waiting.pop(0)
        return answer(received) if callable(answer) else answer

    return handle


def sse_text(*events):
    return "".join(f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events)


def sse(*events):
    return raw_stream(sse_text(*events))


def raw_stream(text):
    return web.Response(text=text, content_type="text/event-stream")


def refusal(status, body, **more):
    return web.json_response(body, status=status, **more)
