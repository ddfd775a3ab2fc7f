"""Answers in each protocol's shape, as its real server gives them."""

import json
import time
import uuid

from tests.bots.connectors.support import raw_stream, refusal, sse, sse_text


def openai_answer(text=None, calls=(), stop=None, stream=False):
    """Each call is a name and its arguments as text."""
    stop = stop or ("tool_calls" if calls else "stop")
    asked = [{"id": f"id-{name}", "type": "function", "function": {"name": name, "arguments": a}} for name, a in calls]
    if not stream:
        message = {"role": "assistant", "content": text, **({"tool_calls": asked} if asked else {})}
        return {"choices": [{"index": 0, "message": message, "finish_reason": stop}]}
    deltas = [{"role": "assistant", "content": None}, *({"content": letter} for letter in text or "")]
    for index, call in enumerate(asked):
        deltas.append({"tool_calls": [call | {"index": index, "function": {"name": call["function"]["name"]}}]})
        pieces = call["function"]["arguments"]
        deltas += ({"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces)
    return sse(*map(chunk, deltas), chunk({}, stop), {"choices": [], "usage": {}}, "[DONE]")


def chunk(delta, stop=None):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]}


def anthropic_answer(text=None, calls=(), stop=None, stream=False, blocks=()):
    blocks = [*blocks, *([{"type": "text", "text": text}] if text is not None else [])]
    blocks += ({"type": "tool_use", "id": f"id-{name}", "name": name, "input": json.loads(a)} for name, a in calls)
    stop = stop or ("tool_use" if calls else "end_turn")
    if not stream:
        return {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop}
    events = anthropic_events(blocks, stop)
    return raw_stream("".join(f"event: {event['type']}\n{sse_text(event)}" for event in events))


def anthropic_events(blocks, stop):
    yield {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": {"output_tokens": 0}}}
    yield {"type": "ping"}
    for index, block in enumerate(blocks):
        empty = {key: type(block[key])() for key in ("text", "thinking", "signature", "input") if key in block}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        arguments = json.dumps(block["input"]) if block.get("input") else ""
        deltas = [{"type": f"{key}_delta", key: piece} for key in ("text", "thinking") for piece in block.get(key, "")]
        deltas += [{"type": "input_json_delta", "partial_json": piece} for piece in arguments]
        deltas += [{"type": "signature_delta", "signature": block["signature"]}] if "signature" in block else []
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 9}}
    yield {"type": "message_stop"}


def agui_run(*events, **outcome):
    finished = {"type": "RUN_FINISHED", "outcome": outcome or {"type": "success"}}
    return sse(*(event | {"timestamp": time.time_ns()} for event in [{"type": "RUN_STARTED"}, *events, finished]))


def agui_text(*pieces, role="assistant"):
    key = {"messageId": str(uuid.uuid4())}
    contents = [{"type": "TEXT_MESSAGE_CONTENT", **key, "delta": piece} for piece in pieces]
    return [{"type": "TEXT_MESSAGE_START", **key, "role": role}, *contents, {"type": "TEXT_MESSAGE_END", **key}]


def agui_call(name, *pieces, result=None):
    empty, key = agui_text(), {"toolCallId": f"id-{name}"}
    start = {"type": "TOOL_CALL_START", **key, "toolCallName": name, "parentMessageId": empty[0]["messageId"]}
    arguments = [{"type": "TOOL_CALL_ARGS", **key, "delta": piece} for piece in pieces]
    answered = [{"type": "TOOL_CALL_RESULT", **key, "messageId": "m-result", "content": result}] if result else []
    return [*empty, start, *arguments, {"type": "TOOL_CALL_END", **key}, *answered]


def action(name):
    return {"event": "action", "name": name}


def slot(name, value):
    return {"event": "slot", "name": name, "value": value}


def utter(text, response=None):
    return {"event": "bot", "text": text, "metadata": {"utter_action": response} if response else {}}


class Rasa:
    """`script` gives the events that follow each message."""

    def __init__(self, script, token=None, keeps_metadata=True):
        self.script, self.token, self.keeps_metadata = script, token, keeps_metadata
        self.trackers = {}

    def __call__(self, received):
        if received.path.endswith("/webhook"):
            return self.hear(**received.json)
        if received.query.get("token") != self.token:
            return refusal(401, {"status": "failure", "message": "User is not authenticated.", "code": 401})
        events = self.trackers.setdefault(received.path.split("/conversations/")[1].split("/")[0], [])
        events += received.json if received.method == "POST" else []
        slots = unset = {"city": None, "guests": None, "tier": "basic", "session_started_metadata": None}
        for event in events:
            if event["event"] == "restart":
                slots = unset
            elif event["event"] == "slot" and event["name"] in slots:
                slots = slots | {event["name"]: event["value"]}
        restarts = [index for index, event in enumerate(events) if event["event"] == "restart"]
        start = restarts[-1] if restarts and received.query.get("include_events") != "ALL" else 0
        return {"slots": slots, "events": events[start:], "latest_message": {"intent": {}, "text": None}}

    def hear(self, sender, message, metadata):
        events = self.trackers.setdefault(sender, [])
        opening = [] if events else [action("action_session_start"), slot("session_started_metadata", metadata)]
        understood = {"intent": {"name": message.split()[0], "confidence": 0.80039}, "message_id": uuid.uuid4().hex}
        said = {"event": "user", "text": message, "parse_data": understood, "message_id": uuid.uuid4().hex}
        said["metadata"] = metadata if self.keeps_metadata else {}
        turn = [said, {"event": "user_featurization"}, *self.script[message], action("action_listen")]
        events += (event | {"timestamp": time.time()} for event in opening + turn)
        return [{"recipient_id": sender, **item} for event in turn if event["event"] == "bot" for item in _sent(event)]


def _sent(uttered):
    """The REST channel splits a text at its blank lines, unless it has buttons."""
    if buttons := uttered.get("data", {}).get("buttons"):
        return [{"text": uttered["text"], "buttons": buttons}]
    return [{"text": part} for part in uttered["text"].split("\n\n")]


def ai(content, **more):
    return {"type": "ai", "content": content, "id": str(uuid.uuid4()), "tool_calls": [], **more}


class Graph:
    """`script` gives the update to the state that follows each message, or each answer to an interrupt."""

    def __init__(self, script):
        self.script = script
        self.threads = {}

    def __call__(self, received):
        if received.path == "/threads":
            self.threads[key := str(uuid.uuid4())] = {"messages": []}
            return {"thread_id": key}
        state, request = self.threads[received.path.split("/")[2]], received.json
        given = request.get("input", {"messages": []})
        state |= {key: value for key, value in given.items() if key in ("city", "name")}
        state["messages"] += ({"type": "human", "id": m["id"], "content": m["content"]} for m in given["messages"])
        update = dict(self.script[given["messages"][0]["content"] if "input" in request else "(resume)"])
        state["messages"] += update.pop("messages", [])
        state |= {key: value for key, value in update.items() if not key.startswith("__")}
        return update if "__error__" in update else state | update


def booking_bot(kind):
    """A handler that answers "book" with a call of book_table, the slot city where there are slots, and "Booked."."""
    if kind == "rasa":
        return Rasa({"book": [action("book_table"), slot("city", "Berlin"), utter("Booked.")]})
    if kind == "langgraph":
        call = ai("", tool_calls=[{"name": "book_table", "args": {}, "id": "c1"}])
        return Graph({"book": {"city": "Berlin", "messages": [call, ai("Booked.")]}})
    if kind == "ag-ui":
        state = {"type": "STATE_SNAPSHOT", "snapshot": {"city": "Berlin"}}
        return lambda _: agui_run(*agui_call("book_table", "{}", result="B-1"), state, *agui_text("Booked."))
    answer = openai_answer if kind == "openai" else anthropic_answer
    return lambda got: answer(calls=[("book_table", "{}")]) if len(got.json["messages"]) == 1 else answer("Booked.")
