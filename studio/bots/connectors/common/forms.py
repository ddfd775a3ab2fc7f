"""The parts of a form that the ready-made connectors share."""

import json
from typing import Any, TypeVar

from django import forms
from pydantic import ValidationError

from studio.bots.connectors.common.model_bot import ModelBot
from studio.bots.connectors.common.protocol import ProtocolBot
from studio.bots.connectors.common.tools import DEFAULT_RESULT, ToolBot, ToolSpec
from studio.lib.endpoint_forms import SecretHeadersField, address_field
from studio.lib.forms import RowsField, TypedText, checkbox, read_cells, read_json, write_cells
from studio.lib.key_forms import KeyForm, key_field
from studio.lib.spec import problems

P = TypeVar("P", bound=ProtocolBot)
T = TypeVar("T", bound=ToolBot)
M = TypeVar("M", bound=ModelBot)

USUAL_OPTIONS = ("secret_headers", "headers", "timeout", "concurrency")
_EXAMPLE = '[{"name": "find_order", "description": "…", "parameters": {"type": "object", "properties": {}}}]'


class ProtocolForm(KeyForm[P]):
    api_key = key_field("Leave it empty if the server needs none.")
    secret_headers = SecretHeadersField()
    headers = RowsField(noun="header", label="Other headers")

    def fill(self, saved: P) -> dict[str, Any]:
        return super().fill(saved) | {"headers": list(saved.headers.items())}


class ToolForm(ProtocolForm[T]):
    tools = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono", "spellcheck": "false", "placeholder": _EXAMPLE}),
        help_text="Paste their definitions from the bot's code, as JSON in OpenAI's or Anthropic's form.",
    )
    results = RowsField(
        noun="tool result",
        label="Tool results",
        help_text=f"No tool is run. A call gets the result given here, or “{DEFAULT_RESULT}”. A turn can set its own.",
    )
    max_tool_rounds = forms.IntegerField(
        label="Most rounds of tool calls", help_text="In one turn. A bot that needs more is an error."
    )

    def fill(self, saved: T) -> dict[str, Any]:
        definitions = [tool.model_dump(exclude_defaults=True, exclude={"result"}) for tool in saved.tools]
        return super().fill(saved) | {
            "tools": json.dumps(definitions, indent=2, ensure_ascii=False) if definitions else "",
            "results": write_cells({tool.name: tool.result for tool in saved.tools if tool.result != DEFAULT_RESULT}),
        }

    def clean_tools(self) -> list[ToolSpec]:
        pasted = read_json(self.cleaned_data["tools"] or "[]")
        if isinstance(pasted, dict):
            pasted = pasted.get("tools", pasted)
        tools = []
        for number, definition in enumerate(pasted if isinstance(pasted, list) else [pasted], 1):
            try:
                tools.append(ToolSpec.model_validate(definition))
            except ValidationError as error:
                place, sentence = problems(error)[0]
                raise forms.ValidationError(f"{', '.join([f'Tool {number}', *map(str, place)])}: {sentence}") from None
        return tools

    def clean_results(self) -> dict[str, Any]:
        results = read_cells(self.cleaned_data["results"])
        if "tools" in self.cleaned_data:
            for name in results.keys() - {tool.name for tool in self.cleaned_data["tools"]}:
                raise forms.ValidationError(f"There is no tool called “{name}” above.")
        return results

    def collect(self) -> dict[str, Any]:
        results = self.cleaned_data["results"]
        tools = [
            tool.as_data() | {"result": results.get(tool.name, tool.result)} for tool in self.cleaned_data["tools"]
        ]
        return super().collect() | {"tools": tools}


class ModelBotForm(ToolForm[M]):
    field_order = ["name", "url", "model", "api_key", "system", "tools", "results"]
    options = ("stream", "temperature", "max_tokens", "max_tool_rounds", *USUAL_OPTIONS)

    url = address_field("", required=False)
    model = forms.CharField(max_length=200, help_text="As its server spells it.")
    system = TypedText(
        label="System prompt",
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        help_text="The instructions that the bot is given before every conversation.",
    )
    stream = checkbox("Ask for the answer as a stream", "Conditions see the whole answer either way.")
    temperature = forms.FloatField(required=False, help_text="Leave it empty for the model's own.")
    max_tokens = forms.IntegerField(
        label="Longest answer, in tokens", required=False, help_text="An answer that is cut off there is an error."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["url"].help_text = f"Leave it empty for {self.spec_class.hosted_url}."
