"""Where the parts of a reply are in a bot's answer."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from studio.lib.conversation import PARTS, Sight
from studio.lib.json_paths import JsonPath, checked_path
from studio.lib.spec import AS_TEXT, FieldError, FilledText, Flag, Spec

STREAMS = ("sse", "ndjson")


def _listed(paths: Any) -> Any:
    return paths if isinstance(paths, list) else [paths]


def _marker(end: str) -> str:
    return checked_path(end) if end.startswith("$") else end.strip()


Paths = Annotated[list[JsonPath], BeforeValidator(_listed)]


class AnswerMapping(Spec):
    format: Annotated[Literal["json", "text", "sse", "ndjson"], AS_TEXT] = "json"
    replies: Paths = []
    text_optional: Flag = False
    # In an answer that repeats the conversation. Only what follows this turn's is read.
    user_messages: JsonPath | None = None
    newest_first: Flag = False
    slots: Paths = []
    # The paths named after a part's fields start at one of its items.
    tool_calls: Paths = []
    tool_name: JsonPath = "$.name"
    tool_arguments: JsonPath | None = None
    tool_result: JsonPath | None = None
    tool_id: JsonPath | None = None
    buttons: Paths = []
    button_title: JsonPath = "$.title"
    button_payload: JsonPath = "$.payload"
    events: Paths = []
    event_type: JsonPath = "$.type"
    event_name: JsonPath = "$.name"
    session: JsonPath | None = None
    error: JsonPath | None = None
    # A stream's last piece: its whole text, or a path that matches it.
    end: Annotated[FilledText, AfterValidator(_marker)] | None = None
    pieces: Annotated[Literal["join", "separate", "last"], AS_TEXT] = "join"

    @model_validator(mode="after")
    def _check_format(self) -> Self:
        if self.end and not self.is_stream:
            raise FieldError("end", "Only a stream has an end marker. Choose its format too.")
        return self

    @property
    def is_stream(self) -> bool:
        return self.format in STREAMS

    @property
    def reply_paths(self) -> list[str]:
        return self.replies or (["$"] if self.format == "text" else [])

    @property
    def blind_spots(self) -> dict[Sight, str]:
        unmapped: dict[Sight, str] = {part: label for part, label in PARTS.items() if not getattr(self, part)}
        if self.tool_calls and not self.tool_arguments:
            unmapped["arguments"] = "the arguments of tool calls"
        return {sight: f"This bot's mapping does not say where {label} are." for sight, label in unmapped.items()}
