"""Whether a value looks as if it will be different next time. It goes by shape, so it can be wrong."""

import re
from collections.abc import Iterator
from typing import Any

# Longer texts are most likely a model's own words.
LONGEST_STEADY = 60
_CLOCK = re.compile(
    r"\b\d{4}[-/]\d\d?[-/]\d\d?|\b\d\d?[./-]\d\d?[./-]\d{4}\b|\b\d\d?:\d\d\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? \d\d?\b"
    r"|\b\d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"\d{5}|\b[A-Z]{2,5}[-#]\d{3}|\b(?=[a-zA-Z]{0,60}\d)(?=\d{0,60}[a-zA-Z])[a-zA-Z\d]{6}")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_CLOCK_NAMES = {"at", "date", "now", "time", "timestamp", "today", "ts"}
_CODE_NAMES = {"elapsed", "guid", "id", "ids", "latency", "nonce", "ref", "reference", "session", "token", "uuid"}


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value inside it, with the nearest name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, name)
    else:
        yield name, value


def _last_word(name: str) -> str:
    return "".join(_WORDS.findall(name)[-1:]).lower()


def _is_word_or_number(value: Any) -> bool:
    return value not in (None, "") and not isinstance(value, bool)


def is_time(value: Any, name: str = "") -> bool:
    if not _is_word_or_number(value):
        return False
    text = str(value)[:500]
    return bool(_CLOCK.search(text)) or (_last_word(name) in _CLOCK_NAMES and any(map(str.isdigit, text)))


def is_id(value: Any, name: str = "") -> bool:
    if not _is_word_or_number(value):
        return False
    if _last_word(name) in _CODE_NAMES:
        return True
    # A score or a duration has many decimals, and a price has two.
    return bool(_CODE.search(value[:500])) if isinstance(value, str) else abs(value) >= 1e6 or round(value, 2) != value


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and len(value) > LONGEST_STEADY
