"""Turns the text of an answer into the value that a mapping's paths start at."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from studio.bots.connectors.http.mapping import AnswerMapping
from studio.lib.http import Response
from studio.lib.json_paths import find
from studio.lib.streams import SseEvent, StreamEnd, json_lines, last_event, last_line, line_value, sse_events
from studio.lib.text import parse_json

_WEB_PAGE = re.compile(
    r"\s*(<!--.*?-->\s*)?<(!doctype html|html|head|body|meta|script|form)\b", re.IGNORECASE | re.DOTALL
)
_SSE_START = re.compile(r"\s*(data|event|id|retry)?:")


class NotInFormatError(ValueError):
    """The message says what the answer should have been."""


def is_web_page(text: str) -> bool:
    return bool(_WEB_PAGE.match(text[:2000]))


def likely_format(text: str) -> str:
    """By the text alone, since servers mislabel their streams."""
    if _SSE_START.match(text) and "data:" in text:
        return "sse"
    if isinstance(value := _json_or_text(text), dict | list | str) and value != text:
        return "json"
    with suppress(ValueError):
        if isinstance(line_value(text.lstrip().partition("\n")[0]), dict):
            return "ndjson"
    return "text"


def _json_or_text(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return text


def piece_of(event: SseEvent) -> dict[str, Any]:
    return {"event": event.event, "data": _json_or_text(event.data)}


def _pieces(events: list[SseEvent], end: str | None) -> list[dict[str, Any]]:
    """Events of one name are JSON or plain text together, so that a piece of text such as `1.50` stays as it is."""
    pieces = [piece_of(event) for event in events]
    pairs = [(event, piece) for event, piece in zip(events, pieces, strict=True) if event.data != end]
    with_objects = {event.event for event, piece in pairs if isinstance(piece["data"], dict) and piece["data"]}
    with_text = {
        event.event
        for event, piece in pairs
        if piece["data"] == event.data or not isinstance(piece["data"], str | list | dict)
    }
    for event, piece in pairs:
        if event.event not in with_objects:
            piece["data"] = event.data if event.event in with_text else piece["data"]
        elif piece["data"] == event.data and event.data.startswith("{"):
            raise ValueError("an event of the stream holds broken JSON")
    return pieces


def is_end(piece: Any, end: str) -> bool:
    if end.startswith("$"):
        # To JSONPath, $[?@.done] holds for "done": false too, which would end a stream at its first piece.
        path = re.sub(r"^\$\[\?\s*\(?@([\w.\[\]'*]+)\)?\s*\]$", r"$[*]\1", end)
        return any(match.value is not False for match in find(path, [piece]).matches)
    return bool(end == (piece.get("data") if isinstance(piece, dict) else piece))


def stream_end(answer_format: str, is_last: Callable[[Any], bool]) -> StreamEnd:
    return last_event(lambda event: is_last(piece_of(event))) if answer_format == "sse" else last_line(is_last)


def until_of(mapping: AnswerMapping | None) -> StreamEnd | None:
    if mapping is None or (end := mapping.end) is None:
        return None
    return stream_end(mapping.format, lambda piece: is_end(piece, end))


def decode(text: str, mapping: AnswerMapping) -> Any:
    """A stream becomes the list of its pieces."""
    if mapping.format == "json":
        try:
            return parse_json(text)
        except json.JSONDecodeError:
            raise NotInFormatError("JSON") from None
    if mapping.format == "text":
        if is_web_page(text):
            raise NotInFormatError("plain text")
        return text
    if is_web_page(text) or (mapping.format == "sse" and not _SSE_START.match(text)):
        raise NotInFormatError("a stream")
    if pieces := _pieces(sse_events(text), mapping.end) if mapping.format == "sse" else json_lines(text):
        return pieces
    raise ValueError("the stream ended before its first piece")


def is_plain_text(response: Response) -> bool:
    """Servers mislabel plain text, so it takes both the label and the look of something else."""
    label = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if label == "text/html":
        return "</" not in response.text
    return not label.endswith(("json", "event-stream")) or likely_format(response.text) == "text"
