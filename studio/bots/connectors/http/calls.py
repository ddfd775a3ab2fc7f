"""The shape of a request to an HTTP bot."""

import json
import re
from functools import lru_cache
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote_plus

from pydantic import AfterValidator, BeforeValidator, TypeAdapter, model_validator

from studio.bots.connectors.http.placeholders import (
    PLACEHOLDER,
    SECRET,
    Values,
    as_pair_value,
    fill_json,
    fill_pairs,
    fill_text,
    json_in_pair,
    names_in,
    placeholder,
)
from studio.lib.endpoints import Secrets, Url, names_a_credential
from studio.lib.json_paths import JsonPath
from studio.lib.spec import AS_TEXT, FieldError, Spec, Text, Value
from studio.lib.text import as_json, parse_json

Method = Annotated[Literal["POST", "GET", "PUT", "PATCH"], AS_TEXT]
BodyFormat = Annotated[Literal["json", "form", "text"], AS_TEXT]
CONTENT_TYPES = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "text": "text/plain; charset=utf-8",
}


def as_json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _written_out(body: Any) -> Any:
    """A file may give a JSON body as YAML."""
    return as_json_text(TypeAdapter(Value).validate_python(body)) if isinstance(body, dict | list) else body


def _without_spaces(url: Any) -> Any:
    return PLACEHOLDER.sub(lambda found: placeholder(found[1]), url) if isinstance(url, str) else url


def _fixed_host(url: str) -> str:
    if "{{" in re.split("[/?#]", url)[2]:
        raise ValueError("Its host cannot hold a placeholder.")
    return url


def _on_the_same_host(path: str) -> str:
    if not re.fullmatch(r"/(?!/)[^\s\x00-\x1f]*", path):
        raise ValueError("It must be a path on the bot's own host, such as /sessions.")
    return path


Body = Annotated[Text, BeforeValidator(_written_out)]
UrlTemplate = Annotated[Url, BeforeValidator(_without_spaces), AfterValidator(_fixed_host)]
PathTemplate = Annotated[Text, BeforeValidator(_without_spaces), AfterValidator(_on_the_same_host)]
parsed = lru_cache(maxsize=200)(parse_json)


def check_json(key: str, template: str) -> None:
    try:
        parsed(template)
    except ValueError as error:
        hint = ' Put placeholders in quotes: "{{message}}".' if "{{" in template else ""
        raise FieldError(key, f"This is not valid JSON: {error}.{hint}") from None


def check_names(key: str, template: str, known: tuple[str, ...]) -> None:
    for name in sorted(names_in(template).difference(known)):
        if not name.startswith(SECRET):
            choices = ", ".join(map(placeholder, known))
            raise FieldError(key, f"{placeholder(name)} is not known here. These are: {choices}.")


def fill_body(template: str, body_format: str, values: Values) -> str:
    if body_format == "json":
        return as_json(fill_json(parsed(template), values))
    return fill_pairs(template.strip(), values) if body_format == "form" else fill_text(template, values)


def holds_a_credential(name: str, value: Any) -> bool:
    # In a body, "code" and "key" are far more often a booking code and half of a pair.
    is_named = names_a_credential(name) and name.lower() not in ("code", "key")
    return is_named and isinstance(value, str) and bool(value) and "{{" not in value


def hide(name: str, value: str, secrets: Secrets) -> str:
    """Files a value among the secrets, and gives the placeholder that stands for it."""
    free = name = re.sub(r"[^\w-]+", "_", name)
    while secrets.setdefault(f"value:{free}", value) != value:
        free = f"{name}_{len(secrets) + 1}"
    return placeholder(SECRET + free)


def without_credentials(template: str, body_format: str, secrets: Secrets) -> str:
    """The body, with its credentials moved to `secrets`."""

    def in_json(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: in_json(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [in_json(item) for item in value]
        return hide(name, value, secrets) if holds_a_credential(name, value) else value

    def in_pair(pair: str) -> str:
        name, _, value = map(unquote_plus, pair.partition("="))
        inner = json_in_pair(pair.partition("=")[2])
        if inner is not None and (public := in_json(inner)) != inner:
            return f"{pair.partition('=')[0]}={as_pair_value(public)}"
        return f"{pair.partition('=')[0]}={hide(name, value, secrets)}" if holds_a_credential(name, value) else pair

    if body_format == "json":
        public = in_json(parsed(template))
        return template if public == parsed(template) else as_json_text(public)
    return "&".join(map(in_pair, template.split("&"))) if body_format == "form" else template


class Call(Spec):
    """A request beside the one that carries the message. It goes to the same host, with the same headers."""

    # The bot's own address, if not given.
    path: PathTemplate | None = None
    method: Method = "POST"
    body: Body | None = None
    body_format: BodyFormat = "json"

    @model_validator(mode="after")
    def _check_body(self) -> Self:
        if self.body is not None and self.body_format == "json":
            check_json("body", self.body)
        return self

    def without_secrets(self, secrets: Secrets) -> Self:
        public = {"body": self.body and without_credentials(self.body, self.body_format, secrets)}
        path, _, query = (self.path or "").partition("?")
        if query:
            public["path"] = f"{path}?{without_credentials(query, 'form', secrets)}"
        return self.model_copy(update=public)


class SetUp(Call):
    """Where its answer has the values of {{bot_session}} and {{token}}."""

    session: JsonPath | None = None
    token: JsonPath | None = None


class History(Spec):
    """How one earlier message is written."""

    user: Body = '{"role": "user", "content": "{{text}}"}'
    bot: Body = '{"role": "assistant", "content": "{{text}}"}'

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for key, template in (("user", self.user), ("bot", self.bot)):
            check_json(key, template)
            if names_in(template) != {"text"}:
                raise FieldError(key, "It must hold {{text}}, and no other placeholder.")
        return self

    def written(self, speaker: str, text: str) -> Any:
        return fill_json(parsed(getattr(self, speaker)), {"text": text})
