"""Tools that a bot is given, and the stub results that Turnproof answers their calls with."""

import json
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from studio.bots.connectors.common.protocol import ProtocolBot
from studio.bots.line import Line
from studio.bots.spec import BotError
from studio.lib.conversation import ToolCall
from studio.lib.spec import AS_VALUE, Flag, Name, Spec, Text, Value, Values
from studio.lib.text import count

DEFAULT_RESULT = "ok"


class ToolSpec(Spec):
    null_matters = ("result",)

    name: Name
    description: Text = ""
    # A JSON Schema.
    parameters: Values = {"type": "object", "properties": {}}
    strict: Flag = False
    result: Value = DEFAULT_RESULT

    @model_validator(mode="before")
    @classmethod
    def _take_either_apis_form(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if isinstance(data.get("function"), dict):
            data = {key: value for key, value in data.items() if key != "function"} | data["function"]
        return {
            "parameters" if key == "input_schema" else key: value
            for key, value in data.items()
            if not (key == "type" and value in ("function", "custom"))
        }

    def definition(self, schema_key: str = "parameters") -> dict[str, Any]:
        strict = {"strict": True} if self.strict else {}
        return {"name": self.name, "description": self.description, schema_key: self.parameters, **strict}


class ToolBot(ProtocolBot):
    takes_tool_results = True

    tools: Annotated[list[ToolSpec], Field(max_length=200)] = []
    max_tool_rounds: Annotated[int, Field(ge=1, le=100, strict=True), AS_VALUE] = 8

    @field_validator("tools")
    @classmethod
    def _names_differ(cls, tools: list[ToolSpec]) -> list[ToolSpec]:
        names = [tool.name for tool in tools]
        if twin := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"The tool “{twin}” is there twice.")
        return tools

    @property
    def declared_names(self) -> dict[str, list[str]]:
        return {"tools": [tool.name for tool in self.tools]}

    def stubs(self, line: Line) -> dict[str, Any]:
        return {tool.name: tool.result for tool in self.tools} | dict(line.tool_results)

    def answer_call(self, call: ToolCall, line: Line) -> str:
        """Gives the call its stub result, and returns that as the text to send."""
        call["result"] = result = self.stubs(line).get(call["name"], DEFAULT_RESULT)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)

    def refuse_stray_stubs(self, line: Line, known: Collection[str]) -> None:
        """A misspelt name would leave the test checking the usual result, unnoticed."""
        for name in line.tool_results:
            if name not in known:
                raise BotError(
                    f"This turn sets a result for the tool {name}, which the bot was not given and has not asked for. "
                    f"Its tools: {', '.join(known) or 'none'}."
                )

    def endless(self, calls: list[ToolCall]) -> BotError:
        last = f" (last: {calls[-1]['name']})" if calls else ""
        return BotError(
            f"The bot was still calling tools{last} after {count(self.max_tool_rounds, 'round')} of results. "
            "Give it results that it can use, or raise its max_tool_rounds."
        )
