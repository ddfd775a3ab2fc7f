"""Reads an answer in the default contract. Anything of the wrong shape is an error, never an empty reply."""

from collections.abc import Callable
from typing import Any, TypeVar

from studio.lib.conversation import Button, Reply, RichMessage, ToolCall
from studio.lib.text import parse_json

T = TypeVar("T")


def read_reply(answer: Any) -> Reply:
    if not isinstance(answer, dict):
        raise ValueError('it must be a JSON object with "replies"')
    if not isinstance(answer.get("replies"), list):
        keys = ", ".join(list(answer)[:10]) or "none"
        raise ValueError(f'it has no list called "replies" (its keys: {keys})')
    slots = answer.get("slots")
    if not isinstance(slots, dict | None):
        raise ValueError('"slots" must be an object')
    reply = Reply(
        slots=slots,
        tool_calls=_each(answer, "tool_calls", read_tool_call),
        events=_each(answer, "events", read_event),
        buttons=_each(answer, "buttons", read_button),
    )
    for message in answer["replies"]:
        add_message(reply, message)
    return reply


def _each(answer: dict[str, Any], key: str, read: Callable[[Any], T]) -> list[T] | None:
    items = answer.get(key)
    if not isinstance(items, list | None):
        raise ValueError(f'"{key}" must be a list')
    return None if items is None else [read(item) for item in items]


def add_message(reply: Reply, message: Any) -> None:
    if isinstance(message, str):
        reply.texts.append(message)
        return
    if not isinstance(message, dict) or not any(key in message for key in ("text", "image", "buttons", "custom")):
        # Taken as a payload, words under another key would let a negated text check pass unseen.
        raise ValueError('each reply must be text, or an object with "text", "image", "buttons" or "custom"')
    texts_before, buttons_before = len(reply.texts), len(reply.buttons or ())
    for key, into in (("text", reply.texts), ("image", reply.images)):
        if not isinstance(message.get(key), str | None):
            raise ValueError(f'the "{key}" of a reply must be text')
        if message.get(key) is not None:
            into.append(message[key])
    if (buttons := _each(message, "buttons", read_button)) is not None:
        reply.buttons = (reply.buttons or []) + buttons
    if message.get("custom") is not None:
        reply.payloads.append(message["custom"])
    has_text = len(reply.texts) > texts_before
    if buttons or not has_text:
        stretch = [buttons_before, len(reply.buttons or ())]
        reply.rich_messages.append(RichMessage(texts_before=texts_before, has_text=has_text, buttons=stretch))


def read_arguments(arguments: Any) -> dict[str, Any] | str | None:
    if not isinstance(arguments, dict | str | None):
        raise ValueError('the "arguments" of a tool call must be an object, or one written as text')
    if not isinstance(arguments, str):
        return arguments
    try:
        parsed = parse_json(arguments) if arguments.strip() else {}
    except ValueError:
        return arguments
    return parsed if isinstance(parsed, dict) else arguments


def read_tool_call(call: Any) -> ToolCall:
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        raise ValueError('each tool call must be an object with a "name"')
    read = ToolCall(name=call["name"], arguments=read_arguments(call.get("arguments")))
    if "result" in call:
        read["result"] = call["result"]
    return read


def read_event(event: Any) -> dict[str, Any]:
    if not isinstance(event, dict) or not isinstance(event.get("type"), str):
        raise ValueError('each event must be an object with a "type"')
    return event


def read_button(button: Any) -> Button:
    if isinstance(button, str):
        return Button(title=button, payload=None)
    if not isinstance(button, dict) or not isinstance(button.get("title"), str):
        raise ValueError('each button must be an object with a "title"')
    return Button(title=button["title"], payload=button.get("payload"))
