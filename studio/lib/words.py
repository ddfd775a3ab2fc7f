"""Values and errors for people who do not program. The text "5" never reads like the number 5."""

import re
from typing import Any

from studio.lib.text import printable, quoted

# Text that would pass for another kind of value, or for none, without quotation marks.
_VALUE = r'-?[0-9][0-9.eE+-]*|true|false|nothing|no values|an empty list|a list of .*|".*'
_MISTAKABLE = re.compile(rf"{_VALUE}|[^\n]*: (?:{_VALUE}|\(.*)|", re.DOTALL)
_MISTAKABLE_NAME = re.compile(r'[:;] |["\\]')
_FIRST_SENTENCE = re.compile(r"(?:“[^“”]*”|[^“])*?\.(?=\s)")


def _name(name: str) -> str:
    return quoted(name) if _MISTAKABLE_NAME.search(name) else printable(name)


def in_words(value: Any) -> str:
    """Text is left as it is, unless it could be taken for something else."""
    if isinstance(value, str):
        return f'"{value}"' if _MISTAKABLE.fullmatch(value) else value
    if isinstance(value, dict) and value:
        return "; ".join([f"{_name(name)}: {in_a_sentence(item)}" for name, item in value.items()])
    return in_a_sentence(value)


def in_a_sentence(value: Any) -> str:
    """On one line, with text in quotation marks, and brackets round values that belong together."""
    if isinstance(value, dict):
        return f"({in_words(value)})" if value else "no values"
    if isinstance(value, list):
        items = [f"({in_a_sentence(item)})" if isinstance(item, list) else in_a_sentence(item) for item in value]
        return f"a list of {', '.join(items)}" if items else "an empty list"
    return "nothing" if value is None else quoted(value)


def split_after_sentence(message: str) -> tuple[str, str]:
    """Its first sentence, and the rest. A full stop in a quoted name ends none."""
    found = _FIRST_SENTENCE.match(message)
    return (found[0], message[found.end() :].lstrip()) if found else (message, "")
