"""A script's way out: only to hosts that an admin allowed, with secret headers that the script never sees."""

import asyncio
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urljoin, urlsplit, urlunsplit

from agents.sandbox.values import HttpAnswer, HttpRequest, ServiceError
from studio.lib.endpoints import header_name, header_value, names_a_credential, origin
from studio.lib.http import Http, HttpError, Response
from studio.lib.masking import Masker
from studio.lib.text import is_storable

MAX_SECONDS = 30
MAX_REDIRECTS = 5
MAX_REQUEST_BYTES = 1_000_000
_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:.]+\]|[^:\[\]]+)(?::([0-9]{1,5}))?")
_HOST_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
# These could reach another site at the same address, or fetch an echoed secret in pieces too small to mask.
_RESERVED_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "upgrade", "range"}


def _split_host(text: str) -> tuple[str, int | None]:
    found = _HOST_AND_PORT.fullmatch(text.lower())
    if not found:
        raise ValueError(text)
    host, port = found[1], int(found[2]) if found[2] else None
    if port is not None and not 0 < port < 65536:
        raise ValueError(text)
    if host.startswith("["):
        return f"[{ipaddress.IPv6Address(host[1:-1])}]", port
    host = host.removesuffix(".").encode("idna").decode()
    if not _HOST_NAME.fullmatch(host):
        raise ValueError(text)
    return host, port


def normalise_host(text: str) -> str:
    """`host` or `host:port`, in the one spelling that addresses are compared with."""
    try:
        host, port = _split_host(text.strip())
    except ValueError:
        raise ValueError(
            "It must be a host such as api.example.com or 127.0.0.1:9000, without http://, a path or a wildcard."
        ) from None
    return f"{host}:{port}" if port else host


class AllowedHosts:
    """`host:port` allows that port. A bare host allows every port, or only https on 443 if it has secret headers."""

    def __init__(self, hosts: Mapping[str, Mapping[str, str]], http: Http, masker: Masker) -> None:
        self._hosts = {normalise_host(host): headers for host, headers in hosts.items()}
        self._http = http
        self._masker = masker
        masker.add(*(value for headers in hosts.values() for value in headers.values()))

    async def fetch(self, request: HttpRequest) -> HttpAnswer:
        mask = self._masker.text
        try:
            url, response = await self._follow(_checked(request))
        except ServiceError as error:
            raise ServiceError(mask(str(error))) from None
        headers = {mask(name): mask(value) for name, value in response.headers.items()}
        return HttpAnswer(response.status, headers, mask(response.text), mask(url))

    async def _follow(self, request: HttpRequest) -> tuple[str, Response]:
        seconds = min(request.timeout or MAX_SECONDS, MAX_SECONDS)
        deadline = asyncio.get_running_loop().time() + seconds
        for _ in range(MAX_REDIRECTS + 1):
            url, secret_headers = self._admit(request.url)
            taken = {name.lower() for name in secret_headers}
            headers = {name: value for name, value in request.headers.items() if name.lower() not in taken}
            try:
                response = await self._http.fetch(
                    request.method, url, headers={**headers, **secret_headers}, body=request.body, timeout=seconds
                )
            except HttpError as error:
                raise ServiceError(f"{urlsplit(url).netloc} {error}") from None
            if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                return url, response
            request = self._redirected(replace(request, url=url), response)
            seconds = max(0.01, round(deadline - asyncio.get_running_loop().time(), 2))
        raise ServiceError(f"It was redirected more than {MAX_REDIRECTS} times.")

    def _redirected(self, request: HttpRequest, response: Response) -> HttpRequest:
        headers = request.headers
        try:
            url = urljoin(request.url, response.headers["Location"])
            if origin(url) != origin(request.url):
                # Neither a secret that the host put in the address nor the script's own credentials travel on.
                url = urljoin(request.url, self._masker.text(response.headers["Location"]))
                headers = {name: value for name, value in headers.items() if not names_a_credential(name)}
        except ValueError:
            raise ServiceError("It was redirected to an address that is not valid.") from None
        if response.status in (307, 308):
            return replace(request, url=url, headers=headers)
        return HttpRequest("GET", url, {name: v for name, v in headers.items() if name.lower() != "content-type"})

    def _admit(self, url: str) -> tuple[str, Mapping[str, str]]:
        """The address, rebuilt from the parts that were checked, and the secret headers that go with it."""
        try:
            parts = urlsplit(url.strip())
            host, port = _split_host(parts.netloc)
            if parts.scheme not in ("http", "https") or not is_storable(url):
                raise ValueError(url)
        except ValueError:
            raise ServiceError(
                "The address must start with http:// or https:// and a host, without a user name or password."
            ) from None
        url = urlunsplit(parts._replace(netloc=f"{host}:{port}" if port else host, fragment=""))
        port = origin(url)[2]
        exact = f"{host}:{port}"
        secret_headers = self._hosts.get(exact, self._hosts.get(host))
        if secret_headers is None:
            raise ServiceError(f"{exact} is not among the hosts that an admin allowed for scripts.")
        if secret_headers and (port == 443 or exact not in self._hosts) and (parts.scheme, port) != ("https", 443):
            raise ServiceError(
                f"The secret headers of {host} go only to https://{host}, unless an admin allows another port by name."
            )
        return url, secret_headers


def _checked(request: HttpRequest) -> HttpRequest:
    if len(request.body or b"") > MAX_REQUEST_BYTES:
        raise ServiceError(f"The request is larger than {MAX_REQUEST_BYTES / 1e6:g} MB, which is the limit.")
    if request.timeout is not None and not request.timeout > 0:
        raise ServiceError("Its timeout must be more than 0 seconds.")
    for name, value in request.headers.items():
        try:
            header_name(name)
            header_value(value)
        except ValueError as error:
            raise ServiceError(str(error)) from None
        if name.lower() in _RESERVED_HEADERS:
            raise ServiceError(f"A script cannot set the header {name}.")
    return request
