"""OAuth2 client credentials: one token for all of a bot's sessions, renewed before it runs out."""

import asyncio
import contextlib
import math
import time
from typing import Annotated, Any, Literal
from urllib.parse import quote_plus, urlencode

from pydantic import AfterValidator

from studio.bots.connectors.http.calls import CONTENT_TYPES
from studio.bots.line import Line
from studio.bots.spec import BotError
from studio.lib.endpoints import Url, basic_authorization, split_credentials
from studio.lib.http import HttpError
from studio.lib.spec import AS_TEXT, Name, Spec, Text
from studio.lib.text import parse_json

CLIENT_SECRET = "oauth:client secret"
_RENEW_SECONDS_EARLY = 30


def _public(url: str) -> str:
    if split_credentials(url)[1]:
        raise ValueError("It cannot hold a password or a key. Give the client secret by itself.")
    return url


class OAuth(Spec):
    token_url: Annotated[Url, AfterValidator(_public)]
    client_id: Name
    client_secret_env: Name | None = None
    scope: Text | None = None
    audience: Text | None = None
    credentials_in: Annotated[Literal["header", "body"], AS_TEXT] = "header"


class Tokens:
    def __init__(self, settings: OAuth) -> None:
        self._settings = settings
        self._lock = asyncio.Lock()
        self._token = ""
        self._renew_at = -math.inf

    async def current(self, line: Line) -> str:
        async with self._lock:
            if time.monotonic() >= self._renew_at:
                asked_at = time.monotonic()
                self._token, lifetime = await self._fetch(line)
                self._renew_at = asked_at + lifetime - min(_RENEW_SECONDS_EARLY, lifetime / 2)
            return self._token

    def discard(self, token: str) -> None:
        """Of many sessions that are refused with one token, only the first brings about a new one."""
        if token == self._token:
            self._renew_at = -math.inf

    async def _fetch(self, line: Line) -> tuple[str, float]:
        client, settings = line.client, self._settings
        secret = client.secrets.get(CLIENT_SECRET)
        if not secret:
            raise BotError("The bot has no client secret. Enter it on the bot's page.", unreachable=True)
        form = {"grant_type": "client_credentials", "scope": settings.scope, "audience": settings.audience}
        headers = {"Content-Type": CONTENT_TYPES["form"], "Accept": "application/json"}
        if settings.credentials_in == "body":
            form |= {"client_id": settings.client_id, "client_secret": secret}
        else:
            headers["Authorization"] = basic_authorization(f"{quote_plus(settings.client_id)}:{quote_plus(secret)}")
            client.masker.add(headers["Authorization"])
        body = urlencode({name: value for name, value in form.items() if value}).encode()
        try:
            response = await client.http.fetch(
                "POST", settings.token_url, headers=headers, body=body, timeout=client.spec.timeout
            )
        except HttpError as error:
            raise _not_signed_in(str(error), passing=error.passing and not error.timed_out) from None
        if response.status != 200:
            passing = response.status == 429 or response.status >= 500
            raise _not_signed_in(f"answered {response.status}: {line.excerpt(response.text)}", passing=passing)
        answer: Any = None
        with contextlib.suppress(ValueError):
            answer = parse_json(response.text)
        token = answer.get("access_token") if isinstance(answer, dict) else None
        if not isinstance(token, str) or not token or not token.isprintable():
            # Nothing of the answer is shown: it may hold a token under another name.
            raise _not_signed_in("answered without an access_token.", passing=False)
        client.masker.add(token)
        try:
            return token, max(0.0, float(answer["expires_in"]))
        except (KeyError, TypeError, ValueError):
            return token, math.inf


def _not_signed_in(cause: str, *, passing: bool) -> HttpError:
    return HttpError(f"was sent nothing, because its token address {cause}", never_sent=True, passing=passing)
