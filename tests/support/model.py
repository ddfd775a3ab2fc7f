"""A stand-in model that speaks the OpenAI and the Anthropic wire."""

import inspect
import json

from aiohttp import web

INPUT_TOKENS = 100
OUTPUT_TOKENS = 20


def verdict(passed, reasoning="The reply shows it.", quote=""):
    return json.dumps({"reasoning": reasoning, "quote": quote, "passed": passed})


def provider_data(server, kind="openai", **more):
    url = f"{server.url}/v1" if kind == "openai" else server.url
    return {"name": "Stand-in", "kind": kind, "url": url, "model": "stand-in", **more}


def prompt_of(body):
    """The system text and the user's text of a request on either wire."""
    return "\n\n".join(filter(None, [body.get("system"), *(message["content"] for message in body["messages"])]))


def openai_answer(text, model="stand-in", stop="stop"):
    return {
        "model": model,
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": stop}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def anthropic_answer(text, model="stand-in", stop="end_turn"):
    return {
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def model_error(status, message="It went wrong.", headers=None, **more):
    """An error in the shape that both wires share."""
    return web.json_response({"error": {"message": message, **more}}, status=status, headers=headers)


def model_handler(answer):
    """`answer(prompt, body)` gives the answer's text or an aiohttp response. It may be async."""

    async def handle(received):
        if received.path.endswith("/v1/messages"):
            wrap = anthropic_answer
        elif received.path.endswith("/chat/completions"):
            wrap = openai_answer
        else:
            return web.Response(status=404, text="Not Found")
        body = received.json
        given = answer(prompt_of(body), body)
        given = await given if inspect.isawaitable(given) else given
        return wrap(given, body["model"]) if isinstance(given, str) else given

    return handle
