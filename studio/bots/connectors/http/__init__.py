from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from studio.bots.connectors.common.headers import BotWithHeaders
from studio.bots.connectors.http.calls import (
    Body,
    BodyFormat,
    Call,
    History,
    Method,
    SetUp,
    UrlTemplate,
    check_json,
    check_names,
    without_credentials,
)
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.oauth import CLIENT_SECRET, OAuth
from studio.bots.connectors.http.placeholders import SECRET, names_in
from studio.bots.connectors.http.talking import Turn
from studio.bots.line import Line
from studio.bots.spec import Session
from studio.lib.conversation import Part, Reply, Sight
from studio.lib.endpoints import MissingSecretError, Secrets, basic_authorization, origin, read_variable
from studio.lib.spec import AS_TEXT, FieldError, Flag, Name

DEFAULT_BODY = '{"session": "{{session}}", "message": "{{message}}", "slots": "{{slots}}"}'
_PLACEHOLDERS = ("message", "session", "bot_session", "history", "slots", "token", "uuid")


class HttpBot(BotWithHeaders):
    key = "http"
    label = "HTTP bot"
    summary = "Any bot with a web address. Paste a cURL command, send a message, and click the parts of its answer."

    url: UrlTemplate
    method: Method = "POST"
    body: Body | None = None
    body_format: BodyFormat = "json"
    history: History = Field(default_factory=History)
    cookies: Flag = False
    setup: SetUp | None = None
    opening: Call | None = None
    oauth: OAuth | None = None
    mapping: AnswerMapping | None = None
    reports: list[Annotated[Part, AS_TEXT]] = []
    # The variables that hold secret address parameters, {{secret.NAME}} values and "user:password".
    query_env: dict[Name, Name] = {}
    secrets_env: dict[Name, Name] = {}
    basic_auth_env: Name | None = None

    @classmethod
    def is_filled_in_later(cls, header_value: str) -> bool:
        return bool(names_in(header_value))

    @model_validator(mode="after")
    def _check_request(self) -> Self:
        if self.body is not None and self.body_format == "json":
            check_json("body", self.body)
        for key, template in self._templates.items():
            check_names(key, template, _PLACEHOLDERS[key in ("setup", "opening") :])
        if self.body is None and self.body_format != "json" and self._call.body:
            raise FieldError("body", "Write the body, with {{message}} where the message goes.")
        if "message" not in self.placeholders:
            raise FieldError("body", "Nothing carries the message. Put {{message}} in the body or the address.")
        if "token" in self.placeholders and not (self.setup and self.setup.token):
            raise FieldError("setup", "{{token}} comes from a set-up request. Say where its answer has the token.")
        for key, source in (("mapping", self.mapping), ("setup", self.setup)):
            if source and source.session and "bot_session" not in self.placeholders:
                raise FieldError((key, "session"), "Nothing sends this id back. Put {{bot_session}} in the request.")
        return self

    @cached_property
    def _call(self) -> Call:
        is_default = self.body is None and self.method != "GET" and "message" not in names_in(self.url)
        body = DEFAULT_BODY if is_default else self.body
        return Call.model_construct(method=self.method, body=body, body_format=self.body_format)

    @property
    def _templates(self) -> dict[str, str]:
        calls = {"body": self._call, "setup": self.setup, "opening": self.opening}
        own = {"url": self.url, "headers": "\n".join(self.headers.values())}
        return own | {key: f"{call.path or ''}\n{call.body or ''}" for key, call in calls.items() if call}

    @cached_property
    def placeholders(self) -> set[str]:
        return names_in("\n".join(self._templates.values()))

    @cached_property
    def secret_names(self) -> list[str]:
        return sorted(name.removeprefix(SECRET) for name in self.placeholders if name.startswith(SECRET))

    @property
    def keeps_sessions(self) -> bool:
        return self.cookies or not self.placeholders.isdisjoint(("session", "bot_session", "history", "token"))

    @property
    def greets(self) -> bool:
        return self.opening is not None

    @property
    def blind_spots(self) -> dict[Sight, str]:
        return self.mapping.blind_spots if self.mapping else {}

    @property
    def destinations(self) -> list[Any]:
        return super().destinations + ([("token", origin(self.oauth.token_url))] if self.oauth else [])

    def without_secrets(self) -> tuple[Self, Secrets]:
        bot, secrets = super().without_secrets()
        public = {
            "body": self.body and without_credentials(self.body, self.body_format, secrets),
            "setup": self.setup and self.setup.without_secrets(secrets),
            "opening": self.opening and self.opening.without_secrets(secrets),
        }
        # A copy would keep the cached properties.
        return (self.model_validate(bot.as_data() | public) if secrets else self), secrets

    @property
    def secret_variables(self) -> dict[str, str]:
        places = {"query": self.query_env, "value": self.secrets_env}
        variables = {f"{place}:{name}": variable for place, named in places.items() for name, variable in named.items()}
        if self.oauth:
            if not self.oauth.client_secret_env:
                raise MissingSecretError(f"The bot {self.name} needs oauth.client_secret_env to name a variable.")
            variables[CLIENT_SECRET] = self.oauth.client_secret_env
        return super().secret_variables | variables

    def secrets_from(self, environment: Mapping[str, str]) -> Secrets:
        secrets = super().secrets_from(environment)
        if self.basic_auth_env:
            user_and_password = read_variable(environment, self.basic_auth_env, f"The bot {self.name}")
            secrets["header:Authorization"] = basic_authorization(user_and_password)
        return secrets

    @property
    def names_secrets(self) -> bool:
        return super().names_secrets or bool(self.secret_names)

    def trial(self, message: str, wire: list[dict[str, Any]], text: str) -> dict[str, Any]:
        """The fields of a `Trial` for the last answer on the wire."""
        return {
            "status": wire[-1]["status"],
            "text": text,
            "is_whole": True,
            "is_greeting": False,
            "message": message,
            "sent": "\n".join(f"{call['request']} {call['headers']} {call['body']}" for call in wire),
            "wants_session": "bot_session" in self.placeholders and not (self.setup and self.setup.session),
        }

    def trial_details(self, message: str, session: Session, line: Line) -> dict[str, Any]:
        if line.answer is None:
            return {"is_misshapen": bool(line.wire) and line.wire[-1].get("status") in (400, 415, 422)}
        is_greeting = self.greets and not session.is_greeted
        trial = self.trial("" if is_greeting else message, line.wire, line.answer.text)
        trial |= {"is_whole": line.answer.is_whole, "is_greeting": is_greeting}
        return {"trial": trial, "is_mapped": self.mapping is not None, "is_forgetful": not self.keeps_sessions}

    async def greet(self, session: Session, line: Line) -> Reply:
        if self.opening is None:
            return await super().greet(session, line)
        return await Turn(self, session, line).take(self.opening, None)

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        return await Turn(self, session, line).take(self._call, message)
