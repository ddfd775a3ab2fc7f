"""Reads one turn out of a graph's state, which holds the whole conversation."""

from typing import Any

from studio.bots.connectors.common.interrupts import show_question
from studio.bots.connectors.common.reading import (
    ReportedError,
    is_stream,
    json_object,
    optional,
    result_in,
    typed,
    words_in,
)
from studio.bots.connectors.http.contract import read_tool_call
from studio.lib.conversation import Reply, ToolCall, fingerprint
from studio.lib.streams import sse_events

Values = dict[str, Any]
Message = dict[str, Any]


def values_in_answer(answer: str) -> Values:
    values = json_object(answer)
    if "__error__" in values:
        raise ReportedError(values["__error__"])
    return values


def ends_on_a_call(values: Values) -> bool:
    """The only sign, in a run's answer, of a breakpoint before the graph's tools."""
    last = optional(list, values.get("messages"))[-1:]
    return not values.get("__interrupt__") and any(message.get("tool_calls") for message in last)


def nodes_in(stream: str) -> list[str]:
    if not is_stream(stream):
        raise TypeError
    nodes: list[str] = []
    for event in sse_events(stream):
        if event.event == "error":
            raise ReportedError(json_object(event.data))
        if event.event == "updates":
            nodes += (name for name in json_object(event.data) if not name.startswith("__"))
    if not nodes and "__interrupt__" not in stream:
        raise ValueError("the stream was cut short, before any node had run")
    return nodes


def values_in_thread(answer: str) -> Values:
    """A stream has no last event. That the run is over shows in the thread, which then has no next node."""
    thread = json_object(answer)
    interrupts = [interrupt for task in optional(list, thread.get("tasks")) for interrupt in task["interrupts"]]
    if thread["next"] and not interrupts:
        raise ValueError(f"the run stopped short of the node {thread['next'][0]}")
    return typed(dict, thread["values"]) | {"__interrupt__": interrupts}


def read_state(values: Values, message_id: str | None, notes: dict[str, Any]) -> Reply:
    """`message_id` is None for an answer to an interrupt. Keeps in `notes` what the next turn needs."""
    reply = Reply(slots={key: value for key, value in values.items() if key != "messages" and key[:2] != "__"})
    calls: list[tuple[Any, ToolCall]] = []
    events = []
    messages = typed(list, values["messages"])
    keys = [message.get("id") or fingerprint([place, message]) for place, message in enumerate(messages)]
    for message in _new(messages, keys, message_id, notes.get("seen", [])):
        kind = message.get("type") or message["role"]
        if kind in ("ai", "assistant", "AIMessageChunk"):
            reply.texts += filter(str.strip, [words_in(message.get("content"))])
            for call in optional(list, message.get("tool_calls")) + optional(list, message.get("invalid_tool_calls")):
                function = call.get("function") or {"name": call["name"], "arguments": call.get("args")}
                calls.append((call.get("id"), read_tool_call(function)))
        elif kind == "tool":
            result = result_in(message.get("content"))
            if asked := dict(calls).get(message.get("tool_call_id")):
                asked["result"] = result
            else:
                # The call was made in an earlier turn, and waited for approval.
                events.append({"type": "tool_result", "name": message.get("name"), "result": result})
            if message.get("status") == "error":
                events.append({"type": "tool_error", "name": message.get("name")})
    interrupts = optional(list, values.get("__interrupt__"))
    for interrupt in interrupts:
        show_question(reply, interrupt["value"])
        events.append({"type": "interrupt", "value": interrupt["value"]})
    reply.tool_calls, reply.events = [call for _, call in calls], events
    notes["seen"] = keys
    notes["interrupts"] = {str(each.get("id")): each.get("response_schema") for each in interrupts}
    return reply


def _new(messages: list[Message], keys: list[Any], message_id: str | None, seen: list[Any]) -> list[Message]:
    if message_id in keys:
        return messages[keys.index(message_id) + 1 :]
    # After an interrupt, or in a graph that trims or replaces its messages. One without an id may be said anew.
    is_replaced = message_id is not None
    pairs = zip(messages, keys, strict=True)
    return [message for message, key in pairs if key not in seen or (is_replaced and not message.get("id"))]
