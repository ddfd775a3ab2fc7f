"""The one way out to the network."""

import asyncio
import contextlib
import email.utils
import math
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from studio.lib.addresses import RefusedAddressError, check_for_proxy, guarded_socket
from studio.lib.streams import StreamEnd, has_data

if TYPE_CHECKING:
    import aiohttp

MAX_BODY_BYTES = 2_000_000
# Hanging up at a stream's end marker could cancel what the server does next, such as saving the turn.
_SECONDS_TO_CLOSE = 0.25
_SECONDS_TO_GO_ON = 1.5


class HttpError(Exception):
    """No whole answer came. The message reads on from a subject: "The bot " + message."""

    def __init__(
        self, message: str, *, never_sent: bool = False, passing: bool = True, timed_out: bool = False
    ) -> None:
        super().__init__(message)
        self.never_sent = never_sent
        # False where asking again cannot help, as with a bad certificate.
        self.passing = passing
        self.timed_out = timed_out
        # As much of the answer as came.
        self.partial: Response | None = None


@dataclass
class Response:
    status: int
    headers: Mapping[str, str]
    text: str
    seconds: float = 0.0
    is_whole: bool = True
    # Instead of `text`, if it was asked for as bytes.
    content: bytes = b""


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from a Retry-After header in either of its forms."""
    value = headers.get("Retry-After", "")
    try:
        seconds = float(value)
    except ValueError:
        with contextlib.suppress(ValueError, OverflowError):
            if date := email.utils.parsedate_tz(value):
                return max(0.0, email.utils.mktime_tz(date) - time.time())
        return None
    return max(0.0, seconds) if math.isfinite(seconds) else None


@dataclass(frozen=True)
class Route:
    proxy: str | None = None
    proxy_authorization: str | None = None
    # Certificates, in PEM, to trust beside the system's.
    ca: str | None = None


class Http:
    """Keeps connections open between requests. It keeps no cookies, follows no redirects and sends nothing twice."""

    def __init__(self, route: Route | None = None) -> None:
        self._route = route or Route()
        self._session: aiohttp.ClientSession | None = None
        self._checked_hosts: set[str] = set()

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def fetch(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str],
        body: bytes | None = None,
        timeout: float,
        max_bytes: int = MAX_BODY_BYTES,
        until: StreamEnd | None = None,
        as_bytes: bool = False,
    ) -> Response:
        import aiohttp  # takes 0.2 s, which pages and the demo bot do not need

        session = self._session or self._open()
        response, content, has_ended = None, bytearray(), False
        try:
            async with asyncio.timeout(timeout) as limit:
                options = await self._by_proxy(url, headers) if self._route.proxy else {"headers": headers}
                started = time.perf_counter()
                async with session.request(method, url, data=body, allow_redirects=False, **options) as response:
                    if until and response.ok:
                        has_ended = await _read_stream(response, content, max_bytes, until)
                    else:
                        while await _read_more(response, content, max_bytes):
                            pass
                    seconds = time.perf_counter() - started
                    if has_ended:
                        limit.reschedule(None)
                        with contextlib.suppress(TimeoutError, aiohttp.ClientError):
                            await asyncio.wait_for(response.content.wait_eof(), _SECONDS_TO_CLOSE)
            if as_bytes:
                return Response(response.status, response.headers, "", seconds, content=bytes(content))
            text = content.decode(response.charset or "utf-8-sig", "strict" if response.ok else "replace")
            return Response(response.status, response.headers, text, seconds)
        except (OSError, UnicodeError, LookupError, aiohttp.ClientError) as error:
            fault = _explain(error, url, timeout)
            if response is not None:
                text = content.decode("utf-8-sig", "replace")
                fault.partial = Response(response.status, response.headers, text, is_whole=False)
            raise fault from None

    def _open(self) -> "aiohttp.ClientSession":
        import aiohttp

        trust: ssl.SSLContext | bool = True
        if self._route.ca:
            trust = ssl.create_default_context()
            trust.load_verify_locations(cadata=self._route.ca)
        self._session = aiohttp.ClientSession(
            # Servers drop idle connections from 2 s on, and a message sent into a closing one cannot be re-sent.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=1, ssl=trust, socket_factory=guarded_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            headers={"User-Agent": "Turnproof"},
        )
        # Otherwise a GET or PUT is sent again when its connection drops, though the bot may have taken it.
        self._session._retry_connection = False
        return self._session

    async def _by_proxy(self, url: str, headers: Mapping[str, str]) -> dict[str, Any]:
        parts, route = urlsplit(url), self._route
        if parts.hostname and parts.hostname not in self._checked_hosts:
            await check_for_proxy(parts.hostname)
            self._checked_hosts.add(parts.hostname)
        for_proxy = {"Proxy-Authorization": route.proxy_authorization} if route.proxy_authorization else {}
        if parts.scheme == "https":
            return {"proxy": route.proxy, "headers": headers, "proxy_headers": for_proxy}
        return {"proxy": route.proxy, "headers": {**headers, **for_proxy}}


async def _read_more(response: "aiohttp.ClientResponse", content: bytearray, most: int) -> bool:
    """Whether there was more."""
    if response.content.at_eof() and not response.content.exception():
        return False
    content += await response.content.readany()
    if len(content) > most:
        raise HttpError(f"sent more than {most / 1e6:g} MB, which is the limit.", passing=False)
    return True


async def _read_stream(response: "aiohttp.ClientResponse", content: bytearray, most: int, until: StreamEnd) -> bool:
    """Whether it stopped at the end of a stream, and not of the body."""
    scanned = end = 0
    try:
        async with asyncio.timeout(None) as silence:
            while await _read_more(response, content, most):
                while True:
                    start, (scanned, has_ended) = scanned, until.scan(content, scanned)
                    if not has_ended:
                        if has_data(content[start:scanned]):
                            silence.reschedule(None)
                        break
                    end = scanned
                    if not until.is_guess:
                        del content[end:]
                        return True
                    silence.reschedule(asyncio.get_running_loop().time() + _SECONDS_TO_GO_ON)
    except TimeoutError:
        if not silence.expired():
            raise
        del content[end:]
        return True
    return False


def _explain(error: Exception, url: str, timeout: float) -> HttpError:
    """Never in aiohttp's own words, which hold the URL, and so may hold a secret."""
    import aiohttp

    place = urlsplit(url).netloc.rpartition("@")[2]
    if isinstance(error, TimeoutError):
        return HttpError(f"did not answer within its time limit of {timeout:g} s.", timed_out=True)
    if isinstance(error, aiohttp.ClientSSLError):
        cause = getattr(error, "certificate_error", None) or error.os_error
        return HttpError(f"could not be reached securely: {cause}.", never_sent=True, passing=False)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        message = f"could not be reached at {place}: the proxy answered {error.status}."
        return HttpError(message, never_sent=True, passing=error.status >= 500)
    if isinstance(error, aiohttp.ClientConnectorError | RefusedAddressError):
        reason = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
        cause = "the connection was refused" if isinstance(reason, ConnectionRefusedError) else reason.strerror
        way = "through its proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else f"at {place}"
        passing = not isinstance(reason, RefusedAddressError)
        return HttpError(f"could not be reached {way}: {cause or reason}.", never_sent=True, passing=passing)
    if isinstance(error, aiohttp.InvalidURL):
        return HttpError(f"could not be reached at {place}: that is no valid address.", never_sent=True, passing=False)
    if isinstance(error, UnicodeError | LookupError):
        return HttpError(f"sent text that could not be decoded: {error}.", passing=False)
    if isinstance(error, aiohttp.ClientPayloadError):
        return HttpError("broke off the connection, so its answer was cut short.")
    return HttpError(f"broke off the connection ({type(error).__name__}).")
