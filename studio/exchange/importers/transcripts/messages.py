"""Conversations as lists of messages in JSON, as OpenAI's and Anthropic's APIs have them."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from studio.exchange import yaml_text
from studio.exchange.bundle import File
from studio.exchange.importers.transcripts.talk import SPEAKERS, Talk
from studio.exchange.source import Spot
from studio.lib.spec import Place
from studio.lib.text import parse_json, read_cell, shorten

_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_HIDDEN_PARTS = ("thinking", "redacted_thinking", "reasoning")


def _values(file: File) -> tuple[Any, Callable[[Place], Spot]]:
    """The JSON, or a list of each line's, and the way to a part's line."""
    try:
        value = parse_json(file.text)
    except ValueError as error:
        if not (isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"):
            raise _unreadable(file, error, None) from None
    else:
        places = yaml_text.lines_of(file.text.replace("\t", " ")) if "\n" in file.text.strip() else {}
        return value, lambda place: file.at(places.get(place, 1 if not places else None))
    values, lines = [], []
    for number, line in enumerate(file.text.split("\n"), 1):
        try:
            if line.strip():
                values.append(parse_json(line))
                lines.append(number)
        except ValueError as error:
            raise _unreadable(file, error, number) from None
    return values, lambda place: file.at(lines[int(place[0])] if place else 1)


def _unreadable(file: File, error: ValueError, line: int | None) -> Exception:
    if isinstance(error, json.JSONDecodeError):
        return file.at(line or error.lineno).error(f"This is not valid JSON. {error.msg}, at column {error.colno}.")
    return file.at(line).error(f"This JSON cannot be used: {error}.")


def _conversations(value: Any, place: Place, spot: Callable[[Place], Spot]) -> Iterator[tuple[Place, str, list[Any]]]:
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        name = next((value[key] for key in ("name", "title") if isinstance(value.get(key), str)), "")
        yield (*place, "messages"), shorten(name, 200), value["messages"]
    elif isinstance(value, list) and any(isinstance(item, dict) and "role" in item for item in value):
        yield place, "", value
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _conversations(item, (*place, index), spot)
    elif isinstance(value, dict) and isinstance(value.get("conversations"), list):
        yield from _conversations(value["conversations"], (*place, "conversations"), spot)
    else:
        raise spot(place).error("This is not a list of messages, each with a role and content.")


class _Reader:
    def __init__(self, talk: Talk) -> None:
        self.talk = talk
        self.tool_of: dict[str, str] = {}

    def message(self, at: Spot, message: Any) -> None:
        if not isinstance(message, dict) or not ("role" in message or "type" in message):
            raise at.error("A message needs a role and content.")
        role = str(message.get("role")).strip().lower()
        if "role" not in message:
            self.text_of(at, [message])
        elif role in ("tool", "function"):
            self.result(at, message.get("tool_call_id"), message.get("content"), message.get("name"))
        elif role not in SPEAKERS:
            raise at.error(f"The role “{shorten(role, 40)}” is none of user, assistant, tool and system.")
        elif not message.keys() & {"content", "tool_calls", "function_call", "refusal"}:
            raise at.error("This message has no content.")
        else:
            content = message.get("content")
            text = self.text_of(at, message.get("refusal") if content is None else content)
            parts = content if isinstance(content, list) else []
            if text or not any(isinstance(part, dict) and part.get("type") == "tool_result" for part in parts):
                self.talk.say(at, SPEAKERS[role], text)
            calls = message.get("tool_calls") or ([message["function_call"]] if message.get("function_call") else [])
            for call in calls if isinstance(calls, list) else [calls]:
                self.call(at, call)

    def text_of(self, at: Spot, content: Any) -> str:
        texts = []
        for part in content if isinstance(content, list) else [] if content is None else [content]:
            kind = part.get("type") if isinstance(part, dict) else None
            if not isinstance(part, dict):
                texts.append(part if isinstance(part, str) else json.dumps(part, ensure_ascii=False))
            elif kind in _TEXT_PARTS and isinstance(text := part.get("text", part.get("refusal")), str):
                texts.append(text)
            elif kind in ("tool_use", "function_call"):
                self.call(at, part)
            elif kind in ("tool_result", "function_call_output"):
                self.result(at, part.get("tool_use_id", part.get("call_id")), part.get("content", part.get("output")))
            elif kind not in _HIDDEN_PARTS:
                self.talk.lost.append(
                    (at, f"A part of the type “{shorten(str(kind), 40)}” is not text, so it is left out.")
                )
        return "\n".join(texts)

    def call(self, at: Spot, call: Any) -> None:
        function = call.get("function", call) if isinstance(call, dict) else None
        if not (isinstance(function, dict) and isinstance(name := function.get("name"), str)):
            raise at.error("A tool call needs a name.")
        arguments: Any = next((function[key] for key in ("arguments", "input", "args") if key in function), {})
        self.tool_of[str(call.get("call_id", call.get("id")))] = name
        self.talk.call(at, name, read_cell(arguments.strip() or "{}") if isinstance(arguments, str) else arguments)

    def result(self, at: Spot, call_id: Any, content: Any, name: Any = None) -> None:
        value = self.text_of(at, content) if isinstance(content, list) and _is_text(content) else content
        self.talk.result(at, name if isinstance(name, str) else self.tool_of.get(str(call_id), ""), value)


def _is_text(parts: list[Any]) -> bool:
    return bool(parts) and all(isinstance(part, dict) and part.get("type") in _TEXT_PARTS for part in parts)


def read_messages(file: File) -> Iterator[Talk]:
    value, spot = _values(file)
    for place, name, messages in _conversations(value, (), spot):
        reader = _Reader(Talk(spot(place), name))
        for index, message in enumerate(messages):
            reader.message(spot((*place, index)), message)
        yield reader.talk
