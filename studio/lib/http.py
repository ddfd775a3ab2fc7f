"""The one way out to the network."""

import asyncio
import email.utils
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import aiohttp

MAX_BODY_BYTES = 2_000_000


class HttpError(Exception):
    """No whole answer came. The message reads on from a subject: "The bot " + message."""

    def __init__(self, message: str, *, never_sent: bool = False, passing: bool = True) -> None:
        super().__init__(message)
        self.never_sent = never_sent
        # False where asking again cannot help, as with a bad certificate.
        self.passing = passing


@dataclass
class Response:
    status: int
    headers: Mapping[str, str]
    text: str
    seconds: float = 0.0


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from a Retry-After header in either of its forms."""
    value = headers.get("Retry-After", "")
    try:
        seconds = float(value)
    except ValueError:
        date = email.utils.parsedate_tz(value)
        return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
    return max(0.0, seconds) if math.isfinite(seconds) else None


class Http:
    """Keeps connections open between requests. It keeps no cookies and follows no redirects."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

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
    ) -> Response:
        import aiohttp  # takes 0.2 s, which pages and the demo bot do not need

        if self._session is None:
            self._session = aiohttp.ClientSession(
                # Servers drop idle connections from 2 s on, and a message sent into a closing one cannot be re-sent.
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=1),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                headers={"User-Agent": "Turnproof"},
            )
        started = time.perf_counter()
        try:
            async with (
                asyncio.timeout(timeout),
                self._session.request(method, url, headers=headers, data=body, allow_redirects=False) as response,
            ):
                content = bytearray()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > max_bytes:
                        raise HttpError(f"sent more than {max_bytes / 1e6:g} MB, which is the limit.", passing=False)
                text = content.decode(response.charset or "utf-8-sig", "strict" if response.ok else "replace")
                return Response(response.status, response.headers, text, time.perf_counter() - started)
        except TimeoutError:
            raise HttpError(f"did not answer within its time limit of {timeout:g} s.") from None
        except aiohttp.ClientSSLError as error:
            cause = getattr(error, "certificate_error", None) or error.os_error
            raise HttpError(f"could not be reached securely: {cause}.", never_sent=True, passing=False) from None
        except aiohttp.ClientConnectorError as error:
            refused = isinstance(error.os_error, ConnectionRefusedError)
            cause = "the connection was refused" if refused else error.os_error.strerror or error.os_error
            place = urlsplit(url).netloc.rpartition("@")[2]
            raise HttpError(f"could not be reached at {place}: {cause}.", never_sent=True) from None
        except (UnicodeError, LookupError) as error:
            raise HttpError(f"sent text that could not be decoded: {error}.", passing=False) from None
        except aiohttp.ClientError as error:
            # Only the name: aiohttp's own messages hold the URL, and so may hold a secret.
            raise HttpError(f"broke off the connection ({type(error).__name__}).") from None
