"""Text as HTML that shows what differs. Everything that goes in is escaped."""

import html
import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from studio.lib.text import is_invisible

# Matching is quadratic; past this many words, all between the common start and end is marked.
_MOST_WORDS = 1500
_SIGNS = {"\n": "↵", "\t": "⇥", " ": "·"}
_WORDS = re.compile(r"\w+|.", re.DOTALL)
_EMOJI = "[\u2190-\u2bff\U0001f000-\U0001faff]"
# Joiners and selectors that shape an emoji are seen in its picture.
_WITHIN_EMOJI = re.compile(f"(?<={_EMOJI})(\ufe0f?\u200d(?={_EMOJI})|\ufe0f)")
_STYLES = {
    "": "%s ",
    "code": '<code dir="auto">%s</code> ',
    "name": "<strong>%s</strong> ",
    "quote": '<q dir="auto">%s</q> ',
    "note": '<span class="chip">%s</span> ',
}


@lru_cache(256)
def _sign(character: str) -> str:
    name = unicodedata.name(character, {"\n": "line break", "\t": "tab"}.get(character, "control character")).lower()
    sign = _SIGNS.get(character) or ("NBSP" if character == "\xa0" else f"U+{ord(character):04X}")
    span = format_html('<span class="unseen" title="{}">{}</span>', name, sign)
    return span + "\n" if character == "\n" else span


def visible(text: str, spaces: bool = False) -> SafeString:
    """Invisible characters, and spaces at either end, as signs."""
    start, end = len(text) - len(text.lstrip(" ")), len(text.rstrip(" "))
    if text.isascii() and text.isprintable() and (start, end) == (0, len(text)) and not spaces:
        return SafeString(html.escape(text))
    shown = {ord(c): _sign(c) if is_invisible(c) or (spaces and c == " ") else html.escape(c) for c in set(text)}
    inner = text[start:end]
    pieces = _WITHIN_EMOJI.split(inner)
    pieces[::2] = [piece.translate(shown) for piece in pieces[::2]]
    return mark_safe(_sign(" ") * start + "".join(pieces) + _sign(" ") * (len(text) - start - len(inner)))


def _stretches(before: str, after: str) -> Iterator[tuple[bool, str, str]]:
    """Pieces of both texts, and whether they are the same."""
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    start, end = "".join(old[:head]), "".join(old[len(old) - tail :])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    yield True, start, start
    if max(len(old), len(new)) > _MOST_WORDS:
        yield False, "".join(old), "".join(new)
    else:
        # As junk, spaces and punctuation only extend a match, so unrelated texts are not shredded.
        for kind, a, b, c, d in SequenceMatcher(lambda word: not word.isalnum(), old, new, False).get_opcodes():
            yield kind == "equal", "".join(old[a:b]), "".join(new[c:d])
    yield True, end, end


def _changed(tag: str, text: str) -> str:
    return f"<{tag}>{visible(text, spaces=not text.strip())}</{tag}>" if text else ""


def side_by_side(expected: str, actual: str) -> tuple[SafeString, SafeString]:
    left, right = [], []
    for same, old, new in _stretches(expected, actual):
        left.append(escape(old) if same else _changed("del", old))
        right.append(escape(new) if same else _changed("ins", new))
    return mark_safe("".join(left)), mark_safe("".join(right))


def changes(before: str, after: str) -> SafeString:
    """One text with what was taken out and put in."""
    pieces = (
        escape(old) if same else "".join(f"<{t}>{escape(x)}</{t}>" for t, x in (("del", old), ("ins", new)) if x)
        for same, old, new in _stretches(before, after)
    )
    return mark_safe("".join(pieces))


def lost_words(before: str, after: str) -> Iterator[tuple[int, int]]:
    """Where the first text has words that the second lacks."""
    at = 0
    for same, old, _ in _stretches(before, after):
        if old and not same:
            yield at, at + len(old)
        at += len(old)


def sentence(spec: Any, is_simulated: object, version: int | None) -> SafeString:
    """A condition in words. A report has tens of thousands, too many for a loop in a template."""
    pieces = [
        _STYLES[style] % ((visible(text) or "(empty)") if style == "code" else html.escape(text))
        for text, style in (spec.phrases if spec else ())
    ]
    if is_simulated and spec and spec.is_at_end:
        pieces.append(f'<span class="chip" title="Checked at the end">{html.escape(spec.reach_in_words)}</span> ')
    if version:
        pieces.append(f'<span class="chip">version {html.escape(str(version))}</span>')
    return SafeString(f'<span class="sentence">{"".join(pieces)}</span>')
