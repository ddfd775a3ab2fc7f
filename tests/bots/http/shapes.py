"""Bots of different shapes, each with a command that reaches it. Each counts the messages of a conversation."""

import asyncio
import json
import re
import uuid
from collections import Counter
from urllib.parse import parse_qs

from aiohttp import web

KEY = "k3y-of-the-desk-0042"


def sse(data, event=None, newline="\n"):
    data = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return (f"event: {event}{newline}" if event else "") + f"data: {data}{newline}{newline}"


async def until_hung_up(received):
    while received.raw.transport:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def stream(received, text, *, size=10_000, then="close", content_type="text/event-stream"):
    response = web.StreamResponse(headers={"Content-Type": content_type})
    await response.prepare(received.raw)
    content = text.encode()
    for at in range(0, len(content), size):
        await response.write(content[at : at + size])
        await asyncio.sleep(0)
    if then == "hang":
        await until_hung_up(received)
    if then == "drop":
        received.raw.transport.close()
    return response


def for_cmd(program, *words):
    """Quoted as a browser does for Windows."""

    def quoted(word):
        word = word.replace("\\", "\\\\").replace('"', '\\"')
        word = re.sub(r"[^a-zA-Z0-9\s_\-:=+~'/.,?;()*`]", r"^\g<0>", word)
        return '^"' + re.sub(r"%(?=\w)", "%^", word).replace("\n", "^\n\n") + '^"'

    return f"{program} " + " ^\n  ".join(map(quoted, words))


class Desk:
    """Nested JSON, our session id, and a key in a header. The command is a browser's, for bash."""

    def __init__(self):
        self.counts = Counter()

    def __call__(self, received):
        if received.headers.get("Authorization") != f"Bearer {KEY}":
            return web.Response(status=401)
        session, said = received.json["sessionId"], received.json["input"]["text"]
        self.counts[session] += 1
        call = {"type": "function", "function": {"name": "find_order", "arguments": json.dumps({"about": said})}}
        return {
            "sessionId": session,
            "result": {
                "messages": [
                    {"type": "text", "text": f"Message {self.counts[session]} was: {said}"},
                    {"type": "image", "url": "/parcel.png"},
                ],
                "quickReplies": [{"label": "Track it", "value": "/track"}],
                "context": {"topic": "orders"},
                "toolCalls": [call],
                "intent": {"name": "ask_order", "confidence": 0.9},
            },
        }

    @staticmethod
    def command(url):
        return f"""curl '{url}/api/v2/chat' \\
  -H 'accept: */*' \\
  -H 'authorization: Bearer {KEY}' \\
  -H 'content-type: application/json' \\
  -H 'sec-fetch-mode: cors' \\
  --data-raw $'{{"sessionId":"a81f","locale":"en-GB","input":{{"text":"Where\\'s my order?"}}}}'"""


class Ticketed:
    """Names that no guess would find, its own conversation id, and a key in the body. A browser's, for cmd."""

    def __init__(self):
        self.counts = {}

    def __call__(self, received):
        body = received.json
        if body["apiKey"] != KEY:
            return web.Response(status=403)
        thread = body.get("thread_id") if body.get("thread_id") in self.counts else f"t-{uuid.uuid4()}"
        self.counts[thread] = self.counts.get(thread, 0) + 1
        return {
            "thread_id": thread,
            "legal": "This conversation may be recorded, and is kept for as long as the law requires it.",
            "zeile": f"Message {self.counts[thread]} was: {body['frage']}",
            "merk": {"topic": "orders"},
            "schritte": [{"was": "find_order", "mit": {"about": body["frage"]}}],
        }

    @staticmethod
    def command(url):
        body = {"kanal": "the web shop", "frage": "Hi", "thread_id": "t-1", "apiKey": KEY}
        return for_cmd("curl", f"{url}/ask", "-H", "content-type: application/json", "--data-raw", json.dumps(body))


class Stateless:
    """Takes the history and gives it back in a list, with a key in the address. The command is Postman's."""

    def __call__(self, received):
        if received.query.get("api_key") != KEY:
            return web.Response(status=401)
        messages = received.json["messages"]
        said = [message["content"] for message in messages if message["role"] == "user"]
        return [*messages, {"role": "assistant", "content": f"Message {len(said)} was: {said[-1]}"}]

    @staticmethod
    def command(url):
        return f"""curl --location '{url}/complete?api_key={KEY}' \\
--header 'Content-Type: application/json' \\
--data '{{
    "model": "shop",
    "messages": [{{"role": "system", "content": "Be brief."}}, {{"role": "user", "content": "It'\\''s late"}}]
}}'"""


class Streaming:
    """Server-sent events that stay open after their end, with a cookie for the session and a form for a body."""

    def __init__(self):
        self.counts = Counter()

    async def __call__(self, received):
        session = received.raw.cookies.get("chat") or uuid.uuid4().hex
        self.counts[session] += 1
        said = parse_qs(received.body.decode())["q"][0]
        words = ["Message ", str(self.counts[session]), " was", ": ", said]
        events = [sse({"tool": "find_order", "args": {"about": said}}, "tool_call")]
        events += [*(sse({"delta": word}, "token") for word in words), sse("[DONE]")]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        response.set_cookie("chat", session)
        await response.prepare(received.raw)
        await response.write("".join(events).encode())
        await until_hung_up(received)
        return response

    @staticmethod
    def command(url):
        return f"curl -N {url}/stream -u desk:{KEY} -b 'chat=from-my-browser' --data-urlencode 'q=Hello there'"
