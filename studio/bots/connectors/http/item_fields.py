"""Where a tool call, a button or an event has its name and its other fields."""

from typing import Any

from studio.lib.json_paths import children, spell, walk

# The settings whose paths start at an item, and the part that the item belongs to.
FIELDS = {
    "tool_name": "tool_calls",
    "tool_arguments": "tool_calls",
    "tool_result": "tool_calls",
    "tool_id": "tool_calls",
    "button_title": "buttons",
    "button_payload": "buttons",
    "event_type": "events",
    "event_name": "events",
}
_LIKELY_KEYS = {
    "tool_name": ("name", "tool_name", "toolname", "toolcallname", "tool", "function", "action"),
    "tool_arguments": ("arguments", "args", "input", "tool_input", "parameters", "params"),
    "tool_result": ("result", "output", "observation"),
    "tool_id": ("index", "toolcallid", "tool_call_id", "call_id", "id"),
    "button_title": ("title", "label", "text", "name", "caption"),
    "button_payload": ("payload", "value", "postback", "action", "url"),
    "event_type": ("type", "event", "kind"),
    "event_name": ("name", "displayname", "intent"),
}
# For a part of which no item has been seen: the keys that could hardly mean anything else.
UNSEEN = {
    "tool_name": "$['name','tool','tool_name','toolName']",
    "tool_arguments": "$['arguments','args','input','parameters','params']",
    "button_title": "$['title','label','text']",
}
_SHAPES = {"tool_name": str, "tool_arguments": dict}
_NO_NAME = ("type", "kind", "status", "state")


def likely_path(target: str, items: list[Any]) -> str | None:
    keys, must_be_text = _LIKELY_KEYS[target], target.endswith(("name", "title", "type"))
    likely = [
        (len(location), keys.index(key), spell(location))
        for item in items
        for location, value in walk(item)
        if 0 < len(location) < 3
        and (key := str(location[-1]).lower()) in keys
        and (isinstance(value, str) or not must_be_text)
        and (len(location) == 1 or str(location[0]).lower() not in _LIKELY_KEYS["tool_arguments"])
    ]
    return min(likely)[2] if likely else _by_shape(target, items)


def _by_shape(target: str, items: list[Any]) -> str | None:
    """Of a call with keys of its own, the only text is its name and the only object its arguments."""
    others = {*_NO_NAME, *_LIKELY_KEYS["tool_id"], *_LIKELY_KEYS["tool_result"], *_LIKELY_KEYS["tool_name"]}
    keys = {
        key
        for item in items
        for key, value in children(item)
        if type(value) is _SHAPES.get(target) and isinstance(key, str) and key.lower() not in others
    }
    return spell((keys.pop(),)) if len(keys) == 1 else None
