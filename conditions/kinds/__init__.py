"""The kinds of condition, in the order in which they are offered. docs/contributing.md shows how to add one."""

from typing import Any

from conditions.spec import ConditionSpec
from studio.lib.registry import Registry

_LISTED = [
    "utterance:Contains",
    "utterance:Exact",
    "utterance:Regex",
    "semantic:Semantic",
    "slot:Slot",
    "tool:Tool",
    "event:Event",
    "button:Button",
    "reply_time:ReplyTime",
    "judge:Judge",
    "script:Script",
]
KINDS: dict[str, type[ConditionSpec]] = dict(Registry(__name__, _LISTED))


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
