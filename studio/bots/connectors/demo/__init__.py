import copy
import json
import time

from studio.bots.connectors.demo.rules import answer
from studio.bots.line import Line
from studio.bots.spec import BotSpec, Session
from studio.lib.conversation import Reply


class DemoBot(BotSpec):
    key = "demo"
    label = "Demo bot"
    summary = "A built-in, rule-based flight-support bot with one deliberate bug, for trying Turnproof out."

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        started = time.perf_counter()
        if not session.turns:
            session.state["slots"] = copy.deepcopy(session.seeded_slots)
        reply = answer(message, session.state)
        line.seconds += time.perf_counter() - started
        sent = {"replies": reply.texts, "slots": reply.slots, "tool_calls": reply.tool_calls, "events": reply.events}
        response = json.dumps(sent | {"buttons": reply.buttons}, ensure_ascii=False)
        line.wire.append({"request": "The built-in demo bot", "body": message, "response": response})
        return reply
