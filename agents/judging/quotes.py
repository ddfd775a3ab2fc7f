"""Checks a judge's quote against the conversation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from studio.lib.conversation import Exchange
from studio.lib.markdown import as_read
from studio.lib.text import unix_lines

_APOSTROPHES = "'‘’"
_QUOTATION_MARKS = '"“”'
# Longer quotes must match exactly, which keeps the search for the others quick.
_MAX_LOOSE = 500


def find_quote(quote: str, conversation: Sequence[Exchange]) -> str:
    """The quoted words as the conversation has them, or "". Only spacing, typography and Markdown may differ."""
    quote = quote.strip()
    bare = quote.strip(_APOSTROPHES + _QUOTATION_MARKS).strip()
    if not bare:
        return ""
    for wanted in (quote, bare):
        if any(wanted in passage for passage in _passages(conversation)):
            return wanted
    if len(bare) > _MAX_LOOSE:
        return ""
    words = unicodedata.normalize("NFC", bare).split()
    pattern = re.compile(r"\s+".join("".join(map(_spellings, word)) for word in words))
    as_sent = (found[0] for passage in _passages(conversation) if (found := pattern.search(passage)))
    return next(as_sent, "") or next(_without_markdown(pattern, conversation), "")


def _without_markdown(pattern: re.Pattern[str], conversation: Sequence[Exchange]) -> Iterator[str]:
    """A model may quote a reply as it reads. The signs in and beside the words are put back."""
    for exchange in reversed(conversation):
        for text in map(unix_lines, exchange.reply.texts):
            words, places = as_read(text)
            if found := pattern.search(words):
                edges = [-1, *places, len(text)]
                yield text[edges[found.start()] + 1 : edges[found.end() + 1]].strip()


def _spellings(character: str) -> str:
    for alike in (_APOSTROPHES, _QUOTATION_MARKS):
        if character in alike:
            return f"[{alike}]"
    decomposed = unicodedata.normalize("NFD", character)
    return re.escape(character) if decomposed == character else f"(?:{re.escape(character)}|{re.escape(decomposed)})"


def _passages(conversation: Sequence[Exchange]) -> Iterator[str]:
    for exchange in reversed(conversation):
        reply = exchange.reply
        yield reply.text
        yield exchange.user
        yield from _texts([reply.buttons, reply.payloads, reply.images, reply.tool_calls, reply.slots, reply.events])


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
