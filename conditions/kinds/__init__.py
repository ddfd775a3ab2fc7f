"""The kinds of condition. To add one, make a folder with its spec and `form.py`, and list it here."""

from typing import Any

from conditions.kinds.button import Button
from conditions.kinds.event import Event
from conditions.kinds.judge import Judge
from conditions.kinds.reply_time import ReplyTime
from conditions.kinds.script import Script
from conditions.kinds.semantic import Semantic
from conditions.kinds.slot import Slot
from conditions.kinds.tool import Tool
from conditions.kinds.utterance import Contains, Exact, Regex
from conditions.spec import ConditionSpec

KINDS: dict[str, type[ConditionSpec]] = {
    kind.key: kind for kind in (Contains, Exact, Regex, Semantic, Slot, Tool, Event, Button, ReplyTime, Judge, Script)
}


def read_condition(data: Any) -> ConditionSpec:
    if isinstance(data, ConditionSpec):
        return data
    keys = [key for key in data if key in KINDS] if isinstance(data, dict) else []
    if len(keys) > 1:
        raise ValueError(f"One condition has both {keys[0]} and {keys[1]}. Make it two conditions.")
    if not keys:
        found = f" This one has {', '.join(map(str, data))}." if isinstance(data, dict) and data else ""
        raise ValueError(f"A condition needs one of these keys: {', '.join(KINDS)}.{found}")
    return KINDS[keys[0]].model_validate(data)
