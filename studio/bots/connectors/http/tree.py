"""An answer as rows to click."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from studio.bots.connectors.http.pointing import Pointer, kind_of
from studio.lib.json_paths import Location, children, spell, walk
from studio.lib.text import count, quoted, shorten

TARGETS = {
    "replies": "Replies",
    "slots": "Slots",
    "tool_calls": "Tool calls",
    "tool_name": "Tool name",
    "tool_arguments": "Arguments",
    "buttons": "Buttons",
    "button_title": "Button title",
    "events": "Events",
    "event_name": "Event name",
    "session": "Session id",
    "error": "Error",
    "end": "End of stream",
}
MOST_ROWS = 400
_MOST_ALIKE = 3


@dataclass
class Row:
    depth: int
    key: str
    shown: str
    # Both are empty in a row that only says what is left out.
    path: str = ""
    pick: str = ""
    uses: tuple[str, ...] = ()


def rows_of(pointer: Pointer) -> list[Row]:
    uses: defaultdict[Location, list[str]] = defaultdict(list)
    for target, label in TARGETS.items():
        for location in pointer.chosen(target):
            uses[location].append(label)

    def rows(value: Any, at: Location) -> Iterator[Row]:
        key = "answer" if not at else f"#{at[-1] + 1}" if isinstance(at[-1], int) else shorten(at[-1], 60)
        yield Row(len(at), key, _summary(value), spell(at), json.dumps(at), tuple(uses.get(at, ())))
        inside, seen, left_out = children(value), Counter[Any](), 0
        for step, item in inside:
            if isinstance(step, int):
                shape = _shape(item, not at and pointer.mapping.is_stream)
                seen[shape] += 1
                if seen[shape] > _MOST_ALIKE and step < len(inside) - 1:
                    left_out += 1
                    continue
            yield from rows(item, (*at, step))
        if left_out:
            yield Row(len(at) + 1, "", f"and {left_out:,} more like these")

    shown = list(islice(rows(pointer.answer, ()), MOST_ROWS + 1))
    if len(shown) > MOST_ROWS:
        shown[-1] = Row(0, "", "The rest is not shown. Paths into it can be typed under “Reading the answer”.")
    return shown


def _shape(item: Any, is_piece: bool) -> Any:
    return kind_of(item, is_piece), frozenset(node.location for node in islice(walk(item), 50))


def _summary(value: Any) -> str:
    if isinstance(value, list):
        return count(len(value), "item")
    return count(len(value), "key") if isinstance(value, dict) else shorten(quoted(value), 120)
