"""The tests of a generated studio, and the bot that answers them."""

import asyncio
import threading
from typing import Any

from aiohttp import web

from benchmarks.standins import verdict_text

JUDGES = [f"Manners {n}" for n in range(1, 6)]
SCRIPT, SIMULATOR, SHAKY = "Names the city", "Hurried", "shaky"
LONG_REPLY = " ".join(f"Fare rule {n} lets you change the day for a fee of {n * 5} euros." for n in range(70))
LARGE_SLOT = {f"leg {n}": {"seat": f"{n}A", "meal": "vegetarian", "bags": [23, 8]} for n in range(150)}


def set_up(port: int) -> dict[str, Any]:
    """A suite file that brings the bot, the model and the agents."""
    url = f"http://127.0.0.1:{port}"
    simulated = {"simulate": SIMULATOR, "goal": "Book a flight.", "conditions": [{"contains": "flight"}]}
    return {
        "format": 1,
        "suite": "Special cases",
        "bot": {"name": "Stand-in", "kind": "http", "url": f"{url}/bot", "concurrency": 32},
        "providers": [{"name": "Stand-in", "kind": "openai", "url": f"{url}/v1", "model": "stand-in"}],
        "judges": [{"name": name, "instructions": f"Is the reply polite? ({name})"} for name in JUDGES],
        "scripts": [{"name": SCRIPT, "code": 'return conversation_state.slots["city"] in bot_utterances[0]'}],
        "simulators": [{"name": SIMULATOR, "persona": "Types in fragments."}],
        "tests": [
            {"name": "50 turns", "turns": [_turn(n, 0, is_judged=True, is_long=n % 5 == 0) for n in range(50)]},
            {"name": "100 turns", "turns": [_turn(n, 0, is_judged=n % 10 == 0) for n in range(100)]},
            {"name": "Long replies", "turns": [_turn(n, 0, is_long=True) for n in range(6)]},
            {"name": "Many rows", "rows": [{"day": str(n)} for n in range(100)], "turns": [_turn(0, 0, "{{ day }}")]},
            {"name": "Simulated", "turns": [simulated]},
        ],
    }


def _turn(step: int, case: int, aside: str = "", *, is_judged: bool = False, is_long: bool = False) -> dict[str, Any]:
    city = f"City{(case * 7 + step) % 400}"
    conditions: list[dict[str, Any]] = [
        {"contains": city},
        {"slot": "city", "value": city},
        {"tool": "search_flights", "arguments": {"to": city}},
        {"judge": JUDGES[case % 3]} if is_judged else {"contains": "sorry", "negate": True, "ignore_case": True},
    ]
    words = [f"Booking {case}, question {step + 1}:", aside, "in detail," if is_long else "", f"can I fly to {city}"]
    return {"user": " ".join(filter(None, words)), "conditions": conditions}


def test(number: int) -> dict[str, Any]:
    """Of each 100, three always fail, one is an error, ten fail on a bad day, and ten ask a judge."""
    kind = number % 100
    turns = [_turn(n, number, is_judged=kind % 10 == 4, is_long=kind == 11) for n in range(3)]
    written: dict[str, Any] = {"name": f"Booking {number}", "tags": [f"topic-{number % 25}"], "turns": turns}
    if kind % 10 == 3:
        written["tags"].append(SHAKY)
        turns[2]["user"] = f"Once more. {turns[2]['user']}"
    if kind in (7, 37):
        turns[2]["conditions"][0] = {"exact": f"Your booking {number} is confirmed."}
    if kind == 24:
        turns[2]["conditions"][3]["negate"] = True
    if kind == 19:
        turns[1]["user"] = "Break down"
    if kind == 21:
        turns[0]["conditions"] += [{"script": SCRIPT}, {"regex": r"City\d+"}, {"semantic": "Is a day asked for?"}]
    if kind == 22:
        written["rows"] = [{"day": day} for day in ("Monday", "Friday", "Sunday")]
        turns[0]["user"] = "On {{ day }}. " + turns[0]["user"]
    return written


async def _approve(request: web.Request) -> web.Response:
    schema = (await request.json()).get("response_format", {}).get("json_schema", {}).get("schema")
    choice = {"message": {"role": "assistant", "content": verdict_text(schema)}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 400, "completion_tokens": 20, "total_tokens": 420}
    return web.json_response({"model": "stand-in", "choices": [choice], "usage": usage})


class StandIns:
    """The bot and the model, on a thread of this process."""

    def __init__(self, port: int) -> None:
        self.has_bad_day = False
        app = web.Application()
        app.add_routes([web.post("/bot", self._answer), web.post("/v1/chat/completions", _approve)])
        loop, runner = asyncio.new_event_loop(), web.AppRunner(app, access_log=None)
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", port).start())
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _answer(self, request: web.Request) -> web.Response:
        message = (await request.json())["message"]
        if message == "Break down":
            return web.Response(status=502, text="Bad gateway")
        city = "Nowhere" if self.has_bad_day and "Once more" in message else message.split()[-1]
        is_long = "in detail" in message
        return web.json_response(
            {
                "replies": [f"Noted: a flight to {city}.", LONG_REPLY if is_long else "Which day suits you best?"],
                "slots": {"city": city, "adults": 1} | ({"trip": LARGE_SLOT} if is_long else {}),
                "tool_calls": [{"name": "search_flights", "arguments": {"to": city, "adults": 1}}],
            }
        )
