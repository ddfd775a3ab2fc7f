"""Reading an answer strictly. Anything of the wrong shape is an error, never an empty reply."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from studio.bots.line import Line
from studio.bots.spec import BotError
from studio.lib.http import Response
from studio.lib.model_apis import complaint
from studio.lib.streams import SseEvent, StreamEnd, last_event, sse_events
from studio.lib.text import parse_json

T = TypeVar("T")


class ReportedError(Exception):
    """A failure that the bot reported inside a successful answer. It holds the report, not yet masked."""


@contextmanager
def reading(answer: str, line: Line, expected: str) -> Iterator[None]:
    """`expected` reads on from "The bot's answer is not"."""
    try:
        yield
    except ReportedError as error:
        _, said = complaint(Response(200, {}, json.dumps(error.args[0], ensure_ascii=False)))
        raise BotError(f"The bot reported a failure: {line.excerpt(said)}") from None
    except (json.JSONDecodeError, AttributeError, LookupError, TypeError):
        advice = "Check its address and its kind."
        raise BotError(f"The bot's answer is not {expected}. {advice} It sent: {line.excerpt(answer)}") from None
    except ValueError as error:
        raise BotError(f"The bot's answer cannot be used: {line.excerpt(str(error))}.") from None


def typed(kind: type[T], value: Any) -> T:
    if not isinstance(value, kind):
        raise TypeError
    return value


def optional(kind: type[T], value: Any) -> T:
    """Null is the empty value."""
    return kind() if value is None else typed(kind, value)


def is_stream(answer: str) -> bool:
    """Goes by the text, since servers answer a request for a stream with JSON, and mislabel streams."""
    return answer.lstrip().startswith(("data:", "event:", "id:", "retry:", ":"))


def stream_data(answer: str) -> list[str]:
    if not is_stream(answer):
        raise TypeError
    return [event.data for event in sse_events(answer) if event.data.strip()]


def last_of_type(*types: str) -> StreamEnd:
    def is_last(event: SseEvent) -> bool:
        with suppress(ValueError, TypeError):
            return any(kind in event.data for kind in types) and json_object(event.data).get("type") in types
        return False

    return last_event(is_last)


def json_object(text: str) -> dict[str, Any]:
    return typed(dict, parse_json(text))


def joined(text: str, piece: Any) -> str:
    """Adds a piece of a stream. A server that slices by UTF-16 units may have cut an emoji in two."""
    more = optional(str, piece)
    seam = (text[-1:] + more[:1]).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return text[:-1] + seam + more[1:]


def words_in(content: Any) -> str:
    """The text of a message whose content is text or a list of blocks. Reasoning blocks are left out."""
    if not isinstance(content, list):
        return optional(str, content)
    blocks = ({"type": "text", "text": block} if isinstance(block, str) else block for block in content)
    return "".join(block["text"] for block in blocks if block["type"] in ("text", "output_text"))


def result_in(content: Any) -> Any:
    """Protocols carry a tool's result as text, which is often JSON."""
    if isinstance(content, str) and content.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return parse_json(content)
    return content
