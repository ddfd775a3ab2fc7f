"""Calls a studio's API, and outlasts a short outage. Every call that it makes is safe to repeat."""

import json
import math
import time
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from studio.lib.endpoints import web_address
from studio.lib.http import Http, HttpError, Response, Route
from studio.lib.loop import submit, wait_for

TOKEN_VARIABLE = "TURNPROOF_TOKEN"
# What a proxy answers while the studio behind it restarts, and what a busy one does.
_PASSING = {408, 429, 500, 502, 503, 504}
_SECONDS_BETWEEN_TRIES = 0.5
_SECONDS_TO_ANSWER = 30
_SECONDS_FOR_A_FILE = 600
_LARGEST_FILE = 4_000_000_000


class ServerError(Exception):
    """The studio refused, or stayed out of reach."""

    # Whether it may have acted on the request all the same.
    is_unsure = False


def _address(url: str) -> str:
    try:
        parts = urlsplit(web_address(url))
    except ValueError as error:
        raise ServerError(f"--server cannot be used. {error}") from None
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ServerError(f"--server takes the studio's address alone. The token goes in {TOKEN_VARIABLE}.")
    return parts.geturl().rstrip("/")


def _route(url: str) -> Route:
    """CI runners often reach the outside only through the proxy that their environment names."""
    parts = urlsplit(url)
    proxy = None if urllib.request.proxy_bypass(parts.netloc) else urllib.request.getproxies().get(parts.scheme)
    return Route(f"http://{proxy}" if proxy and "://" not in proxy else proxy)


def _cause(response: Response) -> str:
    if 300 <= response.status < 400:
        return (
            f"The server redirects to {response.headers.get('Location', 'another address').partition('?')[0]}, and "
            "the token is not sent along a redirect. Give --server the studio's own address."
        )
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(response.content)["detail"])
    hint = " A studio answers so to any host name but that of its TURNPROOF_URL." if response.status == 400 else ""
    return f"The server answered {response.status}, and not as a Turnproof studio's API does. Check --server.{hint}"


class Client:
    def __init__(self, url: str, environment: Mapping[str, str], patience: float, tell: Callable[[str], None]) -> None:
        token = environment.get(TOKEN_VARIABLE, "").strip()
        if not token or not token.isascii() or not token.isprintable():
            raise ServerError(f"--server needs a token in {TOKEN_VARIABLE}. Make one in the studio, under API tokens.")
        self.url, self.patience, self._tell = _address(url), patience, tell
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._http = Http(_route(self.url))
        # When to stop waiting for anything at all. A signal handler may set it.
        self.deadline = math.inf

    def close(self) -> None:
        wait_for(self._http.close())

    def data(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        response = self._call(method, path, content, headers or {}, _SECONDS_TO_ANSWER)
        try:
            return json.loads(response.content)
        except ValueError:
            raise ServerError(_cause(response)) from None

    def file(self, path: str) -> bytes:
        return self._call("GET", path, None, {}, _SECONDS_FOR_A_FILE).content

    def _call(self, method: str, path: str, body: bytes | None, headers: Mapping[str, str], seconds: int) -> Response:
        failing_since, is_unsure = None, False
        while True:
            try:
                response = self._once(method, path, body, headers, seconds)
                if 200 <= response.status < 300:
                    return response
                if response.status not in _PASSING:
                    raise ServerError(_cause(response))
                raise HttpError(f"answered {response.status}.")
            except HttpError as error:
                is_unsure |= not error.never_sent
                now = time.monotonic()
                if not error.passing or now >= min((failing_since or now) + self.patience, self.deadline):
                    fault = ServerError(f"The studio {error}")
                    fault.is_unsure = is_unsure
                    raise fault from None
                if failing_since is None:
                    failing_since = now
                    self._tell(f"The studio {error} Trying again for up to {self.patience:g} s.")
            time.sleep(_SECONDS_BETWEEN_TRIES)

    def _once(self, method: str, path: str, body: bytes | None, headers: Mapping[str, str], seconds: int) -> Response:
        url, headers = f"{self.url}/api/v1/{path}", {**self._headers, **headers}
        answer = submit(
            self._http.fetch(
                method, url, headers=headers, body=body, timeout=seconds, max_bytes=_LARGEST_FILE, as_bytes=True
            )
        )
        while time.monotonic() < self.deadline:
            with suppress(TimeoutError):
                return answer.result(0.1)
        answer.cancel()
        raise HttpError("did not answer before the command had to end.")
