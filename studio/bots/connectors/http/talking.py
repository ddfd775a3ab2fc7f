"""One turn with an HTTP bot: its requests, and what the session remembers of their answers."""

import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from studio.bots.connectors.http.answers import NotInFormatError, decode, is_plain_text, until_of
from studio.bots.connectors.http.calls import CONTENT_TYPES, Call, SetUp, fill_body
from studio.bots.connectors.http.contract import read_reply
from studio.bots.connectors.http.cookies import cookies_set, read_cookies, write_cookies
from studio.bots.connectors.http.guessing import likely_end
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.oauth import Tokens
from studio.bots.connectors.http.placeholders import SECRET, fill_text, fill_url, names_in
from studio.bots.connectors.http.reading import ReportedError, outline, read_mapped
from studio.bots.line import ONE_USE, Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import Reply
from studio.lib.endpoints import header_value, merge_headers, names_a_credential, secret_headers
from studio.lib.http import Response
from studio.lib.json_paths import find
from studio.lib.streams import StreamEnd

if TYPE_CHECKING:
    from studio.bots.connectors.http import HttpBot

_JSON = AnswerMapping.model_construct()
_ACCEPTED = {"json": "application/json", "sse": "text/event-stream, */*"}


def explained(read: Callable[[], Any], status: int, text: str, excerpt: Callable[[str], str]) -> Any:
    try:
        return read()
    except NotInFormatError as error:
        raise BotError(f"The bot answered {status}, but not with {error}: {excerpt(text)}") from None
    except ReportedError as error:
        raise BotError(f"The bot answered {status}, but reported an error: {excerpt(str(error))}") from None
    except ValueError as error:
        # Reviewers are shown the first sentence, so paths and keys stay out of it.
        raise BotError(f"The bot's answer cannot be read. The cause: {error}.") from None


class Turn:
    def __init__(self, bot: "HttpBot", session: Session, line: Line) -> None:
        self._bot, self._session, self._line = bot, session, line
        self._state = session.state
        self._token = ""
        # The editor carries a session over from an earlier masker's time.
        for issued in self._state.get("issued", ()):
            line.client.masker.add_issued(issued)

    async def take(self, call: Call, message: str | None) -> Reply:
        bot, state = self._bot, self._state
        if self._session.seeded_slots and "slots" not in bot.placeholders:
            raise BotError("This test sets slots, but the bot's request has no {{slots}} to carry them.")
        if bot.setup and not state.get("is_set_up"):
            await self._set_up(bot.setup)
        # A connection test may meet a stream before anyone has said how it ends.
        until = until_of(bot.mapping) if bot.mapping or self._line.client.resends else likely_end()
        response = await self._send(call, message, bot.mapping or _JSON, until)
        reply: Reply = explained(
            lambda: self._read(response, message), response.status, response.text, self._line.excerpt
        )
        if "history" in bot.placeholders:
            said = [("user", message), ("bot", reply.text or None)]
            state.setdefault("history", []).extend(pair for pair in said if pair[1] is not None)
        return reply

    def _read(self, response: Response, message: str | None) -> Reply:
        bot, mapping = self._bot, self._bot.mapping
        if mapping and mapping.format == "text" and not is_plain_text(response):
            raise NotInFormatError("plain text")
        answer = decode(response.text, mapping or _JSON)
        if mapping:
            reply = read_mapped(answer, mapping, bot.reports, message)
            self._remember("bot_session", mapping.session, answer)
        else:
            reply = read_reply(answer)
            for part in set(bot.reports) & set(reply.unreported):
                setattr(reply, part, {} if part == "slots" else [])
        if "bot_session" in bot.placeholders and "bot_session" not in self._state:
            raise ValueError("the request has {{bot_session}}, but the mapping does not say where the session id is")
        return reply

    async def _set_up(self, setup: SetUp) -> None:
        line = self._line

        def read(response: Response) -> None:
            answer = decode(response.text, _JSON) if setup.session or setup.token else None
            self._remember("token", setup.token, answer)
            self._remember("bot_session", setup.session, answer)

        try:
            response = await self._send(setup, None, _JSON, None)
            explained(lambda: read(response), response.status, response.text, line.excerpt)
        except BotError as error:
            raise BotError(f"The set-up request failed. {error}", unreachable=error.unreachable) from None
        finally:
            line.seconds, line.answer = 0.0, None
        self._state["is_set_up"] = True

    def _remember(self, name: str, path: str | None, answer: Any) -> None:
        if path is None:
            return
        values = [value for _, value in find(path, answer).matches if type(value) in (str, int) and value != ""]
        if values:
            self._state[name] = values[-1]
            if name == "token" or names_a_credential(path.rstrip("']")):
                self._keep_secret(str(values[-1]))
        elif name not in self._state:
            noun = "token" if name == "token" else "session id"
            raise ValueError(f"it has no {noun} at {path} ({outline(answer)})")

    def _keep_secret(self, issued: str) -> None:
        if issued not in self._state.setdefault("issued", []):
            self._state["issued"].append(issued)
            self._line.client.masker.add_issued(issued)

    def _values(self, message: str | None) -> dict[str, Any]:
        bot, session, state = self._bot, self._session, self._state
        values = {
            "message": message,
            "session": session.id,
            "bot_session": state.get("bot_session"),
            "token": state.get("token"),
            "slots": session.seeded_slots if session.seeded_slots and not session.turns else None,
            "history": [bot.history.written(*said) for said in state.get("history", ())],
            "uuid": str(uuid.uuid4()) if "uuid" in bot.placeholders else None,
        }
        for name in bot.secret_names:
            values[SECRET + name] = self._line.client.secrets.get(f"value:{name}")
            if values[SECRET + name] is None:
                advice = "Enter it on the bot's page (in a file: secrets_env)."
                raise BotError(f"The bot has no secret value called {name}. {advice}", unreachable=True)
        return values

    async def _send(self, call: Call, message: str | None, mapping: AnswerMapping, until: StreamEnd | None) -> Response:
        bot, values = self._bot, self._values(message)
        url = "{}://{}".format(*urlsplit(bot.url)) + call.path if call.path else bot.url
        headers = {"Content-Type": CONTENT_TYPES[call.body_format]} if call.body is not None else {}
        try:
            url = fill_url(url, values) if "{{" in url else url
            own = {
                name: header_value(fill_text(text, values))
                for name, text in bot.headers.items()
                if all(values[used] is not None for used in names_in(text))
            }
        except ValueError as error:
            raise BotError(f"The bot's request cannot be made: {str(error).rstrip('.')}.") from None
        headers = merge_headers(headers | {"Accept": _ACCEPTED.get(mapping.format, "*/*")}, own)
        if mapping.is_stream:
            headers = merge_headers(ONE_USE, headers)
        body = None if call.body is None else fill_body(call.body, call.body_format, values)
        sign = self._sign if bot.oauth or bot.cookies else None
        try:
            response = await self._line.request(call.method, url, headers, body, until=until, sign=sign)
        except BotError as error:
            if not (bot.oauth and error.response and error.response.status == 401):
                raise
            # 401 says that the request was not applied, so it is sent once more, with a new token.
            self._tokens.discard(self._token)
            self._line.seconds = 0.0
            response = await self._line.request(call.method, url, headers, body, until=until, sign=sign)
        if bot.cookies:
            changes = cookies_set(response.headers)
            self._state["cookies"] = self._state.get("cookies", {}) | changes
            for value in filter(None, changes.values()):
                self._keep_secret(value.strip('"'))
        return response

    @property
    def _tokens(self) -> Tokens:
        assert self._bot.oauth
        tokens: Tokens = self._line.client.state.setdefault("tokens", Tokens(self._bot.oauth))
        return tokens

    async def _sign(self) -> dict[str, str]:
        headers = {}
        if self._bot.oauth:
            self._token = await self._tokens.current(self._line)
            headers["Authorization"] = f"Bearer {self._token}"
        if jar := self._state.get("cookies"):
            saved = {name.lower(): value for name, value in secret_headers(self._line.client.secrets).items()}
            cookies = read_cookies(saved.get("cookie", "")) | jar
            headers["Cookie"] = write_cookies({name: value for name, value in cookies.items() if value is not None})
        return headers
