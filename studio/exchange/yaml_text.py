"""YAML, read so that text keeps what was typed. PyYAML's loaders would make values of `no` and `0471`."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import yaml

from studio.exchange.json_text import UnreadableError
from studio.lib.spec import Place, Unquoted
from studio.lib.text import MAX_NESTING

MOST_ALIASED_VALUES = 1_000_000
_JSON_LITERAL = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,3999})(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")

# Gives the value of a scalar that has no quotes.
Resolver = Callable[[str], Any]


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _json_literal(typed: str) -> Any:
    return Unquoted(typed, json.loads(typed or "null")) if not typed or _JSON_LITERAL.fullmatch(typed) else typed


class _Reader:
    """Builds values from the parser's events, which come one at a time, so limits apply before any damage."""

    def __init__(self, text: str, lines: dict[Place, int] | None, resolve: Resolver = _json_literal) -> None:
        self.events: Iterator[Any] = iter(yaml.parse(text, yaml.CSafeLoader))
        self.lines, self.resolve = lines, resolve
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = self.aliased = self.deepest = 0

    def document(self) -> Any:
        found = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self.value(event, ())
                if not (isinstance(value, Unquoted) and not value.typed):
                    found.append(value)
                if len(found) > 1:
                    raise UnreadableError("A second document starts here. A file holds one.", _line(event))
        return found[0] if found else None

    def value(self, event: Any, place: Place) -> Any:
        if self.lines is not None:
            self.lines.setdefault(place, _line(event))
        if type(event) is yaml.ScalarEvent and not (event.tag or event.anchor):
            self.grow(1, len(place), event)
            return self.scalar(event)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, place)
        if event.tag and not (event.tag in _TEXT_TAGS and isinstance(event, yaml.ScalarEvent)):
            raise UnreadableError(f"“{event.tag}” reads as a YAML tag. If it is text, put it in quotes.", _line(event))
        before, deepest, self.deepest = self.values, self.deepest, len(place)
        self.grow(1, len(place), event)
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event)
        else:
            value = self.mapping(place) if isinstance(event, yaml.MappingStartEvent) else self.sequence(place)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before, self.deepest - len(place)
        self.deepest = max(deepest, self.deepest)
        return value

    def grow(self, values: int, depth: int, event: Any) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_NESTING:
            raise UnreadableError(f"This is nested more than {MAX_NESTING} levels deep.", _line(event))

    def alias(self, event: Any, place: Place) -> Any:
        if event.anchor not in self.anchors:
            raise UnreadableError(f"*{event.anchor} refers to nothing. If it is text, put it in quotes.", _line(event))
        value, size, height = self.anchors[event.anchor]
        self.grow(size, len(place) + height, event)
        self.aliased += size
        if self.aliased > MOST_ALIASED_VALUES:
            raise UnreadableError(f"Aliases expand to more than {MOST_ALIASED_VALUES:,} values.", _line(event))
        return value

    def scalar(self, event: Any) -> Any:
        # A long text counts for many values, or a few aliases of it could fill the memory.
        self.values += len(event.value) // 100
        return event.value if event.style or event.tag else self.resolve(event.value)

    def sequence(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self.value(event, (*place, len(items))))
        return items

    def mapping(self, place: Place) -> dict[str, Any]:
        items: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise UnreadableError("A key must be text. If a value starts with {{, put it in quotes.", _line(event))
            key = event.value
            if key in items:
                raise UnreadableError(f"The key “{key}” is there twice.", _line(event))
            if self.lines is not None:
                self.lines[*place, key] = _line(event)
            value = items[key] = self.value(next(self.events), (*place, key))
            if key == "<<" and not event.style:
                sources = value if isinstance(value, list) else [value]
                if all(isinstance(source, dict) for source in sources):
                    del items[key]
                    for source in sources:
                        merged = source | merged
        return merged | items if merged else items


def read_yaml(text: str, *, lines: dict[Place, int] | None = None, resolve: Resolver = _json_literal) -> Any:
    """`lines` is filled with the line of each setting."""
    try:
        return _Reader(text, lines, resolve).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        typed = text.split("\n")
        has_tab = line is not None and line <= len(typed) and re.match(r" *\t", typed[line - 1])
        cause = "it is indented with a tab, and YAML takes only spaces" if has_tab else error.problem
        raise UnreadableError(f"This is not valid YAML: {cause}.", line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise UnreadableError("This holds a control character, which YAML does not allow.", line) from None


def lines_of(text: str) -> dict[Place, int]:
    """The line of each setting, as far as the text reads as YAML. Only messages need it."""
    reader = _Reader(text, {})
    with suppress(yaml.YAMLError, UnreadableError):
        reader.document()
    return reader.lines or {}
