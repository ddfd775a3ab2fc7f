"""One session's cookies. All its requests go to one host, so a name and a value are all that a cookie needs."""

import time
from collections.abc import Mapping


def read_cookies(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, equals, value in pairs if equals}


def write_cookies(cookies: Mapping[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in cookies.items())


def cookies_set(headers: Mapping[str, str]) -> dict[str, str | None]:
    """None for one that the answer takes away."""
    # Brings in urllib.request, which nothing else needs at start-up.
    from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]

    changes: dict[str, str | None] = {}
    for (name, value), *rest in parse_ns_headers(text for key, text in headers.items() if key.lower() == "set-cookie"):
        attributes = dict(rest)
        age, expires = attributes.get("max-age") or "", attributes.get("expires")
        is_gone = (age == "0" or age.startswith("-")) if age else (expires is not None and expires <= time.time())
        if value is not None and f"{name}{value}".isprintable():
            changes[name] = None if is_gone else value
    return changes
