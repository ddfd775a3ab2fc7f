"""The Anthropic SDK, cut off from the server's environment. Importing this module takes seconds."""

from urllib.parse import urlsplit, urlunsplit

import anthropic
import httpx2

from studio.lib.endpoints import Secrets, secret_headers, with_secret_query
from studio.lib.http import Http, HttpError, Response
from studio.lib.model_apis import anthropic_root

# Http sets these for the connection that it really makes.
_CONNECTION_HEADERS = {"host", "content-length"}


class _Transport(httpx2.AsyncBaseTransport):
    """Sends the SDK's requests through Http: no proxy, redirect or cookie, and our limits on time and size.

    Credentials other than the key are added only here, since the SDK logs its URLs.
    """

    def __init__(self, query: str, headers: dict[str, str], http: Http, timeout: float) -> None:
        self._query = f"?{query}" if query else ""
        self._headers = headers
        self._http = http
        self._timeout = timeout

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: value for name, value in request.headers.multi_items() if name not in _CONNECTION_HEADERS}
        response = await self._http.fetch(
            request.method,
            f"{request.url}{self._query}",
            headers=headers | self._headers,
            body=request.content,
            timeout=self._timeout,
        )
        # The SDK goes by the status alone; the rest passes by it, to be read as on the other wire.
        return httpx2.Response(response.status, extensions={"turnproof": response})


class _Sdk(anthropic.AsyncAnthropic):
    def platform_headers(self) -> dict[str, str]:
        """They describe this server to the provider, and each header is paid for on every call."""
        return {}


class SdkClient:
    def __init__(self, url: str, secrets: Secrets, http: Http, timeout: float) -> None:
        parts = urlsplit(with_secret_query(url, secrets))
        path = anthropic_root(parts.path)
        key = secrets.get("api_key", "")
        headers = {name.lower(): value for name, value in secret_headers(secrets).items()}
        if key and "authorization" in headers:
            headers["x-api-key"] = key
        base_url = urlunsplit((parts.scheme, parts.netloc, path, "", ""))
        self._messages_url = f"{base_url}/v1/messages"
        http_client = httpx2.AsyncClient(transport=_Transport(parts.query, headers, http, timeout), trust_env=False)
        http_client.headers.clear()
        self._sdk = _Sdk(
            # Even when empty: with None, the SDK looks for a key, a token or a profile of the server's.
            api_key=key,
            webhook_key="",
            base_url=base_url,
            timeout=timeout,
            max_retries=0,
            open_telemetry=False,
            http_client=http_client,
        )
        # Replaces what the SDK read from ANTHROPIC_CUSTOM_HEADERS, which no argument turns off.
        self._sdk._custom_headers = {} if key else {"Authorization": anthropic.omit}  # type: ignore[dict-item]

    async def create_message(self, body: bytes) -> Response:
        try:
            # messages.create() walks the request and builds typed objects, which adds about half to a call's cost.
            answered = await self._sdk.post(self._messages_url, cast_to=httpx2.Response, content=body)
        except anthropic.APIStatusError as error:
            answered = error.response
        except anthropic.APIConnectionError as error:
            if isinstance(error.__cause__, HttpError):
                raise error.__cause__ from None
            raise HttpError(f"could not be asked: {error.message}", never_sent=True, passing=False) from None
        response: Response = answered.extensions["turnproof"]
        return response

    async def close(self) -> None:
        await self._sdk.close()
