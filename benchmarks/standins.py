"""A stand-in bot and model with fixed delays, for timing a test runner.

    python -m benchmarks.standins --port 18000 --bot-ms 200 --model-ms 800

POST /bot                  {"session", "message"} -> {"replies", "slots", "tool_calls"}
POST /v1/chat/completions  OpenAI wire format; always answers "pass"
POST /v1/messages          Anthropic wire format; always answers "pass"
GET  /stats                counters since the last GET /stats
PUT  /settings             {"bot_ms", "model_ms", "reply_words", "slot_entries"}

The model judges nothing: it is for timing and counting calls, never for verdict tests.
"""

import argparse
import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

IN_EVERY_REPLY = "Noted"
stats: Counter[str] = Counter()
in_flight: Counter[str] = Counter()
turns_seen: Counter[str] = Counter()
clock: dict[str, float] = {}
settings: Counter[str] = Counter()


@asynccontextmanager
async def counted(name: str, delay_ms: int) -> AsyncIterator[None]:
    clock.setdefault("first_request_at", time.time())
    stats[f"{name}_calls"] += 1
    in_flight[name] += 1
    stats[f"{name}_peak"] = max(stats[f"{name}_peak"], in_flight[name])
    try:
        if delay_ms:
            await asyncio.sleep(delay_ms / 1000)
        yield
    finally:
        in_flight[name] -= 1
        clock["last_reply_at"] = time.time()


def passing_value(schema: dict[str, Any], root: dict[str, Any]) -> Any:
    """The most approving value that fits a JSON schema."""
    if "$ref" in schema:
        return passing_value(root["$defs"][schema["$ref"].rsplit("/", 1)[-1]], root)
    if "anyOf" in schema:
        return passing_value(schema["anyOf"][0], root)
    if "enum" in schema:
        approving = [v for v in schema["enum"] if str(v).lower() in ("pass", "passed", "yes")]
        return (approving or schema["enum"])[0]
    match schema.get("type"):
        case "object":
            return {k: passing_value(v, root) for k, v in schema.get("properties", {}).items()}
        case "array":
            return [passing_value(schema.get("items", {}), root)]
        case "boolean":
            return True
        case "number" | "integer":
            return schema.get("maximum", 10)
    return IN_EVERY_REPLY


def verdict_text(schema: dict[str, Any] | None) -> str:
    return json.dumps(passing_value(schema, schema)) if schema else IN_EVERY_REPLY


async def bot(request: web.Request) -> web.Response:
    """Messages look like 'turn 2 of case 17: fly to City17x2'."""
    body = await request.json()
    async with counted("bot", settings["bot_ms"]):
        words = body["message"].split()
        turns_seen[body["session"]] += 1
        stats["bot_out_of_order"] += turns_seen[body["session"]] != int(words[1])
        city = words[-1]
        question = "Which day suits you best?" + " Fares vary, café €5." * (settings["reply_words"] // 4)
        offers = [{"id": n, "to": city, "fare": {"amount": n * 1.5}} for n in range(settings["slot_entries"])]
        return web.json_response(
            {
                "replies": [f"{IN_EVERY_REPLY}: a flight to {city}.", question],
                "slots": {"city": city, "turn": int(words[1])} | ({"offers": offers} if offers else {}),
                "tool_calls": [{"name": "search_flights", "arguments": {"to": city, "adults": 1}}],
            }
        )


async def openai_chat(request: web.Request) -> web.Response:
    body = await request.json()
    async with counted("model", settings["model_ms"]):
        stats["openai_calls"] += 1
        prompt = json.dumps(body["messages"])
        stats["model_prompt_chars"] += len(prompt)
        schema = (body.get("response_format") or {}).get("json_schema", {}).get("schema")
        message = {"role": "assistant", "content": verdict_text(schema)}
        tokens = len(prompt) // 4
        return web.json_response(
            {
                "id": "c1",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20},
            }
        )


async def anthropic_messages(request: web.Request) -> web.Response:
    body = await request.json()
    async with counted("model", settings["model_ms"]):
        stats["anthropic_calls"] += 1
        prompt = json.dumps([body.get("system"), body["messages"]])
        stats["model_prompt_chars"] += len(prompt)
        if body.get("tools"):
            tool = body["tools"][0]
            answer = passing_value(tool["input_schema"], tool["input_schema"])
            block, stop = {"type": "tool_use", "id": "t1", "name": tool["name"], "input": answer}, "tool_use"
        else:
            schema = (body.get("output_config") or {}).get("format", {}).get("schema")
            block, stop = {"type": "text", "text": verdict_text(schema)}, "end_turn"
        return web.json_response(
            {
                "id": "m1",
                "type": "message",
                "role": "assistant",
                "model": body["model"],
                "content": [block],
                "stop_reason": stop,
                "stop_sequence": None,
                "usage": {"input_tokens": len(prompt) // 4, "output_tokens": 20},
            }
        )


async def read_stats(_: web.Request) -> web.Response:
    answer = {**stats, **clock}
    for record in (stats, turns_seen, clock):
        record.clear()
    return web.json_response(answer)


async def put_settings(request: web.Request) -> web.Response:
    settings.clear()
    settings.update(await request.json())
    return web.json_response(settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=18000)
    parser.add_argument("--bot-ms", type=int, default=0)
    parser.add_argument("--model-ms", type=int, default=0)
    options = parser.parse_args()
    app = web.Application()
    settings.update(bot_ms=options.bot_ms, model_ms=options.model_ms)
    app.add_routes(
        [
            web.post("/bot", bot),
            web.post("/v1/chat/completions", openai_chat),
            web.post("/v1/messages", anthropic_messages),
            web.get("/stats", read_stats),
            web.put("/settings", put_settings),
        ]
    )
    web.run_app(app, host="127.0.0.1", port=options.port, access_log=None, print=None, backlog=2048)


if __name__ == "__main__":
    main()
