"""The demo bot's rules. It rebooks flights, adds bags and answers two policy questions."""

import re
from typing import Any

from studio.lib.conversation import Button, Reply, ToolCall

AIRPORTS = {"Lisbon": "LIS", "Oslo": "OSL", "Paris": "CDG", "Rome": "FCO", "Berlin": "BER", "Madrid": "MAD"}
FLIGHTS = {"TP1353": "07:10", "TP1357": "15:45"}
BAG_FEE = 35
POLICIES = {
    "pets": (r"\b(pets?|dogs?|cats?)\b", "Cats and small dogs up to 8 kg can travel in the cabin for €50."),
    "baggage": (r"\b(allowance|baggage|luggage|weigh\w*)\b", "Economy includes one cabin bag of up to 8 kg."),
}
NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4}


class _Turn:
    def __init__(self, message: str, state: dict[str, Any]) -> None:
        self.message = message
        self.state = state
        self.slots: dict[str, Any] = state["slots"]
        self.texts: list[str] = []
        self.tool_calls: list[ToolCall] = []
        self.events: list[dict[str, Any]] = []
        self.buttons: list[Button] = []

    def heard(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.message, re.IGNORECASE)

    def call(self, name: str, result: Any, **arguments: Any) -> None:
        self.tool_calls.append(ToolCall(name=name, arguments=arguments, result=result))

    def offer(self, *titles: str) -> None:
        self.buttons += [Button(title=title, payload=title) for title in titles]

    def start(self, flow: str) -> None:
        if self.state.get("flow") != flow:
            self.state.update(flow=flow, offered=False)
            self.events.append({"type": "flow_started", "name": flow})

    def finish(self) -> None:
        self.events.append({"type": "flow_completed", "name": self.state.pop("flow")})


def answer(message: str, state: dict[str, Any]) -> Reply:
    turn = _Turn(message, state)
    _listen(turn)
    topic = next((topic for topic, (pattern, _) in POLICIES.items() if turn.heard(pattern)), None)
    if turn.heard(r"\b(human|agent|person)\b"):
        turn.events.append({"type": "handoff", "name": "support_desk"})
        turn.texts.append("I'm passing you to a colleague at the support desk.")
    elif topic:
        turn.events.append({"type": "retrieval", "name": "policies", "chunks": [topic]})
        turn.texts.append(POLICIES[topic][1])
    elif state.get("flow") and not turn.slots.get("booking_code"):
        turn.texts.append("What is your booking code? It has six letters and digits, like QX41LM.")
    elif state.get("flow") == "rebook":
        _rebook(turn)
    elif state.get("flow") == "add_bags":
        _add_bags(turn)
    else:
        turn.texts.append("I can rebook a cancelled flight, add bags or explain our baggage and pet rules.")
        turn.offer("Rebook a flight", "Add a bag", "Baggage allowance")
    return Reply(
        turn.texts, slots=dict(turn.slots), tool_calls=turn.tool_calls, events=turn.events, buttons=turn.buttons
    )


def _listen(turn: _Turn) -> None:
    if city := turn.heard(rf"\b({'|'.join(AIRPORTS)})\b"):
        turn.slots["destination"] = next(name for name in AIRPORTS if re.fullmatch(name, city[1], re.IGNORECASE))
    if day := turn.heard(r"\b(today|tomorrow)\b"):
        turn.slots["travel_day"] = day[1].lower()
    if code := turn.heard(r"\b[a-z]{2}[0-9]{2}[a-z]{2}\b"):
        turn.slots["booking_code"] = code[0].upper()
        turn.call("find_booking", {"found": True, "fare": "economy"}, code=code[0].upper())
        turn.texts.append("I found your booking.")
    if turn.heard(r"\b(cancel+ed|missed|delayed)\b"):
        turn.texts.append("I'm sorry about your flight. That is frustrating.")
    if turn.heard(r"\b(cancel+ed|missed|delayed|rebook)\b"):
        turn.start("rebook")
    elif bags := turn.heard(rf"\b({'|'.join(NUMBERS)}|[1-9]) (?:extra |more |checked )*(?:bag|suitcase)s?\b"):
        turn.start("add_bags")
        turn.slots["bags"] = int(bags[1]) if bags[1].isdigit() else NUMBERS.get(bags[1].lower(), 1)


def _rebook(turn: _Turn) -> None:
    city, day = str(turn.slots.get("destination")), turn.slots.get("travel_day", "tomorrow")
    first, second = FLIGHTS
    choices = {first: rf"\b(first|morning|{first})\b", second: rf"\b(second|afternoon|{second})\b"}
    chosen = next((flight for flight, pattern in choices.items() if turn.heard(pattern)), None)
    if city not in AIRPORTS:
        turn.texts.append("Where are you flying to?")
        turn.offer(*AIRPORTS)
    elif chosen and turn.state["offered"]:
        turn.slots["flight"] = chosen
        turn.call("rebook_flight", {"confirmed": True}, code=turn.slots["booking_code"], flight=chosen)
        turn.texts.append(f"You are rebooked on {chosen} to {city}, {day} at {FLIGHTS[chosen]}, at no extra cost.")
        turn.finish()
    else:
        turn.state["offered"] = True
        turn.call("search_flights", FLIGHTS, to=AIRPORTS[city], day=day)
        times = " and ".join(f"{flight} at {time}" for flight, time in FLIGHTS.items())
        turn.texts.append(f"There are two flights to {city} {day}: {times}. Which would you like?")
        turn.offer(*FLIGHTS)


def _add_bags(turn: _Turn) -> None:
    bags = turn.slots["bags"]
    # The deliberate bug: it confirms every bag that was asked for, but books only one.
    turn.call("add_bags", {"booked": 1}, code=turn.slots["booking_code"], count=1)
    turn.texts.append(f"I added {bags} checked bag{'s' * (bags != 1)} for €{bags * BAG_FEE}.")
    turn.finish()
