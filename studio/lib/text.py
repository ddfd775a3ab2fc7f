"""Comparing text, and showing it so that nothing in it is hidden."""

import json
import re
import unicodedata
from typing import Any

MAX_NESTING = 64
_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
# Beside what Python calls unprintable: joiners, fillers and variation selectors, which print as nothing.
_BLANK_BUT_PRINTABLE = re.compile("[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

# json.dumps would make an encoder at each call.
as_json = json.JSONEncoder(ensure_ascii=False).encode


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def normalise(text: str, *, ignore_case: bool = False) -> str:
    text = unicodedata.normalize("NFC", unix_lines(text))
    return unicodedata.normalize("NFC", text.casefold()) if ignore_case else text


def is_invisible(character: str) -> bool:
    return not character.isprintable() or bool(_BLANK_BUT_PRINTABLE.match(character))


def quoted(value: Any) -> str:
    """A value as JSON, with invisible characters spelt out."""
    return printable(as_json(value))


def printable(text: str) -> str:
    """One line that can neither hide anything nor drive a terminal."""
    if text.isprintable() and (text.isascii() or not _BLANK_BUT_PRINTABLE.search(text)):
        return text
    return "".join(json.dumps(c)[1:-1] if is_invisible(c) else c for c in text)


def is_storable(text: str) -> bool:
    return "\x00" not in text if text.isascii() else not _UNSTORABLE.search(text)


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no lone surrogates."""
    if is_storable(text):
        return text
    return _UNSTORABLE.sub(lambda found: "\u2400" if found[0] == "\x00" else "\ufffd", text)


def shorten(text: str, length: int) -> str:
    """Mask secrets first: half of a secret is no longer recognised as one."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def parse_json(text: str, **hooks: Any) -> Any:
    """json.loads, which raises ValueError too for nesting that later code could not walk."""
    try:
        value = json.loads(text, **hooks)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if text.count("[") + text.count("{") > MAX_NESTING:
        level: list[Any] = [[value]]
        for _ in range(MAX_NESTING + 1):
            level = [
                child
                for item in level
                for child in (item.values() if type(item) is dict else item)
                if type(child) is dict or type(child) is list
            ]
        if level:
            raise ValueError(_TOO_DEEP)
    return value


def read_cell(text: str) -> Any:
    """A JSON literal is that value, and anything else is text, as in a suite file."""
    try:
        return text if text.strip() in ("NaN", "Infinity", "-Infinity") else parse_json(text)
    except ValueError:
        return text


def write_cell(value: Any) -> str:
    return value if isinstance(value, str) and read_cell(value) == value else json.dumps(value, ensure_ascii=False)
