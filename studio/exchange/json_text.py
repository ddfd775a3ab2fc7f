"""JSON, read so that a number keeps what was typed, and no key is lost to its twin."""

import json
from typing import Any

from studio.lib.spec import Unquoted
from studio.lib.text import parse_json


class UnreadableError(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    items = dict(pairs)
    if len(items) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise UnreadableError(f"The key “{key}” is there twice in one object.")
            seen.add(key)
    return items


def read_json(text: str) -> Any:
    try:
        return parse_json(
            text,
            object_pairs_hook=_unique_keys,
            parse_int=lambda typed: Unquoted(typed, int(typed)),
            parse_float=lambda typed: Unquoted(typed, float(typed)),
        )
    except json.JSONDecodeError as error:
        raise UnreadableError(f"This is not valid JSON. {error.msg}, at column {error.colno}.", error.lineno) from None
    except ValueError as error:
        raise UnreadableError(f"This JSON cannot be used: {error}.") from None
