"""Reads a chat completion, whole or streamed."""

import json
from typing import Any

from studio.bots.connectors.common.model_bot import Message, Step
from studio.bots.connectors.common.reading import (
    ReportedError,
    is_stream,
    joined,
    json_object,
    optional,
    stream_data,
    typed,
    words_in,
)
from studio.bots.connectors.http.contract import read_tool_call
from studio.lib.model_apis import OPENAI_ENDINGS, Ending


def read_answer(answer: str) -> Step:
    if is_stream(answer):
        message, reason = _join(stream_data(answer))
    else:
        choice = _unless_failed(answer)["choices"][0]
        message, reason = choice["message"], optional(str, choice.get("finish_reason"))
    asked = [_complete(call, number) for number, call in enumerate(optional(list, message.get("tool_calls")))]
    ending = OPENAI_ENDINGS.get(reason.lower(), Ending.OTHER)
    if asked and reason == "tool_calls":
        ending = Ending.FINISHED
    elif not asked and not reason and not message.keys() & {"content", "refusal"}:
        raise TypeError
    # A refusal in the model's own words is what its user would be shown.
    texts = [words_in(message.get("content")), optional(str, message.get("refusal"))]
    kept: Message = {"role": "assistant", "content": "".join(texts)}
    if asked:
        # Reasoning models want their thoughts back beside the calls that came of them.
        thoughts = {key: message[key] for key in ("reasoning_content", "reasoning_details") if message.get(key)}
        kept |= {"content": kept["content"] or None, "tool_calls": asked, **thoughts}
    return Step(kept, texts, ending, reason, [(call["id"], read_tool_call(call["function"])) for call in asked])


def _unless_failed(text: str) -> dict[str, Any]:
    data = json_object(text)
    if data.get("error"):
        raise ReportedError(data["error"])
    return data


def _complete(call: dict[str, Any], number: int) -> dict[str, Any]:
    """Some servers leave out the id, or send the arguments as an object. Neither is taken back."""
    name, arguments = typed(str, call["function"]["name"]), call["function"].get("arguments") or "{}"
    if not name:
        raise ValueError("a tool call has no name")
    function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return call | {"id": str(call.get("id") or f"call_{number}"), "type": "function", "function": function}


def _join(chunks: list[str]) -> tuple[Message, str]:
    message: Message = {"content": "", "refusal": "", "reasoning_content": "", "tool_calls": []}
    open_calls: dict[Any, dict[str, Any]] = {}
    reason, has_choices = "", False
    for chunk in chunks:
        if chunk.strip() == "[DONE]":
            break
        # The chunk with the token counts has no choice.
        for choice in optional(list, _unless_failed(chunk).get("choices"))[:1]:
            delta, has_choices = optional(dict, choice.get("delta")), True
            for key in ("content", "refusal", "reasoning_content"):
                message[key] = joined(message[key], words_in(delta.get(key)))
            for piece in optional(list, delta.get("tool_calls")):
                _add_piece(piece, open_calls, message["tool_calls"])
            reason = optional(str, choice.get("finish_reason")) or reason
    else:
        if has_choices and not reason:
            raise ValueError("the stream was cut short, before the model had finished")
    if not has_choices:
        raise TypeError
    return message, reason


def _add_piece(piece: dict[str, Any], open_calls: dict[Any, dict[str, Any]], calls: list[dict[str, Any]]) -> None:
    index, function = piece.get("index"), optional(dict, piece.get("function"))
    call = open_calls.get(index)
    # Some servers give every call the same index, and only a new id with a name starts the next.
    if call is None or (function.get("name") and piece.get("id") and piece["id"] != call.get("id")):
        call = open_calls[index] = {key: value for key, value in piece.items() if key != "index"}
        call["function"] = {"name": "", "arguments": ""}
        calls.append(call)
    arguments = function.get("arguments")
    call["function"] = {
        "name": call["function"]["name"] or function.get("name"),
        "arguments": joined(
            call["function"]["arguments"], json.dumps(arguments) if isinstance(arguments, dict) else arguments
        ),
    }
