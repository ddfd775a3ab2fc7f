"""The suite file's JSON Schema, for editors. It is made from the same specs that read the file."""

import json
from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from agents.providers import PROVIDERS
from conditions.kinds import KINDS
from studio.bots.connectors import CONNECTORS
from studio.exchange.document import SuiteDocument
from studio.lib.placeholders import NUMBER

Schema = dict[str, Any]
_PLACEHOLDER = {"type": "string", "pattern": r"^\{\{[^{}]+\}\}$"}


class _AsTyped(GenerateJsonSchema):
    """An editor reads `user: 0471` as a number, where Turnproof reads the text that was typed."""

    def str_schema(self, schema: Any) -> Schema:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def function_plain_schema(self, schema: Any) -> Schema:
        return {}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _by_kind(refs: dict[str, Schema]) -> Schema:
    """With `if`, an editor reports the faults of the one kind that is meant."""
    cases = [
        {"if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]}, "then": ref}
        for kind, ref in refs.items()
    ]
    return {"type": "object", "required": ["kind"], "properties": {"kind": {"enum": list(refs)}}, "allOf": cases}


def _by_key(refs: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": {key: {"description": KINDS[key].label} for key in refs},
        "oneOf": [{"required": [key]} for key in refs],
        "allOf": [{"if": {"required": [key]}, "then": ref} for key, ref in refs.items()],
    }


def _loosen(definition: Schema) -> None:
    """An optional key may be left empty. The class's name and docstring are for programmers."""
    for key in ("title", "description"):
        definition.pop(key, None)
    for name, field in definition.get("properties", {}).items():
        if name not in definition.get("required", ()) and "type" in field:
            field["type"] = [*([field["type"]] if isinstance(field["type"], str) else field["type"]), "null"]


@cache
def suite_schema() -> Schema:
    models: list[Any] = [SuiteDocument, *KINDS.values(), *CONNECTORS.values(), *PROVIDERS.values()]
    found, whole = models_json_schema([(model, "validation") for model in models], schema_generator=_AsTyped)
    definitions = whole["$defs"]

    def refs(kinds: dict[str, Any]) -> dict[str, Schema]:
        return {key: found[model, "validation"] for key, model in kinds.items()}

    for definition in definitions.values():
        _loosen(definition)
    for kind in KINDS.values():
        fields = definitions[kind.__name__]["properties"]
        for name in (name for name, use in kind.takes_variables.items() if use is NUMBER):
            fields[name] = {"anyOf": [fields[name], _PLACEHOLDER]}
    turn = definitions["TurnDocument"]
    turn["properties"]["conditions"]["items"] = _by_key(refs(KINDS))
    # What only a validator of ours knows.
    turn["properties"]["facts"] = {}
    definitions["CaseDocument"]["properties"]["rows"]["minItems"] = 1
    for key in ("contains", "regex"):
        definitions[KINDS[key].__name__]["properties"][key]["minLength"] = 1
    greets = {"required": ["greeting"], "properties": {"greeting": {"const": True}}}
    turn["anyOf"] = [{"required": turn.pop("required")}, greets, {"required": ["simulate", "goal"]}]
    root: Schema = definitions.pop("SuiteDocument")
    root["properties"]["bot"] = _by_kind(refs(dict(CONNECTORS))) | {"type": ["object", "null"]}
    root["properties"]["providers"]["items"] = _by_kind(refs(PROVIDERS))
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Turnproof suite file"}
    return head | root | {"$defs": definitions}


def _written(value: Any, indent: str = "") -> str:
    """With a line for each key of the suite file."""
    if not isinstance(value, dict) or len(json.dumps(value)) < 160:
        return json.dumps(value, ensure_ascii=False)
    lines = (f"{indent}  {json.dumps(key)}: {_written(item, f'{indent}  ')}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def schema_text() -> str:
    return _written(suite_schema()) + "\n"
