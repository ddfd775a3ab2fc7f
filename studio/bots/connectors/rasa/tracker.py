"""What Rasa did in one turn, from its tracker. Timestamps and ids are left out, so that a turn reads the same twice."""

from collections.abc import Iterator
from typing import Any

from studio.bots.connectors.common.reading import optional, typed
from studio.bots.connectors.http.contract import read_arguments
from studio.bots.spec import BotError
from studio.lib.conversation import Reply, ToolCall

Event = dict[str, Any]
TURN_MARK = "turnproof_turn"
# It holds the first message's metadata, which is our own mark.
MARKED_SLOT = "session_started_metadata"
_HIDDEN_ACTIONS = (None, "action_listen", "action_session_start")
_BOOKKEEPING = ("user_featurization", "entities", "stack")
_NAME_KEYS = ("agent_id", "flow_id", "tool_name", "error_type")


def events_of_turn(events: list[Event], number: int, message: str) -> list[Event]:
    """From the turn's own user event on. Counting events would not do: a restart or a fallback drops some."""
    said = [index for index, event in enumerate(events) if event["event"] == "user"]
    marks = [optional(dict, events[index].get("metadata")).get(TURN_MARK) for index in said]
    if number in marks:
        return events[said[marks.index(number)] :]
    # A custom channel may drop the metadata.
    if not any(marks) and len(said) >= number and optional(str, events[said[-1]]["text"]).strip() == message.strip():
        return events[said[-1] :]
    raise BotError(
        "Rasa answered, but its tracker does not hold the message. It broke while handling it (see its log), "
        "or several Rasa servers are running without a shared tracker store."
    )


def add_doings(reply: Reply, slots: Any, events: list[Event], opening: list[Event]) -> None:
    if reply.is_silent and any(
        event["event"] == "bot" and optional(str, event.get("text")).strip() for event in events
    ):
        raise BotError("Rasa's tracker holds a reply that its webhook did not deliver. Use the REST channel.")
    reply.slots = {name: value for name, value in typed(dict, slots).items() if name != MARKED_SLOT}
    reply.tool_calls = [call for call in map(_as_call, events) if call]
    reply.events = list(_reported(events))
    reply.reports_assignments = True
    reply.opening_events = list(_reported(opening)) if opening else []
    written = [text for e in opening + events if e["event"] == "bot" and (text := optional(str, e.get("text")))]
    # What Rasa says as a session starts is not delivered if slots were set first.
    if written != reply.texts and (
        any("\n\n" in text for text in written) or any(e["event"] == "bot" for e in opening)
    ):
        reply.unsplit_texts = written


def _as_call(event: Event) -> ToolCall | None:
    match event["event"]:
        case "action" if event.get("name") not in _HIDDEN_ACTIONS:
            return ToolCall(name=typed(str, event["name"]), arguments=None)
        case "flow_started":
            return ToolCall(name=typed(str, event["flow_id"]), arguments=None)
        case "tool_executed" | "mcp_tool_executed":
            result = {"error": event.get("error_message")} if event.get("is_error") else event.get("result")
            arguments = read_arguments(event.get("arguments"))
            return ToolCall(name=typed(str, event["tool_name"]), arguments=arguments, result=result)
    return None


def _reported(events: list[Event]) -> Iterator[Event]:
    assigned: dict[Any, str] = {}
    for event, following in zip(events, [*events[1:], {"event": "action"}], strict=True):
        kind, name = typed(str, event["event"]), event.get("name")
        if kind == "user":
            yield from _understood(optional(dict, event.get("parse_data")))
        elif kind == "slot":
            # Forms repeat their slot events.
            if name != MARKED_SLOT and assigned.get(name) != (value := repr(event["value"])):
                assigned[typed(str, name)] = value
                yield {"type": "slot", "name": name, "value": event["value"]}
        elif kind == "action":
            if name not in _HIDDEN_ACTIONS:
                yield {"type": "action", "name": name}
                # The only trace of an action that crashed, or whose server is down. One that does nothing has it too.
                if following["event"] == "action":
                    yield {"type": "no_effect", "name": name}
        elif kind == "bot":
            if response := optional(dict, event.get("metadata")).get("utter_action"):
                yield {"type": "response", "name": response}
        elif kind == "active_loop":
            yield {"type": "form", "name": name} if name else {"type": "form_ended"}
        elif kind not in _BOOKKEEPING:
            names = [event[key] for key in _NAME_KEYS if event.get(key)]
            step = {"step_id": event["step_id"]} if event.get("step_id") else {}
            reported = {"type": kind, **({"name": names[0]} if names else {}), **step}
            if kind == "flow_started" and event.get("flow_id") == "pattern_clarification":
                yield from _clarification(reported, optional(dict, event.get("metadata")))
            else:
                yield reported


def _clarification(started: Event, offered: dict[str, Any]) -> Iterator[Event]:
    ids, names = (sorted(set(map(str, optional(list, offered.get(key))))) for key in ("clarification_ids", "names"))
    yield started | {"flow_ids": ids, "flow_names": names}
    yield from ({"type": "clarification_option", "name": flow} for flow in ids)


def _understood(parsed: dict[str, Any]) -> Iterator[Event]:
    """Not from `latest_message`, which a fallback empties."""
    intent = optional(dict, parsed.get("intent"))
    if intent.get("name"):
        yield {"type": "intent", "name": intent["name"], "confidence": round(intent.get("confidence") or 0, 3)}
    for entity in optional(list, parsed.get("entities")):
        yield {"type": "entity", "name": entity["entity"], "value": entity.get("value")}
