"""A condition made from one row's reply, turned into one that holds each row to its own values."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from studio.lib.placeholders import placeholder, spelt
from studio.suites.filling import Filling

# A value may be a part of these texts.
_TEXTS = ("contains", "exact", "semantic", "button")
# These are compared whole.
_VALUES = ("value", "arguments")


class Generaliser:
    def __init__(self, shown: Filling, rows: Sequence[Filling], said: Collection[str]) -> None:
        """`said` are the names in the test's messages. Of equal cells, one that is not said is the expected value."""
        cells = {name: spelt(shown.given[name]) for name in shown.columns if name in shown.given}
        self.cells = {
            name: cells[name]
            for name in sorted(cells, key=lambda name: name in said)
            # A column that is the same in every row gives no reason to think that it is meant.
            if cells[name].strip() and (len(rows) == 1 or any(spelt(r.given.get(name)) != cells[name] for r in rows))
        }
        self.used: dict[str, None] = {}

    def condition(self, data: dict[str, Any]) -> dict[str, Any]:
        if data.get("match") == "regex":
            return data
        texts = {key: self._text(data[key]) for key in _TEXTS if key in data}
        return data | texts | {key: self._value(data[key], data.get("slot")) for key in _VALUES if key in data}

    def _stand_in(self, text: str, key: str | None = None) -> str | None:
        if not (names := [name for name, cell in self.cells.items() if cell == text]):
            return None
        name = next((name for name in names if name == key), names[0])
        self.used[placeholder(name)] = None
        return placeholder(name)

    def _value(self, value: Any, key: str | None) -> Any:
        if isinstance(value, dict):
            return {name: self._value(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, key) for item in value]
        return value if value is None else self._stand_in(spelt(value), key) or value

    def _text(self, text: str) -> str:
        cells = "|".join(map(re.escape, sorted(self.cells.values(), key=len, reverse=True)))
        # Whole words and whole numbers only: 2 is not in 25 or 2.5.
        pattern = rf"(?<!\w)(?<!\d[.,:])(?:{cells})(?!\w|[.,:]\d)"
        return re.sub(pattern, lambda found: self._stand_in(found[0]) or found[0], text) if cells else text
