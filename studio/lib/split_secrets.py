"""Masks a secret that a stream spreads over several pieces, and leaves the stream in a shape that can still be read."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

Span = tuple[int, int]
Finder = Callable[[str], list[Span]]

_STREAM_START = re.compile(r"""\ufeff?\s*(?:(?:data|event|id|retry|\w)?:|\{[^\r\n]+[\r\n]\s*\{)""")
_LINE = re.compile(r"(?:(data|event|id|retry|\w): ?)?([^\r\n]+)")
# A text, which may be cut short, and the colon that makes it a key.
_TEXT = re.compile(r'"((?:[^"\\]|\\.)*+)"?(\s*:)?')
# What tells apart the messages or calls whose pieces come by turns.
_OWNER = re.compile(r'"(?:index|\w{0,20}(?:_id|Id|_index))"\s*:\s*([\w"-]{1,80})')


@dataclass
class _Piece:
    place: Span
    text: str
    is_json: bool
    # Its stretches that belong to a secret, and whether the secret starts there.
    cuts: set[tuple[int, int, bool]] = field(default_factory=set)

    def written(self, mask: str, as_ascii: bool) -> str:
        kept, position = "", 0
        for start, end, is_first in sorted(self.cuts):
            kept += self.text[position:start] + (mask if is_first and start >= position else "")
            position = max(position, end)
        kept += self.text[position:]
        return json.dumps(kept, ensure_ascii=as_ascii)[1:-1] if self.is_json else kept


def mask_across_pieces(stream: str, find: Finder, mask: str) -> str:
    """Goes by the text and parses nothing whole, since a stream that is broken or cut short is stored too."""
    if not _STREAM_START.match(stream):
        return stream
    pieces = []
    threads: defaultdict[tuple[str, object], list[_Piece]] = defaultdict(list)
    for piece, key, owner in _pieces(stream):
        pieces.append(piece)
        threads[key, None].append(piece)
        threads[key, owner].append(piece)
    for thread in threads.values():
        if len(thread) > 1:
            _cut_joined(thread, find)
            _cut_growing(thread, find)
    parts, position = [], 0
    for piece in (piece for piece in pieces if piece.cuts):
        start, end = piece.place
        parts += [stream[position:start], piece.written(mask, stream[start:end].isascii())]
        position = end
    return "".join([*parts, stream[position:]])


def mask_across_items(items: Sequence[Any], find: Finder, mask: str) -> Sequence[Any]:
    """The same for pieces that were kept apart, as events or as separate replies."""
    stream = "".join(json.dumps({"": item}, default=str) + "\n" for item in items)
    masked = mask_across_pieces(stream, find, mask)
    return items if masked == stream else [json.loads(line)[""] for line in masked.splitlines()]


def _pieces(stream: str) -> Iterator[tuple[_Piece, str, object]]:
    """Each with its key in the JSON, and with what else it has in common with the pieces that continue it."""
    event = ""
    for line in _LINE.finditer(stream):
        name, data = line.groups()
        if name == "event":
            event = data
        elif data.startswith(('{"', "{ ", '["', "[{")) or (len(data) > 1 and data[0] == data[-1] == '"'):
            key, owner = "", (event, *_OWNER.findall(data))
            for found in _TEXT.finditer(stream, *line.span(2)):
                if found[2]:
                    key = found[1]
                else:
                    yield _Piece(found.span(1), _unescaped(found[1]), True), key, owner
        elif name == "data":
            yield _Piece(line.span(2), data, False), "", (event,)


def _unescaped(text: str) -> str:
    try:
        return json.loads(f'"{text}"', strict=False) if "\\" in text else text
    except ValueError:
        return text


def _cut_joined(thread: list[_Piece], find: Finder) -> None:
    offsets = [0, *accumulate(len(piece.text) for piece in thread)]
    for start, end in find("".join(piece.text for piece in thread)):
        for at in range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)):
            thread[at].cuts.add((max(0, start - offsets[at]), end - offsets[at], start >= offsets[at]))


def _cut_growing(thread: list[_Piece], find: Finder) -> None:
    """Where each piece holds all the text so far, the earlier ones hold the beginning of a secret."""
    whole, spans = "", None
    for piece in reversed(thread):
        if not whole.startswith(piece.text):
            whole, spans = piece.text, None
        elif piece.text:
            spans = find(whole) if spans is None else spans
            piece.cuts |= {(start, end, True) for start, end in spans if start < len(piece.text)}
