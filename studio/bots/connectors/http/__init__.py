from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import model_validator

from studio.bots.connectors.http.contract import read_reply
from studio.bots.line import Line
from studio.bots.spec import BotError, BotSpec, Session
from studio.lib.conversation import Part, Reply
from studio.lib.endpoints import HeaderName, HeaderValue, Secrets, Url, names_a_credential, read_variable
from studio.lib.spec import AS_TEXT, FieldError, Name


class HttpBot(BotSpec):
    key = "http"
    label = "HTTP bot"
    summary = "Your own bot, at an address that takes a message and answers with JSON."

    url: Url
    headers: dict[HeaderName, HeaderValue] = {}
    headers_env: dict[HeaderName, Name] = {}
    reports: list[Annotated[Part, AS_TEXT]] = []

    @model_validator(mode="after")
    def _keep_secrets_out(self) -> Self:
        for name in filter(names_a_credential, self.headers):
            raise FieldError(
                "headers", f"{name} looks like a credential. Make it a secret header (in a file: headers_env)."
            )
        return self

    def secrets_from(self, environment: Mapping[str, str]) -> Secrets:
        return {
            f"header:{header}": read_variable(environment, variable, f"The bot {self.name}")
            for header, variable in self.headers_env.items()
        }

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        request: dict[str, Any] = {"session": session.id, "message": message}
        if session.seeded_slots and not session.turns:
            request["slots"] = session.seeded_slots
        answer = await line.post_json(self.url, request, self.headers)
        try:
            reply = read_reply(answer)
        except ValueError as error:
            raise BotError(f"The bot's answer cannot be read: {error}.") from None
        for part in set(self.reports) & set(reply.unreported):
            setattr(reply, part, {} if part == "slots" else [])
        return reply
