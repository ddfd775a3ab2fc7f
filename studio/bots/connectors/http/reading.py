"""Reads an answer by a mapping. A path that finds nothing never stands for "none" unless the answer says so."""

import json
import re
from collections.abc import Iterator
from typing import Any

from studio.bots.connectors.http.answers import is_end
from studio.bots.connectors.http.contract import add_message, read_arguments
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.repeats import only_this_turn
from studio.lib.conversation import Button, Part, Reply, ToolCall
from studio.lib.json_paths import Location, Match, find, first

_FAILURE_KIND = re.compile(r"((run|stream|response|workflow|message)[._-]?)?(error|failed)", re.IGNORECASE)


def read_mapped(answer: Any, mapping: AnswerMapping, reports: list[Part], message: str | None = None) -> Reply:
    _refuse_failure(answer, mapping)
    answer = only_this_turn(answer, mapping, message)

    def reported(part: Part) -> list[Match] | None:
        paths = getattr(mapping, part)
        is_missing = part not in reports and any(find(path, answer).is_missing for path in paths)
        return None if is_missing or not paths else matches(paths, answer, mapping)

    reply = Reply()
    if (found := reported("slots")) is not None:
        reply.slots = dict(pair for match in found for pair in _slots(match))
    if (found := reported("tool_calls")) is not None:
        reply.tool_calls = _tool_calls(found, mapping)
    if (found := reported("buttons")) is not None:
        reply.buttons = [_button(item.value, mapping) for item in items(found)]
    if (found := reported("events")) is not None:
        reply.events = [_event(item, mapping) for item in items(found)]
    _add_replies(reply, answer, mapping)
    return reply


def matches(paths: list[str], answer: Any, mapping: AnswerMapping) -> list[Match]:
    found = list({match.location: match for path in paths for match in find(path, answer).matches}.values())
    return sorted(found, key=lambda match: match.location[:1]) if mapping.is_stream else found


def items(found: list[Match]) -> Iterator[Match]:
    """A path may lead to a list, or to each of its items."""
    for location, value in found:
        if isinstance(value, list):
            yield from (Match((*location, index), item) for index, item in enumerate(value))
        else:
            yield Match(location, value)


def key_of(location: Location) -> str:
    return next((key for key in reversed(location) if isinstance(key, str)), "")


def outline(answer: Any) -> str:
    if isinstance(answer, dict):
        return f"its keys: {', '.join(list(answer)[:10]) or 'none'}"
    return f"it is a list of {len(answer)}" if isinstance(answer, list) else "it is a single value"


def _refuse_failure(answer: Any, mapping: AnswerMapping) -> None:
    # In full, since a secret that is cut in two can no longer be masked.
    failures = [match.value for match in find(mapping.error, answer).matches] if mapping.error else []
    for piece in answer if mapping.is_stream else ():
        data = piece["data"] if mapping.format == "sse" else piece
        fields = data if isinstance(data, dict) else {}
        name = piece["event"] if mapping.format == "sse" else fields.get("event")
        kinds = [str(kind) for kind in (name, fields.get("type"), fields.get("event")) if kind not in (None, "message")]
        if any(map(_FAILURE_KIND.fullmatch, kinds)):
            failures.append(data or "error")
        elif len(fields) == 1 or not kinds:  # in a piece of a named kind, it may be a tool's
            failures.append(fields.get("error"))
    for failure in filter(None, failures):
        raise ReportedError(failure if isinstance(failure, str) else json.dumps(failure, ensure_ascii=False))
    if mapping.end:
        end = next((at for at, piece in enumerate(answer) if is_end(piece, mapping.end)), None)
        if end is None:
            raise ValueError(f"the stream was cut short: its end marker, {mapping.end}, never came")
        if any(match.value not in ("", mapping.end) for match in matches(mapping.replies, answer[end + 1 :], mapping)):
            raise ValueError(f"the reply goes on after its end marker, {mapping.end}")


class ReportedError(ValueError):
    """The bot's own words about a failure, inside a successful answer."""


def _add_replies(reply: Reply, answer: Any, mapping: AnswerMapping) -> None:
    paths = mapping.reply_paths
    if not paths:
        raise ValueError("the mapping does not say where the replies are")
    found = matches(paths, answer, mapping)
    if mapping.format == "sse":
        found = [match for match in found if match.value != mapping.end]
    if not (mapping.text_optional and (found or reply.buttons or reply.tool_calls)):
        # Each path counts: with one of two gone, half of the reply would go unchecked.
        missing = [path for path in paths if find(path, answer).is_missing]
        if missing or not (found or any(find(path, answer).is_empty for path in paths)):
            named = " or ".join(missing or paths)
            raise ValueError(f"the mapping for replies, {named}, matches nothing in it ({outline(answer)})")
    for _, message in items(found):
        add_message(reply, json.dumps(message) if type(message) in (int, float) else message)
    if mapping.is_stream and reply.texts and mapping.pieces != "separate":
        said = list(filter(None, reply.texts))
        reply.texts = ["".join(said)] if mapping.pieces == "join" else _full_grown(said)
        # They were pieces, not messages.
        reply.rich_messages = []


def _full_grown(said: list[str]) -> list[str]:
    """The last text, after those that had grown to their end when the stream began anew with another message."""
    ends = (
        text
        for before, text, after in zip(said, said[1:], said[2:], strict=False)
        if text.startswith(before) and not after.startswith(text)
    )
    return [*(text for text in ends if text.strip() not in said[-1]), "".join(said[-1:])]


def _slots(match: Match) -> Iterator[tuple[str, Any]]:
    location, value = match
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list) and all(isinstance(item, dict) and "value" in item for item in value):
        for item in value:
            name = next((item[key] for key in ("name", "slot", "key", "entity") if key in item), None)
            if not isinstance(name, str):
                raise ValueError('each slot in a list must have a "name"')
            yield name, item["value"]
    else:
        yield key_of(location), value


def _tool_calls(found: list[Match], mapping: AnswerMapping) -> list[ToolCall]:
    calls: list[dict[str, Any]] = []
    by_id: dict[str, dict[str, Any]] = {}
    for _, item in items(found):
        name = item if isinstance(item, str) else first(mapping.tool_name, item)
        arguments, call_id = first(mapping.tool_arguments, item), first(mapping.tool_id, item)
        call = by_id.get(str(call_id)) if call_id is not None else calls[-1] if calls else None
        # A stream gives a call in pieces. Some servers repeat its name in each.
        if call and mapping.is_stream and (not name or (call_id is not None and _is_unfinished(call, name))):
            if isinstance(arguments, str) and isinstance(call["arguments"], str):
                arguments = call["arguments"] + arguments
            call["arguments"] = arguments or call["arguments"]
        elif name and isinstance(name, str):
            call = by_id[str(call_id)] = {"name": name, "arguments": arguments}
            calls.append(call)
        else:
            raise ValueError(f"a tool call has no name at {mapping.tool_name} ({outline(item)})")
        if (result := first(mapping.tool_result, item)) is not None:
            call["result"] = result
    return [call | {"arguments": read_arguments(call["arguments"])} for call in calls]  # type: ignore[misc]


def _is_unfinished(call: dict[str, Any], name: Any) -> bool:
    return bool(call["name"] == name and (not call["arguments"] or isinstance(read_arguments(call["arguments"]), str)))


def _button(item: Any, mapping: AnswerMapping) -> Button:
    title = item if isinstance(item, str) else first(mapping.button_title, item)
    if not isinstance(title, str):
        raise ValueError(f"a button has no title at {mapping.button_title} ({outline(item)})")
    return Button(title=title, payload=first(mapping.button_payload, item))


def _event(item: Match, mapping: AnswerMapping) -> dict[str, Any]:
    """One without a type of its own is typed by its key, so `"intent": "greet"` is the intent greet."""
    fields = item.value if isinstance(item.value, dict) else {}
    name = first(mapping.event_name, fields) if fields else item.value
    named = {"type": first(mapping.event_type, fields), "name": name}
    named = {key: value for key, value in named.items() if isinstance(value, str)}
    if not named:
        raise ValueError(f"an event has no type at {mapping.event_type} and no name at {mapping.event_name}")
    return fields | {"type": key_of(item.location) or "event"} | named
