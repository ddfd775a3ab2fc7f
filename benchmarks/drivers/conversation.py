"""What the Python peers' drivers share. They read `work.json` and write `outcomes.json` in the working folder."""

import asyncio
import json
from pathlib import Path
from typing import Any

import aiohttp

WORK = json.loads(Path("work.json").read_text())
_places = asyncio.Semaphore(WORK["bot_limit"])


async def play(client: aiohttp.ClientSession, case: int) -> list[dict[str, Any]]:
    replies = []
    for message, _, _ in WORK["conversations"][case]:
        body = {"session": f"case {case}", "message": message}
        async with _places, client.post(f"{WORK['url']}/bot", json=body, raise_for_status=True) as response:
            replies.append(await response.json())
    return replies


def holds(turn: list[str], reply: dict[str, Any]) -> bool:
    _, city, expected_slot = turn
    calls = reply["tool_calls"]
    return (
        city in "\n".join(reply["replies"])
        and reply["slots"]["city"] == expected_slot
        and any(call["name"] == "search_flights" and call["arguments"]["to"] == city for call in calls)
    )


def report(passes: list[bool]) -> None:
    Path("outcomes.json").write_text(json.dumps(["passed" if passed else "failed" for passed in passes]))
