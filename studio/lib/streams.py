"""Splits streamed answers into their pieces: server-sent events and newline-delimited JSON."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from studio.lib.text import parse_json

# Not str.splitlines, which also splits at U+2028 and others that JSON allows inside a text.
_LINE_END = re.compile(r"\r\n|\r|\n")
_LINE_BYTES = re.compile(rb"\r\n|\r(?!\n)|\n")
_BLANK_LINE_BYTES = re.compile(b"(?:%s){2}" % _LINE_BYTES.pattern)
# The Vercel AI SDK's data stream puts a code before each value, as in 0:"Hello".
_CODED_LINE = re.compile(r'([0-9a-k]):["{\[]')
_CODES = {"0": "text", "3": "error", "9": "tool_call", "a": "tool_result", "d": "finish", "g": "reasoning"}


@dataclass(frozen=True)
class SseEvent:
    event: str
    data: str


def sse_events(text: str) -> list[SseEvent]:
    """The events that have data. One without a name is called "message"."""
    *lines, unfinished = _LINE_END.split(text.removeprefix("\ufeff"))
    events: list[SseEvent] = []
    name = ""
    data: list[str] = []
    for line in lines:
        field, _, value = line.partition(":")
        if not line:
            if data:
                events.append(SseEvent(name or "message", "\n".join(data)))
            name, data = "", []
        elif field == "event":
            name = value.removeprefix(" ")
        elif field == "data":
            data.append(value.removeprefix(" "))
    if name or data or unfinished.partition(":")[0].strip():
        raise ValueError("the stream was cut short, in the middle of an event")
    return events


def has_data(events: bytes | bytearray) -> bool:
    """Whether they are more than the signs of life that keep a connection open."""
    return b"data:" in events and not re.search(rb"\b(ping|heartbeat|keep-?alive)\b", events[:40])


def line_value(line: str) -> Any:
    if coded := _CODED_LINE.match(line):
        return {"type": _CODES.get(coded[1], coded[1]), "value": parse_json(line[2:])}
    return parse_json(line)


def json_lines(text: str) -> list[Any]:
    """The value on each line that is not blank."""
    lines = _LINE_END.split(text.removeprefix("\ufeff"))
    values = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                values.append(line_value(line))
            except ValueError:
                if number == len(lines) and values:
                    raise ValueError("the stream was cut short, in the middle of a line") from None
                raise ValueError(f"line {number} of the stream is not JSON") from None
    return values


@dataclass(frozen=True)
class StreamEnd:
    """Recognises a stream's last piece, for servers that keep the connection open after it."""

    boundary: re.Pattern[bytes]
    split: Callable[[str], list[Any]]
    is_last: Callable[[Any], bool]
    # What looks like the end may be only that of a first message, so it counts once the server falls silent.
    is_guess: bool = False

    def scan(self, content: bytes | bytearray, start: int) -> tuple[int, bool]:
        """Where the whole pieces after `start` stop, and whether that is the end."""
        for boundary in self.boundary.finditer(content, start):
            try:
                pieces = self.split(content[start : boundary.end()].decode())
            except ValueError:
                pieces = []  # whoever reads the whole answer reports it
            start = boundary.end()
            if any(map(self.is_last, pieces)):
                return start, True
        return start, False


def last_event(is_last: Callable[[SseEvent], bool]) -> StreamEnd:
    return StreamEnd(_BLANK_LINE_BYTES, sse_events, is_last)


def last_line(is_last: Callable[[Any], bool]) -> StreamEnd:
    return StreamEnd(_LINE_BYTES, json_lines, is_last)
