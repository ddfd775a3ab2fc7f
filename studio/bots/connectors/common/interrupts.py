"""An agent that stops to ask something. The next turn's message is the answer."""

from typing import Any

from studio.lib.conversation import Reply
from studio.lib.text import parse_json

_YES_OR_NO = {"yes": True, "no": False, "true": True, "false": False}


def show_question(reply: Reply, question: Any) -> None:
    if isinstance(question, str):
        if question not in reply.texts:
            reply.texts.append(question)
    elif question is not None:
        reply.payloads.append(question)


def answer_from(message: str, schema: Any) -> Any:
    """The message as the kind of value that the interrupt's JSON Schema, if it has one, asks for."""
    schema = schema if isinstance(schema, dict) else {}
    wanted = schema.get("type")
    if wanted == "string":
        return message
    try:
        value = parse_json(message, parse_constant=str)
    except ValueError:
        value = message
    if isinstance(value, dict | list) or (wanted in ("number", "integer") and type(value) in (int, float)):
        return value
    match schema:
        case {"type": "boolean"}:
            return _YES_OR_NO.get(message.strip(" .!").lower(), message)
        case {"required": [str(name)], "properties": dict(properties)}:
            return {name: answer_from(message, properties.get(name))}
    return value if isinstance(value, bool) else message
