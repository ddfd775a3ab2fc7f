"""How an expected value is compared with a slot or an argument."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from conditions.verdicts import Comparison
from studio.lib.placeholders import spelt as spelt
from studio.lib.text import normalise, quoted
from studio.lib.words import in_a_sentence, in_words

MISSING: Any = object()

TYPE_NAMES = {bool: "yes or no", int: "number", float: "number", str: "text", list: "list", dict: "named values"}
_JSON_LITERAL = re.compile(r"true|false|-?(0|[1-9][0-9]{0,3999})(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_NUMERIC_TEXT = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def type_name(value: Any) -> str:
    return TYPE_NAMES.get(type(value), "")


def described(value: Any) -> str:
    if value is MISSING:
        return "missing"
    if value is None or isinstance(value, dict | list):
        return in_a_sentence(value)
    return f"{quoted(value)} ({type_name(value)})"


def _beside_its_type(value: Any) -> str:
    return value if isinstance(value, str) else in_words(value)


def compared(expected: Any, actual: Any, label: str = "", *, alike: bool = True) -> Comparison:
    if expected is MISSING:
        return Comparison("", _beside_its_type(actual), label, "absent", alike=False)
    wanted = _beside_its_type(expected)
    if actual is MISSING:
        return Comparison(wanted, "", label, type_name(expected), "not set", alike=False)
    return Comparison(wanted, _beside_its_type(actual), label, type_name(expected), type_name(actual), alike)


def as_number(value: Any) -> Decimal | None:
    """The number that a number or numeric text stands for."""
    text = value.strip() if isinstance(value, str) else repr(value)
    try:
        return Decimal(text) if _NUMERIC_TEXT.fullmatch(text) else None
    except InvalidOperation:
        return None


def _same_scalar(expected: Any, actual: Any) -> bool:
    if isinstance(expected, str):
        if isinstance(actual, str):
            return expected == actual or normalise(expected) == normalise(actual)
        if not _JSON_LITERAL.fullmatch(expected):
            return False
        expected = json.loads(expected)
    return type_name(expected) == type_name(actual) and bool(expected == actual)


def differences(expected: Any, actual: Any, *, more_keys: bool, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each place where the two differ: its path, the expected value and the actual one."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        wanted, found = _by_normal_key(expected), _by_normal_key(actual)
        for key in wanted if more_keys else wanted | found:
            inner = f"{path}.{key}" if path else key
            yield from differences(wanted.get(key, MISSING), found.get(key, MISSING), more_keys=more_keys, path=inner)
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (wanted_item, found_item) in enumerate(zip(expected, actual, strict=True)):
            yield from differences(wanted_item, found_item, more_keys=more_keys, path=f"{path}[{index}]")
    elif isinstance(expected, dict | list) or not _same_scalar(expected, actual):
        yield path, expected, actual


def _by_normal_key(values: dict[str, Any]) -> dict[str, Any]:
    return {key if key.isascii() else normalise(key): value for key, value in values.items()}


def matches(expected: Any, actual: Any) -> bool:
    if isinstance(expected, str):
        return _same_scalar(expected, actual)
    return next(differences(expected, actual, more_keys=False), None) is None


def look_up(slots: dict[str, Any], name: str) -> Any:
    """The value under a key, or else at a dotted path. None if there is none."""
    if name in slots:
        return slots[name]
    name = normalise(name)
    found: Any = _by_normal_key(slots)
    if name in found:
        return found[name]
    for step in name.split("."):
        if isinstance(found, list) and re.fullmatch("[0-9]{1,9}", step) and int(step) < len(found):
            found = found[int(step)]
        elif isinstance(found, dict):
            found = _by_normal_key(found).get(step)
        else:
            return None
    return found


def listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names)) or "none"
