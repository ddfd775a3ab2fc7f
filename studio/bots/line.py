"""One message's way to a bot: the limit, the re-sending rule, the clock and the record of what crossed the wire."""

import asyncio
import html
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from studio.bots.spec import BotError, BotSpec, Session
from studio.lib.conversation import Reply
from studio.lib.endpoints import Secrets, merge_headers, secret_headers, with_secret_query
from studio.lib.http import Http, HttpError, Response, retry_after
from studio.lib.limits import Gate
from studio.lib.loop import frozen_seconds
from studio.lib.masking import MASK, Masker
from studio.lib.streams import StreamEnd
from studio.lib.text import shorten

RESEND_DELAYS = (0.25, 0.5, 1.0, 2.0, 4.0)
MOST_SECONDS_WAITING = 60
MOST_RESENDS = 20
# For streams: llama.cpp drops the connection after one, unannounced, and a request sent into it would be lost.
ONE_USE = {"Connection": "close"}
_KEPT_CHARACTERS = 100_000
_HINTS = {
    401: " Check its secret headers.",
    403: " Check its secret headers.",
    404: " Check its address.",
    405: " Check its address.",
    407: " Check its proxy's user name and password.",
}

# Gives secret headers that are only known at the moment of sending, such as a token.
Signer = Callable[[], Awaitable[Mapping[str, str]]]


@dataclass
class BotClient:
    spec: BotSpec
    secrets: Secrets
    http: Http
    gate: Gate
    masker: Masker
    # A connection test wants its answer at once.
    resends: bool = True
    # The connector's own notes, for all its sessions.
    state: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def secret_headers(self) -> dict[str, str]:
        return secret_headers(self.secrets)


@dataclass
class Line:
    client: BotClient
    wire: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = 0.0
    frozen_seconds: float = 0.0
    # This turn's stub results by tool name, for a bot whose tools Turnproof answers.
    tool_results: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # The answer that a mapping reads, for a connection test to show.
    answer: Response | None = None

    async def hear_greeting(self, session: Session) -> Reply:
        if session.is_greeted or session.turns:
            raise BotError("A greeting can only be a test's first turn.")
        greeting = await self.client.spec.greet(session, self)
        session.is_greeted = True
        return self._finished(greeting)

    async def say(self, message: str, session: Session) -> Reply:
        spec = self.client.spec
        if self.tool_results and not spec.takes_tool_results:
            raise BotError("This turn sets tool results, but this bot runs its own tools.")
        if self.metadata and not spec.takes_metadata:
            raise BotError("This turn has metadata, which only a Rasa bot takes. Remove it in the turn's settings.")
        if spec.greets and not session.is_greeted:
            await self.hear_greeting(session)
        self.seconds = self.frozen_seconds = 0.0
        reply = await spec.send(message, session, self)
        session.turns += 1
        return self._finished(reply)

    def _finished(self, reply: Reply) -> Reply:
        reply.texts = [without_thinking(text) for text in reply.texts]
        reply.seconds, reply.frozen_seconds = round(self.seconds, 6), round(self.frozen_seconds, 1)
        return reply

    async def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: str | None,
        *,
        until: StreamEnd | None = None,
        sign: Signer | None = None,
    ) -> Response:
        """Sends again only what the bot provably did not take. `until` ends a stream that the bot leaves open."""
        waited, resent = 0.0, 0
        while True:
            asked_wait = None
            try:
                response = await self._request_once(method, url, headers, body, until, sign)
            except HttpError as error:
                refusal = BotError(f"The bot {error}", unreachable=error.never_sent)
                if not (error.never_sent and error.passing):
                    raise refusal from None
            else:
                if 200 <= response.status < 300:
                    return response
                refusal = self._refusal(response)
                refusal.response = response
                if response.status != 429:
                    raise refusal
                asked_wait = retry_after(response.headers)
            most = len(RESEND_DELAYS) if asked_wait is None else MOST_RESENDS
            if not self.client.resends or resent >= most:
                raise refusal
            delay = RESEND_DELAYS[resent] if asked_wait is None else max(asked_wait, RESEND_DELAYS[0])
            if waited + delay > MOST_SECONDS_WAITING:
                raise refusal
            await asyncio.sleep(delay)
            waited, resent = waited + delay, resent + 1

    def excerpt(self, text: str) -> str:
        return excerpt(self.client.masker.text(text))

    def _refusal(self, response: Response) -> BotError:
        if 300 <= response.status < 400:
            place = self.excerpt(response.headers.get("Location", ""))
            return BotError(f"The bot answered {response.status}, a redirect to {place}. Give its final address.")
        hint = _HINTS.get(response.status, "")
        message = f"The bot answered {response.status}.{hint} It sent: {self.excerpt(response.text)}"
        return BotError(message, unreachable=response.status == 429)

    async def _request_once(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: str | None,
        until: StreamEnd | None,
        sign: Signer | None,
    ) -> Response:
        client = self.client
        self.answer = None
        async with client.gate:
            hidden = merge_headers(client.secret_headers, await sign()) if sign else client.secret_headers
            shown = merge_headers(headers, dict.fromkeys(hidden, MASK))
            record: dict[str, Any] = {"request": f"{method} {url}", "headers": shown, "body": body}
            self.wire.append(record)
            frozen_before = frozen_seconds()
            try:
                response = await client.http.fetch(
                    method,
                    with_secret_query(url, client.secrets) if client.secrets else url,
                    headers=shown | hidden,
                    # History may hold half of a Unicode pair from the bot, which goes back as JSON spells it.
                    body=None if body is None else body.encode(errors="backslashreplace"),
                    timeout=client.spec.timeout,
                    until=until,
                )
            except HttpError as error:
                if error.partial:
                    self._note(record, error.partial)
                raise
        if response.status != 429:
            self.seconds += response.seconds
            self.frozen_seconds += max(0.0, frozen_seconds() - frozen_before)
        self._note(record, response)
        return response

    def _note(self, record: dict[str, Any], response: Response) -> None:
        text = response.text
        if len(text) > _KEPT_CHARACTERS:
            text = f"{self.client.masker.text(text)[:_KEPT_CHARACTERS]}\n… cut here; it had {len(text):,} characters"
        record |= {"status": response.status, "response": text}
        if 200 <= response.status < 300:
            self.answer = response


def excerpt(masked: str) -> str:
    if title := re.search(r"<title>([^<]+)</title>", masked[:5000], re.IGNORECASE):
        return f"a web page called “{shorten(html.unescape(title[1]), 120)}”."
    return shorten(masked, 200) or "(nothing)"


def without_thinking(text: str) -> str:
    """Reasoning models open with a <think> block, which users are not shown."""
    while text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2].lstrip()
    return text
