"""Puts values where `{{ name }}` stands. They go in as data, in one pass: no template engine sees them."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote_plus

from studio.lib.text import read_cell

PLACEHOLDER = re.compile(r"\{\{\s*([^\s{}]+)\s*\}\}")
SECRET = "secret."
# By name. A pair whose whole value is None is left out, as a session id is before the bot has given one.
Values = Mapping[str, Any]


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def names_in(template: str) -> set[str]:
    return set(PLACEHOLDER.findall(template))


@lru_cache(maxsize=1000)
def _alone(template: str) -> str | None:
    found = PLACEHOLDER.fullmatch(template)
    return found[1] if found else None


def is_left_out(template: Any, values: Values) -> bool:
    name = _alone(template) if isinstance(template, str) else None
    return name is not None and values[name] is None


def fill_text(template: str, values: Values, escape: Callable[[str], str] = str) -> str:
    def spelt(found: re.Match[str]) -> str:
        value = values[found[1]]
        return escape("" if value is None else value if isinstance(value, str) else json.dumps(value))

    return PLACEHOLDER.sub(spelt, template)


def fill_json(template: Any, values: Values) -> Any:
    """A placeholder that stands alone keeps its value's type. As an item of a list, a list is spliced in."""
    if isinstance(template, str):
        return values[name] if (name := _alone(template)) else fill_text(template, values)
    if isinstance(template, dict):
        return {key: fill_json(item, values) for key, item in template.items() if not is_left_out(item, values)}
    if isinstance(template, list):
        filled = []
        for item in template:
            if not is_left_out(item, values):
                value = fill_json(item, values)
                filled += value if isinstance(item, str) and isinstance(value, list) else [value]
        return filled
    return template


def _escaped(text: str) -> str:
    return quote(text, safe="", errors="replace")


def fill_pairs(template: str, values: Values) -> str:
    """A form or a query."""

    def fill(pair: str) -> str:
        name, _, value = pair.partition("=")
        if "{{" in value and (inner := json_in_pair(value)) is not None:
            return f"{name}={_escaped(json.dumps(fill_json(inner, values), ensure_ascii=False))}"
        return fill_text(pair, values, _escaped)

    return "&".join(fill(pair) for pair in template.split("&") if not is_left_out(pair.partition("=")[2], values))


def json_in_pair(value: str) -> Any:
    """The object or list in a field such as payload={"text": "{{message}}"}, or None."""
    inner = read_cell(unquote_plus(value))
    return inner if isinstance(inner, dict | list) else None


def as_pair_value(inner: Any) -> str:
    """The way back, with placeholders left as they are."""
    return quote(json.dumps(inner, ensure_ascii=False, separators=(",", ":")), safe='{}[]":,')


def fill_url(template: str, values: Values) -> str:
    def step(text: str) -> str:
        if not text.strip("."):
            raise ValueError("a value in the path of its address is empty, or nothing but dots")
        return _escaped(text)

    path, _, query = template.partition("?")
    return "?".join(filter(None, [fill_text(path, values, step), fill_pairs(query, values)]))
