"""A bot that takes an order by asking questions, and stand-ins for the model that plays its user."""

import json
import random
import re

from tests.support.model import provider_data
from tests.support.suites import suite

FACTS = {"name": "Ada", "city": "Oslo", "size": "large", "day": "Friday"}
PERSONA = {"name": "Hurried", "persona": "Types in {{ style }}.", "variables": {"style": "fragments"}}


def move(message="", done=False):
    return json.dumps({"message": message, "done": done})


def tagged(tag, prompt):
    return re.findall(rf"<{tag}(?:-\w+)?>(.*?)</{tag}(?:-\w+)?>", prompt, re.DOTALL)


def saying(*messages):
    """A model that sends these messages in any conversation, and is then done."""

    def answer(prompt, body):
        sent = sum(said in messages for said in tagged("you", prompt))
        return move(messages[sent]) if sent < len(messages) else move(done=True)

    return answer


def from_its_prompt(prompt, body):
    """Knows nothing but what it is asked: it states its goal, and looks each answer up among its facts."""
    last = (tagged("bot", prompt) or [""])[-1]
    if "is placed" in last:
        return move(done=True)
    if asked := re.search(r"Which (\w+)\?", last):
        return move(re.search(rf"^{asked[1]}: (.*)", prompt, re.MULTILINE)[1])
    return move(re.search(r"Your goal:\n(.*)", prompt)[1])


def order_bot(stores=lambda name, answer: answer):
    """Asks for each of FACTS, in an order drawn from the slot `seed`, and then places the order."""
    sessions = {}

    def answer(received):
        sent = received.json
        if sent["session"] not in sessions:
            questions = random.Random(sent.get("slots", {}).get("seed", 0)).sample(sorted(FACTS), len(FACTS))
            sessions[sent["session"]] = {"questions": questions, "slots": {}, "asked": None}
        state = sessions[sent["session"]]
        if state["asked"]:
            state["slots"][state["asked"]] = stores(state["asked"], sent["message"])
        elif "order" not in sent["message"]:
            return {"replies": [f"Noted: {sent['message']}"], "slots": state["slots"], "tool_calls": []}
        state["asked"] = state["questions"].pop() if state["questions"] else None
        calls = [] if state["asked"] else [{"name": "place_order", "arguments": state["slots"]}]
        text = f"Which {state['asked']}?" if state["asked"] else "Your order is placed."
        return {"replies": [text], "slots": state["slots"], "tool_calls": calls}

    return answer


def simulated(*conditions, **settings):
    return {"simulate": "Hurried", "goal": "I want to order a cake", "conditions": list(conditions), **settings}


def with_simulator(bot, model, *tests, **more):
    return suite(bot, *tests, **{"providers": [provider_data(model)], "simulators": [PERSONA], **more})
