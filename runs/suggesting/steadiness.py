"""Whether a value can be expected again, and how to write it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from conditions.values import matches, spelt
from runs.suggesting.looks import is_id, is_prose, is_time, leaves
from studio.lib.conversation import fingerprint
from studio.lib.masking import MASK
from studio.lib.placeholders import Given, names_in, placeholder
from studio.lib.text import normalise


class UnsteadyError(Exception):
    """The message goes on from "it", as in "looks like an id"."""


class Seen(NamedTuple):
    """A value now, at earlier times (newest first) and in the test's other rows."""

    name: str
    value: Any
    earlier: Sequence[Any] = ()
    other_rows: Sequence[Any] = ()

    def inside(self, key: str) -> "Seen":
        def within(values: Sequence[Any]) -> list[Any]:
            return [value.get(key) for value in values if isinstance(value, dict)]

        return Seen(key, self.value[key], within(self.earlier), within(self.other_rows))


@dataclass
class Steadiness:
    # The user's messages and all else that the test gives the bot, as written: with its {{ names }}.
    told: str
    spans_days: bool = False
    # The test's variables, and the cells of the row that was played.
    given: Given = field(default_factory=dict)
    has_rows: bool = False

    def expected(self, seen: Seen) -> Any:
        """The value as a condition should hold it. Raises UnsteadyError."""
        text = spelt(seen.value)
        if MASK in text or "\ufffd" in text or "\u2400" in text:
            raise UnsteadyError("holds a secret or a broken character")
        if name := self._variable(seen):
            return placeholder(name)
        if self.given and any(names_in(seen.value)):
            raise UnsteadyError("would be read as a variable")
        if not self._is_told(seen.value):
            self._refuse_unsteady(seen)
        if any(not matches(seen.value, other) for other in seen.other_rows):
            raise UnsteadyError("differs from row to row")
        return seen.value

    def _variable(self, seen: Seen) -> str | None:
        """Only one that reaches the bot or has the value's own name. Any other would be equal by chance."""
        said = {*names_in(self.told), seen.name}
        equal = [name for name, value in self.given.items() if name in said and matches(value, seen.value)]
        return seen.name if seen.name in equal else next(iter(equal), None)

    def _is_told(self, value: Any) -> bool:
        told = normalise(self.told, ignore_case=True)
        texts = [normalise(spelt(leaf), ignore_case=True) for _, leaf in leaves(value)]
        return bool(texts) and all(
            text and text in told and re.search(rf"(?<![0-9a-z]){re.escape(text)}(?![0-9a-z])", told) for text in texts
        )

    def _refuse_unsteady(self, seen: Seen) -> None:
        if self.has_rows and not seen.other_rows:
            raise UnsteadyError("may differ from row to row")
        values = [fingerprint(value) for value in (seen.value, *seen.earlier)]
        changes = [newer != older for newer, older in pairwise(values)]
        # One change, with the new value repeated since, is a bot that was changed.
        if sum(changes) > 1 or changes[:1] == [True]:
            raise UnsteadyError("has differed between runs")
        inside = list(leaves(seen.value, seen.name))
        if (any(changes) or not (changes and self.spans_days)) and any(is_time(v, name) for name, v in inside):
            raise UnsteadyError("looks like a date or a time")
        if not changes and any(is_id(value, name) and not is_time(value, name) for name, value in inside):
            raise UnsteadyError("looks like an id or a measurement")
        if not changes and any(is_prose(value) for _, value in inside):
            raise UnsteadyError("looks like the bot’s own wording")
