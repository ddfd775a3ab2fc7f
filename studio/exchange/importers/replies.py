"""The conditions that hold a bot to what it said in a conversation."""

from typing import Any


def reply_check(text: str, how: str) -> dict[str, Any]:
    if how == "meaning":
        return {"semantic": f"Does the reply say the same as this, in any words?\n{text}"}
    return {"exact": text, "trim": True}


def call_check(name: str, arguments: Any) -> dict[str, Any]:
    return {"tool": name, "arguments": arguments if isinstance(arguments, dict) else {}}
