"""Words that several reports share."""

import re
from typing import Any

from studio.lib.placeholders import spelt
from studio.lib.text import count, printable, storable

# XML refuses these, and a terminal obeys some.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def legible(text: str) -> str:
    """Control characters spelt out. Tabs and line breaks stay."""
    if text.isprintable():
        return text
    return storable(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def one_line(text: str, length: int) -> str:
    line = re.sub(r"\s*\n\s*", " ", text[: length + 1])
    return printable(line[:length]) + ("…" if len(text) > length else "")


def counts(report: dict[str, Any]) -> str:
    return f"{report['passed']:,} passed, {report['failed']:,} failed, {count(report['errors'], 'error')}"


def named(values: dict[str, Any]) -> list[str]:
    """A row's values, or a run's labels."""
    return [f"{name}: {spelt(value)}" for name, value in values.items()]
