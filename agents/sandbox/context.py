"""Turns a conversation into the plain data that a script reads."""

from typing import Any

from agents.sandbox.values import ScriptContext
from studio.lib.conversation import Reply, last_turn


def script_data(context: ScriptContext) -> dict[str, Any]:
    """A part that is None was not reported."""
    turns = []
    slots_before = context.seeded_slots
    for exchange in context.conversation:
        reply = exchange.reply
        turns.append(
            {
                "user": exchange.user,
                "replies": reply.texts,
                "images": reply.images,
                "payloads": reply.payloads,
                "slots": reply.slots,
                "tool_calls": reply.tool_calls,
                "events": _events(reply, slots_before),
                "buttons": reply.buttons,
            }
        )
        if reply.slots is not None:
            slots_before = reply.slots
    return {"turns": turns, "in_this_turn": len(last_turn(context.conversation)), "variables": context.variables}


def _events(reply: Reply, slots_before: dict[str, Any]) -> list[dict[str, Any]] | None:
    if reply.tool_calls is None and reply.events is None:
        return None
    own = list(reply.events or [])
    events: list[dict[str, Any]] = []
    for call in reply.tool_calls or []:
        # A bot may report a call both ways, and a script that counts calls must see it once.
        twin = next(
            (event for event in own if event.get("type") == "tool_call" and event.get("name") == call["name"]), {}
        )
        if twin:
            own.remove(twin)
        events.append({**twin, "type": "tool_call", **call})
    has_assignments = reply.reports_assignments or any(event.get("type") == "slot" for event in own)
    if reply.slots is not None and not has_assignments:
        events += [
            {"type": "slot", "name": name, "value": reply.slots.get(name)}
            for name in reply.slots | slots_before
            if not _same(reply.slots.get(name), slots_before.get(name))
        ]
    return events + own


def _same(one: Any, other: Any) -> bool:
    """As ==, except that true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(item, other[key]) for key, item in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
