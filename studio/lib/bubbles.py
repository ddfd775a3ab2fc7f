"""A message as HTML, with some of its words marked. Everything that goes in is escaped."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from django.utils.safestring import SafeString

from studio.lib.display import lost_words
from studio.lib.markdown import Stretch, layout
from studio.lib.text import unix_lines

_LONG_CHARACTERS, _LONG_LINES = 1000, 20

Spans = list[tuple[int, int]]


class Bubble(NamedTuple):
    exact: SafeString
    # Empty without Markdown. The signs are in it, hidden, so that any selection is a piece of the exact text.
    formatted: SafeString
    hides_a_mark: bool
    if_long: SafeString


def if_long(text: str) -> SafeString:
    """The attributes of a box that scrolls by itself, so that what follows it stays near."""
    is_long = len(text) > _LONG_CHARACTERS or text.count("\n") > _LONG_LINES
    return SafeString(' data-long tabindex="0"' if is_long else "")


def _marked(text: str, spans: Spans, tag: str, start: int, end: int) -> str:
    pieces = []
    for number in range(bisect_right(spans, start, key=itemgetter(1)), len(spans)):
        first, last = max(spans[number][0], start), min(spans[number][1], end)
        if first >= end:
            break
        pieces += [html.escape(text[start:first]), f"<{tag}>{html.escape(text[first:last])}</{tag}>"]
        start = last
    return "".join(pieces) + html.escape(text[start:end])


def _bubble(text: str, spans: Spans, tag: str) -> Bubble:
    parts, pieces = layout(text), []
    shown = bytearray(len(text))
    for part in parts:
        if not isinstance(part, Stretch):
            pieces.append(part)
        elif part.is_shown:
            pieces.append(_marked(text, spans, tag, part.start, part.end))
            shown[part.start : part.end] = b"\1" * (part.end - part.start)
        else:
            # In a bdi, a link's address has no say in which way its paragraph runs.
            pieces.append(f"<bdi hidden>{html.escape(text[part.start : part.end])}</bdi>")
    return Bubble(
        SafeString(_marked(text, spans, tag, 0, len(text))),
        SafeString("".join(pieces)),
        bool(parts) and any(1 not in shown[start:end] for start, end in spans),
        if_long(text),
    )


def _quoted(text: str, quotes: Iterable[str] | None) -> Spans:
    # A quote may run over several messages, so each of its lines is looked for.
    lines = {line for quote in quotes or () for line in unix_lines(quote).split("\n") if line.strip()}
    pattern = "|".join(map(re.escape, sorted(lines, key=len, reverse=True)))
    return [found.span() for found in re.finditer(pattern, text)] if lines else []


def highlight(text: str, quotes: Iterable[str] | None) -> SafeString:
    return SafeString(_marked(text, _quoted(text, quotes), "mark", 0, len(text)))


def with_quotes(text: str, quotes: Iterable[str] | None) -> Bubble:
    text = unix_lines(text)
    return _bubble(text, _quoted(text, quotes), "mark")


def with_what_went(before: str, after: str) -> Bubble:
    """The first text, with the words marked that the second lacks."""
    before = unix_lines(before)
    return _bubble(before, list(lost_words(before, unix_lines(after))), "del")
