"""`llm_api` and `http` as a script sees them. The application makes the calls."""

import base64
import json
from typing import Any
from urllib.parse import urlencode

from .channel import call, stop


class Model:
    def complete(self, prompt: Any = None, *more: Any, **options: Any) -> Any:
        return _ask(prompt, bool(more or options), as_json=False)

    def complete_json(self, prompt: Any = None, *more: Any, **options: Any) -> Any:
        return _ask(prompt, bool(more or options), as_json=True)


def _ask(prompt: Any, has_extras: bool, *, as_json: bool) -> Any:
    if has_extras or not isinstance(prompt, str):
        stop("The script must give llm_api one prompt, as text, and nothing else.")
    return call({"prompt": prompt, "as_json": as_json})


class HTTPError(Exception):
    pass


class Headers(dict[str, str]):
    """Names are found in any case."""

    def _spelling(self, name: object) -> str:
        return next((known for known in self if known.lower() == str(name).lower()), str(name))

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(self._spelling(name))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._spelling(name))

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(self._spelling(name), default)


class Response:
    def __init__(self, status: int, headers: dict[str, str], text: str, url: str) -> None:
        self.status_code = status
        self.ok = status < 400
        self.headers = Headers(headers)
        self.text = text
        self.url = url

    def json(self) -> Any:
        return json.loads(self.text)

    def raise_for_status(self) -> None:
        if not self.ok:
            raise HTTPError(f"{self.url} answered with status {self.status_code}")

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Response [{self.status_code}]>"


class Web:
    HTTPError = HTTPError

    def get(self, url: str, params: Any = None, **options: Any) -> Response:
        return _fetch("GET", url, params=params, **options)

    def post(self, url: str, data: Any = None, json: Any = None, **options: Any) -> Response:
        return _fetch("POST", url, data=data, json=json, **options)


def _fetch(method: str, url: str, **options: Any) -> Response:
    try:
        request = _request(method, url, options)
    except (TypeError, ValueError, AttributeError) as error:
        stop(f"The script's http call could not be made: {str(error).rstrip('.')}.")
    return Response(**call({"request": request}))


def _request(method: str, url: str, options: dict[str, Any]) -> list[Any]:
    if unknown := sorted(options.keys() - {"params", "json", "data", "headers", "timeout"}):
        raise TypeError(f"it has no option “{unknown[0]}”")
    if not isinstance(url, str):
        raise TypeError("the address must be text")
    url = url.partition("#")[0]
    if query := _form(options.get("params") or ""):
        url += ("&" if "?" in url else "?") + query
    headers = Headers({str(name): str(v) for name, v in (options.get("headers") or {}).items() if v is not None})
    body, content_type = _body(options.get("data"), options.get("json"))
    if content_type and "Content-Type" not in headers:
        headers["Content-Type"] = content_type
    timeout = options.get("timeout")
    seconds = None if timeout is None else float(sum(timeout) if isinstance(timeout, tuple) else timeout)
    return [method, url, headers, base64.b64encode(body).decode(), seconds]


def _form(fields: Any) -> str:
    if isinstance(fields, str):
        return fields
    pairs = fields.items() if isinstance(fields, dict) else fields
    return urlencode([(name, value) for name, value in pairs if value is not None], doseq=True)


def _body(data: Any, value: Any) -> tuple[bytes, str | None]:
    if not data:
        return (b"", None) if value is None else (json.dumps(value, allow_nan=False).encode(), "application/json")
    if isinstance(data, str | bytes):
        return (data.encode() if isinstance(data, str) else data), None
    return _form(data).encode(), "application/x-www-form-urlencoded"
