"""Reads a message of the Messages API, whole or streamed."""

from itertools import groupby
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
)
from studio.bots.connectors.http.contract import read_arguments
from studio.lib.conversation import ToolCall
from studio.lib.model_apis import ANTHROPIC_ENDINGS, Ending, text_of

_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
# A delta's type, its key, and the key of the block that it adds to.
_DELTAS = {
    "text_delta": ("text", "text"),
    "thinking_delta": ("thinking", "thinking"),
    "signature_delta": ("signature", "signature"),
    "input_json_delta": ("partial_json", "partial_json"),
}


def read_answer(answer: str) -> Step:
    message = _join(stream_data(answer)) if is_stream(answer) else _unless_failed(answer)
    reason = optional(str, message.get("stop_reason"))
    # The API does not take an empty text block back.
    blocks = [block for block in typed(list, message["content"]) if block["type"] != "text" or block["text"] != ""]
    calls = [_read_call(block) for block in blocks if block["type"] in _CALLS]
    ending = ANTHROPIC_ENDINGS.get(reason, Ending.OTHER)
    if reason == "pause_turn" or (reason == "tool_use" and any(key for key, _ in calls)):
        ending = Ending.FINISHED
    # Citations split one passage into several blocks, and a tool call comes between two passages.
    texts = [text_of(run) for is_text, run in groupby(blocks, lambda block: block["type"] == "text") if is_text]
    kept = {"role": "assistant", "content": blocks} if blocks else None
    explanation = optional(dict, message.get("stop_details")).get("explanation")
    return Step(kept, texts, ending, str(explanation or reason), calls, is_paused=reason == "pause_turn")


def _unless_failed(text: str) -> dict[str, Any]:
    data = json_object(text)
    if data.get("type") == "error" or data.get("error"):
        raise ReportedError(data)
    return data


def _read_call(block: dict[str, Any]) -> tuple[str | None, ToolCall]:
    arguments = read_arguments(block.pop("partial_json", None) or block.get("input") or {})
    block["input"] = arguments if isinstance(arguments, dict) else {}
    key = typed(str, block["id"]) if block["type"] == "tool_use" else None
    return key, ToolCall(name=typed(str, block["name"]), arguments=arguments)


def _join(events: list[str]) -> Message:
    blocks: dict[int, dict[str, Any]] = {}
    message: Message = {}
    for event in map(_unless_failed, events):
        match event["type"]:
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta" if event["delta"]["type"] in _DELTAS:
                source, target = _DELTAS[event["delta"]["type"]]
                block = blocks[event["index"]]
                block[target] = joined(optional(str, block.get(target)), event["delta"][source])
            case "message_delta":
                message |= event["delta"]
            case "message_stop":
                return message | {"content": list(blocks.values())}
    raise ValueError("the stream was cut short, before the model had finished")
